"""A cohort's observed information and the variance of its gradient, over item parameters, mean and SD.

Observed information is complete-data information less the posterior covariance of the complete-data gradient
(Louis' identity).
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.derivatives import parameter_scores
from anchorline.numerics.expectation import Expectation, PackedCohort
from anchorline.numerics.items import Items
from anchorline.numerics.likelihood import PackedScores, window_of
from anchorline.numerics.quadrature import Population
from anchorline.numerics.responses import MISSING, Form
from anchorline.numerics.sampling import Sampling
from anchorline.numerics.weighted_score import CompleteForm

_BATCH = 512


@dataclass(frozen=True)
class Information:
    """Rows are the real entries of `Items.parameters`, item by item, then the mean and the SD."""

    observed: Floats
    gradient_variance: Floats
    gradient: Floats


def gradient_vector(items: Items, expectation: Expectation) -> Floats:
    return np.r_[expectation.item_gradient[items.has_parameter], expectation.population_gradient]


def parameter_rows(items: Items) -> Integers:
    """The row of `Information` for each entry of `Items.parameters`; -1 where there is no parameter."""
    present = items.has_parameter
    return np.where(present, present.cumsum().reshape(present.shape) - 1, -1)


def measure_information(
    cohort: PackedCohort, items: Items, population: Population, expectation: Expectation, sampling: Sampling
) -> Information:
    model = _Model(items, population, expectation.nodes)
    observed = _complete_information(items, population, expectation)
    for complete in cohort.complete_forms:
        observed[np.ix_(*[model.rows_of(complete.form)] * 2)] -= model.covariance_of_complete(complete)
    for form, packed in cohort.other_forms:
        observed[np.ix_(*[model.rows_of(form)] * 2)] -= model.covariance_of_other(form, packed)
    variance = observed if sampling.is_simple else _design_variance(cohort, model, sampling, len(observed))
    return Information(observed, variance, gradient_vector(items, expectation))


def _complete_information(items: Items, population: Population, expectation: Expectation) -> Floats:
    rows = parameter_rows(items)
    matrix = np.zeros((rows.max() + 3,) * 2)
    item, first, second = np.nonzero(items.has_parameter[:, :, None] & items.has_parameter[:, None, :])
    matrix[rows[item, first], rows[item, second]] = expectation.item_information[item, first, second]
    z, masses = (expectation.nodes - population.mean) / population.sd, expectation.masses / population.sd**2
    matrix[-2:, -2:] = [[masses.sum(), 2 * z @ masses], [2 * z @ masses, (3 * z * z - 1) @ masses]]
    return matrix


def _design_variance(cohort: PackedCohort, model: _Model, sampling: Sampling, size: int) -> Floats:
    variance = np.zeros((size, size))
    unit_totals = np.zeros((0 if sampling.unit == "pupil" else sampling.loadings.shape[0], size))
    first = 0
    for form in cohort.responses.forms:
        rows = model.rows_of(form)
        for batch, expansion in model.expansions(form, PackedScores.pack(form.items, form.scores, model.items)):
            gradients = expansion[0]
            if sampling.unit == "pupil":
                weighted = gradients * form.weights[batch, None]
                variance[np.ix_(rows, rows)] += weighted.T @ weighted
            else:
                unit_totals[:, rows] += sampling.loadings[:, first : first + len(gradients)] @ gradients
            first += len(gradients)
    if sampling.unit == "cluster":
        # Held items' gradients do not sum to 0, so a cluster's total is taken about its share of the whole.
        sizes = sampling.loadings.sum(axis=1)
        unit_totals -= np.outer(sizes / sizes.sum(), unit_totals.sum(axis=0))
        unit_totals *= np.sqrt(1 + 1 / sampling.degrees_of_freedom)
    return variance + unit_totals.T @ unit_totals


class _Model:
    def __init__(self, items: Items, population: Population, nodes: Floats) -> None:
        self.items, self.population, self.nodes = items, population, nodes
        self.rows = parameter_rows(items)
        self.probabilities = items.probabilities(nodes)
        self.item_scores = parameter_scores(items, self.probabilities, nodes)
        self.population_scores = population.log_derivatives(nodes)

    def rows_of(self, form: Form) -> Integers:
        rows = self.rows[form.items]
        return np.r_[rows[rows >= 0], -2, -1]

    def covariance_of_complete(self, complete: CompleteForm) -> Floats:
        """Exact: the gradient is theta x score in the slopes' rows, plus a curve in theta that pupils share."""
        chosen = complete.form.items
        present, lowest = self.items.has_parameter[chosen], self.items.uses_score[chosen].argmax(axis=1)
        curves = self.item_scores[chosen, lowest]
        curves[:, 0] -= lowest[:, None] * self.nodes
        curves = np.vstack([curves[present], self.population_scores])
        slopes = np.flatnonzero(np.nonzero(present)[1] == 0)

        grid = complete.grid(self.items, self.probabilities, self.nodes, self.population)
        centred = grid.posteriors * (self.nodes - (grid.posteriors @ self.nodes)[:, None])
        products, spread = complete.score_products(grid, centred @ self.nodes)
        node_covariance = np.diag(grid.weights @ grid.posteriors) - grid.posteriors.T * grid.weights @ grid.posteriors
        covariance = curves @ node_covariance @ curves.T
        cross = spread.T @ centred @ curves.T
        covariance[slopes] += cross
        covariance[:, slopes] += cross.T
        covariance[np.ix_(slopes, slopes)] += products
        return covariance

    def covariance_of_other(self, form: Form, packed: PackedScores) -> Floats:
        covariance = np.zeros((len(self.rows_of(form)),) * 2)
        for batch, expansion in self.expansions(form, packed):
            terms = (expansion[1:] * np.sqrt(form.weights[batch, None])).reshape(-1, len(covariance))
            covariance += terms.T @ terms
        return covariance

    def expansions(self, form: Form, packed: PackedScores) -> Iterator[tuple[slice, Floats]]:
        """(4, pupils, rows): each pupil's complete-data gradient in the polynomials of degree 0 to 3 that are
        orthonormal under the pupil's posterior. Degree 0 is the mean; the rest carry all but 1e-4 of the covariance."""
        tables, prior = packed.tables(self.probabilities), self.population.masses(self.nodes)
        columns, parameters = np.nonzero(self.items.has_parameter[form.items])
        curves = self.item_scores[form.items[columns], :, parameters]
        for first in range(0, len(form.scores), _BATCH):
            batch = slice(first, first + _BATCH)
            posteriors = np.empty((len(form.scores[batch]), len(self.nodes)))
            packed.fill_posteriors(batch, tables, prior, posteriors)
            window = slice(*window_of(posteriors, (0, len(self.nodes))))
            by_node = (
                values[..., window].copy() for values in (posteriors, self.nodes, curves, self.population_scores)
            )
            yield batch, _expand(form.scores[batch], columns.copy(), *by_node)


@kernel
def _expand(
    scores: Bytes, columns: Integers, posteriors: Floats, nodes: Floats, curves: Floats, population_curves: Floats
) -> Floats:
    node_count, row_count = len(nodes), len(columns) + 2
    result = np.zeros((4, len(scores), row_count))
    polynomials, weights = np.zeros((5, node_count)), np.empty((4, node_count))
    polynomials[0] = 1.0
    for pupil in range(len(scores)):
        norm = 0.0
        for degree in range(4):
            centre = 0.0
            for node in range(node_count):
                weights[degree, node] = posteriors[pupil, node] * polynomials[degree, node]
                centre += weights[degree, node] * polynomials[degree, node] * nodes[node]
            previous, square = polynomials[max(degree - 1, 0)], 1e-100
            for node in range(node_count):
                value = (nodes[node] - centre) * polynomials[degree, node] - norm * previous[node]
                polynomials[degree + 1, node] = value
                square += posteriors[pupil, node] * value * value
            norm = np.sqrt(square)
            for node in range(node_count):
                polynomials[degree + 1, node] *= 1 / norm
        for row in range(row_count):
            if row >= len(columns):
                curve = population_curves[row - len(columns)]
            elif scores[pupil, columns[row]] != MISSING:
                curve = curves[row, scores[pupil, columns[row]]]
            else:
                continue
            constant, linear, quadratic, cubic = 0.0, 0.0, 0.0, 0.0
            for node in range(node_count):
                constant += weights[0, node] * curve[node]
                linear += weights[1, node] * curve[node]
                quadratic += weights[2, node] * curve[node]
                cubic += weights[3, node] * curve[node]
            result[0, pupil, row], result[1, pupil, row] = constant, linear
            result[2, pupil, row], result[3, pupil, row] = quadratic, cubic
    return result
