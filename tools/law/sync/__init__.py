"""`law sync`: download the current statutes from the official source, and import them."""

import shutil
from collections.abc import Callable
from datetime import date
from itertools import chain
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from ....core.errors import UsageError, VouchError
from ....core.home import home
from ....core.results.cite import ImportResult, Refusal
from ..formats import Origin, read_paths
from ..formats.origin import MALFORMED, cause
from ..importer import import_items
from ..jurisdictions import jurisdiction
from .fetch import Fetcher
from .sources import SOURCES


def sync_law(law: str, acts: list[str], url: str | None, progress: Callable[[str], None]) -> ImportResult:
    """Fetch `acts`, or the source's usual set. The store changes once all is here; downloads are kept."""
    jurisdiction(law)
    if url and not url.startswith(("http://", "https://")):
        raise UsageError(f"--source {url!r} is not an http or https address")
    folder = home("law", law, "downloads")
    try:
        with FileLock(folder / ".lock", timeout=0):
            found = _download(law, acts, url, folder, progress)
            files = [item for item in found if isinstance(item, Path)]
            refused = [item for item in found if isinstance(item, Refusal)]
            items = chain(refused, read_paths(files, Origin(law, as_of=date.today()), progress))
            try:
                result = import_items(law, items, progress=progress)
            except UsageError as error:
                _forget(files, str(error))
                raise VouchError(str(error)) from error
            _forget(files, " ".join(refusal.where for refusal in result.refused))
            return result
    except Timeout as error:
        raise UsageError(f"another `law sync {law}` is running") from error


def _download(
    law: str, acts: list[str], url: str | None, folder: Path, progress: Callable[[str], None]
) -> list[Path | Refusal]:
    source, today = SOURCES[law], folder / f"lists-{date.today()}"
    for old in set(folder.glob("lists-*")) - {today}:
        shutil.rmtree(old)
    today.mkdir(exist_ok=True)
    headers = {"User-Agent": source.agent}
    try:
        with httpx.Client(
            base_url=url or source.url, headers=headers, timeout=120, follow_redirects=True
        ) as client:
            fetcher = Fetcher(client, source.pause, source.daily_bytes, progress)
            return list(source.files(fetcher, acts, folder, today))
    except httpx.InvalidURL as error:
        raise UsageError(f"--source {url!r}: {error}") from error
    except OSError as error:
        raise VouchError(f"cannot keep downloads in {folder}: {error}") from error
    except MALFORMED as error:
        shutil.rmtree(today)
        raise VouchError(f"the source's list of editions is not as expected: {cause(error)}") from error


def _forget(files: list[Path], complaint: str) -> None:
    """An error page can come with status 200. What could not be read is fetched again next time."""
    for file in files:
        if str(file) in complaint:
            file.unlink()
