"""The benchmark on HumanEval+ and MBPP+, from the data to the report."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from ...core.errors import UsageError
from ...sandbox.protocol import Sandbox
from . import selection, verdicts
from .cases import load_cases
from .data import SPLITS
from .fit import fit
from .tables import Report, Table

Say = Callable[[str], None]


def evaluate(
    data: Path, models: Sequence[str], sandbox: Sandbox, say: Say, limit: int | None = None
) -> Report:
    cases = load_cases(data, models, sandbox, say, limit=limit)
    say("counting the votes")
    scored = selection.score_rules(cases)
    judged, early = [*map(verdicts.judge, cases)], [*map(verdicts.judge_early, cases)]
    return Report(
        tables={
            "rules": selection.compare("Per cent right, by rule", cases, scored, "semanticvote"),
            "pools": selection.by_pool(cases, scored),
            "inputs": selection.by_inputs([case for case in cases if case.mixed]),
            "candidates": selection.by_candidates(cases),
            "verified": verdicts.verified(cases, judged, early),
            "thresholds": verdicts.by_threshold(cases, judged),
            "sampling": verdicts.sampling(cases, judged, early),
        }
    )


def calibrate(data: Path, out: Path, sandbox: Sandbox, say: Say, limit: int | None = None) -> Report:
    cases = load_cases(data, SPLITS["dev"], sandbox, say, limit=limit)
    calibration = fit(cases)
    try:
        out.write_text(json.dumps(asdict(calibration), indent=2) + "\n")
    except OSError as error:
        raise UsageError(f"cannot write {out}: {error.strerror}") from error
    weights = Table(
        title=f"Weights, for a threshold of {calibration.threshold}",
        columns=["Feature", "Weight"],
        rows=[[name, weight] for name, weight in calibration.weights.items()],
    )
    curve = verdicts.by_threshold(cases, [*map(verdicts.judge, cases)], calibration)
    return Report(tables={"weights": weights, "thresholds": curve})
