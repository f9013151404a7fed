"""What a type checker must offer, and what all of them need in order to offer it."""

import json
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, cast

import re2

from ...core.errors import CheckerError
from ...core.results.typecheck import TypeIssue
from ...sandbox.protocol import Completed, Limits
from ..repo.project import Project
from ..repo.snapshot import Snapshot
from ..repo.source import source_text
from ..repo.workspace import Workspace
from .step import Step

PYTHON = (".py", ".pyi")
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")

# What a file can say to switch a checker off.
DIRECTIVE = re.compile(
    r"#\s*(?:type\s*:\s*ignore|mypy\s*:|pyright\s*:)|@no_type_check|@ts-(?:ignore|nocheck|expect-error)"
)

_LIMITS = Limits(seconds=1800, memory_mb=8192, output_bytes=256 * 2**20)

# The files whose errors are wanted; None is the whole project.
Scope = frozenset[str] | None


@dataclass(frozen=True)
class Checker:
    """`run` reports at least the errors in the scope, and raises `CheckerError` if it cannot.

    `configured` says whether the project has settings for this checker, and `is_setting` whether a path is,
    or would be, one of them. `program` is a file that differs between versions. `scope` says where a
    step can bring an error. `demands` are the codes that only ask for annotations or stubs.
    """

    name: str
    suffixes: tuple[str, ...]
    configured: Callable[[Snapshot], bool]
    is_setting: Callable[[Snapshot, str], bool]
    program: Callable[[Project], Path]
    scope: Callable[[Step], Scope]
    run: Callable[[Workspace, Scope], list[TypeIssue]]
    demands: Collection[str] = ()


def execute(
    space: Workspace,
    name: str,
    argv: Sequence[str | Path],
    readable: Sequence[Path],
    env: Mapping[str, str] | None = None,
) -> Completed:
    """Run a checker in the sandbox. It may write to `kept(space, name)`."""
    command = space.command(
        [str(word) for word in argv], 0, env=env, readable=readable, writable=[kept(space, name)], setup=False
    )
    done = space.project.sandbox.run(replace(command, limits=_LIMITS))
    if done.timed_out:
        raise CheckerError(f"{name} did not finish within {_LIMITS.seconds / 60:.0f} minutes")
    if done.truncated:
        raise CheckerError(f"{name} printed more than {_LIMITS.output_bytes // 2**20} MB")
    return done


def kept(space: Workspace, name: str) -> Path:
    """A checker's cache. It stays with this workspace, where a candidate's tests cannot write to it."""
    folder = space.path.with_name(f"{name}-cache")
    folder.mkdir(exist_ok=True)
    return folder


def failure(space: Workspace, name: str, output: str) -> CheckerError:
    return CheckerError(f"{name} could not check the project: {space.portable(output).strip()[-1500:]}")


def conflict(patterns: Sequence[str], message: str) -> tuple[str | None, str | None]:
    """Return the groups `expected` and `actual` of the first pattern that is found in the message.

    Either may be an alternative whose name ends in `_`. The patterns are RE2's, which takes linear time: a
    type can be very long, and can hold the words that stand between two types.
    """
    text = message.encode(errors="replace")
    for pattern in patterns:
        if found := _compiled(pattern).search(text):
            named = {_role(name): value.decode() for name, value in found.groupdict().items() if value}
            return named.get("expected"), named.get("actual")
    return None, None


@cache
def _compiled(pattern: str) -> Any:
    return cast(Any, re2).compile(pattern.replace(r"\w", r"[\pL\pM\pN_]").encode())


def _role(group: str | bytes) -> str:
    return os.fsdecode(group).removesuffix("_")


def json_output(text: str) -> object:
    """Raises `ValueError` unless the text is JSON."""
    try:
        return json.loads(text)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def source_lines(path: str, data: bytes | None) -> list[str]:
    """A file's lines as checkers count them, without their indentation."""
    return [line.strip() for line in re.split("[\r\n]", source_text(path, data or b""))]
