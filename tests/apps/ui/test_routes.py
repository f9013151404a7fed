import html
import json
import os
import re
import shutil
import socket
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from support.pages import MARKUP, add_call, diff, filled_with, stored
from support.projects import run
from vouchgraph.apps.ui.export import export_html
from vouchgraph.apps.ui.routes import make_app
from vouchgraph.graphs.store import list_sessions

TOKEN = "5f0c1d9e7a3b48c6"
ORIGIN = "http://127.0.0.1:7000"
OWN = {"Origin": ORIGIN}


@pytest.fixture
def client():
    return TestClient(make_app(TOKEN), base_url=f"{ORIGIN}/{TOKEN}/")


def listed(client, path):
    return re.findall(r'id="session-(\w+)"', client.get(path).text)


@pytest.mark.parametrize(
    "path", ["/", "/review", f"/{TOKEN[:-1]}/", f"/{TOKEN}0/", "/é/", f"/?token={TOKEN}"]
)
def test_without_the_token_nothing_is_told(client, path):
    stored("a secret title")

    reply = client.get(ORIGIN + path, follow_redirects=False)

    assert reply.status_code == 403
    assert "secret" not in reply.text
    assert TOKEN not in reply.text + str(reply.headers)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "shop.example:7000"}, 403),
        ({"Host": "127.0.0.1.shop.example"}, 403),
        ({"Host": ""}, 403),
        (OWN, 200),
        ({"Origin": "http://127.0.0.1:7001"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.get("", headers=headers).status_code == status


@pytest.mark.parametrize(
    "headers", [{}, {"Origin": "https://shop.example"}, {"Origin": "http://localhost:7000"}]
)
def test_only_the_page_itself_may_post(client, headers):
    session = stored()
    revision = client.get(f"sessions/{session.id}").headers["X-Revision"]

    reply = client.post(
        f"sessions/{session.id}", json={"action": "reject", "revision": revision}, headers=headers
    )

    assert (reply.status_code, session.result().status) == (403, "waiting")


def test_no_cookie_is_set_and_nothing_is_cached_or_framed(client):
    headers = client.get("").headers

    assert "set-cookie" not in headers
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_a_decision_on_a_page_that_is_out_of_date_is_refused(client):
    session = stored(patch=diff("a", "b"), winner="c1")
    path = f"sessions/{session.id}"
    revision = client.get(path).headers["X-Revision"]
    assert client.get(path, headers={"X-Revision": revision}).status_code == 204

    session.note("review", "guide somebody else was quicker")

    assert client.get(path, headers={"X-Revision": revision}).status_code == 200
    reply = client.post(path, json={"action": "accept", "revision": revision}, headers=OWN)
    assert (reply.status_code, session.result().status) == (409, "waiting")


def test_search_filters_and_pages(client):
    old = stored("Повернення 100% застави", job="ask", verdict="failed").id
    rest = [stored(f"cart {n}", status="done", verdict="verified").id for n in range(51)][::-1]

    assert listed(client, "") == rest[:50]
    assert listed(client, "?page=2") == listed(client, "?page=99") == [rest[50], old]
    assert 'href="?q=cart&amp;page=2"' in client.get("?q=cart&job=").text
    for path in ("review", "?q=ПОВЕРНЕННЯ", "?q=0%25", "?job=ask", "?verdict=failed", "?status=waiting"):
        assert listed(client, path) == [old], path
    assert "No session matches" in client.get("review?q=cart").text


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("?page=0", 400, "page: "),
        ("?verdict=fine", 400, "verdict: "),
        ("sessions/zz", 404, "no session starts with"),
        ("nowhere", 404, "Not Found"),
        ("static/%2e%2e/routes.py", 404, "Not Found"),
    ],
)
def test_a_bad_address_is_explained(client, path, status, cause):
    reply = client.get(path)

    assert reply.status_code == status
    assert cause in reply.text


@pytest.mark.parametrize("job", ["fix", "solve", "ask"])
def test_foreign_text_stays_text_everywhere(client, job):
    session = filled_with(MARKUP, job)

    replies = [
        client.get(path) for path in ("", "review", f"sessions/{session.id}", f"sessions/{session.id}/export")
    ]
    replies += [
        client.get(f"sessions/{session.id}/call", params={"key": MARKUP}),
        client.get("", params={"q": MARKUP}),
    ]

    for reply in replies:
        assert reply.status_code == 200
        assert MARKUP in html.unescape(reply.text)
        assert not re.search(r"<img|<script>alert|\"'>", reply.text)


def test_a_lone_surrogate_in_a_prompt_is_shown(client):
    session = stored()
    add_call(session, "c1/0", "half \ud83d an emoji", text="fine")

    assert "half ? an emoji" in client.get(f"sessions/{session.id}/call?key=c1/0").text


def test_an_exported_file_stands_alone_and_shows_each_message_once(client):
    session = stored(root="/home/someone/shop")
    messages = []
    for turn in range(3):
        messages.append({"role": "tool", "text": f"output {turn}"})
        session.put(f"c1/{turn}", json.dumps({"messages": messages}), "{}")
        messages.append({"role": "ai", "text": ""})

    page = client.get(f"sessions/{session.id}/export").text

    assert page == export_html(session)
    assert [page.count(f"output {turn}") for turn in range(3)] == [1, 1, 1]
    assert not re.search(rf'{TOKEN}|/home/someone|data-action=|(src|href)="(?!#|data:)', page)
    assert "output 0" in client.get(f"sessions/{session.id}/call?key=c1/2").text


def test_sessions_of_format_1_display(client):
    shutil.copytree(
        Path(__file__).parents[2] / "graphs/format1/stores", Path(os.environ["VOUCHGRAPH_HOME"], "stores")
    )

    pages = {one.status: client.get(f"sessions/{one.id}").text for one in list_sessions()}

    assert "Resume" in pages["interrupted"]
    assert "<code>calc.py</code>" in pages["interrupted"]  # Only its checkpoint knows the files.
    assert "Candidates disagree" in pages["waiting"]
    assert "Undo the patch" in pages["done"]


def test_a_port_in_use_is_a_usage_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("ui", "--port", taken.getsockname()[1])

    assert result.exit_code == 2
    assert "choose another with --port" in result.stderr
