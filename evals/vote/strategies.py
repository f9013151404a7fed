"""What a model adds to the judge: the inputs that it writes, and its tie-break."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ...core.errors import UsageError
from ...core.settings import Settings
from ...sandbox.backends import open_sandbox
from ...sandbox.protocol import Sandbox
from ...tools.voting.functions import tally
from ...tools.voting.inputs import NEED_A_MODEL
from .asking import broken_ties, written_inputs
from .cases import Case, cast, draw_mixed, load_cases, recast
from .data import SPLITS
from .scores import picks
from .selection import compare, withheld
from .tables import Report

_PUBLISHED_INPUTS = 50


def measure(data: Path, settings: Settings, tasks: int, say: Callable[[str], None]) -> Report:
    if not settings.model or settings.model.startswith("local:"):
        raise UsageError("name a hosted model with --model; `solve` asks a local one for no inputs")
    sandbox = open_sandbox(settings.sandbox)
    drawn = {problem.id for problem in draw_mixed(data, SPLITS["report"], sandbox, tasks)}
    cases = load_cases(data, SPLITS["report"], sandbox, say, only=drawn)
    stated = {case.task_id: case.task for case in cases}
    questions = [(task_id, strategy) for task_id in stated for strategy in NEED_A_MODEL]
    say(f"asking {settings.model} for inputs")
    answers = written_inputs(settings, [(stated[task_id], strategy) for task_id, strategy in questions])
    written: dict[str, dict[str, list[str]]] = {strategy: {} for strategy in NEED_A_MODEL}
    for (task_id, strategy), inputs in zip(questions, answers, strict=True):
        written[strategy][task_id] = inputs
    under = {
        name: recast(sandbox, cases, name, written.get(name, {})) for name in ("examples", "fuzz", *written)
    }
    published = {
        name: picks(each, "semanticvote", lambda one: one.on(range(min(len(one.inputs), _PUBLISHED_INPUTS))))
        for name, each in under.items()
    }
    under |= {"grown": cases, "grown and sketch": recast(sandbox, cases, "default", written["sketch"])}
    ours = {name: picks(each, "default") for name, each in under.items()}
    say(f"asking {settings.model} to break ties")
    settled = _with_ties_broken(under["grown and sketch"], written["sketch"], settings, sandbox)
    ours["grown, sketch and tie-break"] = picks(settled, "default")
    blind = {name: picks(each, "default", withheld) for name, each in under.items()}
    return Report(
        tables={
            "published": compare("The semanticvote rule, by input strategy", cases, published, "sketch"),
            "withheld": compare("The default rule, expected outputs withheld", cases, blind, "grown"),
            "default": compare("The default rule", cases, ours, "grown"),
        }
    )


def _with_ties_broken(
    cases: Sequence[Case], written: dict[str, list[str]], settings: Settings, sandbox: Sandbox
) -> list[Case]:
    """As `solve` does it. No answer changes the score of a case whose programs are all right or all wrong."""
    results = {index: tally(case.ballot) for index, case in enumerate(cases) if case.mixed}
    ties = {index: one.tie_break.input for index, one in results.items() if one.tie_break}
    answers = broken_ties(settings, [(cases[index].task, arguments) for index, arguments in ties.items()])
    settled = list(cases)
    for index, answer in zip(ties, answers, strict=True):
        if answer:
            case = cases[index]
            pool = list(case.ballot.programs.values())
            (ballot,) = cast(sandbox, case.task, [pool], "default", written[case.task_id], [answer])
            settled[index] = replace(case, ballot=ballot)
    return settled
