"""An issue on GitHub or GitLab, with its comments, as text."""

import json
import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

import httpx

from .errors import UsageError, VouchError

_SECONDS = 20
MAX_PAGES = 50
MAX_PAGE_BYTES = 32 * 2**20
_GITHUB_PATH = re.compile(r"/([\w-]+/[\w.-]+)/(?:issues|pull)/([0-9]+)(?:/files|/commits)?/?", re.ASCII)
_GITLAB_PATH = re.compile(r"/(.+?/.+?)/(-/)?(?:issues|work_items)/([0-9]+)/?")


@dataclass(frozen=True)
class Address:
    """`api` is the issue in its tracker's API. `token` is that host's own, and `hint` says how to set one."""

    api: httpx.URL
    gitlab: bool
    hint: str
    token: str = field(repr=False)


class _RefusedError(UsageError):
    """The tracker does not show this to us."""


def find_issue(text: str) -> Address | None:
    """Return where the issue is, if `text` is an issue's URL. Nothing is fetched."""
    try:
        url = httpx.URL(text)
    except (httpx.InvalidURL, UnicodeError):
        return None
    site, gitlab = _origin(url), _host("GITLAB_HOST", "gitlab.com")
    if not url.host:
        return None
    if (found := _GITLAB_PATH.fullmatch(url.path)) and (found[2] or url.host == "gitlab.com"):
        # GitLab may be installed below a path, which GITLAB_HOST then ends with.
        base = gitlab if f"{site}{url.path}".startswith(f"{gitlab}/") else site
        project = quote(unquote(found[1]).removeprefix(f"{base[len(site) + 1 :]}/"), safe="")
        api = httpx.URL(f"{base}/api/v4/projects/{project}/issues/{found[3]}")
        if base == gitlab:
            return Address(api, True, "GITLAB_TOKEN", _token("GITLAB_TOKEN"))
        return Address(api, True, "GITLAB_TOKEN and GITLAB_HOST, if that host is your GitLab", "")
    if found := _GITHUB_PATH.fullmatch(url.path):
        path = f"repos/{found[1]}/issues/{found[2]}"
        if url.host in ("github.com", "www.github.com"):
            api = httpx.URL(f"https://api.github.com/{path}")
            return Address(api, False, "GITHUB_TOKEN", _token("GH_TOKEN") or _token("GITHUB_TOKEN"))
        token = _token("GH_ENTERPRISE_TOKEN") if site == _host("GH_HOST", "github.com") else ""
        hint = "GH_ENTERPRISE_TOKEN and GH_HOST, if that host is your GitHub Enterprise Server"
        return Address(httpx.URL(f"{site}/api/v3/{path}"), False, hint, token)
    return None


def fetch_issue(address: Address, most: int) -> str:
    """Return the title, the description and each comment, oldest first, in at most `most` characters."""
    # httpx drops this header, and no other, when a redirect leaves the origin.
    headers = {"Authorization": f"Bearer {address.token}"} if address.token else {}
    parts: list[str] = []
    with httpx.Client(headers=headers, timeout=_SECONDS, follow_redirects=True) as client:
        try:
            for part in _parts(client, address):
                parts.append(part.replace("\r\n", "\n").strip())
                if (most := most - len(part)) < 0:
                    raise UsageError("the issue and its comments are too long; give its text as a file")
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise VouchError(f"{address.api.host} did not answer as GitHub or GitLab does") from error
    return "\n\n".join(filter(None, parts))


def _parts(client: httpx.Client, address: Address) -> Iterator[str]:
    issue, _ = _get(client, address, address.api)
    yield f"# {issue['title']}"
    yield issue["description" if address.gitlab else "body"] or ""
    if issue.get("user_notes_count" if address.gitlab else "comments") == 0:
        return
    url = httpx.URL(f"{address.api}/{'notes?sort=asc&order_by=created_at' if address.gitlab else 'comments'}")
    # Pages go by number, since a link to the next one could name another host.
    for page in range(1, MAX_PAGES + 1):
        try:
            comments, more = _get(client, address, url.copy_merge_params({"per_page": 100, "page": page}))
        except _RefusedError:
            if address.token or not address.gitlab:
                raise
            # GitLab shows a public issue to anyone, and may want a token for its comments all the same.
            logging.getLogger(__name__).warning("The comments are left out; for them, set %s.", address.hint)
            yield "(Its comments could not be read without a token.)"
            return
        for comment in comments:
            if comment["body"] and not comment.get("system"):
                author: dict[str, str] = comment.get("author" if address.gitlab else "user") or {}
                yield f"## Comment by {author.get('username') or author.get('login') or 'someone'}"
                yield comment["body"]
        if not more:
            return
    raise UsageError(f"the issue has more than {MAX_PAGES * 100:,} comments; give its text as a file")


def _get(client: httpx.Client, address: Address, url: httpx.URL) -> tuple[Any, bool]:
    """Return one answer, and whether it has a next page."""
    body = bytearray()
    try:
        with client.stream("GET", url) as response:
            _check(address, response)
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_PAGE_BYTES:
                    raise VouchError(f"{url.host} sent more than {MAX_PAGE_BYTES // 2**20} MB at once")
    except httpx.HTTPError as error:
        raise VouchError(f"cannot get the issue from {url.host} ({type(error).__name__})") from error
    return json.loads(body), "next" in response.links or bool(response.headers.get("X-Next-Page"))


def _check(address: Address, response: httpx.Response) -> None:
    status, headers = response.status_code, response.headers
    answer = f"{address.api.host} answered HTTP {status}"
    limited = status == 403 and (headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in headers)
    if status == 429 or limited:
        advice = "try again later" if address.token else f"try again later, or set {address.hint}"
        raise VouchError(f"{answer}: its rate limit is reached; {advice}")
    if status in (401, 403, 404, 410):
        advice = f"check {address.hint}" if address.token else f"for a private one, set {address.hint}"
        raise _RefusedError(f"{answer}: there is no such issue, or it is not open to you; {advice}")
    if not response.is_success:
        raise VouchError(answer)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _host(variable: str, default: str) -> str:
    """The site that a token belongs to. Plain HTTP has to be spelt out."""
    value = os.environ.get(variable, "").strip() or default
    try:
        url = httpx.URL(value if "://" in value else f"https://{value}")
    except httpx.InvalidURL as error:
        raise UsageError(f"{variable} is not a host's name or address") from error
    return _origin(url) + url.path.rstrip("/")


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise UsageError(f"{variable} holds a character that no token has")
    return token
