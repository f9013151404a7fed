"""The nodes for a legal question: find a basis, write one answer a round, and check it."""

from contextlib import suppress

from ..core.errors import CapReachedError
from ..core.results.base import Check
from ..core.results.vote import VoteResult
from ..tools.halting import halt
from ..tools.law.answers.findings import Grounding
from ..tools.law.answers.language import language_of
from ..tools.law.answers.repairs import withdrawn
from ..tools.repo.snapshot import digest
from ..tools.voting.verdict import decide
from .answering import translate, write_answer
from .conversation import LostSampleError
from .generate import sampled
from .state import Candidate, Context, Round, State, Update

DISCLAIMER = (
    "The verdict speaks only of the citations and quotations. It does not vouch for the legal reasoning, "
    "and the answer is not legal advice."
)


def retrieve(state: State, context: Context) -> Update:
    from ..tools.law.answers.basis import find_basis

    law, translation = state.request.settings.law or "", ""
    if language_of(state.request.text) != law:
        with suppress(LostSampleError, CapReachedError):
            translation = translate(context.model, law, _asked(state))
            context.say("retrieve", f"searching for: {translation}")
    with context.open_law(law) as store:
        basis = find_basis(store, _asked(state), state.request.date, translation)
    names = ", ".join(one.name for one in basis.provisions[:3])
    counts = f"{len(basis.provisions)} provisions, {len(basis.precedents)} decisions"
    context.say("retrieve", basis.lack or f"{counts}: {names}")
    return {"basis": basis}


def generate(state: State, context: Context) -> Update:
    def write(name: str) -> Candidate:
        checked = _checked(state, state.epoch)
        faulted = [*checked.values()][-1] if checked else None
        earlier = _checked(state, state.epoch - 1)
        reviewed = earlier[_best(earlier)].answer if earlier else None
        return Candidate(
            answer=write_answer(
                context.model, name, state.request, state.basis, state.guidance, reviewed, faulted
            )
        )

    return sampled(state, context, write)


def cite(state: State, context: Context) -> Update:
    """Check the newest answer. While `undecided`, another is drawn, which is told this one's faults."""
    from ..tools.law.answers.grounding import check_answer

    name, candidate = [*state.current.items()][-1]
    checked, rounds = (
        _checked(state, state.epoch),
        [one for one in state.rounds if one.candidate in state.current],
    )
    dropped = {other: one.lost for other, one in state.current.items() if one.lost}
    if candidate.answer:
        assert state.basis is not None
        with context.open_law(state.request.settings.law or "") as store:
            checked[name] = check_answer(
                store, candidate.answer, _asked(state), state.basis, [*checked.values()]
            )
        fresh = _round(name, checked[name])
    elif rounds:
        fresh = rounds[-1].model_copy(update={"candidate": name, "note": candidate.lost})
    else:
        evidence = [Check(name="answer", status="failed", detail=f"there is no answer: {candidate.lost}")]
        return {"ballot": _ballot(None, evidence, dropped), "undecided": False}
    ending = halt([one.hash for one in (*rounds, fresh)], state.request.settings.rounds)
    winner = _best(checked)
    said = fresh.note or f"{len(checked[name].citations)} citations, {len(fresh.problems)} to repair"
    context.say("cite", f"{name}: {said}" + (f" ({ending})" if ending not in (None, "clean") else ""))
    return {
        "groundings": state.groundings | checked,
        "rounds": [*state.rounds, fresh],
        "ballot": _ballot(winner, checked[winner].evidence, dropped),
        "undecided": ending is None,
        "halted": None if ending == "clean" else ending,
    }


def answer_fields(state: State) -> Update:
    """What a session's result has to say of its answer."""
    basis, found = state.basis, state.groundings.get(state.winner or "")
    assert basis is not None
    fields: Update = {
        "law": state.request.settings.law,
        "date": basis.date or basis.known_to,
        "retrieved": basis.provisions,
        "precedents": basis.precedents,
        "notes": [DISCLAIMER],
    }
    if found is None:
        return fields
    checked = [*_checked(state, state.epoch).values()]
    gone = withdrawn(found, checked[: checked.index(found)])
    parts = dict.fromkeys(one.text for one in found.citations if one.unchecked)
    notes = [
        gone and f"A repair withdrew: {'; '.join(f'{one.text} ({one.status})' for one in gone)}.",
        parts and "Of a cited part or point, at most the number was checked.",
        any(one.kind == "case" for one in found.citations) and "What a cited decision holds was not checked.",
        basis.query != _asked(state) and f"Relevance was judged by the model's translation: {basis.query}",
        language_of(found.answer) != language_of(state.request.text)
        and "The answer may not be in the question's language.",
        DISCLAIMER,
    ]
    shown = {
        name: getattr(found, name) for name in ("answer", "date", "citations", "quotations", "provisions")
    }
    return fields | shown | {"notes": [note for note in notes if note]}


def _asked(state: State) -> str:
    return "\n\n".join([state.request.text, *state.guidance])


def _checked(state: State, epoch: int) -> dict[str, Grounding]:
    return {name: one for name, one in state.groundings.items() if state.candidates[name].epoch == epoch}


def _best(checked: dict[str, Grounding]) -> str:
    """The answer that needs no repair, or else the soundest. Citing nothing is no way to be sound."""

    def rank(name: str) -> tuple[bool, bool, int, int]:
        faults, citations = checked[name].faults, checked[name].citations
        empty = not any(one.status == "grounded" for one in citations)
        return any(f.mendable for f in faults), empty, sum(f.false for f in faults), len(faults)

    return min(checked, key=rank)


def _round(name: str, found: Grounding) -> Round:
    faults = [fault for fault in found.faults if fault.mendable]
    return Round(
        kind="citations",
        hash=digest("\n".join(sorted(fault.key for fault in faults)).encode())[:16] if faults else None,
        problems=[fault.text for fault in faults],
        candidate=name,
    )


def _ballot(winner: str | None, evidence: list[Check], dropped: dict[str, str]) -> VoteResult:
    verdict, reason = decide(evidence)
    return VoteResult(verdict=verdict, reason=reason, winner=winner, evidence=evidence, dropped=dropped)
