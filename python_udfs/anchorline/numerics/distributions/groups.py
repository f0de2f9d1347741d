"""Means, percentiles and level shares of the populations that a cohort's groups come from, with sampling errors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, load, padded, repeated, store
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.distributions.cumulative import read_cumulative
from anchorline.numerics.distributions.densities import NORMAL_CURVES, Densities, GroupLikelihoods, basis
from anchorline.numerics.distributions.windows import Windows
from anchorline.numerics.item_models.items import Items

_FINE_POINTS = 500  # of the grid that percentiles are read from
_FARTHEST_MEAN = 4.5  # cohort SDs; a group beyond it has only perfect or only zero scores
_SHAPE_REACH = 4.0  # cohort SDs
_LEAST_DEPARTURE = -15.0  # so that a group can lie even where the cohort has nobody
_OWN_GRID = np.linspace(-8, 8, 65)  # in a group's own SDs
NO_TILT = 0, -0.5


@dataclass(frozen=True)
class GroupFigures:
    """Arrays are (groups, figures) in theta. The figures are the mean, any percentiles and level shares, and the SD."""

    values: Floats
    variances: Floats  # from sampling and any bend, with the scale's shift and stretch taken as given
    base_variances: Floats  # where this cohort's own mean and SD define the scale
    loadings: Floats  # (groups, figures, 2): the change in a figure for a shift, and for a stretch, of the scale
    tilts: Floats  # (groups, 2): as `group_priors` takes them
    covariances_with_all: Floats  # (groups,), as are the rest; of the means
    covariances_with_first: Floats  # with the mean of the first group
    degrees_of_freedom: Floats
    is_estimable: Flags


@dataclass(frozen=True)
class _Figures:
    """Of a fitted density for each group."""

    values: Floats  # (groups, figures)
    derivatives: Floats  # (groups, figures, curves)
    from_strata: Floats  # (groups, figures, strata): the change for a greater share of pupils in each


@dataclass(frozen=True)
class Moments:
    """Each group's mean and SD."""

    densities: Densities
    values: Floats  # (groups, 2)
    influences: Floats  # (pupils, 2), in the grouping's order
    is_estimable: Flags


def group_priors(population: Population, nodes: Floats, tilts: Floats) -> Floats:
    """(groups, strata, nodes): the masses of each group's fitted distribution, without its bumps."""
    z = (nodes - population.mean) / population.sd
    return softmax((tilts @ basis(z)[:NORMAL_CURVES])[:, None] + _departures(population, z), axis=2)


def _departures(population: Population, z: Floats) -> Floats:
    """(strata, z): the population's log density less the normal's. Far out, a group's tails are its own."""
    z = z.clip(-_SHAPE_REACH, _SHAPE_REACH)
    log_densities = population.log_densities(population.mean + population.sd * z) + np.log(population.sd)
    return np.maximum(log_densities + z * z / 2, _LEAST_DEPARTURE)


class CohortDistributions:
    def __init__(
        self, responses: Responses, items: Items, population: Population, sampling: Sampling, bend: Floats | None = None
    ) -> None:
        """`bend` is as `ChainErrors.bend` gives it."""
        nodes = choose_nodes(responses, items, population)
        self._population, self._sampling, self._weights = population, sampling, responses.weights
        self._bend = np.zeros((2, 0, 0)) if bend is None else bend
        self._z = (nodes - population.mean) / population.sd
        self._fine_z = np.linspace(self._z[0], self._z[-1], _FINE_POINTS)
        self._departures, self._fine_departures = (
            _departures(population, self._z),
            _departures(population, self._fine_z),
        )
        strata = [population.stratum_of(form) for form in range(len(responses.forms))]
        self._table, self._strata = Windows.of(responses, items, nodes, strata), np.repeat(strata, responses.form_sizes)

        self._everyone = everyone = Grouping.by(np.zeros(responses.pupil_count, np.int64))
        self._whole = self._likelihoods(everyone)
        self._whole_normal = self._fit(self._whole, np.array([NO_TILT]))
        # What each pupil adds to the cohort's mean and SD, as a shift and a stretch of the scale.
        moments = self._influences(self._whole_normal, everyone, self._moments(self._whole_normal, everyone))
        self._mean_influence = moments[:, 0]
        stretch = moments[:, 1] / population.sd
        self._scale_influences = np.c_[moments[:, 0] - population.mean * stretch, stretch]
        self._scale_variance = sampling.group_variances(everyone, self._scale_influences, self._scale_influences)

    def percentiles(self, shares: Floats) -> Floats:
        """Of the whole cohort."""
        return self._read_shape(self._whole_shaped, self._everyone, shares, np.zeros(0))[0].values[0, : len(shares)]

    def moments(self, grouping: Grouping) -> Moments:
        return self._fitted_moments(grouping, self._likelihoods(grouping))

    def _fitted_moments(self, grouping: Grouping, rows: GroupLikelihoods) -> Moments:
        is_everyone, cohort = self._is_everyone(grouping), self._population
        normal = self._whole_normal if is_everyone else self._fit(rows, np.tile(NO_TILT, (len(grouping.sizes), 1)))
        figures = self._moments(normal, grouping)
        values = np.array([[cohort.mean, cohort.sd]]) if is_everyone else figures.values
        is_near = np.abs(values[:, 0] - cohort.mean) < _FARTHEST_MEAN * cohort.sd
        is_estimable = normal.has_converged & is_near & (grouping.sizes > 1)
        return Moments(normal, values, self._influences(normal, grouping, figures), is_estimable)

    def describe(
        self, grouping: Grouping, percentiles: Floats | None = None, cuts: Floats | None = None
    ) -> GroupFigures:
        """`percentiles` are shares from 0 to 1; `cuts` divide the levels. Without them, only the mean and SD."""
        is_everyone = self._is_everyone(grouping)
        rows = self._whole if is_everyone else self._likelihoods(grouping)
        moments = self._fitted_moments(grouping, rows)
        values, influences, is_estimable = moments.values, moments.influences, moments.is_estimable
        loadings = np.stack([np.broadcast_to([1, 0], values.shape), values], axis=2)
        bent = least = np.zeros((len(values), 0))
        if percentiles is not None and cuts is not None:
            shaped = self._whole_shaped if is_everyone else self._fit_shapes(rows, moments.densities)
            of_shape, moves = self._read_shape(shaped, grouping, percentiles, cuts)
            bent, least = (moves[..., 2:] @ self._bend[:, None] * moves[..., 2:]).sum(axis=3)
            values, loadings = _between(values, of_shape.values), _between(loadings, moves[..., :2])
            influences = self._influences(shaped, grouping, of_shape, margin=1)
            influences[:, 0], influences[:, -1] = moments.influences.T
            is_estimable = is_estimable & shaped.has_converged

        first_mean = np.zeros(len(self._weights))
        first_mean[grouping.pupils[: grouping.starts[1]]] = influences[: grouping.starts[1], 0]
        references = np.c_[self._scale_influences, self._mean_influence, first_mean]
        spread = self._sampling.variances_within(grouping, influences, references, self._weights)
        with_scale = (spread.covariances[..., :2] * loadings).sum(axis=2)
        of_scale = (loadings @ self._scale_variance.covariances[0] * loadings).sum(axis=2)
        # The small-sample correction that `variances` carry must apply to all three terms, or they do not cancel.
        correction = self._scale_variance.variances[0, 0] / self._scale_variance.covariances[0, 0, 0]
        base_variances = (spread.variances + correction * (of_scale - 2 * with_scale)).clip(min=0)
        if is_everyone:
            base_variances[0, [0, -1]] = 0
        for variances in (spread.variances, base_variances):
            # The bumps start from the fitted shape, and the influences take that as given.
            # A negative bend would rest wholly on the cohort being normal, so it narrows nothing.
            variances[:, 1:-1] = np.maximum(variances[:, 1:-1], least) + bent.clip(min=0)
        return GroupFigures(
            values,
            spread.variances,
            base_variances,
            loadings,
            moments.densities.coefficients,
            correction * spread.covariances[:, 0, 2],
            correction * spread.covariances[:, 0, 3],
            spread.degrees_of_freedom,
            is_estimable,
        )

    def _is_everyone(self, grouping: Grouping) -> bool:
        return bool(grouping.sizes[0] == len(self._weights))

    def _likelihoods(self, grouping: Grouping) -> GroupLikelihoods:
        return GroupLikelihoods(self._table, self._weights, grouping)

    def _fit(self, rows: GroupLikelihoods, starts: Floats) -> Densities:
        return rows.fit(self._z, self._departures, starts)

    @cached_property
    def _whole_shaped(self) -> Densities:
        bump_count = len(basis(self._z)) - NORMAL_CURVES
        return self._fit(self._whole, np.pad(self._whole_normal.coefficients, [(0, 0), (0, bump_count)]))

    def _fit_shapes(self, rows: GroupLikelihoods, normal: Densities) -> Densities:
        whole_normal, whole_shaped = self._whole_normal.coefficients[0], self._whole_shaped.coefficients[0]
        starts = np.tile(whole_shaped, (len(normal.coefficients), 1))
        starts[:, 0] += normal.coefficients[:, 0] - whole_normal[0]
        starts[:, 1] *= normal.coefficients[:, 1] / whole_normal[1]
        return self._fit(rows, starts)

    def _stratum_weights(self, grouping: Grouping) -> Floats:
        """(groups, strata)"""
        if (count := len(self._departures)) == 1:
            return np.add.reduceat(self._weights.take(grouping.pupils), grouping.starts[:-1])[:, None]
        cells = np.repeat(np.arange(len(grouping.sizes)) * count, grouping.sizes) + self._strata[grouping.pupils]
        sums = np.bincount(cells, self._weights[grouping.pupils], len(grouping.sizes) * count)
        return sums.reshape(-1, count).astype(float)

    def _moments(self, normal: Densities, grouping: Grouping) -> _Figures:
        """The mean and the SD."""
        variance = -0.5 / normal.coefficients[:, 1:]
        z = normal.coefficients[:, :1] * variance + np.sqrt(variance) * _OWN_GRID
        departures = np.stack([np.interp(z, self._fine_z, own) for own in self._fine_departures], axis=1)
        masses = np.exp(departures - _OWN_GRID**2 / 2)
        powers = masses @ np.stack([z, z * z, z * z * z, (z * z) ** 2], axis=2) / masses.sum(axis=2, keepdims=True)
        # (groups, strata, z or its square, curves)
        slopes = powers[..., [[1, 2], [2, 3]]] - powers[..., :2, None] * powers[..., None, :2]
        weights = self._stratum_weights(grouping)
        shares = weights / weights.sum(axis=1, keepdims=True)
        overall = np.einsum("gs,gsk->gk", shares, powers[..., :2])
        mean, sd = overall[:, 0], np.sqrt(np.maximum(overall[:, 1] - overall[:, 0] ** 2, 1e-12))
        to_moments = self._population.sd * np.array([[1 + 0 * sd, 0 * sd], [-mean / sd, 0.5 / sd]]).transpose(2, 0, 1)
        return _Figures(
            np.c_[mean, sd] * self._population.sd + [self._population.mean, 0],
            to_moments @ np.einsum("gs,gskc->gkc", shares, slopes),
            to_moments @ (powers[..., :2] - overall[:, None]).swapaxes(1, 2),
        )

    def _read_shape(
        self, shaped: Densities, grouping: Grouping, percentiles: Floats, cuts: Floats
    ) -> tuple[_Figures, Floats]:
        """The percentiles and level shares, and their loadings as `_point_loadings` has them."""
        mean, sd, z = self._population.mean, self._population.sd, self._fine_z
        weights = self._stratum_weights(grouping)
        shares = weights / weights.sum(axis=1, keepdims=True)
        places, by_stratum, heights, derivatives = read_cumulative(
            basis(z), self._fine_departures, shaped.coefficients, shares, z, percentiles, (cuts - mean) / sd
        )
        theta, density = mean + sd * places, heights[..., None] / sd
        below = by_stratum @ shares[..., None]
        ranks, edges = np.s_[:, : len(percentiles)], np.s_[:, len(percentiles) :]

        def by_level(cumulative: Floats, total: float) -> Floats:
            return np.diff(cumulative, axis=1, prepend=0, append=total)

        def by_figure(of_below: Floats) -> Floats:
            return np.hstack([-of_below[ranks] / density[ranks], by_level(of_below[edges], 0)])

        values = np.hstack([theta[ranks], by_level(below[edges][..., 0], 1)])
        figures = _Figures(values, by_figure(derivatives), by_figure(by_stratum - below))
        return figures, by_figure(-density * self._point_loadings(theta))

    def _point_loadings(self, theta: Floats) -> Floats:
        """How far a point of the scale moves with a shift, with a stretch, and with each row of the bend."""
        loadings = [np.ones_like(theta), theta]
        if self._bend.size:
            population, grid = self._population.with_shape(), self._population.mean + self._population.sd * self._fine_z
            densities = np.exp(population.log_densities(grid)) * np.array(population.shares)[:, None]
            changes = np.einsum("sq,spq->pq", densities, population.log_derivatives(grid))
            counts = densities.sum(axis=0) * population.sd > 1e-3
            moves = (
                (changes / 2 - changes.cumsum(axis=1))[:, counts] * (grid[1] - grid[0]) / densities.sum(axis=0)[counts]
            )
            loadings += [np.interp(theta, grid[counts], row) for row in moves]
        return np.stack(loadings, axis=-1)

    def _influences(self, densities: Densities, grouping: Grouping, figures: _Figures, margin: int = 0) -> Floats:
        """(pupils, figures): what a pupil adds to each figure, per unit of weight. `margin` columns are
        left free on either side."""
        factors = figures.derivatives @ densities.inverse_information
        from_strata = figures.from_strata / self._stratum_weights(grouping).sum(axis=1)[:, None, None]
        influences = np.empty((len(grouping.pupils), factors.shape[1] + 2 * margin))
        gradients = densities.gradients, densities.entries, densities.shares
        by_group = padded(factors.swapaxes(1, 2).copy()), padded(from_strata.swapaxes(1, 2).copy())
        _multiply_by_group(
            *gradients, *by_group, self._strata[grouping.pupils], grouping.starts, np.empty(LANES), margin, influences
        )
        return influences


def _between(moments: Floats, others: Floats) -> Floats:
    return np.hstack([moments[:, :1], others, moments[:, 1:]])


@kernel
def _multiply_by_group(
    gradients: Floats,
    entries: Integers,
    shares: Floats,
    factors: Floats,
    from_strata: Floats,
    strata: Integers,
    starts: Integers,
    space: Floats,
    margin: int,
    result: Floats,
) -> None:
    """`factors` are (groups, curves, figures) and `from_strata` (groups, strata, figures), in whole lanes."""
    group_count, size, width = factors.shape
    for group in range(group_count):
        for pupil in range(np.uint64(starts[group]), np.uint64(starts[group + 1])):
            low, high = np.uint64(entries[pupil, 0]), np.uint64(entries[pupil, 1])
            for first in range(0, width, LANES):
                totals = load(from_strata, (group * from_strata.shape[1] + strata[pupil]) * width + first)
                for curve in range(size):
                    gradient = shares[pupil, 0] * gradients[low, curve] + shares[pupil, 1] * gradients[high, curve]
                    totals += load(factors, (group * size + curve) * width + first) * repeated(gradient)
                store(space, 0, totals)
                for lane in range(LANES):
                    if margin + first + lane < result.shape[1]:
                        result[pupil, np.uint64(margin + first + lane)] = space[lane]
