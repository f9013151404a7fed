"""Building large stores and asking them. Each measurement has its own process, and so its own memory."""

import datetime
import json
import os
import random
import resource
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import call
from pathlib import Path
from statistics import fmean, median

from ...core.home import home
from ...core.results.base import Record
from ...core.workers import spread
from ...tools.law.relevance.signals import Evidence
from ...tools.law.store import Store, open_store
from ...tools.law.store.layout import ROW_BITS, serial_of
from .synthetic import LAW, build

Figures = dict[str, float]

_COUNTED, _TRIALS, _QUERY_WORDS = 200, 20, 20


class ScaleBenchmark(Record):
    """Figures by the number of decisions."""

    graph: dict[int, Figures]
    search: dict[int, Figures]


def run(graphs: list[int], searches: list[int], keep: bool) -> ScaleBenchmark:
    """With `keep` the stores stay, with the figures of their building, for the next call."""
    return ScaleBenchmark(
        graph={size: _measure("graph", size, _count, keep) for size in graphs},
        search={size: _measure("search", size, _search, keep) for size in searches},
    )


def _measure(part: str, size: int, ask: Callable[[Path], Figures], keep: bool) -> Figures:
    folder = home("evals", "scale") / f"{part}-{size}"
    record = folder / "built.json"
    try:
        if not record.exists():
            shutil.rmtree(folder, ignore_errors=True)
            record.write_text(json.dumps(_apart(partial(_build, folder, size, part == "search"))))
        return json.loads(record.read_bytes()) | _apart(partial(ask, folder))
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


def _apart(work: Callable[[], Figures]) -> Figures:
    [figures] = spread(call, [work], jobs=1)
    return {name: round(value, 3) for name, value in figures.items()}


def _build(folder: Path, size: int, described: bool) -> Figures:
    started = time.process_time()
    build(folder, size, described, partial(print, file=sys.stderr))
    figures = {"build_cpu_s": time.process_time() - started, "build_memory_mb": _peak()}
    with open_store(LAW, folder, bundled=False) as store:
        [(provisions,)] = store.rows(f"SELECT count(DISTINCT provision) FROM {store.table('counts')}")
        held = {"decisions": store.decisions, "edges": store.holdings().edges, "provisions": provisions}
    return held | figures | {"disk_mb": sum(path.stat().st_size for path in folder.rglob("*")) / 1e6}


def _count(folder: Path) -> Figures:
    """Count the provisions of decisions from all over the store: first from the disk, then from its cache."""
    chance, cold, warm = random.Random(0), list[float](), list[float]()
    for _ in range(_TRIALS):
        with open_store(LAW, folder, bundled=False) as store:
            docs = _drawn(store, _COUNTED, chance)
            _uncache(folder)
            for times in (cold, warm):
                started = time.perf_counter()
                Counter(node for edges in store.edges(docs).values() for node, _ in edges)
                times.append(1000 * (time.perf_counter() - started))
    return {"count_ms": median(warm), "count_slowest_ms": max(warm), "count_uncached_ms": median(cold)}


def _search(folder: Path) -> Figures:
    """Open the store, and search for a quarter of a decision's words. `found`: it is in the top 10."""
    chance, times, found = random.Random(0), list[float](), list[bool]()
    with open_store(LAW, folder, bundled=False) as store:
        docs = ", ".join(map(str, _drawn(store, _TRIALS, chance)))
        wanted = store.rows(f"SELECT id, gist FROM {store.table('decisions')} WHERE doc IN ({docs})")
    begun = time.process_time()
    for source, gist in wanted:
        query, started = " ".join(chance.sample(gist.split(), _QUERY_WORDS)), time.perf_counter()
        with open_store(LAW, folder, bundled=False) as store:
            best = ", ".join(map(str, [-1, *Evidence(store, query, datetime.date.today()).similar][:11]))
            rows = store.rows(f"SELECT id, gist FROM {store.table('decisions')} WHERE doc IN ({best})")
        times.append(time.perf_counter() - started)
        found.append(source in dict(rows))
    return {
        "search_s": median(times),
        "search_slowest_s": max(times),
        "search_cpu_s": (time.process_time() - begun) / len(times),
        "search_memory_mb": _peak(),
        "found": fmean(found),
    }


def _drawn(store: Store, count: int, chance: random.Random) -> list[int]:
    parts = store.manifest.segments
    return [
        (serial_of(part.name) << ROW_BITS) + chance.randrange(part.decisions)
        for part in chance.choices(parts, [part.decisions for part in parts], k=count)
    ]


def _uncache(folder: Path) -> None:
    for path in folder.glob("*/edges.*") if sys.platform == "linux" else ():
        with path.open("rb") as stream:
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _peak() -> float:
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )
