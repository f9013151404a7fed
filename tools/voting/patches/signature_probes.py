"""Probes for a type repair, made from the signatures of a file's top-level functions."""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence

from ...repo.project import Project
from ...repo.source import parse_python
from ..grow import grow
from ..literals import parse_expression
from ..signatures import guess_arguments
from .probes import Probe, ProbeSet
from .quoted import module_name

IMPORTING = "importing("

_FUNCTIONS, _PARAMETERS, _INPUTS, _OTHER_INPUTS, _LITERALS = 10, 4, 16, 4, 12
_OTHER_TYPES = ("int", "float", "str", "list[int]", "list[str]", "dict[str, int]")

# What a call prints, and what it leaves in its module's variables, is part of its outcome.
_OBSERVER = """
import contextlib, importlib, io

real = importlib.import_module({name!r})


def importing(name):
    return name


def variables():
    plain = (int, float, str, bytes, tuple, list, dict, set, type(None))
    return {{k: repr(v) for k, v in vars(real).items() if isinstance(v, plain) and not k.startswith("__")}}


class Observed:
    def __getattr__(self, name):
        def call(*args, **keywords):
            before, output = variables(), io.StringIO()
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                value = getattr(real, name)(*args, **keywords)
            effects = {{k: vars(real)[k] for k, text in variables().items() if before.get(k) != text}}
            if output.getvalue():
                effects["printed"] = output.getvalue()
            return (value, effects) if effects else value

        return call


module = Observed()
"""


def signature_probes(
    project: Project, lines: Mapping[str, Sequence[int]], *, doubting: bool = False
) -> list[ProbeSet]:
    """Import each Python file and call its functions, first those that hold one of its `lines`.

    A signature may be what is wrong. So with `doubting`, those get arguments of other types too.
    """
    sets: list[ProbeSet] = []
    for path in (path for path in lines if path.endswith(".py")):
        body = (parse_python(project.snapshot.read(path) or b"") or ast.Module([], [])).body
        functions = [node for node in body if isinstance(node, ast.FunctionDef)]
        concerned = [
            node for node in functions if any(node.lineno <= n <= (node.end_lineno or 0) for n in lines[path])
        ]
        calls = [
            f"module.{node.name}({arguments})"
            for node in list(dict.fromkeys(concerned + functions))[:_FUNCTIONS]
            for variant, count in _variants(node, doubting and node in concerned)
            for seeds in guess_arguments(variant)[:1]
            for arguments in (*seeds, *grow(seeds, count, loose=True))
        ]
        sets.append(import_probe(project, path, list(dict.fromkeys(calls))))
    return sets


def import_probe(project: Project, path: str, calls: Sequence[str] = ()) -> ProbeSet:
    """Import the file before any other, then make the calls."""
    name = module_name(project, path)
    probes = [Probe(call=call) for call in (f"{IMPORTING}{name!r})", *calls)]
    return ProbeSet(source=_OBSERVER.format(name=name), probes=probes, grown=True)


def _variants(function: ast.FunctionDef, doubting: bool) -> Iterator[tuple[ast.FunctionDef, int]]:
    """Signatures to make arguments from, each with how many more to grow."""
    yield function, _INPUTS
    required = copy.copy(function)
    required.args = copy.copy(function.args)
    required.args.defaults, required.args.kw_defaults = [], [None] * len(function.args.kwonlyargs)
    yield required, _INPUTS
    literals = list(dict.fromkeys(_compared(function)))[:_LITERALS] if doubting else []
    for place, parameter in enumerate(_parameters(required)[:_PARAMETERS]):
        declared = ast.unparse(parameter.annotation) if parameter.annotation else ""
        optional = "None" in declared or "Optional" in declared
        kinds = dict.fromkeys(("None",) if optional else _OTHER_TYPES if doubting else (), _OTHER_INPUTS)
        kinds |= {f"Literal[{value!r}]": 0 for value in literals if type(value).__name__ in declared}
        for kind, count in kinds.items():
            variant = copy.copy(required)
            variant.args = copy.deepcopy(required.args)
            _parameters(variant)[place].annotation = parse_expression(kind)
            yield variant, count


def _compared(function: ast.FunctionDef) -> Iterator[str | int]:
    """The values that the function tests for, and their neighbours."""
    for test in ast.walk(function):
        for node in ast.walk(test) if isinstance(test, ast.Compare | ast.Dict | ast.MatchValue) else ():
            match node:
                case ast.Constant(value=str(text)):
                    yield from (text, text.swapcase())
                case ast.Constant(value=int(number)):
                    yield from (number, number + 1)
                case _:
                    pass


def _parameters(function: ast.FunctionDef) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
