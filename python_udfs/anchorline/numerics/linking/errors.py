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

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.fit import Fit
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.inputs import BankedItem
from anchorline.numerics.linking.linear import LinearFit
from anchorline.numerics.linking.wander import Wander
from anchorline.numerics.matrices import Matrix, quadratic_forms, total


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
        self._covariances = [Matrix.of(np.zeros((0, 0)))] * 2  # from noise, and per unit of wander variance
        self._biases = np.zeros(0)
        self._wander = Wander()
        self._times_held: Counter[BankedItem] = Counter()
        self._cohorts: list[tuple[Population, Wander, float]] = []
        self._bends: list[Floats] = []

    def of_held(self, held: Sequence[BankedItem]) -> list[Matrix]:
        """From noise, and per unit of wander variance."""
        rows = self._rows(held)
        return [covariance[rows, rows] for covariance in self._covariances]

    def expected_of_held(self, held: Sequence[BankedItem], vectors: Floats) -> Floats:
        """The covariance of the held parameters' errors along these columns, with the wandering so far."""
        noise, per_wander = (vectors.T @ (covariance @ vectors) for covariance in self.of_held(held))
        return noise + 2 * self._wander.variance * per_wander  # this year's too

    def add_imported(self, items: Sequence[BankedItem], whole: bool) -> None:
        """Their calibration error is not known, but they hold one year's wandering like any others."""
        if items:
            values = Items.stack([item.values for item in items])
            owners, directions = np.nonzero(values.has_parameter)[0], values.difficulty_direction[values.has_parameter]
            harder = Matrix.of_entries(directions, np.arange(len(owners)), owners, (len(owners), len(items)), whole)
            nothing = [Matrix.zeros((len(owners), size), whole) for size in (len(self._owners), len(owners))]
            own = [nothing[1], harder @ harder.T]
            self._append([items[owner] for owner in owners.tolist()], [nothing[0]] * 2, own, np.zeros(len(owners)))

    def add_cohort(
        self,
        linear: LinearFit,
        fit: Fit,
        items: Sequence[BankedItem],
        testlets: Sequence[Hashable],
        needed_later: Collection[int],
        sampling_df: float,
    ) -> Matrix:
        """Returns the covariance within each of the cohort's items from noise alone, in the rows of `linear`."""
        held_items = [items[item] for item in np.unique(linear.row_items[linear.held])]
        held_rows, of_held = self._rows(held_items), self.of_held(held_items)
        numbers = {testlet: number for number, testlet in enumerate(dict.fromkeys(testlets))}
        columns = np.array([numbers[testlet] for testlet in testlets])
        harder = linear.harder
        wander = harder.along(harder.selection(np.arange(len(items)), columns, (len(items), len(numbers))))
        self._observe_wander(
            linear, held_items, of_held, wander[linear.held, :][:, np.unique(columns[_is_held(linear)])]
        )

        # Two more rows, for the scale error, take the place of the population's.
        population = fit.populations[0]
        to_errors, sampling = _to_errors(linear, population)
        from_held = linear.from_held.moved(to_errors)
        from_wander = wander.moved(to_errors) - from_held @ wander[linear.held, :]
        covariances = [_own_noise(linear, to_errors, *sampling), from_wander @ from_wander.T]
        biases = from_held @ self._biases[held_rows] + _attenuation(fit.items, linear, covariances[0])
        for kind, covariance in enumerate(of_held):
            covariances[kind] += from_held @ covariance @ from_held.T
        is_plain = population.is_normal and not fit.items.is_guessing.any()
        self._bends.append(np.zeros((3, 0, 0)) if is_plain else _bends(linear, covariances, sets_scale=not held_items))

        owners: list[BankedItem | int] = [*(items[item] for item in linear.row_items), *[len(self._cohorts)] * 2]
        new = np.setdiff1d(np.arange(len(owners)), linear.held)
        new = new[[_is_needed(owners[row], needed_later) for row in new]]
        kept = np.flatnonzero([_is_needed(owner, needed_later) for owner in self._owners])
        cross = [from_held[new, :] @ covariance[held_rows, kept] for covariance in self._covariances]
        self._owners, self._biases = [self._owners[row] for row in kept], self._biases[kept]
        self._covariances = [covariance[kept, kept] for covariance in self._covariances]
        self._append([owners[row] for row in new], cross, [own[new, new] for own in covariances], biases[new])
        self._cohorts.append((population, self._wander, sampling_df))
        return covariances[0].within(linear.row_items)

    def bend(self, cohort: int) -> Floats:
        """Two covariances of the cohort's population, with a shape, but for the part that is a shift and a stretch:
        that from the items' errors, and that of its own fitted shape with the items known. Empty for a normal
        population without guessing, where they are negligible."""
        noise, per_wander, own = self._bends[cohort]
        return np.array([noise + self._cohorts[cohort][1].variance * per_wander, own])

    def add_freed(self, displacement: float, standard_error: float, largest_z: float) -> None:
        """An anchor that the newest cohort freed for drift."""
        self._wander = self._wander.with_freed(displacement, standard_error**2, largest_z)
        population, _, sampling_df = self._cohorts[-1]
        self._cohorts[-1] = population, self._wander, sampling_df

    def between(self, earlier: int, later: int) -> ScaleError:
        rows = self._rows([earlier, later])
        noise, per_wander = (covariance[rows, rows].array() for covariance in self._covariances)
        noise += np.outer(self._biases[rows], self._biases[rows])
        population, wander, _ = self._cohorts[later]
        contrast = np.kron([0 if earlier == later else -1, 1], [1, population.mean])
        of_noise, of_wander = contrast @ noise @ contrast, contrast @ per_wander @ contrast
        sampling_df = min(df for *_, df in self._cohorts[: later + 1])
        spread = of_noise**2 / sampling_df + of_wander**2 * wander.uncertainty
        df = (of_noise + of_wander * wander.variance) ** 2 / spread if spread else np.inf
        return ScaleError(noise + wander.variance * per_wander, self._biases[rows], max(float(df), 1.0))

    def _observe_wander(
        self, fit: LinearFit, held: Sequence[BankedItem], of_held: list[Matrix], wander: Matrix
    ) -> None:
        """Method of moments: what testlets' displacements show beyond their noise."""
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

    def _rows(self, owners: Sequence[BankedItem | int]) -> Integers:
        rows: dict[BankedItem | int, list[int]] = {}
        for row, owner in enumerate(self._owners):
            rows.setdefault(owner, []).append(row)
        return np.array([row for owner in owners for row in rows[owner]], np.int64)

    def _append(
        self, owners: Sequence[BankedItem | int], cross: list[Matrix], own: list[Matrix], biases: Floats
    ) -> None:
        size = len(self._owners) + len(owners)
        old, new = np.split(np.arange(size), [len(self._owners)])
        self._owners += owners
        self._biases = np.r_[self._biases, biases]
        scale_rows = [row for row, owner in enumerate(self._owners) if isinstance(owner, int)]
        for kind, earlier in enumerate(self._covariances):
            blocks = (earlier, old, old), (cross[kind], new, old), (cross[kind].T, old, new), (own[kind], new, new)
            self._covariances[kind] = total(m.placed(r, c, (size, size)) for m, r, c in blocks).trimmed(scale_rows)


def _is_held(linear: LinearFit) -> Flags:
    return np.isin(np.arange(linear.row_items[-1] + 1), linear.row_items[linear.held])


def _to_errors(linear: LinearFit, population: Population) -> tuple[Matrix, tuple[Floats, Floats]]:
    """From the fit's rows to the items' and a shift and a stretch. The scale error is the population's less what that
    would be with all items known, which the two factors give from the gradient."""
    size, rows, count = len(linear.information.gradient), linear.population_rows, len(linear.row_items)
    to_scale, moments, sampling = np.zeros((count + 2, 2)), np.zeros((size, 2)), np.zeros((size, 2))
    to_scale[-2:] = [[1, -population.mean / population.sd], [0, 1 / population.sd]]
    moments[rows[:2]] = np.eye(2)
    sampling[rows] = np.linalg.inv(linear.information.observed[rows, rows].array())[:, :2]
    same = linear.information.observed.selection(np.arange(count), np.arange(count), (count + 2, size))
    return same.plus_product(to_scale, moments), (-to_scale, sampling)


def _own_noise(linear: LinearFit, to_errors: Matrix, left: Floats, right: Floats) -> Matrix:
    """The covariance of (to_errors @ from_gradient + left @ right.T) @ gradient."""
    information, inverse = linear.information, linear.from_gradient
    noise = inverse.matrix if information.is_simple else inverse.around(information.gradient_variance)
    pulls = information.gradient_variance @ right
    cross = to_errors @ (inverse @ pulls) + left @ (right.T @ pulls) / 2
    return noise.moved(to_errors).along(to_errors.T).plus_product(np.hstack([cross, left]), np.hstack([left, cross]))


def _bends(linear: LinearFit, covariances: list[Matrix], sets_scale: bool) -> Floats:
    """Of a population that is fitted with the items held: what their noise and their wandering add, and its own."""
    information, count = linear.information, len(linear.row_items)
    inverse = np.linalg.inv(information.observed[count:, count:].array())
    from_items = -inverse @ information.observed[count:, :count].array()
    own = inverse @ information.gradient_variance[count:, count:].array() @ inverse
    own *= len(linear.population_rows) == len(own)
    bends = np.array([*(from_items @ covariance[:count, :count] @ from_items.T for covariance in covariances), own])
    # Items that were fitted to a normal population take up some of the chance in the sample's shape.
    cross = from_items @ (linear.from_gradient @ information.gradient_variance[:, count:].array())[:count] @ inverse
    bends[0] += cross + cross.T
    bends[:, :2, :2] = 0
    bends[2, :2] = bends[2, :, :2] = 0
    if sets_scale:
        bends[:, :2] = bends[:, :, :2] = 0
    return bends


def _attenuation(items: Items, fit: LinearFit, noise: Matrix) -> Floats:
    """By row. A noisy slope that is held acts as if it were too steep, like a regressor measured with error."""
    slope_variances = noise.diagonal()[np.searchsorted(fit.row_items, np.arange(len(items)))]
    shares = slope_variances / (items.slopes**2 + slope_variances)
    return np.r_[(shares[:, None] * items.parameters * ~items.is_guessing)[items.has_parameter], 0, 0]


def _is_needed(owner: BankedItem | int, needed_later: Collection[int]) -> bool:
    return isinstance(owner, int) or owner.number in needed_later
