"""`law sync` against a stand-in on loopback that answers at the official paths."""

import io
import json
import threading
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.law import look_up, status
from vouchgraph.core.errors import UsageError, VouchError
from vouchgraph.tools.law.sync import fetch, sync_law
from vouchgraph.tools.law.sync.sources import KEY_VARIABLE


@pytest.fixture
def site(monkeypatch):
    """`pages` maps a path to its body, a status, or a function of the request that gives either."""
    state = SimpleNamespace(pages={}, requests=[], pauses=[], cut=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            request = SimpleNamespace(
                path=address.path, query=dict(parse_qsl(address.query)), headers=self.headers
            )
            state.requests.append(request)
            page = state.pages.get(address.path, 404)
            page = page(request) if callable(page) else page
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            body = (
                b"" if isinstance(page, int) else (page.encode() if isinstance(page, str) else page)[start:]
            )
            self.send_response(page if isinstance(page, int) else 206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", "40")
            self.end_headers()
            self.wfile.write(body[: state.cut] if address.path.endswith(".zip") and not start else body)

        def log_message(self, *args):
            pass

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetch, "time", SimpleNamespace(sleep=state.pauses.append, monotonic=lambda: 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        state.sync = lambda law, *acts: sync_law(law, list(acts), url, lambda _: None)
        yield state
        server.shutdown()


def rada(site, act, name):
    card = {
        "nreg": act,
        "nazva": name,
        "datred": 29900101,
        "eds": [{"datred": 29900101}, {"datred": 20210401}],
    }
    site.pages[f"/laws/card/{act}.json"] = json.dumps(card)
    site.pages[f"/laws/show/{act}/ed20210401.txt"] = f"ЗАКОН УКРАЇНИ\n{name}\nСтаття 1. Назва\nТекст."


def test_ukraine_is_paced_and_resumes_where_it_broke(site):
    rada(site, "1-20", "Про пасіки")
    site.pages["/laws/card/2-20.json"] = 503
    with pytest.raises(VouchError, match="HTTP 503"):
        site.sync("ua", "1-20", "2-20")
    assert status("ua", "Про пасіки", "1") == "unverifiable"
    assert site.pauses[:4] == [0, 6, 6, 40]
    assert {request.headers["User-Agent"] for request in site.requests} == {"OpenData"}

    site.requests.clear()
    rada(site, "2-20", "Про сади")
    result = site.sync("ua", "1-20", "2-20", "3-20")
    assert not any("1-20" in request.path for request in site.requests)
    assert [refusal.where for refusal in result.refused] == ["3-20"]
    assert status("ua", "Про пасіки", "1", "2022-01-01") == "grounded"
    assert look_up("ua", "Про сади", "1").as_of == date.today()


def test_an_error_page_is_not_kept(site):
    rada(site, "1-20", "Про пасіки")
    site.pages["/laws/show/1-20/ed20210401.txt"] = "Please try later"
    assert site.sync("ua", "1-20").refused_count == 1
    rada(site, "1-20", "Про пасіки")
    assert site.sync("ua", "1-20").provisions == 1


def test_korea_pages_through_the_list_and_takes_only_statutes(site, monkeypatch):
    def listing(request):
        kind = "법률" if request.query["page"] == "2" else "부령"
        entry = f"<법령일련번호>{request.query['page']}</법령일련번호><법령구분명>{kind}</법령구분명>"
        return f"<LawSearch><totalCnt>101</totalCnt><law>{entry}</law></LawSearch>"

    site.pages["/DRF/lawSearch.do"] = listing
    site.pages["/DRF/lawService.do"] = (
        "<법령><기본정보><법령명_한글>시험법</법령명_한글><시행일자>20200101</시행일자></기본정보>"
        "<조문><조문단위><조문번호>1</조문번호><조문여부>조문</조문여부></조문단위></조문></법령>"
    )
    with pytest.raises(UsageError, match=KEY_VARIABLE):
        site.sync("kr")
    monkeypatch.setenv(KEY_VARIABLE, "made-up")
    site.sync("kr")
    assert [request.query.get("MST") for request in site.requests] == [None, None, "2"]
    assert {request.query["OC"] for request in site.requests} == {"made-up"}
    assert status("kr", "시험법", "1") == "grounded"


def test_a_broken_archive_is_continued_from_its_last_byte(site):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("usc53.xml", '<uscDoc><section identifier="/us/usc/t53/s1"/></uscDoc>')
    link = "releasepoints/us/pl/119/102not101/xml_usc53@119-102not101.zip"
    site.pages = {"/download/download.shtml": f'<a href="{link}">', f"/download/{link}": packed.getvalue()}
    site.cut = 50
    site.sync("us")
    assert site.requests[-1].headers["Range"] == "bytes=50-"
    assert status("us", "53 U.S.C.", "1") == "grounded"


def test_a_refusal_is_not_retried(site):
    site.pages["/download/download.shtml"] = 403
    with pytest.raises(VouchError, match="HTTP 403"):
        site.sync("us")
    assert len(site.requests) == 1
