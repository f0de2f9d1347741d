"""The generalised partial credit model (Muraki 1992), which for an item scored 0 or 1 is the 2PL.

P(score) is proportional to exp(slope x score x theta + intercept of the score). With one slope for all items it is
the model of Rasch (1960) and Masters (1982).
"""

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.item_models.base import FLATTENING, TYPICAL_SLOPE, ItemModel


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
        return _parameter_scores(uses_score, probabilities, self.log_derivatives(parameters, probabilities), nodes)

    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        return _complete_information(uses_score, probabilities, nodes, counts)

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


@kernel
def _parameter_scores(uses_score: Flags, probabilities: Floats, theta_scores: Floats, nodes: Floats) -> Floats:
    item_count, width = uses_score.shape
    result = np.zeros((item_count, width, width, len(nodes)))
    for item in range(item_count):
        used = np.flatnonzero(uses_score[item])
        for score in used:
            for node in range(len(nodes)):
                result[item, score, 0, node] = nodes[node] * theta_scores[item, score, node]
            for step in used[1:]:
                for node in range(len(nodes)):
                    result[item, score, step, node] = (score == step) - probabilities[item, step, node]
    return result


@kernel
def _complete_information(uses_score: Flags, probabilities: Floats, nodes: Floats, counts: Floats) -> Floats:
    item_count, width = uses_score.shape
    result = np.zeros((item_count, width, width))
    for item in range(item_count):
        used, block, p = np.flatnonzero(uses_score[item]), result[item], probabilities[item]
        for node in range(len(nodes)):
            theta = nodes[node]
            exposure, expected = 0.0, 0.0
            for score in used:
                exposure += counts[item, score, node]
                expected += score * p[score, node]
            block[0, 0] += exposure * p[used[0], node] * (theta * (used[0] - expected)) ** 2
            for place in range(1, len(used)):
                step = used[place]
                variance, lever = exposure * p[step, node], theta * (step - expected)
                for other in range(1, len(used)):
                    block[step, used[other]] -= variance * p[used[other], node]
                block[step, step] += variance
                block[0, step] += variance * lever
                block[step, 0] += variance * lever
                block[0, 0] += variance * lever * lever
    return result
