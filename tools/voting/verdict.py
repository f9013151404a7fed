"""The one verdict, for functions and patches alike."""

from collections.abc import Sequence

from ...core.results.base import Check, Verdict


def decide(evidence: Sequence[Check]) -> tuple[Verdict, str]:
    """Return the verdict and its reason. `verified` takes evidence, and all of it passed."""
    if failed := [check.detail for check in evidence if check.status == "failed"]:
        return "failed", "; ".join(failed)
    if short := [check.detail for check in evidence if check.status == "short"]:
        return "review", "; ".join(short)
    if not evidence:
        return "review", "nothing was checked"
    return "verified", "; ".join(check.detail for check in evidence)
