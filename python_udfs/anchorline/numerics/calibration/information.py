"""A cohort's observed information and the variance of its gradient, over item and population parameters.

Observed information is complete-data information less the posterior covariance of the complete-data gradient
(Louis 1982). A prior counts as data in both.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.expectation import Expectation, PackedCohort
from anchorline.numerics.calibration.likelihood import PackedScores
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.pupil_gradients import PupilGradients
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.matrices import Matrix, Multiply, approximate, find_patterns, unit_columns

_NUDGE = 1e-6


@dataclass(frozen=True)
class Information:
    """Rows are the real entries of `Items.parameters`, item by item, then those of `Population.vector`."""

    observed: Matrix
    gradient_variance: Matrix
    gradient: Floats

    @property
    def is_simple(self) -> bool:
        """The information is the variance of the gradient."""
        return self.gradient_variance is self.observed

    def keeping(self, rows: Integers) -> Information:
        observed = self.observed[rows, rows]
        variance = observed if self.is_simple else self.gradient_variance[rows, rows]
        return Information(observed, variance, self.gradient[rows])

    def for_steps(self) -> Information:
        """In little room: enough to guide a fit, but not to give its errors."""
        observed = self.observed.in_single_precision()
        return Information(observed, observed, self.gradient)


def gradient_vector(items: Items, population: Population, expectation: Expectation, has_prior: Flags) -> Floats:
    of_items = expectation.item_gradient + items.prior(has_prior)[1]
    of_population = expectation.population_gradient(population) - population.prior_precisions * population.vector
    return np.r_[of_items[items.has_parameter], of_population]


def measure_information(
    cohort: PackedCohort,
    items: Items,
    population: Population,
    expectation: Expectation,
    sampling: Sampling,
    has_prior: Flags,
) -> Information:
    """`has_prior` marks the items whose prior counts here, which leaves out those that an earlier cohort fitted."""
    pupils, whole = PupilGradients(items, population, expectation.nodes), not cohort.responses.is_adaptive
    precisions = items.prior(has_prior)[2][..., None] * np.eye(items.parameters.shape[1])

    def with_prior(of_items: Floats | float, of_population: Floats | float) -> Matrix:
        own = of_population + np.diag(population.prior_precisions)
        return _block_diagonal(pupils, of_items + precisions, own, whole)

    complete = expectation.item_curvature, _population_information(population, expectation)
    if whole:
        variance = observed = with_prior(*complete) - _missing_information(cohort, pupils)
        if not sampling.is_simple:
            variance = _design_variance(cohort, pupils, sampling) + with_prior(0, 0)
    else:
        fisher = with_prior(expectation.item_information, expectation.population_information(population))
        metric = fisher.near + 1e-4 * sparse.eye_array(pupils.size)
        missing = *_sparse_missing_information(cohort, pupils), metric
        # The inverse magnifies these directions, so the variance must be exact along them too.
        patterns = find_patterns(*missing, _scale_directions(pupils, has_prior))
        variance = observed = with_prior(*complete) - approximate(*missing, patterns)
        if not sampling.is_simple:
            variance = approximate(*_sparse_variance(cohort, pupils, sampling), metric, patterns) + with_prior(0, 0)
    return Information(observed, variance, gradient_vector(items, population, expectation, has_prior))


def _block_diagonal(pupils: PupilGradients, of_items: Floats, of_population: Floats, whole: bool) -> Matrix:
    present = pupils.rows >= 0
    item, first, second = np.nonzero(present[:, :, None] & present[:, None, :])
    own = pupils.population_rows
    return Matrix.of_entries(
        np.r_[of_items[item, first, second], of_population.ravel()],
        np.r_[pupils.rows[item, first], own.repeat(len(own))],
        np.r_[pupils.rows[item, second], np.tile(own, len(own))],
        (pupils.size, pupils.size),
        whole,
    )


def _population_information(population: Population, expectation: Expectation) -> Floats:
    """By differences of the gradient, which take no pass over the pupils."""
    nudged = population.vector + _NUDGE * np.eye(len(population.vector))
    gradients = np.array([expectation.population_gradient(population.at(vector)) for vector in nudged])
    information = (expectation.population_gradient(population) - gradients) / _NUDGE
    return (information + information.T) / 2


def _missing_information(cohort: PackedCohort, pupils: PupilGradients) -> Matrix:
    missing = np.zeros((pupils.size, pupils.size))
    for complete in cohort.complete_forms:
        missing[np.ix_(*[pupils.rows_of(complete.form)] * 2)] += pupils.covariance_of_complete(complete)
    for number, form, packed in cohort.other_forms:
        missing[np.ix_(*[pupils.rows_of(form)] * 2)] += pupils.covariance_of_other(number, form, packed)
    return Matrix.of(missing)


def _design_variance(cohort: PackedCohort, pupils: PupilGradients, sampling: Sampling) -> Matrix:
    variance = np.zeros((pupils.size, pupils.size))
    unit_totals = np.zeros((0 if sampling.unit == "pupil" else sampling.loadings.shape[0], pupils.size))
    first = 0
    for number, form in enumerate(cohort.responses.forms):
        rows, factors = pupils.rows_of(form), form.weights if sampling.unit == "pupil" else np.ones(len(form.scores))
        for batch in pupils.expansions(number, form, PackedScores.pack(form, pupils.items), factors, range(1)):
            gradients = batch[:, 0]
            if sampling.unit == "pupil":
                variance[np.ix_(rows, rows)] += gradients.T @ gradients
            else:
                unit_totals[:, rows] += sampling.loadings[:, first : first + len(gradients)] @ gradients
            first += len(gradients)
    unit_totals = sampling.centred(unit_totals)
    return Matrix.of(variance + unit_totals.T @ unit_totals)


def _scale_directions(pupils: PupilGradients, is_new: Flags) -> Floats:
    """The population's parameters, and a shift and a stretch of the new items and of the others."""
    items = pupils.items
    stretch = items.parameters * (np.arange(items.parameters.shape[1]) == 0)
    moves = [move * own[:, None] for move in (items.difficulty_direction, stretch) for own in (is_new, ~is_new)]
    of_items = np.pad(np.array(moves)[:, items.has_parameter], [(0, 0), (0, len(pupils.population_rows))]).T
    return np.hstack([unit_columns(pupils.size, pupils.population_rows), of_items[:, of_items.any(axis=0)]])


def _sparse_missing_information(cohort: PackedCohort, pupils: PupilGradients) -> tuple[sparse.csr_array, Multiply]:
    forms = cohort.other_forms + [
        (each.number, each.form, PackedScores.pack(each.form, pupils.items)) for each in cohort.complete_forms
    ]
    parts = [pupils.as_sparse(n, form, packed, np.sqrt(form.weights), range(1, 4)) for n, form, packed in forms]

    def multiply(vectors: Floats) -> Floats:
        return np.sum([terms.T @ (terms @ vectors.astype(np.float32)) for terms, _ in parts], axis=0, dtype=float)

    return _within_items(pupils, parts), multiply


def _sparse_variance(
    cohort: PackedCohort, pupils: PupilGradients, sampling: Sampling
) -> tuple[sparse.csr_array, Multiply]:
    parts = [
        pupils.as_sparse(number, form, PackedScores.pack(form, pupils.items), form.weights, range(1))
        for number, form in enumerate(cohort.responses.forms)
    ]
    gradients = sparse.vstack([terms for terms, _ in parts], format="csr")
    loadings = sampling.loadings @ sparse.diags_array(1 / cohort.responses.weights)

    def multiply(vectors: Floats) -> Floats:
        unit_totals = sampling.centred(loadings @ (gradients @ vectors))
        return gradients.T @ (loadings.T @ sampling.centred(unit_totals, is_transposed=True))

    return _within_items(pupils, parts), multiply


def _within_items(pupils: PupilGradients, parts: list[tuple[sparse.csr_array, Floats]]) -> sparse.csr_array:
    of_population = np.zeros((len(pupils.population_rows),) * 2)
    return _block_diagonal(pupils, np.sum([blocks for _, blocks in parts], axis=0), of_population, False).near
