"""The 3PL (Birnbaum 1968), for items scored 0 or 1: P(1) = c + (1 - c) x logistic(slope x theta + intercept).

The third parameter is the logit of c. An easy item says little about c, and a hard one then little about the rest,
so all three have weak priors.
"""

import numpy as np
from scipy.special import expit, logit

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.item_models.base import FLATTENING, TYPICAL_SLOPE, ItemModel

PRIOR_CENTRES = np.array([1.5, 0.0, -1.7])
PRIOR_SDS = np.array([2.0, 5.0, 1.0])
_MULTIPLE_CHOICE = 0.2, 0.07  # the mean and SD of c among items that have one
TYPICAL_GUESSING = float(expit(PRIOR_CENTRES[2]))


class Guessing(ItemModel):
    names = ("3pl", "3pl")
    is_log_concave = False
    guessing_column = 2

    def start(self, scores: Integers, shares: Floats) -> tuple[float, Floats]:
        known = max((shares[1] - TYPICAL_GUESSING) / (1 - TYPICAL_GUESSING), shares[1] / 3)
        return TYPICAL_SLOPE, FLATTENING * logit([known])

    def probabilities(self, parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
        return _probabilities(parameters, theta)

    def log_derivatives(self, parameters: Floats, probabilities: Floats) -> Floats:
        return _parameter_scores(parameters, probabilities, np.ones(probabilities.shape[2]))[:, :, 1]

    def parameter_scores(self, parameters: Floats, uses_score: Flags, probabilities: Floats, nodes: Floats) -> Floats:
        return _parameter_scores(parameters, probabilities, nodes)

    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        return _complete_information(parameters, probabilities, nodes, counts)

    def step_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        """Fisher's: that of the counts which the curve expects."""
        return _complete_information(parameters, probabilities, nodes, probabilities * counts.sum(axis=1)[:, None])

    def prior(self, parameters: Floats) -> Floats:
        prior = super().prior(parameters)
        prior[..., :3] = PRIOR_CENTRES, PRIOR_SDS**-2
        return prior

    def has_no_guessing(self, parameters: Floats, gradient: Floats, information: Floats) -> Flags:
        """An open question's c could only err upwards, and that would add up to a bias in the lower tail. So c is 0
        where that explains the answers better than the chance of a multiple-choice item does."""
        guess, rest = expit(parameters[:, 2]), information[:, :2, :2] + np.diag(PRIOR_SDS[:2] ** -2)
        taken_up = np.linalg.solve(rest, information[:, :2, 2:3])[..., 0] * information[:, :2, 2]
        precision = (information[:, 2, 2] - taken_up.sum(axis=1)) / (guess * (1 - guess)) ** 2
        unbounded = guess + gradient[:, 2] / (guess * (1 - guess)) / precision
        mean, sd = _MULTIPLE_CHOICE
        against = (unbounded - mean) ** 2 / (1 / precision + sd**2) + np.log1p(precision * sd**2)
        return against > precision * unbounded**2


@kernel
def _probabilities(parameters: Floats, theta: Floats) -> Floats:
    result = np.zeros((*parameters.shape, len(theta)))
    for item in range(len(parameters)):
        guess = 1 / (1 + np.exp(-parameters[item, 2]))
        for node in range(len(theta)):
            odds = np.exp(min(parameters[item, 0] * theta[node] + parameters[item, 1], 600.0))
            result[item, 0, node] = (1 - guess) / (1 + odds)
            result[item, 1, node] = (guess + odds) / (1 + odds)
    return result


@kernel
def _parameter_scores(parameters: Floats, probabilities: Floats, nodes: Floats) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, width, len(nodes)))
    for item in range(item_count):
        guess = 1 / (1 + np.exp(-parameters[item, 2]))
        for node in range(len(nodes)):
            wrong, right = probabilities[item, 0, node], probabilities[item, 1, node]
            knows = 1 - wrong / (1 - guess)
            for score, factor in enumerate((-1.0, wrong / right)):
                result[item, score, 0, node] = factor * knows * nodes[node]
                result[item, score, 1, node] = factor * knows
                result[item, score, 2, node] = factor * guess
    return result


@kernel
def _complete_information(parameters: Floats, probabilities: Floats, nodes: Floats, counts: Floats) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, width))
    for item in range(item_count):
        guess, block = 1 / (1 + np.exp(-parameters[item, 2])), result[item]
        for node in range(len(nodes)):
            wrong, right, theta = probabilities[item, 0, node], probabilities[item, 1, node], nodes[node]
            knows = 1 - wrong / (1 - guess)
            # By the chain rule through -log P(0), which is softplus(the logit) + softplus(the logit of c).
            first = counts[item, 1, node] * wrong / right - counts[item, 0, node]
            second = counts[item, 1, node] * wrong / (right * right)
            of_logit, of_both = knows * (second * knows - first * (1 - knows)), second * knows * guess
            block[0, 0] += of_logit * theta * theta
            block[0, 1] += of_logit * theta
            block[1, 1] += of_logit
            block[0, 2] += of_both * theta
            block[1, 2] += of_both
            block[2, 2] += guess * (second * guess - first * (1 - guess))
        block[1, 0], block[2, 0], block[2, 1] = block[0, 1], block[0, 2], block[1, 2]
    return result
