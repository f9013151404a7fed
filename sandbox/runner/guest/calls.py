"""Makes one call in a loaded program, and describes what it did."""

import ast
import io
import os
import sys
import types
from contextlib import suppress
from typing import Any, Dict, List, Optional, Set, Tuple, cast

from .canonical import bounded, canonical

_RESERVED = ("ok", "timeout", "crashed", "unprintable", "unstable", "skipped")
_MAX_PRINTED = 4000
# These differ from one sandbox to the next, so the text of a value must not name them.
_FOLDERS = [(os.getcwd(), "<workspace>"), (os.environ.get("TMPDIR", os.getcwd()) + "/", "<tmp>/")]


# An expression, or a function with code for its literal arguments, their values, and the names of the last.
# It holds only what `marshal` can pass on.
Call = Tuple[Any, Any, Any, Any]


def prepare(source: str) -> Call:
    """The arguments of a call with literal ones are kept, to see what it leaves in them."""
    try:
        node = ast.parse(source.strip(), "<call>", "eval").body
        if isinstance(node, ast.Call) and all(keyword.arg for keyword in node.keywords):
            values = node.args + [keyword.value for keyword in node.keywords]
            arguments = ast.copy_location(ast.Tuple(values, ast.Load()), node)
            with suppress(ValueError, TypeError):
                pristine, names = ast.literal_eval(arguments), tuple(one.arg for one in node.keywords)
                return _code(node.func), _code(arguments), pristine, names
        return _code(node), None, None, ()
    except (SyntaxError, ValueError):
        # Evaluating the text raises the same error again, as this call's outcome.
        return source, None, None, ()


def _code(node: ast.expr) -> types.CodeType:
    return compile(ast.Expression(node), "<call>", "eval")


def make(call: Call, namespace: Dict[str, Any]) -> Tuple[str, str, str, str]:
    """Return the fields of an outcome: status, value, changed arguments and message."""
    code, arguments, pristine, names = call
    try:
        value = eval(code, namespace)
        if arguments is not None:
            arguments = eval(arguments, {})
            split = len(arguments) - len(names)
            value = value(*arguments[:split], **dict(zip(names, arguments[split:])))  # noqa: B905
        if isinstance(value, types.CoroutineType):
            value = __import__("asyncio").new_event_loop().run_until_complete(value)
    except BaseException as error:
        return failure(error)
    try:
        text = _portable(value)
        if arguments is None or arguments == pristine:
            return "ok", text, "", ""
        return "ok", text, _portable(arguments[0] if len(arguments) == 1 else arguments), ""
    except BaseException as error:
        # A generator does its work, and raises, only while it is read.
        return failure(error) if hasattr(value, "__next__") else ("unprintable", "", "", failure(error)[0])


def failure(error: BaseException) -> Tuple[str, str, str, str]:
    name = type(error).__name__[:100]
    try:
        message = str(error)[:300]
    except Exception:
        message = ""
    return name + "()" * (name in _RESERVED), "", "", message


def _portable(value: Any) -> str:
    text = canonical(value)
    if "/" in text:
        for folder, name in _FOLDERS:
            text = text.replace(folder, name)
    return bounded(text)


class Output(io.RawIOBase):
    """Stands in for standard output, and keeps the start of what each call prints."""

    def __init__(self) -> None:
        self._kept = b""
        sys.stdout = io.TextIOWrapper(cast(Any, self), "utf-8", "backslashreplace", write_through=True)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if len(self._kept) < _MAX_PRINTED:
            self._kept += bytes(data[: _MAX_PRINTED - len(self._kept)])
        return len(data)

    def take(self) -> str:
        kept, self._kept = self._kept, b""
        return kept.decode("utf-8", "replace")


class Watcher:
    """Notices whether a call executes one of the watched lines, and stops tracing as soon as it has."""

    def __init__(self, watch: Dict[str, List[int]]) -> None:
        self._watched = {os.path.realpath(path): set(lines) for path, lines in watch.items()}
        self._by_name: Dict[str, Optional[Set[int]]] = {}
        self._reached = False

    def start(self) -> None:
        self._reached = False
        sys.settrace(self._on_call)

    def stop(self) -> bool:
        sys.settrace(None)
        return self._reached

    def _on_call(self, frame: Any, event: str, argument: Any) -> Any:
        name = frame.f_code.co_filename
        if name not in self._by_name:
            self._by_name[name] = self._watched.get(os.path.realpath(name))
        return self._on_line if self._by_name[name] else None

    def _on_line(self, frame: Any, event: str, argument: Any) -> Any:
        if event == "line" and frame.f_lineno in (self._by_name[frame.f_code.co_filename] or ()):
            self._reached = True
            sys.settrace(None)
        return self._on_line
