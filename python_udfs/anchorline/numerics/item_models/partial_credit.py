"""The generalised partial credit model (Muraki 1992), which for an item scored 0 or 1 is the 2PL.

P(score) is proportional to exp(slope x score x theta + intercept of the score). With one slope for all items it is
the model of Rasch (1960) and Masters (1982).
"""

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.item_models.base import FLATTENING, TYPICAL_SLOPE, ItemModel, has_intercept


class PartialCredit(ItemModel):
    names = ("2pl", "gpcm")
    has_weighted_score = True

    def start(self, scores: Integers, shares: Floats) -> tuple[float, Floats]:
        return TYPICAL_SLOPE / np.sqrt(scores[-1] - scores[0]), FLATTENING * np.log(shares[1:] / shares[0])

    def probabilities(self, parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
        return _probabilities(parameters, uses_score, theta)

    def log_derivatives(self, parameters: Floats, probabilities: Floats) -> Floats:
        scores = np.arange(probabilities.shape[1], dtype=float)
        return scores[:, None] - (scores @ probabilities)[:, None]

    def parameter_scores(self, parameters: Floats, uses_score: Flags, probabilities: Floats, nodes: Floats) -> Floats:
        is_step = has_intercept(uses_score)[:, None, :, None]
        result = np.eye(uses_score.shape[1])[..., None] * is_step - probabilities[:, None] * is_step
        result[:, :, 0] = nodes * self.log_derivatives(parameters, probabilities)
        return result

    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        is_step, scores = has_intercept(uses_score), np.arange(uses_score.shape[1])
        expected = probabilities * counts.sum(axis=1)[:, None]
        levers = self.log_derivatives(parameters, probabilities)
        result = -expected @ probabilities.swapaxes(1, 2)
        result[:, scores, scores] += expected.sum(axis=2)
        result *= is_step[:, None] & is_step[..., None]
        expected *= levers
        result[:, 0] = result[:, :, 0] = expected @ nodes * is_step
        result[:, 0, 0] = np.einsum("isq,isq->iq", expected, levers) @ nodes**2
        return result

    def loadings(self, uses_score: Flags) -> Floats:
        return np.arange(uses_score.shape[1], dtype=float) - uses_score.argmax(axis=1)[:, None]

    def step_contrasts(self, score: Integers, below: Integers) -> Floats:
        """Where the two scores are equally likely."""
        return np.outer(1 / (score - below), [1, -1])


class Rasch(PartialCredit):
    """One slope for all items: the Rasch model, and the partial credit model (Masters 1982)."""

    names = ("rasch", "pcm")
    shares_slope = True

    def start(self, scores: Integers, shares: Floats) -> tuple[float, Floats]:
        return TYPICAL_SLOPE, super().start(scores, shares)[1]


@kernel
def _probabilities(parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, len(theta)))
    for item in range(item_count):
        slope = parameters[item, 0]
        lowest = 0
        while not uses_score[item, lowest]:
            lowest += 1
        for node in range(len(theta)):
            largest = 0.0
            for score in range(lowest + 1, width):
                if uses_score[item, score]:
                    result[item, score, node] = slope * (score - lowest) * theta[node] + parameters[item, score]
                    largest = max(largest, result[item, score, node])
            total = 0.0
            for score in range(lowest, width):
                if uses_score[item, score]:
                    logit = result[item, score, node] - largest
                    result[item, score, node] = np.exp(logit) if logit else 1.0
                    total += result[item, score, node]
            for score in range(lowest, width):
                result[item, score, node] /= total
    return result
