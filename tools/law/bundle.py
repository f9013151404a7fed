"""Deriving the bundled table of facts: `python -m vouchgraph.tools.law.bundle J SOURCE AS_OF PATH...`.

It holds acts, article numbers and dates, and no title or text of any article.
"""

import sys
import tempfile
from datetime import date
from pathlib import Path

from .formats import Origin, read_paths
from .formats.uslm import REVISED_STATUTES
from .importer import import_items
from .store import open_store, sql
from .store.layout import BUNDLED


def derive(law: str, source: str, as_of: date, paths: list[Path], target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        items = read_paths(paths, Origin(law, as_of), print)
        result = import_items(law, items, folder=Path(scratch), bundled=False)
        with open_store(law, Path(scratch), bundled=False) as store:
            named = f"{sql.literal(source)} AS source"
            sql.save(
                store.db, f"SELECT * REPLACE ({named}) FROM {store.table('acts')}", target / "acts.parquet"
            )
            blank = "NULL::VARCHAR AS title, NULL::VARCHAR AS text"
            # A live section of the Code has no date of enactment only if it comes from the Revised Statutes.
            undated = f"{law == 'us'} AND not_before IS NULL AND ended IS NULL"
            since = f"if({undated}, DATE '{REVISED_STATUTES}', since) AS since"
            facts = f"* EXCLUDE (doc) REPLACE ({named}, {blank}, {since})"
            sql.save(store.db, f"SELECT {facts} FROM {store.table('lives')}", target / "lives.parquet", 16384)
    print(f"{result.acts} acts, {result.provisions} rows, {result.refused_count} refused", *result.refused)


if __name__ == "__main__":
    law, source, as_of, *paths = sys.argv[1:]
    derive(law, source, date.fromisoformat(as_of), [Path(path) for path in paths], BUNDLED / law)
