import itertools

import pytest

from support.answering import QUESTIONS, fill
from support.projects import run, run_json
from support.providers import MODELS, Fail, Say

GOOD = 'Yes. A landlord "shall return the tenant\'s deposit within 15 days" (42 U.S.C. § 1981).'
INVENTED = f"{GOOD} Interest on it is owed under 42 U.S.C. § 99999."


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for law in ("us", "ua"):
        fill(law, folder, folder / "law" / law)
    return folder / "law"


@pytest.fixture
def ask(books, server, tmp_path, monkeypatch):
    """The last reply is repeated."""
    (tmp_path / "law").symlink_to(books)
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path))

    def asked(replies, *flags, law="us", question=QUESTIONS["us"]):
        turns = itertools.chain(replies, itertools.repeat(replies[-1]))
        server.script = lambda _: next(turns)
        return run_json("ask", question, "--law", law, "--model", MODELS["openai"], *flags)

    return asked


def test_a_grounded_answer_is_shown_with_its_provisions_and_its_limits(ask, server):
    status, result = ask([GOOD])

    assert (status, result["verdict"], result["answer"], result["patch"]) == (0, "verified", GOOD, None)
    assert [(one["article"], one["status"]) for one in result["citations"]] == [("1981", "grounded")]
    assert [one["source"] for one in result["quotations"]] == ["42 U.S.C. § 1981"]
    assert len(server.requests) == 1
    assert "within 15 days after the lease ends" in server.requests[0].text
    shown = " ".join(run("show", result["session"]).stdout.split())
    assert "shall not keep the deposit for ordinary wear" in shown
    assert "does not vouch for the legal reasoning" in shown


def test_a_bad_citation_is_fed_back_and_its_withdrawal_is_told(ask, server):
    status, result = ask([INVENTED, GOOD])

    assert (status, result["winner"], result["halted"]) == (0, "c2", None)
    assert "42 U.S.C. § 99999 is nonexistent" in server.requests[1].messages[-1][1]
    assert result["notes"][0] == "A repair withdrew: 42 U.S.C. § 99999 (nonexistent)."


@pytest.mark.parametrize(
    ("numbers", "halted"), [("11", "deadlock"), ("121", "oscillation"), ("1234", "limit")]
)
def test_the_loop_halts_by_the_shared_rule(ask, server, numbers, halted):
    status, result = ask([INVENTED.replace("99999", f"9999{number}") for number in numbers])

    assert (status, result["verdict"], result["status"], result["halted"]) == (1, "failed", "waiting", halted)
    assert len(server.requests) == len(numbers)


@pytest.mark.parametrize(
    "repair", ["Yes, it must be returned.", Say("Yes, 42 U.S.C. § 1981", finish="length")]
)
def test_a_repair_that_cites_nothing_or_is_cut_off_does_not_replace_the_answer(ask, repair):
    _, result = ask([INVENTED, repair])

    assert (result["verdict"], result["answer"]) == ("failed", INVENTED)


def test_what_the_store_cannot_check_goes_to_a_person_who_may_guide_or_accept(ask, server):
    _, result = ask([f"{GOOD} So held Smith v. Jones, 999 F.3d 1 (1st Cir. 2020)."])
    assert (result["verdict"], len(server.requests)) == ("review", 1)

    server.script = lambda _: f"{GOOD} See also 24 C.F.R. § 5.1."
    _, result = run_json("review", result["session"], "--guide", "Leave the case out.")
    assert (result["verdict"], list(result["candidates"])) == ("review", ["c2"])
    assert all(words in server.requests[1].text for words in ("Leave the case out.", "Smith v. Jones"))

    status, result = run_json("review", result["session"], "--accept")
    assert (status, result["verdict"], result["status"]) == (0, "review", "accepted")


def test_a_picked_answer_is_shown_with_its_own_citations_and_is_not_verified(ask):
    _, result = ask([INVENTED, "Yes, it must be returned."])
    _, result = run_json("review", result["session"], "--pick", "c2")

    assert (result["verdict"], result["answer"], result["citations"]) == (
        "review",
        "Yes, it must be returned.",
        [],
    )


def test_an_interrupted_loop_resumes_without_asking_again(ask, server):
    status, error = ask([INVENTED, Fail(401)], "--date", "2020-02-02")
    assert status == 3

    server.requests.clear()
    server.script = lambda _: GOOD
    status, result = run_json("resume", error["session"])
    assert (status, result["date"], len(server.requests)) == (0, "2020-02-02", 1)


def test_with_no_basis_in_the_store_it_says_so(ask, server):
    _, result = ask(["민법 제618조에 따라 돌려주어야 합니다."], law="kr", question=QUESTIONS["kr"])

    assert (result["verdict"], len(server.requests)) == ("review", 1)
    assert result["reason"].startswith("the store has no basis for an answer: it holds no texts")


def test_no_usable_reply_fails(ask):
    status, result = ask([Say(finish="blocked")])

    assert (status, result["verdict"], result["answer"]) == (1, "failed", None)


def test_a_question_in_another_language_is_searched_in_the_laws_own(ask, server):
    status, result = ask([QUESTIONS["ua"], "Yes, it is due back (ст. 759 ЦК України)."], law="ua")

    assert (status, result["retrieved"][0]["article"]) == (0, "759")
    assert QUESTIONS["us"] in server.requests[1].text
    assert QUESTIONS["ua"] in result["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Why?"], "--law"),
        (["Why?", "--law", "de"], "law"),
        ([" ? ", "--law", "us"], "empty"),
        (["Why?", "--law", "us", "--date", "02/03/2020"], "YYYY-MM-DD"),
        (["a" * 20_001, "--law", "us"], "20,000"),
    ],
)
def test_bad_input_starts_no_session(arguments, cause):
    status, result = run_json("ask", *arguments)

    assert (status, cause in result["error"], run_json("sessions")[1]["sessions"]) == (2, True, [])
