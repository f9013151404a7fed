import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vouchgraph.apps.mcp import replies
from vouchgraph.core.results.base import Check, Usage
from vouchgraph.core.results.cite import Citation, CiteResult
from vouchgraph.core.results.mcp import Reply
from vouchgraph.core.results.session import SessionResult
from vouchgraph.core.results.typecheck import UNCHANGED, TypecheckResult
from vouchgraph.core.results.vote import Cluster, Difference, VoteResult

TEXTS = st.builds(
    str.__mul__, st.sampled_from(["a", '"\\\n', "법", "\x01😀"]), st.sampled_from([1, 90, 3000])
)


def size(reply):
    return len(replies.to_wire(reply).model_dump_json(by_alias=True, exclude_none=True).encode())


def session(**fields):
    usual = {
        "session": "0123456789",
        "job": "fix",
        "status": "waiting",
        "verdict": "review",
        "reason": "short",
    }
    return SessionResult(usage=Usage(model="m"), **usual | fields)


@settings(max_examples=10)
@given(TEXTS, TEXTS, st.sampled_from([1, 8, 64]))
def test_any_result_fits_keeps_its_type_and_can_be_read_whole(patch, other, count):
    names = [f"c{number}" for number in range(count)]
    result = session(
        patch=patch,
        reason=other,
        candidates=dict.fromkeys(names, patch),
        evidence=[Check(name="tests", status="short", detail=other)] * 5,
        differences=[Difference(input=other, outcomes=dict.fromkeys(names, other[:200]))] * 3,
    )

    reply = replies.finished("0123456789", result)

    assert size(reply) < replies.MAX_BYTES - 100
    shown = Reply[SessionResult].model_validate(replies.to_wire(reply).structured_content).result
    assert (shown.verdict, reply.ok) == ("review", False)
    assert {name for name, value in result if getattr(shown, name) != value} == set(reply.cut)
    assert shown.patch in (patch, None)
    pages = [replies.page(result, "patch", 0)]
    while pages[-1].next_offset:
        pages.append(replies.page(result, "patch", pages[-1].next_offset))
    assert "".join(page.text for page in pages) == patch
    assert max(map(size, pages)) < replies.MAX_BYTES - 100


def test_a_patch_outlasts_the_other_candidates():
    patch = "+line\n" * 300
    reply = replies.finished("1", session(patch=patch, candidates={f"c{n}": patch for n in range(8)}))

    assert (reply.result.patch, set(reply.cut)) == (patch, {"candidates"})


def won_by(*members, **fields):
    return VoteResult(
        verdict="verified", reason="", winner=members[0], clusters=[Cluster(members=members)], **fields
    )


@pytest.mark.parametrize(
    ("result", "ok", "words"),
    [
        (won_by("patch_1", "(working tree)"), True, "verified: patch_1"),
        (won_by("patch_1", dropped={"(working tree)": "breaks a test"}), False, "tree lost: breaks a test"),
        (TypecheckResult(checker="mypy", errors=[], hash=None, notes=[UNCHANGED]), None, UNCHANGED),
        (
            CiteResult(law="us", method="default", date="2026-01-01", citations=[]),
            None,
            "nothing was checked",
        ),
        (session(), False, "review: short"),
    ],
)
def test_ok_is_true_only_for_what_was_checked_and_held(result, ok, words):
    state = replies.brief(replies.finished("1", result))

    assert (state.ok, words in state.summary) == (ok, True)


def test_the_one_bad_citation_among_a_thousand_is_shown():
    good = Citation(text="42 U.S.C. § 1983", start=0, end=16, status="grounded", reason="in force")
    citations = [good] * 999 + [good.model_copy(update={"status": "nonexistent"})]
    result = CiteResult(law="us", method="default", date="2026-01-01", citations=citations)

    reply = replies.finished("1", result)

    assert (reply.ok, reply.summary) == (False, "999 grounded, 1 nonexistent")
    assert reply.result.citations[0].status == "nonexistent"
    assert reply.cut["citations"].endswith(" of 1000")
    assert json.loads(replies.to_wire(reply).content[0].text) == replies.to_wire(reply).structured_content
