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
        wrong, right, _, knows = _chances(parameters, probabilities)
        result = np.zeros(probabilities.shape)
        result[:, 0], result[:, 1] = -knows, knows * wrong / right
        return result

    def parameter_scores(self, parameters: Floats, uses_score: Flags, probabilities: Floats, nodes: Floats) -> Floats:
        wrong, right, guess, knows = _chances(parameters, probabilities)
        result = np.zeros((*parameters.shape, *probabilities.shape[1:]))
        result[:, 0, 0], result[:, 0, 1], result[:, 0, 2] = -knows * nodes, -knows, -guess
        result[:, 1] = result[:, 0] * (-wrong / right)[:, None]
        return result

    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        wrong, right, guess, knows = _chances(parameters, probabilities)
        # By the chain rule through -log P(0), which is softplus(the logit) + softplus(the logit of c).
        first, second = counts[:, 1] * wrong / right - counts[:, 0], counts[:, 1] * wrong / right**2
        powers, result = np.c_[nodes, np.ones(len(nodes))], np.zeros((*parameters.shape, parameters.shape[1]))
        result[:, :2, :2] = (knows * (second * knows - first * (1 - knows)))[:, None] * powers.T @ powers
        result[:, 2, :2] = result[:, :2, 2] = second * knows @ powers * guess
        result[:, 2, 2] = (guess * (second * guess - first * (1 - guess))).sum(axis=1)
        return result

    def step_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        """Fisher's: that of the counts which the curve expects."""
        expected = probabilities * counts.sum(axis=1)[:, None]
        return self.complete_information(parameters, uses_score, probabilities, expected, nodes)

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


def _chances(parameters: Floats, probabilities: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Of a wrong answer, a right one, a lucky guess, and of knowing the answer."""
    wrong, guess = probabilities[:, 0], expit(parameters[:, 2:3])
    return wrong, probabilities[:, 1], guess, 1 - wrong / (1 - guess)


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
