"""Each decision's provisions, by direct address. Parquet costs milliseconds for each file that it opens.

The file has the number of decisions; each one's first edge and year, and then the end of the last; for each
edge, where its provision's name begins; and the names, one to a line. Numbers take four bytes.
"""

import mmap
import struct
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ....core.errors import VouchError
from . import sql

FILE = "edges.bin"
Edge = tuple[str, int | None]
"""A provision, and the year of the decision that cites it."""


def write_edges(db: sql.Connection, part: str, path: Path) -> None:
    """Write the decisions of the table `part`, whose edges are in `edges`, with provisions as an enum."""
    import numpy as np

    def column(query: str) -> Any:
        result: Any = db.execute(query)
        return next(iter(result.fetchnumpy().values()))

    [(provisions,)] = db.execute("SELECT enum_range(NULL::provisions)").fetchall()
    names = [name.replace("\n", " ").encode() + b"\n" for name in provisions]
    codes = column("SELECT enum_code(provision) FROM edges")
    counts = column(f"SELECT len(cites) FROM {part}")
    years = column(f"SELECT coalesce(year(date), 0) FROM {part}")
    decisions = np.column_stack([np.append(0, np.cumsum(counts)), np.append(years, 0)])
    starts = 4 * (1 + decisions.size + len(codes)) + np.cumsum([0, *map(len, names)])
    with path.open("wb") as stream:
        stream.write(
            np.concatenate([[len(counts)], decisions.ravel(), starts[codes]]).astype("<u4").tobytes()
        )
        stream.writelines(names)


def read_edges(path: Path, rows: Iterable[int]) -> list[list[Edge]]:
    """The edges of the decisions at these places in the segment."""
    found: list[list[Edge]] = []
    try:
        with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if sys.platform != "win32":
                data.madvise(mmap.MADV_RANDOM)
            [size] = struct.unpack_from("<I", data)
            for row in rows:
                first, year, end = struct.unpack_from("<3I", data, 4 + 8 * row)
                starts = struct.unpack_from(f"<{end - first}I", data, 12 + 8 * size + 4 * first)
                found.append([(data[at : _line_end(data, at)].decode(), year or None) for at in starts])
    except (OSError, ValueError, struct.error) as error:
        raise VouchError(f"cannot use the law store's {path}: {error}") from error
    return found


def _line_end(data: mmap.mmap, start: int) -> int:
    if (end := data.find(b"\n", start)) < 0:
        raise ValueError("it is cut short")
    return end
