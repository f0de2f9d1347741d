"""The test as it was sat, extreme items included, and its table from raw score to theta."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.rasch.curves import abilities, invert_curve, rasch_items, score_moments
from anchorline.numerics.rasch.joint import Calibration


@dataclass(frozen=True)
class Conversions:
    """Each has a value for every raw score from 0."""

    theta: Floats
    errors: Floats
    most_informative: Integers  # an item number


@dataclass(frozen=True)
class WholeTest:
    """An item that only extreme pupils answered has no measure, and is no part of it."""

    numbers: Integers
    items: Items
    measures: Floats  # (all items,)
    errors: Floats  # (all items,)
    max_score: int

    @classmethod
    def of(cls, calibration: Calibration) -> WholeTest:
        tally, max_scores = calibration.sitting.tally, calibration.sitting.max_scores
        is_measured = tally.answered[:, calibration.is_central].any(axis=1) | calibration.is_fitted
        is_extreme = is_measured & ~calibration.is_fitted
        scores = np.arange(tally.counts.shape[1])

        measures, errors = calibration.measures.copy(), calibration.errors
        measures[is_extreme], errors[is_extreme] = _measure_extreme_items(calibration, np.flatnonzero(is_extreme))
        intercepts, uses_score = calibration.held(calibration.is_fitted)
        intercepts[is_extreme] = -measures[is_extreme, None] * scores
        uses_score[is_extreme] = scores <= max_scores[is_extreme, None]
        items = rasch_items(intercepts[is_measured], uses_score[is_measured])
        return cls(np.flatnonzero(is_measured), items, measures, errors, int(max_scores[is_measured].sum()))

    def conversions(self) -> Conversions:
        raw_scores = np.arange(self.max_score + 1.0)
        theta, errors = abilities(self.items, np.ones((len(self.items), len(raw_scores)), bool), raw_scores)
        # Rounded, so that rounding error does not choose between equally hard items.
        return Conversions(theta, errors, self.numbers[self.items.information(theta).round(9).argmax(axis=0)])


def _measure_extreme_items(calibration: Calibration, numbers: Integers) -> tuple[Floats, Floats]:
    """The scores say nothing of an extreme item's thresholds, so they are all put at its measure."""
    counts = calibration.sitting.tally.counts[numbers][:, :, calibration.is_central]
    max_scores, scores = calibration.sitting.max_scores[numbers], np.arange(counts.shape[1])
    takers = counts.sum(axis=1)

    def curve(easiness: Floats, cases: Integers) -> tuple[Floats, Floats]:
        items = rasch_items(easiness[:, None] * scores, scores <= max_scores[cases, None])
        expected, variances, _ = score_moments(items.probabilities(calibration.central_theta))
        return (takers[cases] * expected).sum(axis=1), (takers[cases] * variances).sum(axis=1)

    only_scores, total = counts.sum(axis=2).argmax(axis=1), takers.sum(axis=1)
    easiness, errors = invert_curve(curve, only_scores * total, 0 * total, max_scores * total)
    return -easiness, errors
