"""Ukraine's register of court decisions: its yearly exports, and decisions as RTF, HTML or JSON."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ....core.results.cite import Refusal
from ..jurisdictions import UKRAINIAN_MONTHS as MONTHS
from ..records import Decision
from .origin import MALFORMED, Found, Origin, cause, day_of, markup_text, required_day
from .sizes import lines, open_archive

_SPELT_DATE = re.compile(rf"(\d\d?)\W{{1,4}}({MONTHS.replace(' ', '|')})\s+(\d{{4}})")
_CASE = re.compile(r"(?i)справ[аи]\s*№\s*(\d[\w/-]*/[\w/-]+)")


def case_numbers(text: str) -> list[str]:
    """The decision's own case number, from its heading."""
    return _CASE.findall(text[:1000])[:1]


def read_export(path: Path, origin: Origin) -> Iterator[Found]:
    """`documents.csv`, alone or zipped. It has no texts; those beside it, or in `texts/`, are read."""
    if path.suffix.lower() != ".zip":
        with path.open(encoding="utf-8-sig", newline="") as stream:
            yield from _rows(stream, path)
        return
    with open_archive(path) as archive:
        for name in archive.namelist():
            if PurePosixPath(name).name == "documents.csv":
                with io.TextIOWrapper(archive.open(name), encoding="utf-8-sig", newline="") as stream:
                    yield from _rows(stream, path)


def _rows(stream: IO[str], path: Path) -> Iterator[Found]:
    table = lines(stream.readline, path)
    header = next(table, "")
    # The register uses tabs. A spreadsheet saves the file again with commas or semicolons.
    rows = csv.DictReader(chain([header], table), delimiter=max("\t,;", key=header.count))
    if "doc_id" not in (rows.fieldnames or ()):
        return
    folders = [folder for folder in (path.parent, path.parent / "texts") if folder.is_dir()]
    texts = {f.stem: f for folder in folders for f in folder.iterdir() if f.suffix in (".rtf", ".html")}
    for row in rows:
        try:
            if row["status"] != "1":
                raise ValueError(f"status {row['status']}: not published by the register")
            file = texts.get(row["doc_id"]) or texts.get(PurePosixPath(row["doc_url"]).stem)
            yield replace(_record(row), text=file and _text(file))
        except MALFORMED as error:
            yield Refusal(where=f"{path}:{rows.line_num}", reason=cause(error))


def read_record(path: Path, origin: Origin) -> Iterator[Found]:
    row: Any = json.loads(path.read_bytes())
    if "doc_id" in row:
        yield _record(row)


def _record(row: dict[str, Any]) -> Decision:
    if not str(row["doc_id"]).isdigit():
        raise ValueError(f"{row['doc_id']!r} is not a doc_id")
    case = row.get("cause_num") or row.get("case_number")
    return Decision(
        id=str(row["doc_id"]),
        date=required_day(row.get("adjudication_date"), "adjudication_date"),
        court=row.get("court") and str(row["court"]),
        name=row.get("category") and str(row["category"]),
        numbers=[str(case)] if case else [],
        text=row.get("text") and str(row["text"]),
    )


def read_decision(path: Path, origin: Origin) -> Iterator[Found]:
    """A file whose name starts with the register's id. Others are reached through `documents.csv`."""
    if not (named := re.match(r"(\d+)(?:_|$)", path.stem)):
        return
    text = _text(path)
    if spelt := _SPELT_DATE.search(text[:2500]):
        day = date(int(spelt[3]), MONTHS.split().index(spelt[2]) + 1, int(spelt[1]))
    else:
        dotted = re.search(r"законної сили:\s*([\d.]{10})", text) or re.search(
            r"(\d\d\.\d\d\.\d{4})", text[:1500]
        )
        day = day_of(dotted and dotted[1])
    yield Decision(id=named[1], date=day, numbers=case_numbers(text), text=text)


def _text(path: Path) -> str:
    data = path.read_bytes()
    if path.suffix.lower() == ".rtf":
        from striprtf.striprtf import rtf_to_text  # pyright: ignore[reportUnknownVariableType]

        return str(rtf_to_text(data.decode("cp1251"), encoding="cp1251"))  # pyright: ignore[reportUnknownArgumentType]
    return markup_text(data.decode("cp1251" if b"charset=windows-1251" in data.lower() else "utf-8-sig"))
