"""Derivatives of the item response functions with respect to their parameters."""

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, kernel
from anchorline.numerics.items import Items


def parameter_scores(items: Items, probabilities: Floats, nodes: Floats) -> Floats:
    """(items, scores, parameters, nodes): d log P(score) / d parameter."""
    theta_scores = items.log_derivatives(probabilities)
    return _parameter_scores(items.parameters, items.uses_score, items.is_graded, probabilities, theta_scores, nodes)


def complete_information(items: Items, probabilities: Floats, nodes: Floats, counts: Floats) -> Floats:
    """(items, parameters, parameters): minus the Hessian of sum(counts x log P), counts as (items, scores, nodes)."""
    return _complete_information(items.parameters, items.uses_score, items.is_graded, probabilities, nodes, counts)


@kernel
def _parameter_scores(
    parameters: Floats, uses_score: Flags, is_graded: Flags, probabilities: Floats, theta_scores: Floats, nodes: Floats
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
            if is_graded[item]:
                # log P = log F(own step) + log(1 - F(next step)) + log(1 - exp(next intercept - own intercept))
                above_gap = parameters[item, step] - parameters[item, used[place + 1]] if step < used[-1] else np.inf
                below_gap = parameters[item, below] - parameters[item, step] if place > 1 else np.inf
                own, lower = 1 / np.expm1(above_gap), 1 / np.expm1(below_gap)
                for node in range(len(nodes)):
                    at_least[node] += probabilities[item, step, node]
                    result[item, step, step, node] = 1 - at_least[node] + own
                    result[item, below, step, node] = -at_least[node] - lower
            else:
                for score in used:
                    for node in range(len(nodes)):
                        result[item, score, step, node] = (score == step) - probabilities[item, step, node]
    return result


@kernel
def _complete_information(
    parameters: Floats, uses_score: Flags, is_graded: Flags, probabilities: Floats, nodes: Floats, counts: Floats
) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, width))
    for item in range(item_count):
        used, block, p = np.flatnonzero(uses_score[item]), result[item], probabilities[item]
        for node in range(len(nodes)):
            theta = nodes[node]
            exposure, expected, at_least = 0.0, 0.0, 0.0
            for score in used:
                exposure += counts[item, score, node]
                expected += score * p[score, node]
            if not is_graded[item]:
                block[0, 0] += exposure * p[used[0], node] * (theta * (used[0] - expected)) ** 2
            for place in range(len(used) - 1, 0, -1):
                step, below = used[place], used[place - 1]
                if is_graded[item]:
                    at_least += p[step, node]
                    variance = at_least * (1 - at_least) * (counts[item, step, node] + counts[item, below, node])
                    lever = theta
                    if place > 1:
                        gap = parameters[item, below] - parameters[item, step]
                        stiffness = counts[item, below, node] / (2 * np.sinh(gap / 2)) ** 2
                        block[step, step] += stiffness
                        block[below, below] += stiffness
                        block[step, below] -= stiffness
                        block[below, step] -= stiffness
                else:
                    variance, lever = exposure * p[step, node], theta * (step - expected)
                    for other in range(1, len(used)):
                        block[step, used[other]] -= variance * p[used[other], node]
                block[step, step] += variance
                block[0, step] += variance * lever
                block[step, 0] += variance * lever
                block[0, 0] += variance * lever * lever
    return result
