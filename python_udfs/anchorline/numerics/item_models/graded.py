"""The graded response model (Samejima 1969): P(at least score) is logistic(slope x theta + intercept of the score)."""

import numpy as np
from scipy.special import logit

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.item_models.base import FLATTENING, TYPICAL_SLOPE, ItemModel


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
        theta_scores = self.log_derivatives(parameters, probabilities)
        return _parameter_scores(parameters, uses_score, probabilities, theta_scores, nodes)

    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        return _complete_information(parameters, uses_score, probabilities, nodes, counts)

    def is_valid(self, parameters: Floats, has_parameter: Flags) -> bool:
        """There are probabilities only while the intercepts fall."""
        intercepts = np.where(has_parameter, parameters, np.nan)[:, 1:]
        return not (intercepts[:, 1:] >= np.fmin.accumulate(intercepts, axis=1)[:, :-1]).any()


@kernel
def _probabilities(parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, len(theta)))
    for item in range(item_count):
        used = np.flatnonzero(uses_score[item])
        for node in range(len(theta)):
            # Products of logistic terms, since a difference of two near 1 would round to 0.
            below, below_intercept, at_least_below = used[0], np.inf, 1.0
            for place in range(1, len(used)):
                intercept = parameters[item, used[place]]
                odds = np.exp(min(parameters[item, 0] * theta[node] + intercept, 600.0))
                result[item, below, node] = -at_least_below * np.expm1(intercept - below_intercept) / (1 + odds)
                below, below_intercept, at_least_below = used[place], intercept, odds / (1 + odds)
            result[item, below, node] = at_least_below
    return result


@kernel
def _parameter_scores(
    parameters: Floats, uses_score: Flags, probabilities: Floats, theta_scores: Floats, nodes: Floats
) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, width, len(nodes)))
    for item in range(item_count):
        used = np.flatnonzero(uses_score[item])
        for score in used:
            for node in range(len(nodes)):
                result[item, score, 0, node] = nodes[node] * theta_scores[item, score, node]
        at_least = np.zeros(len(nodes))
        for place in range(len(used) - 1, 0, -1):
            step, below = used[place], used[place - 1]
            # log P = log F(own step) + log(1 - F(next step)) + log(1 - exp(next intercept - own intercept))
            above_gap = parameters[item, step] - parameters[item, used[place + 1]] if step < used[-1] else np.inf
            below_gap = parameters[item, below] - parameters[item, step] if place > 1 else np.inf
            own, lower = 1 / np.expm1(above_gap), 1 / np.expm1(below_gap)
            for node in range(len(nodes)):
                at_least[node] += probabilities[item, step, node]
                result[item, step, step, node] = 1 - at_least[node] + own
                result[item, below, step, node] = -at_least[node] - lower
    return result


@kernel
def _complete_information(
    parameters: Floats, uses_score: Flags, probabilities: Floats, nodes: Floats, counts: Floats
) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, width))
    for item in range(item_count):
        used, block = np.flatnonzero(uses_score[item]), result[item]
        for node in range(len(nodes)):
            theta, at_least = nodes[node], 0.0
            for place in range(len(used) - 1, 0, -1):
                step, below = used[place], used[place - 1]
                at_least += probabilities[item, step, node]
                variance = at_least * (1 - at_least) * (counts[item, step, node] + counts[item, below, node])
                if place > 1:
                    gap = parameters[item, below] - parameters[item, step]
                    stiffness = counts[item, below, node] / (2 * np.sinh(gap / 2)) ** 2
                    block[step, step] += stiffness
                    block[below, below] += stiffness
                    block[step, below] -= stiffness
                    block[below, step] -= stiffness
                block[step, step] += variance
                block[0, step] += variance * theta
                block[step, 0] += variance * theta
                block[0, 0] += variance * theta * theta
    return result
