"""`eval cite`: the parts of the benchmark, each a table of named figures."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from ...core.errors import UsageError
from ...core.results.base import Record
from ...tools.law.jurisdictions import JURISDICTIONS
from ...tools.law.store import open_store
from . import existence, extraction, relevance, speed
from .corpus import Corpus
from .extraction import Half

Figures = dict[str, dict[str, float]]
Corpora = dict[str, Corpus]


class CiteBenchmark(Record):
    """`parts` maps each part to its rows, and each row to its figures."""

    split: str
    parts: dict[str, Figures]


def open_corpora(data: Path, progress: Callable[[str], None]) -> Corpora:
    return {law: Corpus(data, law, progress) for law in JURISDICTIONS}


def run(data: Path, parts: list[str], half: Half, progress: Callable[[str], None]) -> CiteBenchmark:
    if unknown := sorted(set(parts) - PARTS.keys()):
        raise UsageError(f"unknown --part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    corpora = open_corpora(data, progress)
    results: dict[str, Figures] = {}
    for part in parts or [name for name in PARTS if name != "encoder"]:
        progress(f"measuring {part}")
        results[part] = PARTS[part](corpora, half)
    return CiteBenchmark(split=half, parts=results)


def _shares(statuses: Counter[str]) -> dict[str, float]:
    return {"citations": statuses.total()} | {s: n / statuses.total() for s, n in sorted(statuses.items())}


def _existence(corpora: Corpora, half: Half) -> Figures:
    figures: Figures = {}
    for law, corpus in corpora.items():
        with open_store(law, corpus.store(0)) as store:
            figures[f"{law}, courts' own"] = _shares(existence.own_citations(corpus, store, half))
            if law == "kr":
                in_text = existence.own_citations(corpus, store, half, field="text")
                figures["kr, courts' own, in the text"] = _shares(in_text)
            spoiled = existence.spoiled_citations(corpus, store, half)
            figures |= {f"{law}, {kind}": _shares(statuses) for kind, statuses in spoiled.items()}
    kr = corpora["kr"]
    for name, index in (("texts", False), ("texts and index", True)):
        with open_store("kr", kr.store(index=index)) as store:
            own = existence.own_citations(kr, store, half, "graph")
            figures[f"kr, courts' own, graph of {name}"] = _shares(own)
    return figures


def _relevance(corpora: Corpora, half: Half) -> Figures:
    kr, us, ua = corpora["kr"], corpora["us"], corpora["ua"]
    stores = {
        "kr, texts and index": (kr, kr.store(index=True), None),
        "kr, texts": (kr, kr.store(), None),
        "kr, no decisions": (kr, kr.store(0), 200),
        "us": (us, us.store(), None),
        "ua, no decisions": (ua, ua.store(0), None),
    }
    return {
        f"{name}, {method}": figures
        for name, (corpus, folder, count) in stores.items()
        for method, figures in relevance.measure(relevance.trials(corpus, folder, half, slice(count))).items()
    }


def _encoder(corpora: Corpora, half: Half) -> Figures:
    """Both similarities on a graph of 500 decisions, since embedding is slow on a CPU."""
    kr = corpora["kr"]
    return {
        f"{similarity}, {method}": figures
        for similarity in ("words", "xlm-roberta")
        for method, figures in relevance.measure(
            relevance.trials(kr, kr.store(500), half, slice(100), similarity)
        ).items()
    }


def _extraction(corpora: Corpora, half: Half) -> Figures:
    data = corpora["kr"].folder.parent
    agreements = {
        "uslm_refs": extraction.against_uslm(data, half),
        "gold_raw": extraction.against_korean_fields(data, half),
    }
    figures: Figures = {
        name: asdict(a)
        | {"precision": a.precision, "strict_precision": a.strict_precision, "recall": a.recall}
        for name, a in agreements.items()
    }
    return figures | {"U.S.C. in opinions": asdict(extraction.in_opinions(data, half))}


def _eyecite(corpora: Corpora, half: Half) -> Figures:
    return {"side by side": asdict(extraction.against_eyecite(corpora["us"].folder.parent, half))}


def _speed(corpora: Corpora, half: Half) -> Figures:
    return {f"{law}, 20 pages": speed.time_brief(corpus, half) for law, corpus in corpora.items()}


PARTS: dict[str, Callable[[Corpora, Half], Figures]] = {
    "existence": _existence,
    "relevance": _relevance,
    "encoder": _encoder,
    "extraction": _extraction,
    "eyecite": _eyecite,
    "speed": _speed,
}
