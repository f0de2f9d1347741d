"""Carries the errors of banked items along the chain, to the error of each cohort's scale.

A cohort's scale error is what its figures share beyond the sampling of its own pupils: a figure at theta is off by
shift + stretch x theta. It has two sources: noise in earlier and present calibrations (the base year's sampling
included), and anchors whose difficulty wanders from year to year, independently by testlet. Noise in the held
slopes also shrinks the scale a little at every link, and the square of that bias is counted with the noise.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.items import Items
from anchorline.numerics.linking.inputs import BankedItem
from anchorline.numerics.linking.linear import LinearFit, invert
from anchorline.numerics.quadrature import Population


@dataclass(frozen=True)
class Wander:
    """The variance of an anchor's difficulty from year to year, estimated from the years so far."""

    excess: float = 0.0  # of the squared standardised displacements over their number
    excess_per_variance: float = 0.0
    displacement_count: float = 0.0
    degrees_of_freedom: float = 0.0

    @property
    def variance(self) -> float:
        return max(self.excess, 0) / self.excess_per_variance if self.excess_per_variance else 0.0

    @property
    def uncertainty(self) -> float:
        """Half the sampling variance of `variance`, which is Satterthwaite's term for it."""
        if not self.variance:
            return 0.0
        noise = self.displacement_count / self.excess_per_variance
        return self.variance * (self.variance + noise) / self.degrees_of_freedom

    def with_freed(self, displacement: float, noise: float, largest_z: float) -> Wander:
        """Counts a freed anchor too if wandering could explain it, or the variance would lack its own tails."""
        per_wander = 2  # this year's, and that of the year when it was banked
        if displacement**2 > largest_z**2 * (noise + per_wander * self.variance):
            return self
        return Wander(
            self.excess + displacement**2 / noise - 1,
            self.excess_per_variance + per_wander / noise,
            self.displacement_count + 1,
            self.degrees_of_freedom + 1,
        )


@dataclass(frozen=True)
class ScaleError:
    """Between two cohorts, as known in the later one."""

    covariance: Floats  # (4, 4): the earlier cohort's shift and stretch, then the later one's
    bias: Floats  # (4,) the part of those errors that is expected; `covariance` includes its square
    degrees_of_freedom: float  # of their change; of the level when they are the same cohort


class ChainErrors:
    """The joint covariance of the banked items that are needed again and of every scale so far."""

    def __init__(self) -> None:
        self._owners: list[BankedItem | int] = []  # of each row; a cohort's number for its shift and stretch
        self._covariances = np.zeros((2, 0, 0))  # from noise, and per unit of wander variance
        self._biases = np.zeros(0)
        self._wander = Wander()
        self._times_held: Counter[BankedItem] = Counter()
        self._cohorts: list[tuple[Population, Wander, float]] = []

    def of_held(self, held: Sequence[BankedItem]) -> Floats:
        """(2, rows, rows)"""
        rows = self._rows(held)
        return self._covariances[:, rows][:, :, rows]

    def add_imported(self, item: BankedItem) -> None:
        """Its calibration error is not known, but it holds one year's wandering like any other."""
        harder = item.values.difficulty_direction[item.values.has_parameter]
        own = np.array([0, 1])[:, None, None] * np.outer(harder, harder)
        self._append([item] * len(harder), np.zeros((2, len(harder), len(self._owners))), own, np.zeros(len(harder)))

    def add_cohort(
        self,
        fit: LinearFit,
        population: Population,
        items: Sequence[BankedItem],
        testlets: Sequence[Hashable],
        needed_later: Collection[int],
        sampling_df: float,
    ) -> Floats:
        """Returns the covariance of the cohort's parameters from noise alone, in the rows of `fit`."""
        held_items = [items[item] for item in np.unique(fit.row_items[fit.held])]
        held_rows, of_held = self._rows(held_items), self.of_held(held_items)
        numbers = {testlet: number for number, testlet in enumerate(dict.fromkeys(testlets))}
        wander = fit.harder @ np.eye(len(numbers))[[numbers[testlet] for testlet in testlets]]
        self._observe_wander(fit, held_items, of_held, wander[fit.held])

        # The last two rows become the scale error: the population's, less what it would be with all items known.
        from_gradient, from_held = fit.from_gradient.copy(), fit.from_held.copy()
        from_gradient[-2:, -2:] -= invert(fit.information.observed[-2:, -2:])
        to_shift_and_stretch = np.array([[1, -population.mean / population.sd], [0, 1 / population.sd]])
        for matrix in (from_gradient, from_held):
            matrix[-2:] = to_shift_and_stretch @ matrix[-2:]
        from_wander = wander - from_held @ wander[fit.held]
        covariances = from_held @ of_held @ from_held.T
        own_noise = from_gradient @ fit.information.gradient_variance @ from_gradient.T
        covariances[0] += own_noise
        covariances[1] += from_wander @ from_wander.T
        biases = from_held @ self._biases[held_rows] + _attenuation(items, fit, own_noise)

        owners: list[BankedItem | int] = [*(items[item] for item in fit.row_items), *[len(self._cohorts)] * 2]
        new = np.setdiff1d(np.arange(len(owners)), fit.held)
        new = new[[_is_needed(owners[row], needed_later) for row in new]]
        cross = from_held[new] @ self._covariances[:, held_rows]
        self._append([owners[row] for row in new], cross, covariances[:, new][:, :, new], biases[new])
        kept = [row for row, owner in enumerate(self._owners) if _is_needed(owner, needed_later)]
        self._owners, self._covariances = [self._owners[row] for row in kept], self._covariances[:, kept][:, :, kept]
        self._biases = self._biases[kept]
        self._cohorts.append((population, self._wander, sampling_df))
        return covariances[0]

    def add_freed(self, displacement: float, standard_error: float, largest_z: float) -> None:
        """An anchor that the newest cohort freed for drift."""
        self._wander = self._wander.with_freed(displacement, standard_error**2, largest_z)
        population, _, sampling_df = self._cohorts[-1]
        self._cohorts[-1] = population, self._wander, sampling_df

    def between(self, earlier: int, later: int) -> ScaleError:
        rows = self._rows([earlier, later])
        noise, per_wander = self._covariances[:, rows][:, :, rows]
        noise += np.outer(self._biases[rows], self._biases[rows])
        population, wander, _ = self._cohorts[later]
        contrast = np.kron([0 if earlier == later else -1, 1], [1, population.mean])
        of_noise, of_wander = contrast @ noise @ contrast, contrast @ per_wander @ contrast
        sampling_df = min(df for *_, df in self._cohorts[: later + 1])
        spread = of_noise**2 / sampling_df + of_wander**2 * wander.uncertainty
        df = (of_noise + of_wander * wander.variance) ** 2 / spread if spread else np.inf
        return ScaleError(noise + wander.variance * per_wander, self._biases[rows], max(df, 1.0))

    def _observe_wander(self, fit: LinearFit, held: Sequence[BankedItem], of_held: Floats, wander: Floats) -> None:
        """Method of moments: what testlets' displacements show beyond their noise."""
        wander = wander[:, wander.any(axis=0)]
        if wander.shape[1] < 2:
            return
        contrasts, pull = fit.from_held @ wander, fit.held_information @ wander
        noise = quadratic_forms(contrasts, fit.information.gradient_variance) + quadratic_forms(pull, of_held[0])
        per_wander = quadratic_forms(pull, of_held[1] + wander @ wander.T)
        # An anchor's displacements share its banked value, so each further year tells less.
        self._times_held.update(held)
        times = np.array([self._times_held[item] for item in held])
        novelty = np.mean(4 * times / (3 + times) - 4 * (times - 1) / (2 + times))
        self._wander = Wander(
            self._wander.excess + ((fit.information.gradient @ contrasts) ** 2 / noise - 1).sum(),
            self._wander.excess_per_variance + (per_wander / noise).sum(),
            self._wander.displacement_count + len(noise),
            self._wander.degrees_of_freedom + (len(noise) - 1) * novelty,
        )

    def _rows(self, owners: Sequence[BankedItem | int]) -> list[int]:
        rows: dict[BankedItem | int, list[int]] = {}
        for row, owner in enumerate(self._owners):
            rows.setdefault(owner, []).append(row)
        return [row for owner in owners for row in rows[owner]]

    def _append(self, owners: Sequence[BankedItem | int], cross: Floats, own: Floats, biases: Floats) -> None:
        self._owners += owners
        self._biases = np.r_[self._biases, biases]
        self._covariances = np.block([[self._covariances, cross.swapaxes(1, 2)], [cross, own]])


def quadratic_forms(columns: Floats, matrix: Floats) -> Floats:
    return (columns * (matrix @ columns)).sum(axis=0)


def _attenuation(items: Sequence[BankedItem], fit: LinearFit, noise: Floats) -> Floats:
    """By row. A noisy slope that is held acts as if it were too steep, like a regressor measured with error."""
    values = Items.stack([item.values for item in items])
    slope_variances = noise.diagonal()[np.searchsorted(fit.row_items, np.arange(len(items)))]
    shares = slope_variances / (values.slopes**2 + slope_variances)
    return np.r_[(shares[:, None] * values.parameters)[values.has_parameter], 0, 0]


def _is_needed(owner: BankedItem | int, needed_later: Collection[int]) -> bool:
    return isinstance(owner, int) or owner.number in needed_later
