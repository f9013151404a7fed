"""The vote on functions, from candidates to a verdict."""

from collections.abc import Mapping, Sequence

from ...core.errors import UsageError
from ...core.results.base import Check
from ...core.results.vote import Difference, VoteResult
from ...sandbox.interpreter import Interpreter
from ...sandbox.protocol import Sandbox
from .backing import results
from .ballot import Ballot, cast_ballot
from .clusters import cluster, differences, row
from .confidence import support
from .evidence import undecided, weigh
from .examples import Example
from .execution import MAX_TIMEOUTS, SECONDS, executor
from .inputs import STRATEGIES, make_inputs
from .rules import RULES
from .screening import screen, survivors
from .task import Task
from .verdict import decide

MAX_CANDIDATES = 500
MAX_INPUTS = 2000


def check_choices(rule: str, strategy: str) -> None:
    """Refuse a name that is no rule or no input strategy."""
    for flag, name, table in (("--rule", rule, RULES), ("--input-strategy", strategy, STRATEGIES)):
        if name not in table:
            raise UsageError(f"{flag} is one of {', '.join(table)}, not {name!r}")


def vote_functions(
    candidates: Mapping[str, str],
    task: Task,
    sandbox: Sandbox,
    *,
    inputs: Sequence[str] | None = None,
    model_inputs: Sequence[str] = (),
    decided: Sequence[Example] = (),
    rule: str = "default",
    strategy: str = "default",
    seconds: float = SECONDS,
    python: Interpreter | None = None,
    shown: int = 0,
) -> VoteResult:
    """Choose among `candidates`, which map names to the source of modules that define `task.function`.

    `inputs` are argument lists that replace the strategy's. `model_inputs` feed the strategy. `decided` are
    results that a model worked out from the task: they choose the winner, and do not vouch for it.
    `outcomes` has a row for each of `inputs`, or else for `shown` of the strategy's.
    """
    check_choices(rule, strategy)
    for what, count, limit in (
        ("candidates", len(candidates), MAX_CANDIDATES),
        ("inputs", len(inputs or ()), MAX_INPUTS),
    ):
        if count > limit:
            raise UsageError(f"{count} {what} are more than the limit of {limit}")
    execute = executor(sandbox, python, seconds, MAX_TIMEOUTS if inputs is None else None)
    programs = list(dict.fromkeys(candidates.values()))
    chosen = make_inputs(task, programs, execute, strategy, model_inputs) if inputs is None else inputs
    ballot = cast_ballot(candidates, task, chosen, execute, decided)
    return tally(ballot, rule, exact=inputs is not None, shown=shown)


def tally(cast: Ballot, rule: str = "default", *, exact: bool = False, shown: int = 0) -> VoteResult:
    """Count a ballot. `exact` inputs are the user's, so none is hidden and each is reported."""
    ballot = cast.stable()
    winner = RULES[rule](ballot)
    # Those that lose a model's tie-break stay in view, since the model may be wrong.
    stated = ballot.as_stated()
    dropped = screen(stated) if rule == "default" else dict(ballot.unusable)
    ran = cast.among([name for name in cast.fingerprints if name not in cast.unusable])
    standing = ballot.among([name for name in ballot.fingerprints if name not in dropped])
    if rule == "default" and not exact:
        standing = survivors(stated)
    is_open, notes = True, [*_decisions(ballot), *_left_out(cast, ballot)]
    if winner is None or winner in dropped:
        winner, evidence = None, [Check(name="candidates", status="failed", detail=_why_none(dropped, cast))]
    else:
        measured = support(ballot, winner)
        evidence, is_open = weigh(ballot, winner, measured), undecided(measured)
        notes += _apart(standing, winner)
        if failure := _failure(ballot, winner):
            # The user's inputs are meant to work; grown ones may be outside the task.
            evidence += [Check(name="failures", status="short", detail=failure)] * exact
            notes += [failure] * (not exact)
    verdict, reason = decide(evidence)
    compared = ballot.among(list(ran.programs)) if exact else standing
    splits = differences(compared.inputs, compared.fingerprints)
    rows = range(len(ran.inputs)) if exact else _most_telling(ran.inputs, splits)[:shown]
    return VoteResult(
        verdict=verdict,
        reason=reason,
        winner=winner,
        clusters=cluster(standing.fingerprints),
        dropped={name: dropped[name] for name in cast.programs if name in dropped},
        differences=splits,
        evidence=evidence,
        outcomes=[row(ran.inputs, ran.fingerprints, index) for index in rows],
        notes=notes,
        undecided=is_open,
        tie_break=_tie_break(standing, winner),
    )


def _most_telling(inputs: Sequence[str], splits: Sequence[Difference]) -> list[int]:
    """The positions of the inputs: those of the differences first, and then the smallest."""
    splitting = {one.input for one in splits}
    return sorted(range(len(inputs)), key=lambda n: (inputs[n] not in splitting, len(inputs[n]), inputs[n]))


def _decisions(ballot: Ballot) -> list[str]:
    decided = ballot.examples[len(ballot.examples) - ballot.decided :]
    return [f"by the model's reading of the task, {one.call} gives {one.expected}" for one in decided]


def _left_out(cast: Ballot, stable: Ballot) -> list[str]:
    unstable = sorted(set(cast.inputs) - set(stable.inputs))
    lead = "left out inputs on which two runs of the same code differ"
    return [f"{lead}: {len(unstable)}, such as {min(unstable, key=len)}"] if unstable else []


def _apart(standing: Ballot, winner: str) -> list[str]:
    """Name those that count as agreeing with the winner although they are in another cluster."""
    given, prints = results(standing), standing.fingerprints
    names = [name for name in given if given[name] == given.get(winner) and prints[name] != prints[winner]]
    why = "the results are equal but for 2 against 2.0, the exception raised, or the arguments left"
    return [f"counted as agreeing: {', '.join(names)} ({why})"] if names else []


def _failure(ballot: Ballot, winner: str) -> str | None:
    """Say where the winner gives no result, which no difference shows if the others give none either."""
    pairs = zip(ballot.inputs, ballot.fingerprints[winner], strict=True)
    failed = {text: one for text, one in pairs if not ballot.is_result(one) and one.status != "skipped"}
    if not failed:
        return None
    first = min(failed, key=len)
    call = f"{ballot.task.function}({first})"
    return (
        f"the winner fails on {len(failed)} of {len(ballot.inputs)} inputs, such as {call}: {failed[first]}"
    )


def _why_none(dropped: Mapping[str, str], ballot: Ballot) -> str:
    if dropped and len(dropped) == len(ballot.programs):
        name = next(iter(ballot.programs))
        return f"no candidate is usable; {name} {dropped[name]}"
    return "the rule leaves no usable candidate"


def _tie_break(ballot: Ballot, winner: str | None) -> Difference | None:
    rivals = [group.members[0] for group in cluster(ballot.fingerprints) if winner not in group.members]
    if winner is None or not rivals:
        return None
    ours, theirs = ballot.fingerprints[winner], ballot.fingerprints[rivals[0]]
    # An input on which both return a value is likelier to be one that the task allows.
    index = min(
        (n for n in range(len(ballot.inputs)) if ours[n] != theirs[n]),
        key=lambda n: (
            not (ours[n].ok and theirs[n].ok),
            ours[n].value == theirs[n].value,
            len(ballot.inputs[n]),
        ),
    )
    return row(ballot.inputs, ballot.fingerprints, index)
