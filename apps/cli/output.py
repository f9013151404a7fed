"""How every command ends: one result on standard output, and the exit status that goes with it."""

import json
import re
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TypeVar

import typer

from ...core.errors import VouchError, explained

if TYPE_CHECKING:
    from rich.console import Console

    from ...core.results.base import Record

Result = TypeVar("Result", bound="Record")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Spell out control characters, so that a user's or a model's text cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def progress(text: str) -> None:
    """Print a line of progress, which never goes to standard output."""
    print(plain(text), file=sys.stderr)


def console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup. Pass foreign text through `plain`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def reporting_errors(as_json: bool) -> Generator[None]:
    """Turn an expected failure into its message and exit status."""
    try:
        with explained():
            yield
    except VouchError as error:
        print(f"error: {plain(str(error))}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error), **error.fields}))
        raise typer.Exit(error.exit_code) from error


def finish(
    result: Result, as_json: bool, render: Callable[["Console", Result], None], *, ok: bool = True
) -> NoReturn:
    """Print the result as JSON or through `render`, and exit with 0, or with 1 where it is not `ok`."""
    if as_json:
        print(json.dumps(result.model_dump(mode="json")))
    else:
        render(console(), result)
    raise typer.Exit(0 if ok else 1)
