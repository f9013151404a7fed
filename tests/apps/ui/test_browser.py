"""The real command, in real Chromium. Any error in the console, and any dialog, fails a test."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from support.fixing import BUGGY, RIGHT, fix, make_project, model, returning
from support.pages import MARKUP, filled_with, needs_chromium, stored
from support.projects import run
from support.providers import Call, stand_in
from vouchgraph.evals.ui.browsing import chromium, served
from vouchgraph.graphs.store import list_sessions

pytestmark = needs_chromium
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    tab = browser.new_page(viewport={"width": 1280, "height": 900}, reduced_motion="reduce")
    tab.set_default_timeout(90_000)
    problems = []
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture
def server(monkeypatch):
    with stand_in(model(), monkeypatch.setenv) as running:
        yield running


@pytest.fixture
def url(server, page):
    with served() as address:
        yield address
        page.goto("about:blank")


def test_browsing_by_keyboard_in_a_narrow_dark_window_and_from_a_file(page, url, tmp_path):
    session = filled_with(MARKUP, "ask")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(url)
    stored("another one", status="done", verdict="verified")
    expect(page.locator("a.row")).to_have_count(2)

    page.keyboard.press("/")
    page.keyboard.type("onerror")
    expect(page.locator("a.row")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/sessions/{session.id}")

    # A result that is replaced under the open page cannot be accepted unseen.
    page.locator("#do-accept").focus()
    session.save(session.result().model_copy(update={"winner": "c2", "reason": "another round"}))
    expect(page.get_by_role("alert")).to_contain_text("The result has changed")
    expect(page.locator("#do-accept")).not_to_be_focused()
    page.locator("#do-accept").press("Enter")
    assert page.locator(".acting").count() == 0
    page.get_by_role("button", name="Understood").click()

    assert run("show", session.id, "--html", tmp_path / "shared.html").exit_code == 0
    for address in (page.url, (tmp_path / "shared.html").as_uri()):
        page.goto(address)
        expect(page.locator("h1")).to_have_text(MARKUP)
        page.locator("#answer .cited").first.click()
        expect(page.locator("#citation-1 summary")).to_be_focused()
        expect(page.locator("#citation-1 blockquote")).to_contain_text(MARKUP)
        for key, panel in enumerate(("overview", "candidates", "timeline", "context"), 1):
            page.keyboard.press(str(key))
            expect(page.locator(".panel:visible")).to_have_id(panel)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), panel
        for key in ("3", "j", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".reply pre")).to_have_text(MARKUP)
        assert page.locator("img").count() == 0

    def shade():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    dark = shade()
    page.get_by_label("Switch between light and dark").click()
    assert (dark, shade()) == ("rgb(13, 14, 18)", "rgb(247, 247, 249)")


def test_watching_a_session_live_then_guiding_picking_and_applying(page, url, server, tmp_path):
    project, go_on = make_project(tmp_path / "project"), threading.Event()
    disagreeing = model(RIGHT, returning("9"), RIGHT, returning("9"))

    def script(request):
        if "replace" not in request.tools:
            return disagreeing(request)
        if not request.tool_results:
            return Call("read", {"path": "calc.py"})
        go_on.wait(120)
        return f"{MARKUP}\n{disagreeing(request)}"

    server.script = script
    page.goto(url)
    with ThreadPoolExecutor(1) as pool:
        try:
            running = pool.submit(fix, project, "-n", 2, issue=f"clamp is wrong {MARKUP}")
            page.locator("a.row", has_text="Running").click()
            page.locator("#tab-timeline").click()
            page.locator("[id='call-c1/0'] summary").click()
            expect(page.locator(".reply .tool")).to_contain_text("calc.py")
        finally:
            go_on.set()
        expect(page.locator("#head .badge")).to_have_text("Review")
    assert running.result()[1]["verdict"] == "review"

    # The update left open what was open.
    expect(page.locator(".reply .tool")).to_be_visible()
    page.locator("[id='call-c1/1'] summary").click()
    expect(page.locator("[id='call-c1/1'] .reply pre")).to_contain_text(MARKUP)
    expect(page.locator("[id='call-c1/1'] .exchange > .message").first).to_contain_text("def clamp")

    page.keyboard.press("1")
    expect(page.locator(".node.current")).to_have_attribute("data-node", "review")
    expect(page.locator(".matrix tbody th .chip")).to_have_text(["=", "A", "B"])
    expect(page.locator(".input:visible")).to_contain_text("probe_far()")
    assert sorted(page.locator(".input:visible dd").all_inner_texts()) == ["2", "7", "9"]
    page.keyboard.press("ArrowRight")
    expect(page.locator(".input:visible")).to_contain_text("probe_negative()")

    page.get_by_role("button", name="Guide").click()
    page.get_by_label("Guidance").fill("Think of negative bounds.")
    page.get_by_role("button", name="Send and try again").click()
    expect(page.locator(".notes")).to_contain_text("Think of negative bounds.")
    page.get_by_role("link", name="Pick another").click()
    expect(page.locator(".pane article")).to_have_count(2)
    assert "Think of negative bounds." in server.requests[-1].text

    picked = page.locator(".pane .line.added").last.text_content()
    page.locator(".pane").last.get_by_role("button", name="Pick").click()
    page.get_by_role("button", name="Apply the patch").click()
    expect(page.locator("#actions")).to_contain_text("Applied")
    assert (project / "calc.py").read_text().split("\n")[4] == picked
    page.get_by_role("button", name="Undo the patch").click()
    expect(page.locator("#actions")).to_contain_text("not verified")
    assert (project / "calc.py").read_text() == BUGGY
    assert [one.status for one in list_sessions()] == ["accepted"]
