"""CodeGen-16B's completions of HumanEval, with the tests that the same model wrote."""

import re
from collections import Counter
from pathlib import Path

from ...tools.voting.examples import Example, find_examples
from .data import essence, read_records

_NEXT_STATEMENT = re.compile(r"\n(?:class|def|#|if|print)")
_TESTS_PER_SAMPLE = 5
_INPUTS = 60


def load_programs(data: Path) -> dict[str, list[str]]:
    """Return each task's programs, cut where CodeT cuts them."""
    return {
        record["task_id"]: [
            essence(record["prompt"] + _NEXT_STATEMENT.split(sample)[0]) for sample in record["samples"]
        ]
        for record in read_records(data / "codet_solutions_humaneval_codegen16b.jsonl.gz")
    }


def load_claims(data: Path) -> dict[str, list[Example]]:
    """Return the first tests of each sample, repeats included, for the inputs that are tested most."""
    claims: dict[str, list[Example]] = {}
    for record in read_records(data / "codet_tests_humaneval_codegen16b.jsonl.gz"):
        lines = [line for sample in record["samples"] for line in _first_tests(sample)]
        read = {line: find_examples(line, record["entry_point"], task=True) for line in set(lines)}
        found = [example for line in lines for example in read[line]]
        common = dict(Counter(example.arguments for example in found).most_common(_INPUTS))
        claims[record["task_id"]] = [example for example in found if example.arguments in common]
    return claims


def _first_tests(sample: str) -> list[str]:
    """A sample continues the word `assert`."""
    return [f"assert {test}" for test in sample.split("assert ")[:_TESTS_PER_SAMPLE]]
