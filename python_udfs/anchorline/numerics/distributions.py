"""Means, percentiles and level shares of the populations that a cohort's groups come from, with sampling errors."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.densities import NORMAL_CURVES, Densities, basis, density_on_grid, fit_densities
from anchorline.numerics.grouping import Grouping
from anchorline.numerics.items import Items
from anchorline.numerics.likelihood import likelihoods
from anchorline.numerics.quadrature import Population, choose_nodes
from anchorline.numerics.responses import Responses
from anchorline.numerics.sampling import GroupVariances, Sampling

_FINE_POINTS = 500  # of the grid that percentiles are read from
_FARTHEST_MEAN = 4.5  # cohort SDs; a group beyond it has only perfect or only zero scores


@dataclass(frozen=True)
class GroupFigures:
    """Arrays are (groups, figures) in theta. The figures are the mean, the percentiles, then each level's share."""

    values: Floats
    variances: Floats  # from sampling, with the scale taken as given
    base_variances: Floats  # where this cohort's own mean and SD define the scale
    loadings: Floats  # (groups, figures, 2): the change in a figure for a shift, and for a stretch, of the scale
    sds: Floats  # (groups,), as are the rest
    covariances_with_all: Floats  # of the means
    covariances_with_first: Floats  # with the mean of the first group
    degrees_of_freedom: Floats
    is_estimable: Flags


class CohortDistributions:
    def __init__(self, responses: Responses, items: Items, population: Population, sampling: Sampling) -> None:
        nodes = choose_nodes(responses, items, population)
        self._population, self._sampling, self._weights = population, sampling, responses.weights
        self._z = (nodes - population.mean) / population.sd
        self._likelihoods = likelihoods(responses, items, nodes)

        everyone = Grouping.by(np.zeros(responses.pupil_count, np.int64))
        self._whole = self._fit(everyone, np.zeros(len(basis(self._z)) - NORMAL_CURVES))
        derivatives = self._moments(self._whole[0])[1]
        # What each pupil adds to the cohort's mean and SD, as a shift and a stretch of the scale.
        moments = _influences(self._whole[0], everyone, derivatives)
        self._mean_influence = moments[:, 0]
        stretch = moments[:, 1] / population.sd
        self._scale_influences = np.c_[moments[:, 0] - population.mean * stretch, stretch]
        self._scale_variance = sampling.group_variances(everyone, self._scale_influences, self._scale_influences)

    def percentiles(self, shares: Floats) -> Floats:
        """Of the whole cohort."""
        return self._read_shape(self._whole[1], shares, np.zeros(0))[0][0, : len(shares)]

    def describe(self, grouping: Grouping, percentiles: Floats, cuts: Floats) -> GroupFigures:
        """`percentiles` are shares from 0 to 1; `cuts` divide the levels."""
        is_everyone = grouping.sizes[0] == len(self._weights)
        normal, shaped = (
            self._whole if is_everyone else self._fit(grouping, self._whole[1].coefficients[0, NORMAL_CURVES:])
        )
        moments, moment_derivatives = self._moments(normal)
        if is_everyone:
            moments[0] = self._population.mean, self._population.sd
        shape_values, shape_derivatives, shape_loadings = self._read_shape(shaped, percentiles, cuts)
        influences = np.hstack(
            [_influences(normal, grouping, moment_derivatives[:, :1]), _influences(shaped, grouping, shape_derivatives)]
        )
        loadings = np.hstack([_point_loadings(moments[:, :1]), shape_loadings])
        spread = self._variances(grouping, influences)

        with_scale = (spread.covariances[..., :2] * loadings).sum(axis=2)
        of_scale = (loadings @ self._scale_variance.covariances[0] * loadings).sum(axis=2)
        # The small-sample correction that `variances` carry must apply to all three terms, or they do not cancel.
        correction = self._scale_variance.variances[0, 0] / self._scale_variance.covariances[0, 0, 0]
        base_variances = (spread.variances + correction * (of_scale - 2 * with_scale)).clip(min=0)
        if is_everyone:
            base_variances[0, 0] = 0
        is_near = np.abs(moments[:, 0] - self._population.mean) < _FARTHEST_MEAN * self._population.sd
        return GroupFigures(
            np.hstack([moments[:, :1], shape_values]),
            spread.variances,
            base_variances,
            loadings,
            moments[:, 1],
            correction * spread.covariances[:, 0, 2],
            correction * spread.covariances[:, 0, 3],
            spread.degrees_of_freedom,
            normal.has_converged & shaped.has_converged & is_near & (grouping.sizes > 1),
        )

    def _fit(self, grouping: Grouping, bumps: Floats) -> tuple[Densities, Densities]:
        standard_normal = np.tile([0, -0.5], (len(grouping.sizes), 1))
        normal = fit_densities(self._likelihoods, self._weights, self._z, grouping, standard_normal)
        starts = np.hstack([normal.coefficients, np.tile(bumps, (len(grouping.sizes), 1))])
        if bumps.any():
            whole_normal, whole_shaped = (densities.coefficients[0, :NORMAL_CURVES] for densities in self._whole)
            starts[:, 0] += whole_shaped[0] - whole_normal[0]
            starts[:, 1] *= whole_shaped[1] / whole_normal[1]
        return normal, fit_densities(self._likelihoods, self._weights, self._z, grouping, starts)

    def _moments(self, normal: Densities) -> tuple[Floats, Floats]:
        """Mean and SD (groups, 2), and their derivatives (groups, 2, curves)."""
        variance = -0.5 / normal.coefficients[:, 1]
        mean, sd = normal.coefficients[:, 0] * variance, np.sqrt(variance)
        derivatives = np.array([[variance, 2 * mean * variance], [0 * sd, sd**3]]).transpose(2, 0, 1)
        return np.c_[mean, sd] * self._population.sd + [self._population.mean, 0], derivatives * self._population.sd

    def _read_shape(self, shaped: Densities, percentiles: Floats, cuts: Floats) -> tuple[Floats, Floats, Floats]:
        """Values (groups, figures), derivatives (groups, figures, curves) and loadings (groups, figures, 2)."""
        mean, sd = self._population.mean, self._population.sd
        z = np.linspace(self._z[0], self._z[-1], _FINE_POINTS)
        places, below, heights, derivatives = _read_cumulative(
            basis(z), shaped.coefficients, z, percentiles, (cuts - mean) / sd
        )
        theta, density = mean + sd * places, heights / sd
        ranks, edges = np.s_[:, : len(percentiles)], np.s_[:, len(percentiles) :]

        def by_level(cumulative: Floats, total: float) -> Floats:
            return np.diff(cumulative, axis=1, prepend=0, append=total)

        cut_loadings = -density[edges][..., None] * _point_loadings(theta[edges])
        return (
            np.hstack([theta[ranks], by_level(below[edges], 1)]),
            np.hstack([-derivatives[ranks] / density[ranks][..., None], by_level(derivatives[edges], 0)]),
            np.hstack([_point_loadings(theta[ranks]), by_level(cut_loadings, 0)]),
        )

    def _variances(self, grouping: Grouping, influences: Floats) -> GroupVariances:
        first_mean = np.zeros(len(self._weights))
        first_mean[grouping.pupils[: grouping.starts[1]]] = influences[: grouping.starts[1], 0]
        references = np.c_[self._scale_influences, self._mean_influence, first_mean]
        spread = self._sampling.group_variances(grouping, influences, references)
        if self._sampling.unit != "pupil":
            # A group that is one whole cluster shows no variation between clusters; its pupils are all there is.
            by_pupil = Sampling.of_pupils(self._weights).group_variances(grouping, influences, references)
            is_one_cluster = spread.variances[:, 0] < 1e-5 * by_pupil.variances[:, 0]
            for name, values in vars(spread).items():
                values[is_one_cluster] = getattr(by_pupil, name)[is_one_cluster]
        return spread


def _point_loadings(theta: Floats) -> Floats:
    return np.stack([np.ones_like(theta), theta], axis=-1)


def _influences(densities: Densities, grouping: Grouping, derivatives: Floats) -> Floats:
    """(pupils, figures): what a pupil adds to each figure, per unit of weight."""
    return _multiply_by_group(densities.pupil_gradients, derivatives @ densities.inverse_information, grouping.starts)


@kernel
def _multiply_by_group(gradients: Floats, factors: Floats, starts: Integers) -> Floats:
    result = np.empty((len(gradients), factors.shape[1]))
    for group in range(len(factors)):
        for pupil in range(starts[group], starts[group + 1]):
            for figure in range(factors.shape[1]):
                total = 0.0
                for curve in range(factors.shape[2]):
                    total += factors[group, figure, curve] * gradients[pupil, curve]
                result[pupil, figure] = total
    return result


@kernel
def _read_cumulative(
    curves: Floats, coefficients: Floats, z: Floats, ranks: Floats, cuts: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """At each rank and then each cut: z, the share below, the density, and the derivatives of the share below."""
    (group_count, size), step, count = coefficients.shape, z[1] - z[0], len(ranks) + len(cuts)
    places, below, heights = (
        np.empty((group_count, count)),
        np.empty((group_count, count)),
        np.empty((group_count, count)),
    )
    derivatives = np.empty((group_count, count, size))
    # Each point's mass is spread evenly over its cell; row n sums the cells before cell n.
    shares, sums = np.zeros(len(z) + 1), np.zeros((len(z) + 1, size))
    for group in range(group_count):
        masses, means = density_on_grid(curves, coefficients[group])
        for cell in range(len(z)):
            shares[cell + 1] = shares[cell] + masses[cell]
            for curve in range(size):
                sums[cell + 1, curve] = sums[cell, curve] + masses[cell] * (curves[curve, cell] - means[curve])
        for figure in range(count):
            if figure < len(ranks):
                cell = 0
                while cell < len(z) - 1 and shares[cell + 1] < ranks[figure]:
                    cell += 1
                part = (ranks[figure] - shares[cell]) / masses[cell]
            else:
                position = min(max((cuts[figure - len(ranks)] - z[0]) / step + 0.5, 0.0), len(z) - 1e-9)
                cell = int(position)
                part = position - cell
            places[group, figure] = z[cell] + (part - 0.5) * step
            below[group, figure] = shares[cell] + part * masses[cell]
            rise = (masses[min(cell + 1, len(z) - 1)] - masses[max(cell - 1, 0)]) / 2
            heights[group, figure] = (masses[cell] + (part - 0.5) * rise) / step
            for curve in range(size):
                derivatives[group, figure, curve] = (1 - part) * sums[cell, curve] + part * sums[cell + 1, curve]
    return places, below, heights, derivatives
