"""Each pupil's complete-data gradient as a curve in theta, and sums of products of those curves."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.calibration.likelihood import PackedScores, window_of
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.weighted_score import CompleteForm
from anchorline.numerics.design.responses import MISSING, Form, Places
from anchorline.numerics.item_models.items import Items

_BATCH = 256


class PupilGradients:
    """Rows are those of `Information`."""

    def __init__(self, items: Items, population: Population, nodes: Floats) -> None:
        self.items, self.population, self.nodes = items, population, nodes
        self.rows = items.parameter_rows
        self.population_rows = self.rows.max() + 1 + np.arange(len(population.vector))
        self.size = self.population_rows[-1] + 1
        self.probabilities = items.probabilities(nodes)
        self.item_scores = items.parameter_scores(self.probabilities, nodes)
        self.population_scores = population.log_derivatives(nodes)

    def rows_of(self, form: Form) -> Integers:
        rows = self.rows[form.items]
        return np.r_[rows[rows >= 0], self.population_rows]

    def covariance_of_complete(self, complete: CompleteForm) -> Floats:
        """Exact: the gradient is theta x score in the slopes' rows, plus a curve in theta that pupils share."""
        chosen = complete.form.items
        present, lowest = self.items.has_parameter[chosen], self.items.uses_score[chosen].argmax(axis=1)
        curves = self.item_scores[chosen, lowest]
        curves[:, 0] -= lowest[:, None] * self.nodes
        curves = np.vstack([curves[present], self.population_scores[self.population.stratum_of(complete.number)]])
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

    def covariance_of_other(self, number: int, form: Form, packed: PackedScores) -> Floats:
        covariance = np.zeros((len(self.rows_of(form)),) * 2)
        for expansion in self.expansions(number, form, packed, np.sqrt(form.weights)):
            terms = expansion[1:].reshape(-1, len(covariance))
            covariance += terms.T @ terms
        return covariance

    def expansions(self, number: int, form: Form, packed: PackedScores, factors: Floats) -> Iterator[Floats]:
        """Batches (4, pupils, terms): each pupil's gradient, times a factor, in the polynomials of degree 0 to 3 that
        are orthonormal under the pupil's posterior. Degree 0 is the mean; the rest carry all but 1e-4 of the
        covariance. The terms are those of `_terms`, and then the population's. Single precision is enough."""
        stratum = self.population.stratum_of(number)
        tables, prior = packed.tables(self.probabilities), self.population.masses(self.nodes)[stratum]
        terms, curves = self._terms(form), (self.item_scores[form.items], self.population_scores[stratum])
        single = [each.astype(np.float32) for each in curves]
        for first in range(0, len(form.scores), _BATCH):
            pupils = slice(first, first + _BATCH)
            batch = form[pupils]
            posteriors = np.empty((len(batch.scores), len(self.nodes)))
            packed.fill_posteriors(pupils, tables, prior, posteriors)
            window = window_of(posteriors, (0, len(self.nodes)))
            yield _expand(batch.scores, batch.layout, *terms, factors[pupils], posteriors, window, self.nodes, *single)

    def as_sparse(
        self, number: int, form: Form, packed: PackedScores, factors: Floats, degrees: slice
    ) -> tuple[sparse.csr_array, Floats]:
        """The expansions with a row for each pupil and degree, and the sums of their products within each item."""
        slots, parameters = self._terms(form)
        batches = self.expansions(number, form, packed, factors)
        values = np.concatenate([batch[degrees].swapaxes(0, 1) for batch in batches])
        items = form.items[form.layout[:, slots]]
        rows = np.empty((len(values), 1, values.shape[2]), np.int32)
        rows[:, 0, : len(slots)], rows[..., len(slots) :] = self.rows[items, parameters].clip(0), self.population_rows
        blocks = _item_products(values, items, slots, parameters, *self.rows.shape)
        starts = np.arange(0, values.size + 1, values.shape[2]).astype(np.int32 if values.size < 2**31 else np.int64)
        entries = values.ravel(), rows.repeat(values.shape[1], axis=1).ravel(), starts
        return sparse.csr_array(entries, (len(starts) - 1, self.size)), blocks

    def _terms(self, form: Form) -> tuple[Integers, Integers]:
        """The slot and the parameter of each. On an adaptive form, a slot has room for any of the items."""
        present = self.items.has_parameter[form.items]
        if form.is_adaptive:
            present = np.tile(present.any(axis=0), (form.scores.shape[1], 1))
        slots, parameters = np.nonzero(present)
        return slots.copy(), parameters.copy()


@kernel
def _item_products(
    values: np.ndarray, items: Integers, slots: Integers, parameters: Integers, item_count: int, width: int
) -> Floats:
    blocks = np.zeros((item_count, width, width))
    for pupil in range(len(values)):
        row, first = pupil % len(items), 0
        for term in range(len(slots)):
            first = first if slots[first] == slots[term] else term
            for other in range(first, term + 1):
                product = 0.0
                for degree in range(values.shape[1]):
                    product += values[pupil, degree, term] * values[pupil, degree, other]
                blocks[items[row, term], parameters[term], parameters[other]] += product
                blocks[items[row, term], parameters[other], parameters[term]] += product * (other < term)
    return blocks


@kernel
def _expand(
    scores: Bytes,
    layout: Places,
    slots: Integers,
    parameters: Integers,
    factors: Floats,
    posteriors: Floats,
    window: tuple[int, int],
    theta: Floats,
    curves: np.ndarray,
    population_curves: np.ndarray,
) -> np.ndarray:
    # Unsigned, or checks for negative indices keep the loops from being vectorised.
    nodes = range(np.uint64(window[0]), np.uint64(window[1]))
    first = max(min(window[0], len(theta) - (window[1] - window[0] + 7) // 8 * 8), 0)
    whole_registers = range(np.uint64(first), np.uint64(min(first + (window[1] - first + 7) // 8 * 8, len(theta))))
    result = np.zeros((4, len(scores), len(slots) + len(population_curves)), np.float32)
    polynomials, weights = np.zeros((5, len(theta))), np.zeros((4, len(theta)), np.float32)
    polynomials[0] = 1.0
    for pupil in range(len(scores)):
        norm, row = 0.0, pupil % len(layout)
        for degree in range(4):
            centre, previous, square = 0.0, max(degree - 1, 0), 1e-100
            for node in nodes:
                weight = posteriors[pupil, node] * polynomials[degree, node]
                centre += weight * polynomials[degree, node] * theta[node]
                weights[degree, node] = weight * factors[pupil]
            for node in nodes:
                value = (theta[node] - centre) * polynomials[degree, node] - norm * polynomials[previous, node]
                polynomials[degree + 1, node] = value
                square += posteriors[pupil, node] * value * value
            norm = np.sqrt(square)
            for node in nodes:
                polynomials[degree + 1, node] *= 1 / norm
        for term in range(result.shape[2]):
            if term >= len(slots):
                curve = population_curves[term - len(slots)]
            elif scores[pupil, slots[term]] != MISSING:
                curve = curves[layout[row, slots[term]], scores[pupil, slots[term]], parameters[term]]
            else:
                continue
            constant = linear = quadratic = cubic = np.float32(0)
            for node in whole_registers:
                constant += weights[0, node] * curve[node]
                linear += weights[1, node] * curve[node]
                quadratic += weights[2, node] * curve[node]
                cubic += weights[3, node] * curve[node]
            result[0, pupil, term], result[1, pupil, term] = constant, linear
            result[2, pupil, term], result[3, pupil, term] = quadratic, cubic
    return result
