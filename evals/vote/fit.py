"""Fitting the confidence of a vote, and the threshold for `verified`."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import UsageError
from ...tools.voting.confidence import Calibration
from .cases import Case
from .data import SAMPLES
from .verdicts import Judged, judge

PRECISION = 0.94
# A vote may end early, or be given few candidates, so the model sees small votes too.
_SIZES = (2, 3, 4, 6, SAMPLES)
_NEWTON_STEPS = 12


def fit(cases: Sequence[Case]) -> Calibration:
    """The threshold is the lowest at which `PRECISION` of the verified picks are right, with all samples."""
    judged = [judge(case.first(count)) for count in _SIZES for case in cases]
    model = Calibration(_weights(judged), 1.0)
    whole = [one for one in judged if one.samples == SAMPLES]
    for hundredths in range(50, 100):
        right = [one.right for one in whole if one.verified(model.at(hundredths / 100))]
        if right and sum(right) >= PRECISION * len(right):
            return model.at(hundredths / 100)
    return model


def _weights(judged: Sequence[Judged]) -> dict[str, float]:
    """Logistic regression with a unit ridge."""
    rows = [(one.support.features(), one.right) for one in judged if one.eligible and one.support]
    if not rows:
        raise UsageError("no vote in these pools could be verified, so there is nothing to fit")
    features = np.array([list(row.values()) for row, _ in rows])
    right = np.array([label for _, label in rows], np.float64)
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * (chance * (1 - chance))) @ features + np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (right - chance) - weights)
    return dict(zip(rows[0][0], weights.round(3).tolist(), strict=True))
