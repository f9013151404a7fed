"""What the nodes do for `solve`: a task in, a function out."""

import ast
import json
from contextlib import suppress
from functools import partial

from langchain_core.messages import HumanMessage
from pydantic import TypeAdapter, ValidationError

from ..core.errors import CapReachedError
from ..core.results.base import Check
from ..core.results.vote import VoteResult
from ..prompts import render
from ..sandbox.backends import open_sandbox
from ..sandbox.interpreter import Interpreter
from ..tools.repo.source import parse_python
from ..tools.voting.edges import interleaved
from ..tools.voting.examples import Example
from ..tools.voting.functions import vote_functions
from ..tools.voting.inputs import NEED_A_MODEL
from ..tools.voting.literals import parse_literal
from ..tools.voting.task import Task, definition, read_task
from .answers import read_code, read_tagged
from .conversation import FlawedAnswerError, LostSampleError, converse
from .generate import sampled
from .judge import announce
from .state import Candidate, Context, State, Update

SKETCHES, INSTANCES = 10, 5

_ROWS = 60
_groups = TypeAdapter(dict[str, list[str]])


def retrieve(state: State, context: Context) -> Update:
    context.say("retrieve", f"{len(_task(state).examples)} examples in the task")
    return {}


def prepare(state: State, context: Context) -> Update:
    """Have inputs written, from the task alone."""
    strategy = state.request.settings.input_strategy
    if strategy not in NEED_A_MODEL and (strategy != "default" or context.model.embedded):
        return {}
    return {"inputs": write_inputs(state, context, sketched=strategy != "direct")}


def write_inputs(state: State, context: Context, *, sketched: bool) -> list[str]:
    try:
        system = render("inputs", sketched=sketched, sketches=SKETCHES, instances=INSTANCES)
        inputs = converse(context, f"inputs{state.epoch}", system, _statement(state), read_inputs, answers=2)
    except (LostSampleError, CapReachedError) as error:
        context.say("judge", f"the model wrote no inputs: {error}")
        return []
    context.say("judge", f"the model wrote {len(inputs)} inputs")
    return inputs


def read_inputs(answer: str) -> list[str]:
    """Take the sketches in turn, so that any number of the first inputs covers as many as it can."""
    try:
        groups = _groups.validate_python(json.loads(read_code(answer)))
    except (ValueError, ValidationError, RecursionError) as error:
        raise FlawedAnswerError("The answer is not a JSON object of lists of strings.") from error
    return list(interleaved(*groups.values()))


def generate(state: State, context: Context) -> Update:
    return sampled(state, context, partial(_function, state, context))


def judge(state: State, context: Context) -> Update:
    settings = state.request.settings
    programs = {name: one.code for name, one in state.current.items() if one.code}
    lost = {name: one.lost for name, one in state.current.items() if one.lost}
    if not programs:
        check = Check(
            name="candidates", status="failed", detail=f"no usable candidate: {next(iter(lost.values()))}"
        )
        ballot = VoteResult(
            verdict="failed", reason=check.detail, winner=None, dropped=lost, evidence=[check]
        )
        return {"ballot": ballot, "undecided": True}
    vote = partial(
        vote_functions,
        programs,
        _task(state),
        open_sandbox(settings.sandbox),
        model_inputs=state.inputs,
        rule=settings.rule,
        strategy=settings.input_strategy,
        python=Interpreter.at(context.request.interpreter),
        shown=_ROWS,
    )
    ballot = vote()
    # The published rules are defined on all N samples.
    undecided = ballot.undecided or settings.rule != "default"
    last = not undecided or len(state.current) >= context.most_candidates
    contested = last and settings.rule == "default" and not context.model.embedded
    if contested and ballot.tie_break and (decided := break_tie(state, context, ballot.tie_break.input)):
        ballot = vote(decided=[decided])
    ballot = ballot.model_copy(update={"dropped": ballot.dropped | lost})
    announce(context, ballot, len(state.current))
    return {"ballot": ballot, "undecided": undecided}


def _task(state: State) -> Task:
    return read_task(state.request.text, state.request.function or "")


def _statement(state: State) -> str:
    return render(
        "function", task=state.request.text, function=state.request.function, guidance=state.guidance
    )


def _function(state: State, context: Context, name: str) -> Candidate:
    task = _task(state)

    def accept(answer: str) -> Candidate:
        code = read_code(answer)
        if not definition(code, task.function):
            raise FlawedAnswerError(f"The answer is not valid Python that defines {task.function}.")
        return Candidate(code=_module(task.text, code, task.function))

    stub = definition(task.text, task.function)
    if not (context.model.embedded and stub):
        return converse(context, name, render("solver"), _statement(state), accept, answers=2)
    # A small model does best when it only has to go on from the stub's docstring.
    end = stub.body[0].end_lineno if ast.get_docstring(stub) else max(stub.lineno, stub.body[0].lineno - 1)
    head = "\n".join(task.text.split("\n")[stub.lineno - 1 : end])
    prompt = [HumanMessage(f"{_statement(state)}\n\n{render('solver')}")]
    stop = ["```", "\nprint(", "\nassert ", "\nif __name__", "\n#"]
    reply = context.model.ask(name, prompt, max_tokens=400, prefill=f"```python\n{head}", stop=stop)
    try:
        return accept(reply.text)
    except FlawedAnswerError as flaw:
        raise LostSampleError(reply.lost or str(flaw)) from flaw


def _module(task: str, code: str, function: str) -> str:
    """The model's definitions without its trial calls, after what they need from the task's stub."""
    own = _definitions(code, function)
    names = {getattr(node, "name", None) or ast.dump(node) for node in own}
    given = {
        node: text
        for node, text in _definitions(task, function).items()
        if (getattr(node, "name", None) or ast.dump(node)) not in names
    }
    parts = sorted(
        (given | own).items(),
        key=lambda item: (
            getattr(item[0], "module", None) != "__future__",
            not isinstance(item[0], ast.Import | ast.ImportFrom),
        ),
    )
    spaced = [f"\n\n{text}\n\n" if hasattr(node, "name") else text for node, text in parts]
    return "\n".join(spaced).replace("\n\n\n\n\n", "\n\n\n").strip("\n") + "\n"


def _definitions(source: str, function: str) -> dict[ast.stmt, str]:
    lines = source.split("\n")
    found: dict[ast.stmt, str] = {}
    tried = {function, "print", "input", "__name__"}
    for node in (parse_python(source) or ast.Module([], [])).body:
        names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
        bound = {one.id for one in names if isinstance(one.ctx, ast.Store)}
        defines = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) or function in bound
        prose = isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call)
        if not defines and (prose or isinstance(node, ast.Assert) or tried & {one.id for one in names}):
            tried |= bound
        else:
            start = min([node.lineno, *(one.lineno for one in getattr(node, "decorator_list", []))])
            found[node] = "\n".join(lines[start - 1 : node.end_lineno])
    return found


def break_tie(state: State, context: Context, arguments: str) -> Example | None:
    """Ask what the task wants for an input on which the leaders differ. The model sees no candidate."""
    function = state.request.function or ""

    def accept(answer: str) -> Example | None:
        result = (read_tagged(answer, "result") or "").strip()
        with suppress(ValueError):
            parse_literal(result)
            return Example(function, arguments, result)
        return None

    system = render("tie_break", call=f"{function}({arguments})")
    with suppress(LostSampleError, CapReachedError):
        return converse(context, f"tie{len(state.candidates)}", system, _statement(state), accept)
    return None
