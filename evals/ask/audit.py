"""A second look at the provisions of verified answers, from the data's own rows and not through the store."""

from collections import defaultdict
from collections.abc import Iterable

from ...core.results.cite import Citation
from ...tools.law.jurisdictions import fold
from ..cite.corpus import Corpus, Row


class Audit:
    def __init__(self, corpus: Corpus) -> None:
        self._rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in corpus.rows("provisions"):
            dates = {name: row.get(name) for name in ("valid_from", "valid_to", "status")}
            self._rows[fold(row["act"]), row["article"]].append(dates)

    def unsound(self, citations: Iterable[Citation]) -> int:
        """Count the provisions that no row has in force on the day."""
        return sum(not self._stood(one) for one in citations if one.kind != "case")

    def _stood(self, citation: Citation) -> bool:
        day = str(citation.date)
        return any(
            (row["valid_from"] or "") <= day
            and (day < row["valid_to"] if row["valid_to"] else row["status"] in (None, "in_force"))
            for row in self._rows[fold(citation.act or ""), citation.article or ""]
        )
