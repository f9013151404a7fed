"""What `solve` asks a model about a task, through the same nodes and prompts."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ...agents import solve
from ...agents.models import open_model
from ...agents.models.journal import MemoryJournal
from ...agents.state import Context, Request, State
from ...core.settings import Settings
from ...tools.voting.examples import Example
from ...tools.voting.task import Task
from .cache import cached

_AT_ONCE = 128


def written_inputs(settings: Settings, questions: Sequence[tuple[Task, str]]) -> list[list[str]]:
    """Return the inputs that the model writes for each task under each strategy."""

    def ask(state: State, context: Context, strategy: str) -> list[str]:
        return solve.write_inputs(state, context, sketched=strategy == "sketch")

    return _ask_all(settings, "inputs", questions, ask)


def broken_ties(settings: Settings, questions: Sequence[tuple[Task, str]]) -> list[Example | None]:
    """Return what the model takes each task to want for each argument list."""

    def ask(state: State, context: Context, arguments: str) -> str | None:
        example = solve.break_tie(state, context, arguments)
        return example and example.expected

    return [
        Example(task.function, arguments, expected) if expected else None
        for (task, arguments), expected in zip(
            questions, _ask_all(settings, "tie", questions, ask), strict=True
        )
    ]


def _ask_all(
    settings: Settings,
    kind: str,
    questions: Sequence[tuple[Task, str]],
    ask: Callable[[State, Context, str], Any],
) -> list[Any]:
    def answer(question: tuple[Task, str]) -> Any:
        task, detail = question
        request = Request(job="solve", text=task.text, root=".", settings=settings, function=task.function)
        context = Context(
            request, open_model(settings, MemoryJournal(), lambda _: None), lambda _node, _text: None
        )
        scope = [kind, settings.model, task.text]
        return cached(scope, [detail], lambda _: [ask(State(request=request), context, detail)])[0]

    distinct = list(dict.fromkeys(questions))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        answers = dict(zip(distinct, pool.map(answer, distinct), strict=True))
    return [answers[question] for question in questions]
