"""Plausible values (Mislevy 1991): draws of each pupil's theta, given the responses and the pupil's groups.

theta = mean + one effect for each grouping + a normal residual. Each grouping's effects are normal with a variance
of their own, so that a school of three pupils borrows from the others. A Gibbs sampler draws the effects too, so
the spread between a pupil's values carries their uncertainty, as multiple imputation asks. In a cohort with a shape,
all this holds for the normal score of theta. Forms with populations of their own count as one more grouping.
"""

import numpy as np
from numpy.random import Generator

from anchorline.numerics.arrays import Floats, Integers, kernel
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.calibration.stand_ins import stand_in_likelihoods
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.item_models.items import Items

_BURN_IN = 40  # sweeps
_SWEEPS_PER_VALUE = 5
_WIDEST_SPACING = 0.12  # population SDs; spreading a draw over its node's width then adds 0.06% to the SD


def draw_plausible_values(
    rng: Generator,
    responses: Responses,
    items: Items,
    population: Population,
    cells: Integers,
    groups: Integers,
    count: int,
) -> Floats:
    """(pupils, count). `cells` is each pupil's row of `groups`, which is (cells, groupings) of numbers from 0."""
    usual = choose_nodes(responses, items, population)
    spacing = min(usual[1] - usual[0], _WIDEST_SPACING * population.sd)
    nodes = np.arange(usual[0], usual[-1], spacing)
    places = np.empty(responses.pupil_count)
    likelihood = np.vstack([own for _, own in stand_in_likelihoods(responses, items, nodes, places)])
    rows = np.rint(places).astype(np.int64)
    scores, jacobians = population.normal_scores(nodes)
    if population.strata:
        strata = np.repeat(population.strata, responses.form_sizes)
        pairs, cells = np.unique(cells * len(population.shares) + strata, return_inverse=True)
        groups = np.c_[groups[pairs // len(population.shares)], pairs % len(population.shares)]
    # Scaled to the effective sample size, which sets how uncertain the effects are.
    weights = responses.weights * (responses.weights.sum() / (responses.weights @ responses.weights))
    cell_weights = np.bincount(cells, weights, len(groups))

    means, variance = np.full(len(groups), population.mean), population.sd**2
    effects = [np.zeros(grouping.max() + 1) for grouping in groups.T]
    effect_variances = np.full(len(effects), variance)
    values = []
    for sweep in range(1 - _BURN_IN, 1 + (count - 1) * _SWEEPS_PER_VALUE):
        exponents = -((scores - means[:, None]) ** 2) / (2 * variance)
        drawn = _draw_nodes(likelihood, rows, np.exp(exponents) * jacobians, cells, rng.random(len(cells)))
        theta = scores[drawn]
        if sweep >= 0 and sweep % _SWEEPS_PER_VALUE == 0:
            values.append(nodes[drawn] + spacing * (rng.random(len(theta)) - 0.5))

        sums = np.bincount(cells, weights * theta, len(groups))
        means += rng.normal((sums - cell_weights * means).sum() / weights.sum(), np.sqrt(variance / weights.sum()))
        for number, grouping in enumerate(groups.T):
            means -= effects[number][grouping]
            precision = np.bincount(grouping, cell_weights) / variance + 1 / effect_variances[number]
            evidence = np.bincount(grouping, sums - cell_weights * means) / variance
            effects[number] = rng.normal(evidence / precision, precision**-0.5)
            means += effects[number][grouping]
            effect_variances[number] = _draw_variance(rng, (effects[number] ** 2).sum(), len(precision), population)
        variance = _draw_variance(rng, (weights * (theta - means[cells]) ** 2).sum(), weights.sum(), population)
    return np.column_stack(values)


def _draw_variance(rng: Generator, sum_of_squares: float, count: float, population: Population) -> float:
    """The prior is worth one observation at the population's variance."""
    return (sum_of_squares + population.sd**2) / rng.chisquare(count + 1)


@kernel
def _draw_nodes(likelihood: Floats, rows: Integers, priors: Floats, cells: Integers, uniforms: Floats) -> Integers:
    drawn = np.empty(len(rows), np.int64)
    for pupil in range(len(rows)):
        row, cell, total = rows[pupil], cells[pupil], 0.0
        for node in range(priors.shape[1]):
            total += likelihood[row, node] * priors[cell, node]
        remainder = uniforms[pupil] * total
        for node in range(priors.shape[1]):
            remainder -= likelihood[row, node] * priors[cell, node]
            if remainder < 0:
                break
        drawn[pupil] = node
    return drawn
