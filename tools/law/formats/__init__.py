"""Readers for the files that `law import` takes. A format is one function, and one line in `READERS`."""

import csv
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path

from ....core.errors import UsageError
from ....core.results.cite import Refusal
from . import courtlistener, edrsr, jsonl, korea, rada, uslm
from .origin import MALFORMED, Found, Origin, cause
from .sizes import check_file

__all__ = ["Item", "Origin", "read_paths"]

Reader = Callable[[Path, Origin], Iterable[Found]]
Item = Found | tuple[Path, bool]
"""After a file's contents comes its path, and whether any reader knew it."""

# The readers for a file's ending are tried in turn. Each yields nothing if the file is not its own.
READERS: dict[str, list[tuple[str, Reader]]] = {
    "ua": [
        (".txt", rada.read_text),
        (".md", rada.read_markdown),
        (".xml .html .htm", rada.read_page),
        (".json", rada.read_json),
        (".csv .tsv .zip", edrsr.read_export),
        (".html .htm .rtf", edrsr.read_decision),
        (".json", edrsr.read_record),
    ],
    "kr": [(".xml", korea.read_xml), (".md", korea.read_markdown)],
    "us": [(".xml .zip", uslm.read), (".json", courtlistener.read)],
}
_ROWS: tuple[str, Reader] = (".jsonl .jsonl.gz", jsonl.read)


def read_paths(paths: list[Path], origin: Origin, progress: Callable[[str], None]) -> Iterator[Item]:
    """Read files, and the folders' files. A file that breaks off raises, so that no part of it is kept."""
    for path in paths:
        if not path.exists():
            raise UsageError(f"cannot read {path}: no such file or folder")
    files = dict.fromkeys(file for path in paths for file in _files(path))
    for count, path in enumerate(files, 1):
        if len(files) <= 100 or count % 500 == 0:
            progress(f"[{count}/{len(files)}] {path}")
        try:
            understood = yield from _read(path, origin)
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, csv.Error) as error:
            raise UsageError(f"nothing was imported: cannot read {path}: {error}") from error
        if not understood and path in paths:
            yield Refusal(where=str(path), reason=f"not in a format of --law {origin.law}")
        else:
            yield path, understood


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (p for p in path.rglob("*") if not any(s.startswith(".") for s in p.relative_to(path).parts))
    return sorted(p for p in visible if p.is_file())


def _read(path: Path, origin: Origin) -> Generator[Found, None, bool]:
    understood = False
    for endings, reader in [_ROWS, *READERS[origin.law]]:
        if not understood and path.name.lower().endswith(tuple(endings.split())):
            check_file(path)
            try:
                for found in reader(path, origin):
                    understood = True
                    yield found
            except MALFORMED as error:
                if understood:
                    raise UsageError(f"nothing was imported: {path} breaks off: {cause(error)}") from error
                yield Refusal(where=str(path), reason=cause(error))
                return True
    return understood
