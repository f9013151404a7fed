"""Reading the files and issues that a user names."""

import datetime
import re
import sys
from pathlib import Path

from .errors import UsageError

MAX_BYTES = 8 * 2**20

_URL = re.compile(r"\s*https?://\S+\s*", re.IGNORECASE)


def read_bytes(path: Path) -> bytes:
    """Return the content of a file, or of standard input for `-`, up to `MAX_BYTES`."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB")
    if b"\0" in data:
        raise UsageError(f"{path} is UTF-16 or binary; save it as UTF-8 text")
    return data


def read_text(path: Path) -> str:
    """Return a UTF-8 file as text with `\\n` line ends."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 (at byte {error.start}); save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_day(day: datetime.date | str | None, option: str) -> datetime.date | None:
    if not isinstance(day, str):
        return day.date() if isinstance(day, datetime.datetime) else day
    try:
        return datetime.datetime.strptime(day, "%Y-%m-%d").date()
    except ValueError as error:
        raise UsageError(f"{option} {day!r} is not a date in the form YYYY-MM-DD") from error


def issue_of(source: str | None, message: str | None) -> str | Path:
    """A command's ISSUE and -m as one value: the path of a file, or else the text or a URL."""
    if (source is None) == (message is None):
        raise UsageError("give the issue once: as a file, a URL, - for standard input, or with -m TEXT")
    return message or "" if source is None else source if _URL.fullmatch(source) else Path(source)


def read_issue(source: str | None, message: str | None) -> str:
    """Return the text of an issue, given as a file, as `-`, or inline. Either may be the issue's URL."""
    issue = issue_of(source, message)
    if isinstance(issue, Path):
        text = read_text(issue)
    elif len(issue) > MAX_BYTES:
        raise UsageError(f"the issue is larger than the limit of {MAX_BYTES // 2**20} MB")
    else:
        text = _fetch(issue.strip()) if _URL.fullmatch(issue) else issue
    if not text.strip():
        raise UsageError("the issue is empty")
    return text.encode(errors="replace").decode().strip()


def _fetch(url: str) -> str:
    from .trackers import fetch_issue, find_issue

    if address := find_issue(url):
        return fetch_issue(address, MAX_BYTES)
    raise UsageError(
        "the URL is not an issue's, such as https://github.com/OWNER/REPO/issues/1 "
        "or https://gitlab.com/GROUP/PROJECT/-/issues/1"
    )
