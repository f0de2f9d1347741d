"""Marginal maximum likelihood (Bock and Aitkin 1981) for one cohort or several, with any items and populations held.

The search is L-BFGS, started at each step from EM's own step.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Floats
from anchorline.numerics.calibration.expectation import Expectation, PackedCohort
from anchorline.numerics.calibration.objective import Group, Point, Problem
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.items import Items

RUNAWAY_SLOPE = 12.0
TOLERANCE = 1e-8  # on the squared length of the gradient, measured in standard errors
ROUGH_TOLERANCE = 0.2  # for a fit that only guides the next
_MOST_PASSES = 1000
_MEMORY = 20
_LONG_STEP = 0.04  # for the mean parameter
_LONGEST_STEP = 1.0  # for any one
_ROUNDING = 1e-9  # the share of a log-likelihood that quadrature and interpolation may blur

_StepFromGradient = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Fit:
    items: Items
    populations: list[Population]
    expectations: list[Expectation]
    log_prior: float
    passes: int
    largest_gradient: float  # per pupil
    has_converged: bool

    @property
    def log_likelihood(self) -> float:
        return sum(expectation.log_likelihood for expectation in self.expectations)


def calibrate_cohort(
    cohort: PackedCohort,
    items: Items,
    is_free: Flags,
    population: Population,
    is_population_free: bool,
    tolerance: float = TOLERANCE,
) -> Fit:
    group = Group(cohort, np.arange(len(items)), population, is_population_free)
    return calibrate([group], items, is_free, tolerance=tolerance)


def calibrate(
    groups: Sequence[Group],
    items: Items,
    is_free: Flags,
    newton_step: _StepFromGradient | None = None,
    tolerance: float = TOLERANCE,
) -> Fit:
    """Start from the given values, and estimate the items marked in `is_free`. Gives up on a runaway slope.

    `newton_step` takes the place of EM's step for as long as it serves.
    """
    problem = Problem(groups, items, is_free)
    point = problem.evaluate(problem.start)
    assert point
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    while point.remaining > tolerance and problem.passes < _MOST_PASSES:
        following = _search_line(problem, point, _quasi_newton_step(point, history, newton_step or point.precondition))
        if following is None:
            if not history and not newton_step:
                break
            history.clear()
            newton_step = None
            continue
        step, change = following.vector - point.vector, point.gradient - following.gradient
        # Curvature from far off misleads more than it helps.
        if np.abs(step[problem.is_free]).mean() > _LONG_STEP:
            history.clear()
        elif step @ change > 0:
            history.append((step, change))
        point = following
        if np.abs(point.items.slopes[is_free]).max(initial=0) > RUNAWAY_SLOPE:
            break
    largest = problem.largest_gradient(point) / sum(group.cohort.responses.pupil_count for group in groups)
    found = point.items, point.populations, point.expectations, point.log_prior
    return Fit(*found, problem.passes, largest, has_converged=bool(point.remaining <= tolerance))


def _quasi_newton_step(
    point: Point, history: Sequence[tuple[Floats, Floats]], first_guess: _StepFromGradient
) -> Floats:
    residual, shares = point.gradient.copy(), []
    for step, change in reversed(history):
        shares.append(step @ residual / (step @ change))
        residual -= shares[-1] * change
    direction = first_guess(residual)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / (step @ change)) * step
    return direction


def _search_line(problem: Problem, point: Point, direction: Floats) -> Point | None:
    """The safeguard: shorten the step until the likelihood rises."""
    length = min(1.0, _LONGEST_STEP / np.abs(direction / (1 + np.abs(point.vector) / 2)).max())
    for _ in range(12):
        trial = problem.evaluate(point.vector + length * direction)
        if trial and trial.objective >= point.objective * (1 + _ROUNDING):
            return trial
        length /= 3
    return None
