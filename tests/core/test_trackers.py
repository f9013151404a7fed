"""Issue URLs, against loopback stand-ins for GitHub and GitLab."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from support.projects import run_json, write
from support.shop import SHOP
from vouchgraph.core.errors import UsageError, VouchError
from vouchgraph.core.inputs import read_issue
from vouchgraph.core.trackers import find_issue

TOKEN = "dummy-token-81d3a6c5"
VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN")
HUB_API, LAB_API = "/api/v3/repos/o/r/issues/7", "/api/v4/projects/g%2Fsub%2Fp/issues/7"
HUB, LAB = "/o/r/issues/7", "/g/sub/p/-/issues/7"


class Tracker(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.seen.append((url.path, str(self.headers)))
        answer = self.server.routes.get(url.path, (404, {}, {}))
        status, headers, body = answer(parse_qs(url.query)) if callable(answer) else answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    for name in (*VARIABLES, "GH_HOST", "GITLAB_HOST"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:

        def start(routes):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Tracker))
            server.routes, server.seen, server.url = routes, [], f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


def paged(rows, link="/next", newest_first=False):
    def answer(query):
        size, page = int(query["per_page"][0]), int(query["page"][0])
        ordered = rows[::-1] if newest_first and query.get("sort") != ["asc"] else rows
        more = {"Link": f'<{link}>; rel="next"'} if page * size < len(rows) else {}
        return 200, more, ordered[(page - 1) * size : page * size]

    return answer


def routes(count=2, link="/next"):
    said = [f"remark {number}" for number in range(count)]
    notes = [{"body": text, "author": {"username": "reader"}, "system": False} for text in said]
    return {
        HUB_API: (200, {}, {"title": "Cents are lost", "body": "In\r\nto_cents", "comments": count}),
        f"{HUB_API}/comments": paged([{"body": text, "user": {"login": "reader"}} for text in said], link),
        LAB_API: (
            200,
            {},
            {"title": "Cents are lost", "description": "In\nto_cents", "user_notes_count": count},
        ),
        f"{LAB_API}/notes": paged([{"body": "closed", "system": True}, *notes], link, newest_first=True),
    }


def sign_in(monkeypatch, host):
    for name in VARIABLES:
        monkeypatch.setenv(name, TOKEN)
    for name in ("GH_HOST", "GITLAB_HOST"):
        monkeypatch.setenv(name, host)


@pytest.mark.parametrize("path", [HUB, f"{HUB}#issuecomment-5", LAB, "/g/sub/p/-/work_items/7/?x=1"])
@pytest.mark.parametrize("count", [0, 100, 250])
def test_every_page_of_comments_is_read_in_order(path, count, site):
    text = read_issue(site(routes(count)).url + path, None)

    comments = "".join(f"\n\n## Comment by reader\n\nremark {number}" for number in range(count))
    assert text == "# Cents are lost\n\nIn\nto_cents" + comments


def test_a_command_takes_a_url_as_its_argument_or_inline(site, tmp_path):
    url, root = site(routes()).url + HUB, write(tmp_path, SHOP)

    for issue in ([url], ["-m", url]):
        assert run_json("locate", *issue, "--repo", root)[1]["files"][0]["path"] == "shop/money.py"
    assert read_issue(None, f"{url} is related") == f"{url} is related"


@pytest.mark.parametrize(("path", "api"), [(HUB, HUB_API), (LAB, LAB_API)])
def test_a_token_goes_to_its_own_host_alone(path, api, site, monkeypatch):
    other = site(routes())
    own = site(routes(250, link=other.url + api))
    sign_in(monkeypatch, own.url)

    read_issue(other.url + path, None)
    assert "remark 249" in read_issue(own.url + path, None)
    own.routes[api] = (301, {"Location": other.url + api}, {})
    read_issue(own.url + path, None)

    assert all(f"Bearer {TOKEN}" in headers for _, headers in own.seen)
    assert [TOKEN in headers for _, headers in other.seen] == [False] * 3


def test_a_moved_repository_keeps_the_token(site, monkeypatch):
    server = site(routes(0))
    server.routes |= {"/moved": server.routes[HUB_API], HUB_API: (301, {"Location": "/moved"}, {})}
    sign_in(monkeypatch, server.url)

    assert read_issue(server.url + HUB, None).startswith("# Cents")
    assert server.seen[-1][0] == "/moved"
    assert TOKEN in server.seen[-1][1]


@pytest.mark.parametrize(
    ("url", "api", "signed"),
    [
        ("https://github.com/o/r.js/issues/7", "https://api.github.com/repos/o/r.js/issues/7", True),
        ("http://www.GitHub.com/o/r/pull/7", "https://api.github.com/repos/o/r/issues/7", True),
        ("https://github.com.example/o/r/issues/7", f"https://github.com.example{HUB_API}", False),
        ("https://github.com@hub.example/o/r/issues/7", f"https://hub.example{HUB_API}", False),
        (f"https://gitlab.com{LAB}", f"https://gitlab.com{LAB_API}", True),
        ("https://gitlab.com/g/sub/p/issues/7", f"https://gitlab.com{LAB_API}", True),
        (f"http://gitlab.com{LAB}", f"http://gitlab.com{LAB_API}", False),
        (f"https://gitlab.com.example{LAB}", f"https://gitlab.com.example{LAB_API}", False),
    ],
)
def test_where_a_url_leads_is_decided_without_a_request(url, api, signed, monkeypatch):
    sign_in(monkeypatch, "")

    address = find_issue(url)

    assert (str(address.api), bool(address.token)) == (api, signed)


def test_gitlab_below_a_path(monkeypatch):
    sign_in(monkeypatch, "lab.example/code/")

    address = find_issue(f"https://lab.example/code{LAB}")

    assert (str(address.api), address.token) == (f"https://lab.example/code{LAB_API}", TOKEN)


def test_gitlab_comments_that_need_a_token_are_said_to_be_missing(site, caplog):
    server = site(routes() | {f"{LAB_API}/notes": (401, {}, {})})

    assert read_issue(server.url + LAB, None).endswith("could not be read without a token.)")
    assert "GITLAB_TOKEN" in caplog.text


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        ((404, {}, {}), 2, "no such issue"),
        ((403, {"X-RateLimit-Remaining": "0"}, {}), 3, "rate limit"),
        ((502, {}, {}), 3, "HTTP 502"),
        ((200, {}, b"<html>Sign in</html>"), 3, "did not answer as"),
        ((200, {}, []), 3, "did not answer as"),
        ((302, {"Location": HUB_API}, {}), 3, "TooManyRedirects"),
        ((200, {}, {"title": "Long", "body": "x" * 2**23}), 2, "too long"),
    ],
)
def test_each_failure_is_named(answer, status, words, site):
    with pytest.raises(VouchError, match=words) as caught:
        read_issue(site({HUB_API: answer}).url + HUB, None)

    assert caught.value.exit_code == status


def test_another_kind_of_url_is_refused_unfetched(site):
    server = site({})

    with pytest.raises(UsageError, match="not an issue's"):
        read_issue(f"{server.url}/o/r/wiki", None)
    assert server.seen == []
