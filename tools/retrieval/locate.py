"""Rank a project's files for an issue."""

import re
from pathlib import Path

from ...core.results.locate import LocatedFile, LocateResult
from ..repo.files import is_secret, list_files, looks_like_test
from .symbols import find_symbols


def locate(
    issue: str,
    root: Path,
    *,
    rev: str | None = None,
    k: int | None = None,
    method: str = "default",
    alpha: float = 0.5,
) -> LocateResult:
    """Return the files that `issue` is most likely about, best first."""
    from rank_bm25 import BM25Plus

    def words(text: str) -> list[str]:
        return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[^\W_]+", text)]

    paths = [p for p in list_files(root) if not is_secret(p) and not (root / p).is_symlink()]
    sources = {
        p: data for p in paths if (root / p).is_file() and b"\0" not in (data := (root / p).read_bytes())
    }
    if not sources:
        return LocateResult(method=method, files=[])
    query = words(issue)
    scores = BM25Plus([words(f"{p} {s.decode(errors='replace')}") for p, s in sources.items()], delta=0)
    ranked = sorted(zip(sources, scores.get_scores(query)), key=lambda x: (looks_like_test(x[0]), -x[1]))
    files = []
    for path, score in ranked[: k or 5]:
        names = [symbol.name for symbol in find_symbols(path, sources[path])]
        names.sort(key=lambda name: -len(set(words(name)) & set(query)))
        files.append(LocatedFile(path=path, score=score, symbols=names[:3], reasons=["shares words"]))
    return LocateResult(method=method, files=files, searched_files=len(sources))
