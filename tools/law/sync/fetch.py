"""Downloading politely, so that an interrupted run loses nothing."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import httpx

from ....core.errors import VouchError

_ATTEMPTS = 4
_LONGEST_WAIT = 300
_LARGEST_FILE = 2**30


class NotFoundError(VouchError):
    """The source has no such document."""


@dataclass
class Fetcher:
    """Keeps `pause` seconds between requests, and stops once `budget` bytes have come."""

    client: httpx.Client
    pause: float
    budget: int | None
    progress: Callable[[str], None]
    _next: float = 0
    _received: int = 0

    def download(self, path: str, target: Path, params: Mapping[str, str] | None = None) -> Path:
        """Fetch `path` unless `target` is there. It appears only when whole; a part is continued."""
        if target.exists():
            return target
        self.progress(f"downloading {target.name}")
        part, problem = target.with_name(f".{target.name}.part"), ""
        for attempt in range(_ATTEMPTS):
            if self.budget is not None and self._received >= self.budget:
                raise VouchError("the source's daily allowance is used up; run this again tomorrow to resume")
            time.sleep(max(0, self._next - time.monotonic()))
            wait = self.pause * 2**attempt
            try:
                response = self._request(path, params, part)
                if response.is_success:
                    return part.replace(target)
                problem = f"HTTP {response.status_code}"
                if response.status_code == 404:
                    raise NotFoundError(f"{self.client.base_url.host} has no {path}")
                if (asked := response.headers.get("Retry-After", "")).isdigit():
                    wait = max(wait, int(asked))
                if wait > _LONGEST_WAIT or (
                    response.status_code < 500 and response.status_code not in (416, 429)
                ):
                    break
            except httpx.HTTPError as error:
                problem = type(error).__name__  # its message may hold the URL, and so the user's key
            finally:
                self._next = time.monotonic() + wait
        raise VouchError(
            f"cannot get {path} from {self.client.base_url.host} ({problem}); run this again to resume"
        )

    def _request(self, path: str, params: Mapping[str, str] | None, part: Path) -> httpx.Response:
        # Only an archive's address names its version, so only its bytes can be joined to earlier ones.
        have = part.stat().st_size if path.endswith(".zip") and part.exists() else 0
        headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"} if have else {}
        with self.client.stream("GET", path, params=params, headers=headers) as response:
            if not response.is_success:
                if response.status_code == 416:
                    part.unlink(missing_ok=True)
                return response
            with part.open("ab" if response.status_code == 206 else "wb") as stream:
                for chunk in response.iter_bytes():
                    self._received += stream.write(chunk)
                    if stream.tell() > _LARGEST_FILE:
                        raise VouchError(f"{path} is larger than the limit of {_LARGEST_FILE >> 20} MB")
            return response
