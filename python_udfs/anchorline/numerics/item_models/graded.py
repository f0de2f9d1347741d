"""The graded response model (Samejima 1969): P(at least score) is logistic(slope x theta + intercept of the score)."""

import numpy as np
from scipy.special import logit

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.item_models.base import FLATTENING, TYPICAL_SLOPE, ItemModel, has_intercept


class Graded(ItemModel):
    names = ("graded", "graded")

    def start(self, scores: Integers, shares: Floats) -> tuple[float, Floats]:
        return TYPICAL_SLOPE, -FLATTENING * logit(shares.cumsum()[:-1])

    def probabilities(self, parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
        return _probabilities(parameters, uses_score, theta)

    def log_derivatives(self, parameters: Floats, probabilities: Floats) -> Floats:
        # P(a lower score) - P(a higher score)
        return 2 * probabilities.cumsum(axis=1) - probabilities - 1

    def parameter_scores(self, parameters: Floats, uses_score: Flags, probabilities: Floats, nodes: Floats) -> Floats:
        # log P = log F(own step) + log(1 - F(next step)) + log(1 - exp(next intercept - own intercept))
        own, below, gaps = _steps(parameters, uses_score)
        at_least, pushes = _at_least(probabilities), 1 / np.expm1(gaps[..., None])
        result = own[..., None] * (1 - at_least + below @ pushes)[:, None]
        result -= below[..., None] * (at_least + pushes)[:, None]
        result[:, :, 0] = nodes * self.log_derivatives(parameters, probabilities)
        return result

    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        own, below, gaps = _steps(parameters, uses_score)
        at_least, counts_below = _at_least(probabilities), below.swapaxes(1, 2) @ counts
        variances = at_least * (1 - at_least) * (own @ counts + counts_below)
        stiffness = counts_below.sum(axis=2) / (2 * np.sinh(gaps / 2)) ** 2
        result = (own - below) * stiffness[:, None] @ (own - below).swapaxes(1, 2)
        result += own * variances.sum(axis=2)[:, None]
        result[:, 0] = result[:, :, 0] = variances @ nodes
        result[:, 0, 0] = variances.sum(axis=1) @ nodes**2
        return result

    def is_valid(self, parameters: Floats, has_parameter: Flags) -> bool:
        """There are probabilities only while the intercepts fall."""
        intercepts = np.where(has_parameter, parameters, np.nan)[:, 1:]
        return not (intercepts[:, 1:] >= np.fmin.accumulate(intercepts, axis=1)[:, :-1]).any()


def _steps(parameters: Floats, uses_score: Flags) -> tuple[Floats, Floats, Floats]:
    """(items, scores, steps): 1 for the score that a step reaches, and for the one below it. Then (items, steps): how
    far the intercept falls at each, which for the first is without end."""
    ranks, is_step = uses_score.cumsum(axis=1), has_intercept(uses_score)
    own = np.eye(ranks.shape[1]) * is_step[:, None]
    below = ((ranks[..., None] + 1 == ranks[:, None]) & uses_score[..., None] & is_step[:, None]).astype(float)
    return own, below, np.where(is_step & (ranks > 2), (parameters[:, None] @ below)[:, 0] - parameters, np.inf)


def _at_least(probabilities: Floats) -> Floats:
    return np.tri(probabilities.shape[1]).T @ probabilities


@kernel
def _probabilities(parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, len(theta)))
    for item in range(item_count):
        for node in range(len(theta)):
            # Products of logistic terms, since a difference of two near 1 would round to 0.
            below, below_intercept, at_least_below = -1, np.inf, 1.0
            for score in range(width):
                if uses_score[item, score] and below >= 0:
                    intercept = parameters[item, score]
                    odds = np.exp(min(parameters[item, 0] * theta[node] + intercept, 600.0))
                    result[item, below, node] = -at_least_below * np.expm1(intercept - below_intercept) / (1 + odds)
                    below_intercept, at_least_below = intercept, odds / (1 + odds)
                below = score if uses_score[item, score] else below
            result[item, below, node] = at_least_below
    return result
