"""Anchors that no longer behave as they did when they were banked."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration import Fit
from anchorline.numerics.information import gradient_vector
from anchorline.numerics.items import Items
from anchorline.numerics.linking.errors import quadratic_forms
from anchorline.numerics.linking.linear import LinearFit

LARGEST_DISPLACEMENT = 0.5
_FALSE_ALARM_RATE = 0.01  # a year, shared among its anchors
_ONE_STEP_REACH = 0.3  # beyond this, one Newton step is no longer a good estimate of a displacement


@dataclass(frozen=True)
class Displacements:
    """Of the held items: difficulty now less banked difficulty, with the other anchors setting the scale."""

    items: Integers
    values: Floats
    standard_errors: Floats
    z: Floats

    @property
    def is_significant(self) -> Flags:
        return np.abs(self.z) > largest_chance_z(len(self.z))

    @property
    def has_drifted(self) -> Flags:
        return self.is_significant & (np.abs(self.values) > LARGEST_DISPLACEMENT)


def largest_chance_z(anchor_count: int) -> float:
    return float(-ndtri(_FALSE_ALARM_RATE / 2 / max(anchor_count, 1)))


def measure_displacements(
    fit: Fit, linear: LinearFit, held_covariance: Floats, refit: Callable[[Items], Fit]
) -> Displacements:
    """A score test for each anchor, which allows for the error of the banked values."""
    held = np.unique(linear.row_items[linear.held])
    harder = linear.harder[np.ix_(linear.held, held)]
    contrasts, pull = linear.from_held @ harder, linear.held_information @ harder
    pressures, stiffness = linear.information.gradient @ contrasts, np.abs((harder * pull).sum(axis=0))
    variances = quadratic_forms(contrasts, linear.information.gradient_variance) + quadratic_forms(
        pull, held_covariance
    )
    errors = np.sqrt(np.abs(variances))
    result = Displacements(held, pressures / stiffness, errors / stiffness, pressures / errors)
    for place in np.flatnonzero((np.abs(result.z) > 2) & (np.abs(result.values) > _ONE_STEP_REACH)):
        result.values[place] = _solve(
            fit.items, held[place], contrasts[:, place], pressures[place], stiffness[place], refit
        )
    return result


def _solve(
    items: Items, item: int, contrast: Floats, pressure: float, stiffness: float, refit: Callable[[Items], Fit]
) -> float:
    """The secant method, moving the anchor until the data no longer pull on it."""
    displacement = 0.0
    for _ in range(6):
        step = float(np.clip(pressure / stiffness, -1.5, 1.5))
        displacement += step
        if abs(step) < 0.01:
            break
        parameters = items.parameters.copy()
        parameters[item] += step * items.difficulty_direction[item]
        fit = refit(replace(items, parameters=parameters))
        items, earlier = fit.items, pressure
        pressure = float(gradient_vector(items, fit.expectations[0]) @ contrast)
        stiffness = max((earlier - pressure) / step, stiffness / 10)
    return displacement


def looks_reversed(fit: Fit) -> Flags:
    """Items for which one Newton step would take the slope clearly below zero."""
    expectation, present = fit.expectations[0], fit.items.has_parameter
    information = expectation.item_information + np.eye(present.shape[1]) * (~present[:, None] + 1e-9)
    inverses = np.linalg.inv(information)
    slopes = fit.items.slopes + (inverses[:, 0] * expectation.item_gradient).sum(axis=1)
    return slopes < -4 * np.sqrt(inverses[:, 0, 0])
