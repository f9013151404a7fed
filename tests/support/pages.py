"""Stored sessions to look at, and what it takes to open the page."""

import json
import os

import pytest

from vouchgraph.core.results.session import SessionResult
from vouchgraph.evals.ui.browsing import find_chromium
from vouchgraph.graphs.store import Session

MARKUP = "\"'></textarea></pre><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"

needs_chromium = pytest.mark.skipif(
    not find_chromium() and os.environ.get("CI") != "true", reason="chromium is not installed"
)


def diff(old, new, path="calc.py"):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def result_of(**fields):
    blank = {"session": "s", "job": "fix", "status": "waiting", "verdict": "review", "reason": "it is short"}
    return SessionResult.model_validate(blank | {"usage": {"model": "none"}} | fields)


def stored(title="a title", root="/srv/shop", text="an issue", **fields):
    session = Session.new()
    result = result_of(session=session.id, **fields)
    session.create(result.job, title, root, json.dumps({"text": text}), result)
    session.save(result)
    return session


def add_call(session, key, prompt, **reply):
    session.put(key, json.dumps({"messages": [{"role": "human", "text": prompt}]}), json.dumps(reply))


def filled_with(text, job):
    """A session that has `text` wherever a user, a model, a project or a law store can put words."""
    body = diff(text, f"{text} # {text}", text) if job == "fix" else text
    provision = dict.fromkeys(("name", "act", "article", "title", "text", "caveat"), text)
    cited = dict.fromkeys(("text", "act", "article", "reason", "suggestion", "title", "unchecked"), text)
    session = stored(
        text,
        f"/srv/{text}",
        text,
        job=job,
        reason=text,
        **{{"fix": "patch", "solve": "code", "ask": "answer"}[job]: body},
        usage={"model": text},
        winner=text,
        evidence=[{"name": text, "status": "short", "detail": f"`{text}` {text}"}],
        reproducer=text,
        files=[{"path": text, "score": 1, "symbols": [text], "reasons": [text]}] * (job == "fix"),
        candidates={text: body, "c2": f"{body} "},
        clusters=[{"members": [text]}],
        dropped={"c2": text},
        outcomes=[{"input": text, "outcomes": {"(unpatched)": "1", text: text, "c2": f"raises {text}"}}],
        errors=[dict.fromkeys(("path", "code", "message", "snippet", "expected", "actual"), text) | {"line": 1}],
        hash=text,
        citations=[cited | {"start": 3, "end": 30, "status": "nonexistent"}],
        quotations=[{"text": text, "start": 20, "end": 50, "status": "misquoted", "reason": text}],
        provisions=[provision],
        retrieved=[provision],
        precedents=[dict.fromkeys(("id", "court", "name", "gist"), text) | {"numbers": [text], "cites": [text], "date": None}],
        rounds=[{"kind": "types", "hash": text, "problems": [text], "note": text}],
        halted=text,
        decisions=[{"action": "guide", "text": text}],
        notes=[text],
    )  # fmt: skip
    session.note("generate", text)
    add_call(
        session, text, text, text=text, tool_calls=[{"name": text, "args": {text: text, "more": [text]}}]
    )
    return session
