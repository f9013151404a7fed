"""The input strategies: which inputs the candidates are compared on."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from .edges import edges, interleaved
from .examples import find_arguments
from .execution import Execute
from .fuzz import fuzz
from .grow import enlarge, grow
from .literals import MAX_LENGTH, parse_arguments
from .signatures import guess_arguments
from .task import Task, definition

COUNT = 60

Strategy = Callable[[Sequence[str], Sequence[str], int], list[str]]
"""Takes the seeds, the inputs that a model wrote, and how many inputs to aim for."""


def _default(seeds: Sequence[str], written: Sequence[str], count: int) -> list[str]:
    """The kinds are interleaved, and large inputs come last, where their timeouts cost no other outcome."""
    known = [*seeds, *written]
    loose = grow(known, count // 2, loose=True)
    kinds = [grow(known, count // 4), loose[::2], fuzz(known, count // 6), loose[1::2]]
    # A model that writes inputs is asked for the edges, and knows which of them the task allows.
    rim = [] if written else edges(seeds, 2 * count // 3)
    return [*known, *interleaved(*kinds), *rim, *enlarge(known, count // 12)]


STRATEGIES: dict[str, Strategy] = {
    "default": _default,
    "sketch": lambda seeds, written, count: list(written[:count]),
    "direct": lambda seeds, written, count: list(written[:count]),
    "fuzz": lambda seeds, written, count: fuzz(seeds, count),
    "examples": lambda seeds, written, count: list(seeds[:count]),
}
NEED_A_MODEL = ("sketch", "direct")


def make_inputs(
    task: Task,
    programs: Sequence[str],
    execute: Execute,
    strategy: str = "default",
    written: Sequence[str] = (),
    count: int = COUNT,
) -> list[str]:
    """Return distinct argument lists. Of those `written` by a model, only literals are taken."""
    literals: list[str] = []
    for text in [*(example.arguments for example, _ in task.claims), *written]:
        with suppress(ValueError):
            literals += [str(parse_arguments(text))] if len(text) <= MAX_LENGTH else []
    seeds = list(task.seeds)
    if not seeds and (strategy == "fuzz" or (strategy == "default" and not literals)):
        seeds = _found_by_trial(task, programs, execute)
    return list(dict.fromkeys(STRATEGIES[strategy](seeds, list(dict.fromkeys(literals)), count)))


def _found_by_trial(task: Task, programs: Sequence[str], execute: Execute) -> list[str]:
    """Return the guessed arguments that the most candidates accept; their own examples are tried first."""
    shown = [arguments for program in programs for arguments in find_arguments(program, task.function)]
    stub = next(filter(None, (definition(text, task.function) for text in [task.text, *programs])), None)
    guesses = [
        guess
        for guess in [list(dict.fromkeys(shown))[:10], *(guess_arguments(stub) if stub else [])]
        if guess
    ]
    tried = list(dict.fromkeys(arguments for guess in guesses for arguments in guess))
    runs = execute(programs, [f"{task.function}({arguments})" for arguments in tried]) if tried else []
    accepted = {arguments: sum(run.outcomes[n].ok for run in runs) for n, arguments in enumerate(tried)}
    return max(guesses, key=lambda guess: sum(map(accepted.__getitem__, guess)) / len(guess), default=tried)
