"""Each pupil's complete-data gradient as a curve in theta, and sums of products of those curves."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, load, padded, repeated, store, summed
from anchorline.numerics.calibration.likelihood import PackedScores
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.weighted_score import CompleteForm, GridTerms
from anchorline.numerics.design.responses import MISSING, Form, Places
from anchorline.numerics.item_models.items import Items

_BATCH = 256
_NEGLIGIBLE = 1e-8  # of one pupil's posterior, at one node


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

    @cached_property
    def _grid_terms(self) -> GridTerms:
        return GridTerms(self.items, self.probabilities, self.nodes, self.population)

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

        grid = complete.grid(self._grid_terms)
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
        for expansion in self.expansions(number, form, packed, np.sqrt(form.weights), range(1, 4)):
            terms = expansion.reshape(-1, len(covariance))
            covariance += terms.T @ terms
        return covariance

    def expansions(
        self, number: int, form: Form, packed: PackedScores, factors: Floats, degrees: range
    ) -> Iterator[np.ndarray]:
        """Batches (pupils, degrees, terms): each pupil's gradient, times a factor, in the polynomials that are
        orthonormal under the pupil's posterior. Degree 0 is the mean; 1 to 3 carry nearly all of the covariance.
        The terms are those of `_terms`, and then the population's. Single precision is enough."""
        stratum = self.population.stratum_of(number)
        tables, prior = packed.tables(self.probabilities), padded(self.population.masses(self.nodes)[stratum])
        of_items, nodes, terms = self.item_scores[form.items], padded(self.nodes), self._terms(form)
        rows = [np.zeros(len(self.nodes)), self.population_scores[stratum], of_items.reshape(-1, len(self.nodes))]
        curves, weights = padded(np.vstack(rows, dtype=np.float32)), np.zeros((3, len(nodes)), np.float32)
        size = max(_BATCH, len(terms[0]))  # or adding up the batches' products costs more than making them
        for first in range(0, len(form.scores), size):
            pupils = slice(first, first + size)
            batch = form[pupils]
            posteriors = np.empty((len(batch.scores), len(nodes)))
            packed.fill_posteriors(pupils, tables, prior, posteriors)
            result = np.empty((len(posteriors), len(degrees), len(terms[0]) + len(self.population_rows)), np.float32)
            given = batch.scores, batch.layout, *terms, of_items.shape[1]
            _expand(*given, factors[pupils], posteriors, nodes, curves, weights, degrees.start, result)
            yield result

    def as_sparse(
        self, number: int, form: Form, packed: PackedScores, factors: Floats, degrees: range
    ) -> tuple[sparse.csr_array, Floats]:
        """The expansions with a row for each pupil and degree, and the sums of their products within each item."""
        slots, parameters = self._terms(form)
        values = np.concatenate(list(self.expansions(number, form, packed, factors, degrees)))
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
    width: int,
    factors: Floats,
    posteriors: Floats,
    theta: Floats,
    curves: np.ndarray,
    weights: np.ndarray,
    lowest_degree: int,
    result: np.ndarray,
) -> None:
    """`curves` has a row of zeros, the population's rows, and then a row for each column, score and parameter.
    `result` has room for one degree, or for three, and `weights` is working space."""
    node_count, term_count = len(theta), result.shape[2]
    first_curve = 1 + term_count - len(slots)
    earlier, current = np.empty(node_count), np.empty(node_count)
    starts = np.empty(term_count, np.int64)
    for term in range(len(slots), term_count):
        starts[term] = (1 + term - len(slots)) * node_count
    for pupil in range(len(scores)):
        row = pupil % len(layout)
        for term in range(len(slots)):
            slot = np.uint64(slots[term])  # Unsigned, which spares a check for negative indices.
            curve = first_curve + (layout[row, slot] * width + scores[pupil, slot]) * width + parameters[term]
            starts[term] = curve * node_count * (scores[pupil, slot] != MISSING)
        first, last = 0, node_count
        while posteriors[pupil, first] < _NEGLIGIBLE:
            first += 1
        while posteriors[pupil, last - 1] < _NEGLIGIBLE:
            last -= 1
        size = (last - first + LANES - 1) // LANES * LANES
        first = min(first, node_count - size)
        own, norm = pupil * node_count, 0.0
        nodes = range(first, first + size, LANES)
        for node in nodes:
            store(earlier, node, repeated(0.0))
            store(current, node, repeated(1.0))
        for degree in range(lowest_degree + result.shape[1]):
            if degree:
                # The three-term recurrence of orthonormal polynomials
                totals = repeated(0.0)
                for node in nodes:
                    values = load(current, node)
                    totals += load(posteriors, own + node) * values * values * load(theta, node)
                shift, totals = repeated(-summed(totals)), repeated(1e-100)
                for node in nodes:
                    values = (load(theta, node) + shift) * load(current, node) + repeated(-norm) * load(earlier, node)
                    store(earlier, node, values)
                    totals += load(posteriors, own + node) * values * values
                norm = np.sqrt(summed(totals))
                for node in nodes:
                    values = load(earlier, node) * repeated(1 / norm)
                    store(earlier, node, load(current, node))
                    store(current, node, values)
            if degree >= lowest_degree:
                for node in nodes:
                    values = load(posteriors, own + node) * load(current, node) * repeated(factors[pupil])
                    store(weights, (degree - lowest_degree) * node_count + node, values)
        # Three degrees at once cost little more than one.
        for term in range(term_count):
            low = middle = high = repeated(np.float32(0))
            node = first
            while node < first + size:
                curve_values = load(curves, starts[term] + node)
                low += curve_values * load(weights, node)
                middle += curve_values * load(weights, node_count + node)
                high += curve_values * load(weights, 2 * node_count + node)
                node += LANES
            result[pupil, 0, term] = summed(low)
            if result.shape[1] > 1:
                result[pupil, 1, term], result[pupil, 2, term] = summed(middle), summed(high)
