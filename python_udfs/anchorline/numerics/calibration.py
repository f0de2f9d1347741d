"""Marginal maximum likelihood for one cohort or several, with any items and populations held.

The search is L-BFGS, started at each step from EM's own step. EM crawls along two directions a cohort, a shift
and a stretch of its whole scale, which only its anchors resist; those get their true curvature added.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.expectation import Expectation, PackedCohort, expect
from anchorline.numerics.items import Items
from anchorline.numerics.quadrature import Population

RUNAWAY_SLOPE = 12.0
_TOLERANCE = 1e-8  # on the squared length of the gradient, measured in standard errors
_MOST_PASSES = 1000
_MEMORY = 20
_LONGEST_STEP = 1.0
_ROUNDING = 1e-9  # the share of a log-likelihood that quadrature and interpolation may blur
_RIDGE = 1e-4

_StepFromGradient = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Group:
    cohort: PackedCohort
    item_rows: Integers  # the row of the fit's items for each of the cohort's
    population: Population
    is_population_free: bool


@dataclass(frozen=True)
class Fit:
    items: Items
    populations: list[Population]
    expectations: list[Expectation]
    passes: int
    largest_gradient: float  # per pupil
    has_converged: bool

    @property
    def log_likelihood(self) -> float:
        return sum(expectation.log_likelihood for expectation in self.expectations)


def calibrate_cohort(
    cohort: PackedCohort, items: Items, is_free: Flags, population: Population, is_population_free: bool
) -> Fit:
    return calibrate([Group(cohort, np.arange(len(items)), population, is_population_free)], items, is_free)


def calibrate(
    groups: Sequence[Group], items: Items, is_free: Flags, newton_step: _StepFromGradient | None = None
) -> Fit:
    """Start from the given values, and estimate the items marked in `is_free`. Gives up on a runaway slope.

    `newton_step` takes the place of EM's step for as long as it serves.
    """
    problem = _Problem(groups, items, is_free)
    point = problem.evaluate(problem.start)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    while point.remaining > _TOLERANCE and problem.passes < _MOST_PASSES:
        following = _search_line(problem, point, _quasi_newton_step(point, history, newton_step or point.precondition))
        if following is None:
            if not history and not newton_step:
                break
            history.clear()
            newton_step = None
            continue
        step, change = following.vector - point.vector, point.gradient - following.gradient
        if step @ change > 0:
            history.append((step, change))
        point = following
        if np.abs(point.items.slopes[is_free]).max(initial=0) > RUNAWAY_SLOPE:
            break
    largest = np.abs(point.gradient).max() / sum(group.cohort.responses.pupil_count for group in groups)
    has_converged = bool(point.remaining <= _TOLERANCE)
    return Fit(point.items, point.populations, point.expectations, problem.passes, largest, has_converged)


@dataclass(frozen=True)
class _Point:
    """Vectors hold every item's parameters and then each group's mean and SD; held ones have gradient 0."""

    vector: Floats
    items: Items
    populations: list[Population]
    expectations: list[Expectation]
    log_likelihood: float
    gradient: Floats
    item_inverses: Floats  # (items, parameters, parameters)
    population_variances: Floats  # (2 x groups,)
    scale_directions: Floats  # (directions, vector), each of unit curvature

    def precondition(self, gradient: Floats) -> Floats:
        of_items, of_populations = np.split(gradient, [self.items.parameters.size])
        item_steps = self.item_inverses @ of_items.reshape(len(self.items), -1, 1)
        step = np.concatenate([item_steps.ravel(), self.population_variances * of_populations])
        return step + self.scale_directions @ gradient @ self.scale_directions

    @cached_property
    def remaining(self) -> float:
        return float(self.gradient @ self.precondition(self.gradient))


class _Problem:
    def __init__(self, groups: Sequence[Group], items: Items, is_free: Flags) -> None:
        self.groups, self.items, self.passes = groups, items, 0
        self.start = np.r_[items.parameters.ravel(), *((g.population.mean, g.population.sd) for g in groups)]
        self.is_item_parameter_free = items.has_parameter & is_free[:, None]
        is_population_free = np.repeat([group.is_population_free for group in groups], 2)
        self.is_free = np.r_[self.is_item_parameter_free.ravel(), is_population_free]
        group_counts = np.bincount(np.concatenate([group.item_rows for group in groups]), minlength=len(items))
        self.is_private = is_free & (group_counts == 1)

    def unpack(self, vector: Floats) -> tuple[Items, list[Population]]:
        parameters, populations = np.split(vector, [self.items.parameters.size])
        items = replace(self.items, parameters=parameters.reshape(self.items.parameters.shape))
        return items, [Population(mean, sd) for mean, sd in populations.reshape(-1, 2).tolist()]

    def is_valid(self, vector: Floats) -> bool:
        items, populations = self.unpack(vector)
        return all(population.sd > 0.01 for population in populations) and items.are_steps_ordered

    def evaluate(self, vector: Floats) -> _Point:
        self.passes += 1
        items, populations = self.unpack(vector)
        width = items.parameters.shape[1]
        item_gradient, information = np.zeros((len(items), width)), np.zeros((len(items), width, width))
        expectations, variances, directions = [], [], []
        for number, (group, population) in enumerate(zip(self.groups, populations, strict=True)):
            own_items = items[group.item_rows]
            expectation = expect(group.cohort, own_items, population)
            item_gradient[group.item_rows] += expectation.item_gradient
            information[group.item_rows] += expectation.item_information
            expectations.append(expectation)
            variances.append(population.sd**2 / expectation.masses.sum() * np.array([1, 0.5]))
            directions.append(self._scale_directions(number, own_items, population, expectation, variances[-1]))

        free = self.is_item_parameter_free
        inverses = np.linalg.inv(information * (free[:, :, None] & free[:, None, :]) + _RIDGE * np.eye(width))
        gradient = np.concatenate([item_gradient.ravel(), *(e.population_gradient for e in expectations)])
        return _Point(
            vector,
            items,
            populations,
            expectations,
            sum(expectation.log_likelihood for expectation in expectations),
            gradient * self.is_free,
            inverses.astype(float),
            np.concatenate(variances),
            np.concatenate(directions),
        )

    def _scale_directions(
        self, number: int, items: Items, population: Population, expectation: Expectation, variances: Floats
    ) -> Floats:
        """Moving all that is a group's own along its scale is the same as moving the rest the other way."""
        group = self.groups[number]
        is_private = self.is_private[group.item_rows]
        if not is_private.any():
            return np.zeros((0, len(self.start)))
        of_items = np.zeros((2, *items.parameters.shape))
        of_items[0], of_items[1, :, 0] = items.difficulty_direction, -items.slopes
        of_population = np.array([[1, 0], [population.mean, population.sd]])

        resisting = of_items[:, ~is_private]
        curvature = np.einsum("aip,ipq,biq->ab", resisting, expectation.item_information[~is_private], resisting)
        item_moves, population_moves = np.zeros((2, *self.items.parameters.shape)), np.zeros((2, len(self.groups), 2))
        item_moves[:, group.item_rows[is_private]] = of_items[:, is_private]
        if group.is_population_free:
            population_moves[:, number] = of_population
        else:
            curvature += of_population / variances @ of_population.T
        moves = np.hstack([item_moves.reshape(2, -1), population_moves.reshape(2, -1)])
        return np.linalg.solve(np.linalg.cholesky(curvature + _RIDGE * np.eye(2)), moves)


def _quasi_newton_step(
    point: _Point, history: Sequence[tuple[Floats, Floats]], first_guess: _StepFromGradient
) -> Floats:
    residual, shares = point.gradient.copy(), []
    for step, change in reversed(history):
        shares.append(step @ residual / (step @ change))
        residual -= shares[-1] * change
    direction = first_guess(residual)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / (step @ change)) * step
    return direction


def _search_line(problem: _Problem, point: _Point, direction: Floats) -> _Point | None:
    """The safeguard: shorten the step until the likelihood rises."""
    length = min(1.0, _LONGEST_STEP / np.abs(direction / (1 + np.abs(point.vector) / 2)).max())
    for _ in range(12):
        vector = point.vector + length * direction
        if problem.is_valid(vector):
            trial = problem.evaluate(vector)
            if trial.log_likelihood >= point.log_likelihood * (1 + _ROUNDING):
                return trial
        length /= 3
    return None
