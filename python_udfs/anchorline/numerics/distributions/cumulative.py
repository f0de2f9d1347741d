"""Reads percentiles and shares off each group's fitted density."""

import numpy as np

from anchorline.numerics.arrays import Floats, Integers, kernel
from anchorline.numerics.distributions.densities import masses_on_grid

_BATCH = 64  # groups whose densities stay in the cache


def read_cumulative(
    curves: Floats, departures: Floats, coefficients: Floats, mixes: Floats, z: Floats, ranks: Floats, cuts: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """At each rank and then each cut: z, each stratum's share below, the density, and the derivatives of the share
    below. `mixes` are the strata's shares of each group."""
    batches = [np.s_[first : first + _BATCH] for first in range(0, len(mixes), _BATCH)]
    found = (
        _read(curves, masses_on_grid(curves, departures, coefficients[b]), mixes[b], z, ranks, cuts) for b in batches
    )
    places, below, heights, derivatives = map(np.concatenate, zip(*found, strict=True))
    return places, below, heights, derivatives


def _read(
    curves: Floats, by_stratum: Floats, mixes: Floats, z: Floats, ranks: Floats, cuts: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each point's mass is spread evenly over its cell."""
    step, groups = z[1] - z[0], np.arange(len(mixes))[:, None]
    masses, up_to = np.einsum("gs,gsz->gz", mixes, by_stratum), by_stratum.cumsum(axis=2)
    shares = np.einsum("gs,gsz->gz", mixes, up_to)
    cells = (shares[:, None] >= np.minimum(ranks, shares[:, -1:])[..., None]).argmax(axis=2)
    parts = 1 - (shares[groups, cells] - ranks) / masses[groups, cells]
    edges = np.tile(((cuts - z[0]) / step + 0.5).clip(0, len(z) - 1e-9), (len(mixes), 1))
    cells, parts = np.hstack([cells, edges.astype(np.int64)]), np.hstack([parts, edges % 1])

    below = up_to[groups, :, cells] - (1 - parts[..., None]) * by_stratum[groups, :, cells]
    rises = (masses[groups, np.minimum(cells + 1, len(z) - 1)] - masses[groups, np.maximum(cells - 1, 0)]) / 2
    sums = (parts * masses[groups, cells])[..., None] * curves.T[cells]
    _add_sums_below(masses, curves, cells, cells.argsort(axis=1), sums)
    means = (by_stratum.reshape(-1, len(z)) @ curves.T).reshape(*mixes.shape, -1)
    heights = (masses[groups, cells] + (parts - 0.5) * rises) / step
    return z[cells] + (parts - 0.5) * step, below, heights, sums - (below * mixes[:, None]) @ means


@kernel
def _add_sums_below(masses: Floats, curves: Floats, cells: Integers, order: Integers, sums: Floats) -> None:
    for group in range(len(masses)):
        for curve in range(len(curves)):
            total, start = 0.0, np.uint64(0)
            for place in range(cells.shape[1]):
                figure = order[group, place]
                for cell in range(start, np.uint64(cells[group, figure])):
                    total += masses[group, cell] * curves[curve, cell]
                start = np.uint64(cells[group, figure])
                sums[group, figure, curve] += total
