"""Made-up sessions of a realistic size, for the page to be timed on."""

import json
from random import Random
from typing import Any

from ...core.results.base import Check, Usage, Verdict
from ...core.results.session import SessionResult
from ...core.results.vote import Cluster, Difference
from ...graphs.store import Session

_WORDS = "cart total invoice rounding refund locale parser timeout cache header query index".split()  # noqa: SIM905
_VERDICTS: list[Verdict] = ["verified", "verified", "review", "failed"]
_CANDIDATES, _CLUSTERS, _INPUTS, _PATCH_LINES = 24, 4, 60, 40
_TURNS = 40


def short_session(random: Random) -> Session:
    session = Session.new()
    result = _begin(session, random)
    session.save(result)
    return session


def long_session(random: Random, steps: int) -> Session:
    """Each step is a model call with its whole conversation so far, and a line of progress."""
    session = Session.new()
    result = _begin(session, random)
    messages: list[dict[str, Any]] = []
    for step in range(steps):
        name, turn = f"c{step // _TURNS + 1}", step % _TURNS
        call = {"name": "read", "args": {"path": f"shop/{random.choice(_WORDS)}.py"}}
        messages = messages if turn else [{"role": "human", "text": _prose(random, 1000)}]
        reply = {"tool_calls": [call], "input_tokens": 2000 + 400 * turn, "output_tokens": 60, "seconds": 2}
        session.put(f"{name}/{turn}", json.dumps({"messages": messages}), json.dumps(reply))
        session.note("generate", f"{name}: read a file")
        messages += [
            {"role": "ai", "text": "", "tool_calls": [call]},
            {"role": "tool", "text": _prose(random, 200)},
        ]
    names = [f"c{number + 1}" for number in range(_CANDIDATES)]
    patches = {name: _patch(random) for name in names}
    outcomes = [
        Difference(
            input=f"total({number})",
            outcomes={"(unpatched)": "0"}
            | {name: str(number % (1 + n % _CLUSTERS)) for n, name in enumerate(names)},
        )
        for number in range(_INPUTS)
    ]
    clusters = [Cluster(members=names[first::_CLUSTERS]) for first in range(_CLUSTERS)]
    found = {"winner": "c1", "patch": patches["c1"], "candidates": patches}
    session.save(result.model_copy(update=found | {"clusters": clusters, "outcomes": outcomes}))
    return session


def _begin(session: Session, random: Random) -> SessionResult:
    verdict, reason = random.choice(_VERDICTS), _prose(random, 30)
    result = SessionResult(
        session=session.id,
        job="fix",
        status="done" if verdict == "verified" else "waiting",
        verdict=verdict,
        reason=reason,
        usage=Usage(model="none"),
        evidence=[Check(name="tests", status="passed", detail=reason)],
    )
    session.create("fix", _prose(random, 8), "/srv/shop", json.dumps({"text": _prose(random, 100)}), result)
    return result


def _patch(random: Random) -> str:
    lines = [
        f"{' -+'[line % 3]}    {random.choice(_WORDS)} = {random.choice(_WORDS)}({random.randrange(999)})\n"
        for line in range(_PATCH_LINES)
    ]
    return "diff --git a/cart.py b/cart.py\n--- a/cart.py\n+++ b/cart.py\n@@ -1,27 +1,27 @@\n" + "".join(
        lines
    )


def _prose(random: Random, words: int) -> str:
    return " ".join(random.choices(_WORDS, k=words))
