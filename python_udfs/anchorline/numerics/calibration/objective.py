"""What a calibration maximises, with its gradient and EM's step from it.

EM crawls along two directions a cohort, a shift and a stretch of its whole scale, which only its anchors resist; those
get their true curvature added.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.expectation import Expectation, PackedCohort, expect
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.items import Items

_RIDGE = 1e-4


@dataclass(frozen=True)
class Group:
    cohort: PackedCohort
    item_rows: Integers  # the row of the fit's items for each of the cohort's
    population: Population
    is_population_free: bool  # its mean and SD; any other parameters always are


@dataclass(frozen=True)
class Point:
    """Vectors hold every item's parameters and then each group's population's; held ones have gradient 0."""

    vector: Floats
    items: Items
    populations: list[Population]
    expectations: list[Expectation]
    log_prior: float
    objective: float
    gradient: Floats
    item_inverses: Floats  # (items, parameters, parameters)
    population_inverse: Floats
    scale_directions: Floats  # (directions, vector), each of unit curvature

    def precondition(self, gradient: Floats) -> Floats:
        of_items, of_populations = np.split(gradient, [self.items.parameters.size])
        item_steps = self.item_inverses @ of_items.reshape(len(self.items), -1, 1)
        step = np.concatenate([item_steps.ravel(), self.population_inverse @ of_populations])
        return step + self.scale_directions @ gradient @ self.scale_directions

    @cached_property
    def remaining(self) -> float:
        return float(self.gradient @ self.precondition(self.gradient))


class Problem:
    def __init__(self, groups: Sequence[Group], items: Items, is_free: Flags) -> None:
        self.groups, self.items, self.passes = groups, items, 0
        vectors = [items.parameters.ravel(), *(group.population.vector for group in groups)]
        self.start, self.ends = np.concatenate(vectors), np.cumsum([len(vector) for vector in vectors])
        self.has_prior = is_free
        self.is_own, self.is_common = items.free_parameters(is_free)
        self.are_populations_free = [(g.population.prior_precisions > 0) | g.is_population_free for g in groups]
        self.is_free = np.concatenate([(self.is_own | self.is_common).ravel(), *self.are_populations_free])
        group_counts = np.bincount(np.concatenate([group.item_rows for group in groups]), minlength=len(items))
        self.is_private = is_free & (group_counts == 1)

    def unpack(self, vector: Floats) -> tuple[Items, list[Population]]:
        parameters, *vectors = np.split(vector, self.ends[:-1])
        items = replace(self.items, parameters=parameters.reshape(self.items.parameters.shape))
        return items, [group.population.at(own) for group, own in zip(self.groups, vectors, strict=True)]

    def largest_gradient(self, point: Point) -> float:
        common = np.flatnonzero(self.is_common)
        return max(np.abs(np.delete(point.gradient, common)).max(), abs(point.gradient[common].sum()))

    def evaluate(self, vector: Floats) -> Point | None:
        """None outside the model's bounds."""
        items, populations = self.unpack(vector)
        if not (items.is_valid and all(population.is_valid for population in populations)):
            return None
        self.passes += 1
        log_prior, item_gradient, precisions = items.prior(self.has_prior)
        information = precisions[..., None] * np.eye(precisions.shape[1])
        expectations, gradients, inverses, directions = [], [], [], []
        for number, (group, population) in enumerate(zip(self.groups, populations, strict=True)):
            own_items = items[group.item_rows]
            expectation = expect(group.cohort, own_items, population)
            item_gradient[group.item_rows] += expectation.item_gradient
            information[group.item_rows] += expectation.item_information
            expectations.append(expectation)
            pull = population.prior_precisions * population.vector
            log_prior -= float(pull @ population.vector) / 2
            gradients.append(expectation.population_gradient(population) - pull)
            own = expectation.population_information(population) + np.diag(population.prior_precisions)
            inverses.append(_invert_free(own, self.are_populations_free[number]))
            directions.append(self._scale_directions(number, own_items, population, expectation, own[:2, :2]))

        item_inverses = _invert_free(information, self.is_own)
        if self.is_common.any():
            directions.append(self._common_slope_direction(information, item_inverses))
        return Point(
            vector,
            items,
            populations,
            expectations,
            log_prior,
            log_prior + sum(expectation.log_likelihood for expectation in expectations),
            np.concatenate([item_gradient.ravel(), *gradients]) * self.is_free,
            item_inverses,
            inverses[0] if len(inverses) == 1 else block_diag(*inverses),
            np.concatenate(directions),
        )

    def _common_slope_direction(self, information: Floats, inverses: Floats) -> Floats:
        """With the intercepts following."""
        move = self.is_common - (inverses @ information @ self.is_common[..., None])[..., 0]
        direction = np.zeros((1, len(self.start)))
        direction[0, : move.size] = move.ravel() / np.sqrt(np.einsum("ip,ipq,iq", move, information, move))
        return direction

    def _scale_directions(
        self, number: int, items: Items, population: Population, expectation: Expectation, of_moments: Floats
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
        item_moves, moves = np.zeros((2, *self.items.parameters.shape)), np.zeros((2, len(self.start)))
        item_moves[:, group.item_rows[is_private]] = of_items[:, is_private]
        moves[:, : self.ends[0]] = item_moves.reshape(2, -1)
        if group.is_population_free:
            moves[:, self.ends[number] : self.ends[number] + 2] = of_population
        else:
            curvature += of_population @ of_moments @ of_population.T
        directions = np.linalg.solve(np.linalg.cholesky(curvature + _RIDGE * np.eye(2)), moves).astype(float)
        # One cohort cannot stretch its scale against a common slope.
        return directions[:1] if items.shares_slope.any() else directions


def _invert_free(information: Floats, is_free: Flags) -> Floats:
    both = is_free[..., None] & is_free[..., None, :]
    return np.linalg.inv(information * both + _RIDGE * np.eye(is_free.shape[-1])).astype(float) * both
