"""HumanEval+ and MBPP+, and pools of samples for them."""

import ast
import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...core.errors import UsageError
from ...core.syntax import syntax_tree

BENCHMARKS = {"humaneval": "HumanEval+", "mbpp": "MBPP+"}
# Fixed before any result was seen. Rules and thresholds are tuned on `dev` alone.
SPLITS = {
    "dev": ("gpt_4o_temp0.6", "ministral_8b_temp0.6"),
    "report": (
        "claude_sonnet_4_temp0.6",
        "llama_4_maverick_17b_temp0.6",
        "gemini_2_5_flash_temp0.6",
        "gemini_2_5_pro_temp0.6",
    ),
}
SAMPLES = 10


@dataclass(frozen=True)
class Problem:
    """The judge is given `prompt` and `function`. `hidden` is the whole record, for the labeller alone."""

    id: str
    function: str
    prompt: str
    hidden: dict[str, Any]


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            yield from (json.loads(line) for line in lines if line.strip())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error


def load_problems(data: Path, benchmark: str) -> dict[str, Problem]:
    return {
        record["task_id"]: Problem(record["task_id"], record["entry_point"], record["prompt"], record)
        for record in read_records(data / f"{benchmark}plus.jsonl.gz")
    }


def load_pool(data: Path, benchmark: str, model: str, samples: int = SAMPLES) -> dict[str, list[str]]:
    """Return the first `samples` programs of each task that has so many."""
    records = read_records(data / "pools" / f"{benchmark}__{model}.jsonl.gz")
    return {one["task_id"]: one["samples"][:samples] for one in records if len(one["samples"]) >= samples}


@lru_cache(maxsize=1024)
def essence(program: str) -> str:
    """Return the program without comments and docstrings, so that equal code is run once."""
    try:
        tree = syntax_tree(program)
    except SyntaxError:
        return program
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Module) and len(node.body) > 1 and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)
