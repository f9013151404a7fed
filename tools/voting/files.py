"""A vote on functions whose task, inputs and claims are given as files."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...core.errors import UsageError
from ...core.inputs import read_text
from ...core.results.vote import VoteResult
from ...core.settings import Settings
from ...sandbox.backends import open_sandbox
from ..repo.environment import find_interpreter
from .execution import SECONDS
from .functions import check_choices, vote_functions
from .inputs import NEED_A_MODEL
from .literals import parse_arguments
from .task import read_claims, read_task


def vote_files(
    sources: Mapping[str, str],
    function: str,
    settings: Settings,
    *,
    task: Path | None = None,
    inputs: Path | None = None,
    claims: Path | None = None,
    rule: str = "default",
    strategy: str = "default",
    seconds: float | None = None,
) -> VoteResult:
    """Vote, with no model, on `sources` by their names. The task, the inputs and the claims are files."""
    check_choices(rule, strategy)
    if strategy in NEED_A_MODEL and claims is None:
        raise UsageError(
            f"--input-strategy {strategy} needs a model; use `solve`, or give --inputs or --claims"
        )
    if inputs is not None and strategy != "default":
        raise UsageError("--inputs are used exactly as given, so --input-strategy does not apply")
    if seconds is not None and not (math.isfinite(seconds) and 0.01 <= seconds <= 3600):
        raise UsageError("--timeout takes seconds, from 0.01 to 3600")
    if inputs is not None and claims is not None:
        raise UsageError("--inputs are used exactly as given, so --claims cannot add to them")
    stated = read_task(read_text(task) if task else "", function)
    claimed = read_claims(read_text(claims), function) if claims else ()
    if claims and not claimed:
        raise UsageError(f"{claims} holds no test such as `assert {function}(1, 2) == 3`")
    return vote_functions(
        sources,
        replace(stated, claims=claimed),
        open_sandbox(settings.sandbox),
        inputs=read_inputs(inputs) if inputs else None,
        rule=rule,
        strategy=strategy,
        seconds=seconds or SECONDS,
        python=find_interpreter(Path.cwd(), settings.python) if settings.python else None,
    )


def read_inputs(path: Path) -> list[str]:
    """Return the file's argument lists, one on each line that is neither blank nor a comment."""
    inputs: list[str] = []
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if line and not line.startswith("#"):
            try:
                parse_arguments(line)
            except ValueError as error:
                raise UsageError(
                    f"{path}, line {number}: expected literals such as `[3, 1], 2` ({error})"
                ) from error
            inputs.append(line)
    if not inputs:
        raise UsageError(f"{path} holds no inputs")
    return inputs
