"""Type errors for a CI service. `prefix` leads from the top of the repository to the project."""

import json
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from ...core.results.typecheck import TypecheckResult
from .compare import error_hash

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github(result: TypecheckResult, prefix: str) -> str:
    """Workflow commands, which GitHub Actions shows beside the lines of a pull request."""
    return "\n".join(
        f"::error file={(prefix + error.path).translate(_IN_PROPERTY)},line={error.line},col={error.column},"
        f"title={error.code.translate(_IN_PROPERTY)}::{error.message.translate(_IN_MESSAGE)}"
        for error in result.errors
    )


def sarif(result: TypecheckResult, prefix: str) -> str:
    """SARIF 2.1.0. A result keeps its fingerprint when its line moves."""
    copies = Counter[str | None]()
    results: list[object] = []
    for error in result.errors:
        copies[mark := error_hash([error])] += 1
        place = {
            "artifactLocation": {"uri": quote(prefix + error.path, errors="surrogateescape")},
            "region": {"startLine": error.line, "startColumn": error.column},
        }
        results.append(
            {
                "ruleId": error.code,
                "level": "error",
                "message": {"text": error.message},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"vouchgraph/v1": f"{mark}:{copies[mark]}"},
                "properties": {"expected": error.expected, "actual": error.actual},
            }
        )
    rules = [{"id": code} for code in sorted({error.code for error in result.errors})]
    run = {"tool": {"driver": {"name": f"vouchgraph {result.checker}", "rules": rules}}, "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


FORMATS: dict[str, Callable[[TypecheckResult, str], str]] = {"github": github, "sarif": sarif}
