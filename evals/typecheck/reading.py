"""Are all errors read, and are their expected and actual types right?"""

import itertools
import json
from collections import Counter
from collections.abc import Mapping

from ...core.results.base import Record
from ...tools.typecheck.check import all_errors
from .faults import faults, with_faults
from .marking import marked_types, marking_checker
from .projects import cold_run, project_of

_FAULTS = 400
_TYPESCRIPT = {"strict": True, "noUncheckedIndexedAccess": True, "exactOptionalPropertyTypes": True}
_SETTINGS = {
    "mypy": {"mypy.ini": b"[mypy]\ncheck_untyped_defs = true\n"},
    "pyright": {"pyrightconfig.json": b"{}"},
    "tsc": {
        "tsconfig.json": json.dumps(
            {"compilerOptions": {**_TYPESCRIPT, "target": "esnext", "module": "preserve"}}
        ).encode()
    },
}


class Reading(Record):
    """`errors` is the checker's own count. `mismatches` are those in which it compared two types."""

    checker: str
    packages: list[str]
    errors: int
    parsed: int
    invented: int
    mismatches: int
    right: int
    wrong: list[str]


def measure_reading(checker: str, packages: Mapping[str, Mapping[str, bytes]], seed: int) -> Reading:
    """Check the packages together, with their own errors and with faults seeded throughout."""
    files = {path: data for source in packages.values() for path, data in source.items()}
    project = project_of("reading", {**files, **_SETTINGS[checker]}, checker)
    changes = with_faults(project.snapshot, itertools.islice(faults(project.snapshot, seed), _FAULTS))
    ours = [error for error in all_errors(project, changes) if error.code and error.message and error.snippet]
    truth = cold_run(project, changes, marking_checker(project))

    places = Counter((error.path, error.line) for error in ours)
    parsed = (places & Counter(error[:2] for error in truth)).total()
    unclaimed = Counter((error.path, error.line, error.expected, error.actual) for error in ours)
    mismatches = [(error, types) for error in truth if (types := marked_types(error.message))]
    wrong: list[str] = []
    for error, types in mismatches:
        key = error.path, error.line, *types
        unclaimed[key] -= 1
        if unclaimed[key] < 0:
            wrong.append(f"{error.path}:{error.line}: {error.message}")
    return Reading(
        checker=checker,
        packages=list(packages),
        errors=len(truth),
        parsed=parsed,
        invented=len(ours) - parsed,
        mismatches=len(mismatches),
        right=len(mismatches) - len(wrong),
        wrong=wrong,
    )
