"""From the graph's last state to the result that every front end shows."""

from ..agents.ask import answer_fields
from ..agents.state import Candidate, Context, State
from ..core.results.base import Check
from ..core.results.session import RepairRound, SessionResult, Status
from ..tools.repo.patches import make_patch
from ..tools.typecheck.check import error_hash
from ..tools.voting.verdict import decide

_HALTS = {
    "deadlock": "the same errors came back",
    "oscillation": "the errors of an earlier round came back",
    "limit": "the last round was used",
}


def result_of(session: str, state: State, context: Context, *, waiting: bool) -> SessionResult:
    ballot, winner = state.ballot, state.winner
    assert ballot is not None
    texts = {name: text for name, one in state.current.items() if (text := _text(context, one))}
    evidence = ballot.evidence
    asked = state.request.job == "ask"
    # An answer that is only unclear, and not false, is for review however its loop ended.
    if state.halted and (not asked or ballot.verdict == "failed"):
        note = state.rounds[-1].note
        detail = f"the repair loop halted ({state.halted}: {note or _HALTS[state.halted]})"
        if not asked:
            best = min((r for r in state.rounds if r.hash), key=lambda r: len(r.problems))
            detail += f"; left: {best.problems[0]}"
        evidence = [*evidence, Check(name="repair", status="failed", detail=detail)]
    if winner != ballot.winner:
        evidence = [Check(name="choice", status="short", detail=f"a person chose {winner}, not the judge")]
    verdict, reason = decide(evidence)
    capped = next((one.lost for one in state.current.values() if one.capped), None)
    if capped and verdict != "verified" and capped not in reason:
        reason += f"; {capped}"
    trial = state.trials.get(winner or "")
    errors = trial.type_errors or [] if trial else []
    result = SessionResult(
        session=session,
        job=state.request.job,
        status="waiting" if waiting else _ending(state),
        verdict=verdict,
        reason=reason,
        patch=texts.get(winner or "") if state.request.job in ("fix", "repair") else None,
        code=texts.get(winner or "") if state.request.job == "solve" else None,
        usage=context.model.usage(),
        winner=winner,
        evidence=evidence,
        reproducer=state.kit.reproducer.source if state.kit.reproducer else None,
        files=state.files,
        candidates=texts,
        clusters=ballot.clusters,
        dropped=ballot.dropped,
        differences=ballot.differences,
        outcomes=ballot.outcomes,
        errors=errors,
        hash=error_hash(errors),
        citations=trial.citations or [] if trial else [],
        rounds=[RepairRound.model_validate(one.model_dump()) for one in state.rounds],
        halted=state.halted,
        decisions=state.decisions,
        notes=ballot.notes,
    )
    return result.model_copy(update=answer_fields(state)) if asked else result


def _text(context: Context, candidate: Candidate) -> str | None:
    if not candidate.changes:
        return candidate.code or candidate.answer
    return make_patch(context.snapshot, candidate.changes, context.request.prefix)


def _ending(state: State) -> Status:
    endings: dict[str, Status] = {"accept": "accepted", "pick": "accepted", "reject": "rejected"}
    return endings.get(state.decisions[-1].action, "done") if state.decisions else "done"
