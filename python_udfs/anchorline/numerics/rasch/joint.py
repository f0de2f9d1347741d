"""Joint maximum likelihood with Winsteps' conventions: no bias correction, and extremes set aside in turn.

The method is that of Wright and Panchapakesan (1969).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import xlogy

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.rasch.curves import (
    abilities,
    difficulties,
    intercepts_of,
    lowest_scores,
    rasch_items,
    score_moments,
)
from anchorline.numerics.rasch.sitting import Sitting, Tally

_MOST_STEPS = 60
_LONGEST_STEP = 3.0  # logits
_TOLERANCE = 1e-7  # logits
_LEAST_INFORMATION = 1e-8


class NotEstimable(Exception):
    """The scores have no finite estimates, or cannot be linked."""

    def __init__(self, problem: str, items: Integers) -> None:
        super().__init__(problem, items)
        self.problem = problem  # as expectations/pre_post.yml names it
        self.items = items  # those to blame


@dataclass(frozen=True)
class Calibration:
    sitting: Sitting
    is_fitted: Flags  # (items,) given, and not extreme
    is_central: Flags  # (groups,) not extreme
    items: Items  # the fitted ones
    central_theta: Floats  # (central groups,)

    def spread(self, values: Floats) -> Floats:
        """A value for each fitted item, as one for every item."""
        result = np.full(len(self.is_fitted), np.nan)
        result[self.is_fitted] = values
        return result

    @cached_property
    def counts(self) -> Floats:
        """(fitted items, scores, central groups)"""
        return self.sitting.tally.counts[self.is_fitted].compress(self.is_central, axis=2)

    @cached_property
    def measures(self) -> Floats:
        return self.spread(difficulties(self.items))

    @cached_property
    def _residuals_and_information(self) -> tuple[Floats, Floats]:
        _, variances, residuals = score_moments(self.items.probabilities(self.central_theta))
        information = (self.counts.sum(axis=1) * variances).sum(axis=1)
        return self.spread((self.counts * residuals).sum(axis=(1, 2))), self.spread(information)

    @property
    def errors(self) -> Floats:
        return self._residuals_and_information[1] ** -0.5

    @property
    def displacements(self) -> Floats:
        """How much harder each item is than its measure says. 0 unless it is held."""
        residuals, information = self._residuals_and_information
        return -residuals / information

    @property
    def is_measured(self) -> Flags:
        """Which pupils answered a fitted item."""
        tally = self.sitting.tally
        return tally.answered[self.is_fitted].sum(axis=0)[tally.groups] > 0

    def pupil_measures(self) -> tuple[Floats, Floats]:
        """Each pupil's theta and its standard error, on the fitted items. NaN unless `is_measured`."""
        tally = self.sitting.tally
        theta, errors = abilities(self.items, tally.answered[self.is_fitted], tally.raw_scores(self.is_fitted))
        return theta[tally.groups], errors[tally.groups]

    def held(self, anchors: Flags) -> tuple[Floats, Flags]:
        """The anchors' intercepts and the scores that have one, each (items, scores)."""
        intercepts = np.zeros(self.sitting.tally.counts.shape[:2])
        uses_score = np.zeros(intercepts.shape, bool)
        intercepts[self.is_fitted], uses_score[self.is_fitted] = intercepts_of(self.items), self.items.uses_score
        return intercepts, uses_score & anchors[:, None]


def calibrate(sitting: Sitting, held: tuple[Floats, Flags] | None = None) -> Calibration:
    """Items centred on 0, or on the scale of the `held` ones. A score that a held item had not shown is estimated."""
    tally = sitting.tally
    held_intercepts, is_held = held or (np.zeros(tally.counts.shape[:2]), np.zeros(tally.counts.shape[:2], bool))
    uses_score, is_central = _set_extremes_aside(tally, is_held)
    is_fitted = uses_score.sum(axis=1) > 0
    if not is_central.any():
        raise NotEstimable("no_variation", np.flatnonzero(tally.is_given))
    numbers = np.flatnonzero(is_fitted)
    counts = tally.counts[is_fitted].compress(is_central, axis=2)
    uses_score, is_held = uses_score[is_fitted], is_held[is_fitted]

    intercepts = np.log(counts.sum(axis=2), where=counts.any(axis=2), out=np.zeros(uses_score.shape))
    items = rasch_items(intercepts, uses_score)
    is_free = items.has_parameter & (np.arange(uses_score.shape[1]) > 0)
    if held:
        is_anchor = is_held.any(axis=1)
        is_free[is_anchor] = (uses_score & ~is_held)[is_anchor]
        intercepts[is_anchor] = held_intercepts[is_fitted][is_anchor]
    else:
        _require_connection(counts, items, numbers)
        is_free[0, items.top_scores[0]] = False  # sets the origin until the items are centred

    items, theta = _maximise(counts, intercepts, uses_score, is_free, numbers)
    if not held:
        centre = difficulties(items).mean()
        items = items.harder_by(np.full(len(items), -centre))
        theta = theta - centre
    return Calibration(sitting, is_fitted, is_central, items, theta)


def _set_extremes_aside(tally: Tally, is_held: Flags) -> tuple[Flags, Flags]:
    """The scores (items, scores) and the groups that are left once no item or pupil is extreme among the rest."""
    is_central = np.ones(len(tally.weights), bool)
    while True:
        uses_score = (tally.counts @ is_central > 0) | is_held
        varies = uses_score.sum(axis=1) > 1
        items = rasch_items(np.zeros(uses_score[varies].shape), uses_score[varies])
        raw_scores, answered = tally.raw_scores(varies), tally.answered[varies]
        inside = (
            is_central & (lowest_scores(items) @ answered < raw_scores) & (raw_scores < items.top_scores @ answered)
        )
        if (inside == is_central).all():
            return uses_score & varies[:, None], is_central
        is_central = inside


def _points_earned_and_missed(counts: Floats, items: Items) -> tuple[Floats, Floats]:
    """Each (items, groups): how far the scores lie above the item's lowest, and below its top."""
    scores = np.arange(counts.shape[1])
    return (
        np.einsum("isg,is->ig", counts, scores - lowest_scores(items)[:, None]),
        np.einsum("isg,is->ig", counts, items.top_scores[:, None] - scores),
    )


def _require_connection(counts: Floats, items: Items, numbers: Integers) -> None:
    """Finite estimates need a chain of "earned a point here and missed one there" from every item to every other."""
    from scipy.sparse.csgraph import connected_components

    earned, missed = _points_earned_and_missed(counts, items)
    part_count, parts = connected_components(earned @ missed.T > 0, connection="strong")
    if part_count > 1:
        raise NotEstimable("disconnected", numbers[parts != np.bincount(parts).argmax()])


def _maximise(
    counts: Floats, intercepts: Floats, uses_score: Flags, is_free: Flags, numbers: Integers
) -> tuple[Items, Floats]:
    """Newton's method on items and abilities together; taking them in turn crawls when few items are held."""
    items = rasch_items(intercepts, uses_score)
    earned, missed = _points_earned_and_missed(counts, items)
    theta = np.log(earned.sum(axis=0) / missed.sum(axis=0))
    probabilities = items.probabilities(theta)
    log_likelihood = xlogy(counts, probabilities).sum()
    item_step = np.zeros(intercepts.shape)
    for _ in range(_MOST_STEPS):
        try:
            item_step[is_free], theta_step = _newton_step(counts, probabilities, is_free)
        except np.linalg.LinAlgError:  # estimates that run off lose all information, and their steps then mean nothing
            break
        longest = max(np.abs(item_step).max(), np.abs(theta_step).max())
        if longest < _TOLERANCE:
            return rasch_items(intercepts + item_step, uses_score), theta + theta_step
        reach = _LONGEST_STEP * (uses_score.shape[1] - 1)
        for share in min(1, reach / longest) / 2.0 ** np.arange(30):
            items = rasch_items(intercepts + share * item_step, uses_score)
            probabilities = items.probabilities(theta + share * theta_step)
            reached = xlogy(counts, probabilities).sum()
            if reached >= log_likelihood * (1 + 1e-12):
                break
        intercepts, theta, log_likelihood = intercepts + share * item_step, theta + share * theta_step, reached
    moves = np.abs(np.nan_to_num(item_step)).max(axis=1)
    raise NotEstimable("not_converged", numbers[moves >= moves.max() / 2])


def _newton_step(counts: Floats, probabilities: Floats, is_free: Flags) -> tuple[Floats, Floats]:
    """For the free intercepts and for theta, whose block of the information is diagonal and is eliminated first.

    Raises LinAlgError unless there is some information in every direction.
    """
    _, variances, residuals = score_moments(probabilities)
    takers = counts.sum(axis=1)
    expected_counts = takers[:, None] * probabilities
    theta_gradient = np.einsum("isg,isg->g", counts, residuals)
    theta_information = np.maximum((takers * variances).sum(axis=0), 1e-300)

    item, score = np.nonzero(is_free)
    totals = expected_counts.sum(axis=2)[is_free]
    products = expected_counts @ probabilities.transpose(0, 2, 1)
    information = np.diag(totals) - (item[:, None] == item) * products[item[:, None], score[:, None], score]
    cross = expected_counts[is_free] * residuals[is_free]
    scaled = cross / theta_information
    gradient = counts.sum(axis=2)[is_free] - totals
    information -= scaled @ cross.T
    np.linalg.cholesky(information - _LEAST_INFORMATION * np.eye(len(totals)))
    item_step = np.linalg.solve(information, gradient - scaled @ theta_gradient)
    return item_step, (theta_gradient - item_step @ cross) / theta_information
