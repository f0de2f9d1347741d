"""Anchors that no longer behave as they did when they were banked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, logsumexp, ndtri

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.fit import ROUGH_TOLERANCE, TOLERANCE, Fit
from anchorline.numerics.calibration.information import gradient_vector
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.linear import LinearFit
from anchorline.numerics.matrices import Matrix, column_products, quadratic_forms

LARGEST_DISPLACEMENT = 0.5
SMALLEST_DISPLACEMENT = 0.2
_FALSE_ALARM_RATE = 0.01  # a year, shared among its anchors
_ONE_STEP_REACH = 0.3  # beyond this, one Newton step is no longer a good estimate of a displacement
_MANY_ANCHORS = 200  # beyond this no one of them sways the others, so they need not be taken in turn
_WANDERS = np.geomspace(0.01, 0.5, 25)  # the SDs that a set of anchors may have, all as likely
_CLEAR_EVIDENCE = 6.0
_CLEARLY_OUTSIDE = 3.0  # SDs


@dataclass(frozen=True)
class Displacements:
    """Of the held items: difficulty now less banked difficulty, with the other anchors setting the scale."""

    items: Integers
    values: Floats
    standard_errors: Floats
    z: Floats

    @property
    def has_drifted(self) -> Flags:
        return (np.abs(self.z) > largest_chance_z(len(self.z))) & (np.abs(self.values) > LARGEST_DISPLACEMENT)

    def clearest(self, suspects: Flags) -> Flags:
        if len(self.z) > _MANY_ANCHORS:
            # Many that moved together still displace the rest the other way.
            return suspects & (np.abs(self.values) >= np.abs(self.values[suspects]).max(initial=0) / 2)
        return suspects & (np.arange(len(self.z)) == np.where(suspects, np.abs(self.z), -1).argmax())

    def against_the_rest(self) -> tuple[Displacements, Flags]:
        """Displacements from the centre of the sound majority, and the anchors that lie clearly outside it.

        There are none unless a majority and a minority, each with its own centre and wander, explain the
        displacements clearly better than one set of anchors that all wander.
        """
        count, gaps = len(self.values), self.values - np.median(self.values)
        sizes = np.arange(1, (count + 1) // 2)
        if not len(sizes):
            return self, np.zeros(count, bool)
        order = np.argsort(-np.abs(gaps) / np.hypot(self.standard_errors, np.median(np.abs(gaps))), kind="stable")
        weights = 1 / (self.standard_errors[order] ** 2 + _WANDERS[:, None] ** 2)
        terms = np.array([np.log(weights), weights, weights * gaps[order], weights * gaps[order] ** 2])
        everyone, minorities = terms.sum(axis=2, keepdims=True), terms.cumsum(axis=2)[..., sizes - 1]
        majorities = everyone - minorities
        ways = gammaln(count + 1) - gammaln(sizes + 1) - gammaln(count - sizes + 1) + np.log(len(sizes))
        apart, together = (logsumexp(_log_marginals(sums), axis=0) for sums in (majorities, everyone))
        evidence = 2 * (apart + logsumexp(_log_marginals(minorities), axis=0) - ways - together)

        best = evidence.argmax()
        wander = _log_marginals(majorities)[:, best].argmax()
        moves = gaps - majorities[2, wander, best] / majorities[1, wander, best]
        is_outside = np.abs(moves) > _CLEARLY_OUTSIDE * np.hypot(self.standard_errors, _WANDERS[wander])
        is_outside &= (np.abs(moves) > SMALLEST_DISPLACEMENT) & np.isin(np.arange(count), order[: sizes[best]])
        return replace(self, values=moves), is_outside & (evidence[best] > _CLEAR_EVIDENCE)


def _log_marginals(sums: Floats) -> Floats:
    """Of a set of displacements under each wander, about a centre that has a normal prior."""
    log_weights, weight, first, second = sums
    precision = weight + LARGEST_DISPLACEMENT**-2
    spread = second - first**2 / precision + np.log(precision * LARGEST_DISPLACEMENT**2)
    return (log_weights - spread) / 2 - np.log(len(_WANDERS))


def largest_chance_z(anchor_count: int) -> float:
    return float(-ndtri(_FALSE_ALARM_RATE / 2 / max(anchor_count, 1)))


def measure_displacements(
    fit: Fit, linear: LinearFit, held_covariance: Matrix, has_prior: Flags, refit: Callable[[Items, float], Fit]
) -> Displacements:
    """A score test for each anchor, which allows for the error of the banked values. `refit` takes a tolerance."""
    held = np.unique(linear.row_items[linear.held])
    harder = linear.harder[linear.held, held]
    contrasts, pull = linear.from_held @ harder, linear.held_information @ harder
    pressures, stiffness = linear.information.gradient @ contrasts, np.abs(column_products(harder, pull))
    variances = quadratic_forms(contrasts, linear.information.gradient_variance)
    errors = np.sqrt(np.abs(variances + quadratic_forms(pull, held_covariance)))
    result = Displacements(held, pressures / stiffness, errors / stiffness, pressures / errors)
    are_many = len(held) > _MANY_ANCHORS

    def pressures_after(shifts: Floats) -> Floats:
        items = fit.items.harder_by(np.bincount(held, shifts, len(fit.items)).astype(float))
        moved = refit(items, ROUGH_TOLERANCE if are_many else TOLERANCE)
        gradient = gradient_vector(moved.items, moved.populations[0], moved.expectations[0], has_prior)
        return gradient @ contrasts[: len(gradient), :]

    is_far = (np.abs(result.z) > 2) & (np.abs(result.values) > _ONE_STEP_REACH)
    turns = [is_far] if are_many else [np.arange(len(held)) == at for at in np.flatnonzero(is_far)]
    for chosen in turns:
        result.values[chosen] = _solve(chosen, pressures[chosen], stiffness[chosen], pressures_after)
    return result


def _solve(chosen: Flags, pressures: Floats, stiffness: Floats, pressures_after: Callable[[Floats], Floats]) -> Floats:
    """The secant method, moving the chosen anchors until the data no longer pull on them."""
    shifts = np.zeros(len(chosen))
    for _ in range(6):
        steps = np.clip(pressures / stiffness, -1.5, 1.5)
        shifts[chosen] += steps
        if (np.abs(steps) < 0.01).all():
            break
        earlier, pressures = pressures, pressures_after(shifts)[chosen]
        stiffness = np.where(np.abs(steps) < 0.01, stiffness, np.maximum((earlier - pressures) / steps, stiffness / 10))
    return shifts[chosen]


def looks_reversed(fit: Fit) -> Flags:
    """Items for which one Newton step in slope and intercepts would take the slope clearly below zero."""
    expectation, present = fit.expectations[0], fit.items.has_parameter & ~fit.items.is_guessing
    information = expectation.item_information * (present[:, None] & present[..., None])
    inverses = np.linalg.inv(information + np.eye(present.shape[1]) * (~present[:, None] + 1e-9))
    slopes = fit.items.slopes + (inverses[:, 0] * expectation.item_gradient).sum(axis=1)
    return slopes < -4 * np.sqrt(inverses[:, 0, 0])
