"""How well and how fast citations are found, against official links, courts' own fields and eyecite.

`data` is the folder with `kr/` and `us/`. Each measure reads one half of its rows, split by a hash of
the row's id: the extractors are developed on `"development"`, and reported on `"test"`.
"""

import gzip
import json
import logging
import re
import time
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from ...core.errors import UsageError, missing_extra
from ...tools.law.extract import Mention, extract
from ...tools.law.extract.kr.short_names import SHORT_NAMES
from ...tools.law.jurisdictions import fold

Half = Literal["development", "test"]
Provision = tuple[str, str]

_LINK = re.compile(r"/us/usc/t(\w+)/s([^/]+)")
_OCCURRENCE = re.compile(r"\b([0-9]{1,2})\s+U\.\s*S\.\s*C\.(?!\s*C\.\s*A\.)")
_INNERMOST_BRACKETS = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Agreement:
    """Provisions against a gold standard that is known to leave some out.

    `unlisted` are found where the gold does not look, and `wrong` where it does.
    """

    texts: int
    agreed: int
    missed: int
    wrong: int
    unlisted: int

    @property
    def recall(self) -> float:
        return self.agreed / (self.agreed + self.missed)

    @property
    def precision(self) -> float:
        return self.agreed / (self.agreed + self.wrong)

    @property
    def strict_precision(self) -> float:
        """Counts every provision that the gold lacks as an error, so it is a lower bound."""
        return self.agreed / (self.agreed + self.wrong + self.unlisted)


@dataclass(frozen=True)
class Coverage:
    """Of the places where opinions write "N U.S.C.", how many were read as title N and a section."""

    opinions: int
    occurrences: int
    found: int
    reported: int
    """Those found, and those listed as unresolved."""


@dataclass(frozen=True)
class Race:
    """Both readers on the same opinions, in CPU seconds of one process, after a warm-up."""

    megabytes: float
    occurrences: int
    found: int
    seconds: float
    eyecite_found: int
    eyecite_seconds: float

    @property
    def speedup(self) -> float:
        return self.eyecite_seconds / self.seconds


def _rows(path: Path, half: Half | None = None) -> Iterator[dict[str, Any]]:
    """Yield the rows of one half. A row with no id goes by its position."""
    try:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for position, line in enumerate(lines):
                row = json.loads(line)
                in_test = zlib.crc32(f"0:{row.get('id', position)}".encode()) % 2 == 1
                if half is None or in_test == (half == "test"):
                    yield row
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror or error}") from error


def _agreement(texts: list[tuple[set[Provision], set[Provision], set[Provision]]]) -> Agreement:
    """Each text gives its gold, all that was found, and what was found where the gold looks."""
    if not any(gold for gold, _, _ in texts):
        raise UsageError("the data holds no gold citations to compare with")
    return Agreement(
        texts=len(texts),
        agreed=sum(len(gold & found) for gold, found, _ in texts),
        missed=sum(len(gold - found) for gold, found, _ in texts),
        wrong=sum(len(in_view - gold) for gold, _, in_view in texts),
        unlisted=sum(len(found - in_view - gold) for gold, found, in_view in texts),
    )


def _written(mentions: list[Mention]) -> Iterator[tuple[Mention, str, str]]:
    """Yield each provision whose number stands in the text."""
    for mention in mentions:
        for article in (mention.article, mention.article_to):
            if mention.act and article and not mention.implied:
                yield mention, mention.act, article


def against_uslm(data: Path, half: Half = "test") -> Agreement:
    """Compare with the US Code's own links. They skip most lists, so their view is the linked text."""
    texts: list[tuple[set[Provision], set[Provision], set[Provision]]] = []
    for row in _rows(data / "us" / "uslm_refs.jsonl.gz", half):
        passage: str = row["text"]
        links = [(link, str(ref["span_text"])) for ref in row["refs"] if (link := _LINK.match(ref["href"]))]
        gold = {(f"{link[1]} U.S.C.", link[2].replace("–", "-")) for link, _ in links}
        spans = [each.span() for _, text in links for each in re.finditer(re.escape(text), passage)]
        # A link to a note points at the section under which the note is printed.
        found = {
            (
                (act, article.removesuffix(" note")),
                any(mention.start < b and a < mention.end for a, b in spans),
            )
            for mention, act, article in _written(extract(passage, "us", within=row["in_act"]))
        }
        texts.append((gold, {each for each, _ in found}, {each for each, linked in found if linked}))
    return _agreement(texts)


def _korean(act: str, article: str) -> Provision:
    """Spell a provision so that the court's name for an act and the official one are equal."""
    name, annex = re.split(r"(?=시행령|시행규칙|부칙)|\Z", fold(act), maxsplit=1)
    return fold(SHORT_NAMES.get(name, name)) + annex, article


def _outside_brackets(text: str) -> str:
    count = 1
    while count:
        text, count = _INNERMOST_BRACKETS.subn(lambda match: " " * len(match[0]), text)
    return text


def against_korean_fields(data: Path, half: Half = "test") -> Agreement:
    """Compare with a script's parse of the courts' 참조조문, which drops whatever is in brackets."""
    acts = frozenset(name["name"] for act in _rows(data / "kr" / "acts.jsonl.gz") for name in act["names"])
    texts: list[tuple[set[Provision], set[Provision], set[Provision]]] = []
    for row in _rows(data / "kr" / "gold_index.jsonl.gz", half):
        if row["gold"]:
            visible = _outside_brackets(row["gold_raw"])
            found = {
                (_korean(act, article), visible[mention.end - 1] != " ")
                for mention, act, article in _written(extract(row["gold_raw"], "kr", acts))
            }
            gold = {_korean(each["act"], each["article"]) for each in row["gold"]}
            texts.append((gold, {each for each, _ in found}, {each for each, seen in found if seen}))
    return _agreement(texts)


def _covered(text: str, spans: list[tuple[int, int, str | None]]) -> int:
    """Count the occurrences that lie in a span of their own title, or in one whose title is None."""
    spans = sorted(spans, key=lambda span: span[0])
    starts = [start for start, _, _ in spans]
    return sum(
        occurrence.end() <= end and title in (None, occurrence[1])
        for occurrence in _OCCURRENCE.finditer(text)
        for _, end, title in spans[: bisect_right(starts, occurrence.end() - 1)][-1:]
    )


def _sections_found(text: str, mentions: list[Mention]) -> int:
    return _covered(text, [(each.start, each.end, act.split()[0]) for each, act, _ in _written(mentions)])


def in_opinions(data: Path, half: Half = "test") -> Coverage:
    opinions = occurrences = found = reported = 0
    for row in _rows(data / "us" / "decisions.jsonl.gz", half):
        mentions = extract(row["text"], "us")
        opinions += 1
        occurrences += len(_OCCURRENCE.findall(row["text"]))
        found += _sections_found(row["text"], mentions)
        reported += _covered(row["text"], [(each.start, each.end, None) for each in mentions])
    return Coverage(opinions, occurrences, found, reported)


def _timed(read: Callable[[str], Any], texts: list[str]) -> tuple[list[Any], float]:
    read("See 42 U.S.C. § 1983; Monell v. Department of Social Services, 436 U.S. 658 (1978).")
    start = time.process_time()
    results = [read(text) for text in texts]
    return results, time.process_time() - start


def against_eyecite(data: Path, half: Half = "test", megabytes: float = 3.0) -> Race:
    """Race eyecite on opinions drawn by hash. Both read cases as well as statutes.

    eyecite gets its fastest tokenizer, Hyperscan, and the text with white space collapsed. Neither compiling
    the tokenizer nor that cleaning is timed.
    """
    try:
        eyecite = import_module("eyecite")
        import_module("hyperscan")
    except ImportError as error:
        raise missing_extra("the comparison with eyecite", "eval") from error
    opinions = [row["text"] for row in _rows(data / "us" / "decisions.jsonl.gz", half)]
    texts: list[str] = []
    size = 0.0
    for text in sorted(opinions, key=lambda text: zlib.crc32(text.encode())):
        if size < megabytes:
            texts.append(text)
            size += len(text.encode()) / 1e6
    cleaned: list[str] = [eyecite.clean_text(text, ["all_whitespace"]) for text in texts]
    ours, seconds = _timed(lambda text: extract(text, "us"), texts)
    tokenizer = import_module("eyecite.tokenizers").HyperscanTokenizer()
    # It logs each overlap that it cannot settle.
    logging.getLogger("eyecite").setLevel(logging.ERROR)
    theirs, eyecite_seconds = _timed(lambda text: eyecite.get_citations(text, tokenizer=tokenizer), cleaned)
    return Race(
        megabytes=size,
        occurrences=sum(len(_OCCURRENCE.findall(text)) for text in texts),
        found=sum(map(_sections_found, texts, ours)),
        seconds=seconds,
        eyecite_found=sum(
            _covered(
                text,
                [
                    (*each.span(), each.groups.get("title", ""))
                    for each in citations
                    if each.groups.get("section")
                ],
            )
            for text, citations in zip(cleaned, theirs, strict=True)
        ),
        eyecite_seconds=eyecite_seconds,
    )
