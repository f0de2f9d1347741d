"""Reads percentiles and shares off each group's fitted density."""

import numpy as np

from anchorline.numerics.arrays import Floats, kernel
from anchorline.numerics.distributions.densities import density_on_grid


@kernel
def read_cumulative(
    curves: Floats, departures: Floats, coefficients: Floats, mixes: Floats, z: Floats, ranks: Floats, cuts: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """At each rank and then each cut: z, each stratum's share below, the density, and the derivatives of the share
    below. `mixes` are the strata's shares of each group."""
    (group_count, size), step, count = coefficients.shape, z[1] - z[0], len(ranks) + len(cuts)
    places, heights = np.empty((group_count, count)), np.empty((group_count, count))
    below, derivatives = np.empty((group_count, count, len(departures))), np.empty((group_count, count, size))
    # Each point's mass is spread evenly over its cell; row n sums the cells before cell n.
    own_shares = np.zeros((len(departures), len(z) + 1))
    for group in range(group_count):
        masses, shares, sums = np.zeros(len(z)), np.zeros(len(z) + 1), np.zeros((len(z) + 1, size))
        for stratum in range(len(departures)):
            if mixes[group, stratum] > 0:
                own, means = density_on_grid(curves, departures[stratum], coefficients[group])
                for cell in range(len(z)):
                    mass = mixes[group, stratum] * own[cell]
                    masses[cell] += mass
                    own_shares[stratum, cell + 1] = own_shares[stratum, cell] + own[cell]
                    for curve in range(size):
                        sums[cell + 1, curve] += mass * (curves[curve, cell] - means[curve])
        for cell in range(len(z)):
            shares[cell + 1] = shares[cell] + masses[cell]
            for curve in range(size):
                sums[cell + 1, curve] += sums[cell, curve]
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
            for stratum in range(len(departures)):
                share = (1 - part) * own_shares[stratum, cell] + part * own_shares[stratum, cell + 1]
                below[group, figure, stratum] = share
            rise = (masses[min(cell + 1, len(z) - 1)] - masses[max(cell - 1, 0)]) / 2
            heights[group, figure] = (masses[cell] + (part - 0.5) * rise) / step
            for curve in range(size):
                derivatives[group, figure, curve] = (1 - part) * sums[cell, curve] + part * sums[cell + 1, curve]
    return places, below, heights, derivatives
