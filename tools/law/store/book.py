"""Writing the statute book: acts, the lives of their articles, and an index of the articles' words."""

from collections.abc import Iterable
from pathlib import Path

from ..jurisdictions import order
from ..records import Act, Life
from . import sql

_DATES = "as_of text_as_of not_before since until ended numbering_from listed_from begins ends"
_TYPES = dict.fromkeys(_DATES.split(), "DATE") | {"former_names": "VARCHAR[]", "complete": "BOOLEAN"}
_INDEXED_CHARACTERS = 4000


def write_book(
    db: sql.Connection, target: Path, acts: Iterable[Act], lives: Iterable[Life], earlier: Path | None
) -> bool:
    """Write these acts, and all others of the `earlier` book. Return false if nothing would change."""
    ordered = sorted(lives, key=lambda life: (life.act, order(life.article)))
    scratch = target.parent
    sql.load(db, "acts", _columns(Act._fields), (act._asdict() for act in acts), scratch)
    rows = ({**life._asdict(), "doc": place} for place, life in enumerate(ordered))
    sql.load(db, "lives", _columns(Life._fields) | {"doc": "BIGINT"}, rows, scratch)
    if earlier:
        old_acts, old_lives = (sql.parquet([earlier / f"{name}.parquet"]) for name in ("acts", "lives"))
        db.execute(f"INSERT INTO lives BY NAME FROM {old_lives} WHERE act NOT IN (SELECT key FROM acts)")
        db.execute(f"INSERT INTO acts FROM {old_acts} WHERE key NOT IN (SELECT key FROM acts)")
        if _digest(db, "acts", "lives") == _digest(db, old_acts, old_lives):
            return False
    sql.save(db, "FROM acts ORDER BY key", target / "acts.parquet")
    numbered = "SELECT * REPLACE (row_number() OVER (ORDER BY act, doc) AS doc) FROM lives ORDER BY doc"
    sql.save(db, numbered, target / "lives.parquet", group=8192)
    saved = sql.parquet([target / "lives.parquet"])
    words = f"""
        SELECT 'title' AS field, doc, title AS words FROM {saved} WHERE title NOT NULL UNION ALL
        SELECT 'body', doc, concat_ws(' ', title, title, text[:{_INDEXED_CHARACTERS}]) FROM {saved}"""
    sql.save_postings(db, words, target / "terms.parquet")
    return True


def _columns(fields: Iterable[str]) -> dict[str, str]:
    return {name: _TYPES.get(name, "VARCHAR") for name in fields}


def _digest(db: sql.Connection, acts: str, lives: str) -> object:
    return db.execute(
        f"SELECT (SELECT sum(hash(a)) FROM {acts} a),"
        f" (SELECT sum(hash(l)) FROM (SELECT * EXCLUDE (doc) FROM {lives}) l)"
    ).fetchall()
