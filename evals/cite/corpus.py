"""The benchmark's splits, and the stores that hold everything but the held-out decisions."""

import gzip
import json
import random
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from ...core.errors import UsageError
from ...core.home import home, project_key
from ...tools.law.extract import Mention, extract
from ...tools.law.formats import Origin, read_paths
from ...tools.law.formats.jsonl import decision
from ...tools.law.importer import import_items
from ...tools.law.records import provision
from ...tools.law.store import Store
from .extraction import Half

Row = dict[str, Any]

SEED = 0
# Test and development decisions. The rest form the graph.
_HELD_OUT = {"kr": (600, 1200), "us": (300, 300), "ua": (43, 42)}
_NUMBERS = re.compile(r"제\s*\d+\s*[조항호](?:의\s*\d+)?|\d+")
_AROUND = 250


@dataclass(frozen=True)
class Question:
    """What a court asked, and the provisions that it cited. `also` are others that it cited elsewhere."""

    text: str
    day: date
    cited: list[str]
    also: frozenset[str] = frozenset()


class Corpus:
    """One jurisdiction's folder under `data`."""

    def __init__(self, data: Path, law: str, progress: Callable[[str], None]) -> None:
        self.law, self.folder, self._progress = law, data / law, progress
        self._cache = home("evals", "cite", project_key(data), law)
        self._mentions: dict[str, list[Mention]] = {}
        for name in ("decisions", "provisions"):
            if not self.path(name).is_file():
                raise UsageError(f"{self.path(name)} is missing; docs/benchmarks/cite.md describes the data")

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl.gz"

    def rows(self, name: str) -> Iterator[Row]:
        with gzip.open(self.path(name), "rb") as stream:
            yield from map(json.loads, stream)

    @cached_property
    def _splits(self) -> dict[str, list[Row]]:
        rows = list(self.rows("decisions"))
        usable = [row for row in rows if row.get("gold", True)]
        random.Random(SEED).shuffle(usable)
        # A smaller collection still keeps some decisions for each part.
        test, development = (min(n, len(usable) * n // sum(_HELD_OUT[self.law])) for n in _HELD_OUT[self.law])
        graph = usable[test + development :] + [row for row in rows if not row.get("gold", True)]
        return {"test": usable[:test], "development": usable[test : test + development], "graph": graph}

    def held_out(self, half: Half) -> list[Row]:
        return self._splits[half]

    def graph(self) -> list[Row]:
        return self._splits["graph"]

    def store(self, decisions: int | None = None, *, index: bool = False) -> Path:
        """The folder of a store with the book and the graph's first `decisions`; built once.

        `index` adds the decisions of which only the name and the references are published.
        """
        target = self._cache / f"{'all' if decisions is None else decisions}{'+index' if index else ''}"
        if (target / "built").exists():
            return target
        self._progress(f"building the {self.law} store {target.name}")
        shutil.rmtree(target, ignore_errors=True)
        if decisions == 0:
            files = [path for name in ("acts", "provisions") if (path := self.path(name)).exists()]
            import_items(self.law, read_paths(files, Origin(self.law), self._progress), folder=target)
        else:
            shutil.copytree(self.store(0), target, ignore=shutil.ignore_patterns("built"))
            rows: Iterator[Row] = iter(self._splits["graph"][:decisions])
            if index:
                held = [*self.held_out("test"), *self.held_out("development")]
                ids, cases = {row["id"] for row in held}, {(row["case_no"], row["date"]) for row in held}
                listed = self.rows("gold_index")
                rows = chain(
                    rows, (r for r in listed if r["id"] not in ids and (r["case_no"], r["date"]) not in cases)
                )
            if self._splits["graph"]:
                import_items(self.law, (decision(row, self.law) for row in rows), folder=target)
        (target / "built").touch()
        return target

    def mentions(self, row: Row, store: Store, field: str = "gold_raw") -> list[Mention]:
        """The statutes that a court cites: in its field of references, or else in its text."""
        text = row.get(field) or row["text"]
        if text not in self._mentions:
            self._mentions[text] = [m for m in extract(text, self.law, store.names) if m.kind == "statute"]
        return self._mentions[text]

    def questions(self, half: Half, store: Store) -> Iterator[Question]:
        """A Korean decision's statement of the issues, or else the words around a citation; no numbers."""
        for row in self.held_out(half):
            day = date.fromisoformat(row["date"])
            if self.law == "kr":
                cited = {provision(store.key(cite["act"]), cite["article"]) for cite in row["gold"]}
                yield Question(_NUMBERS.sub("", row["issues"]), day, sorted(cited))
                continue
            mentions = [m for m in self.mentions(row, store) if not m.implied]
            places = {provision(store.key(m.act or ""), m.article or ""): m for m in reversed(mentions)}
            count = min(len(places), 5 if self.law == "ua" else 1)
            for node in random.Random(row["id"]).sample(sorted(places), count):
                mention, text = places[node], row["text"]
                around = text[max(0, mention.start - _AROUND) : mention.start], text[mention.end :][:_AROUND]
                yield Question(_NUMBERS.sub("", " ".join(around)), day, [node], frozenset(places))
