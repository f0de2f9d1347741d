"""Each group's distribution of ability, by marginal maximum likelihood with the items held (Mislevy 1984).

The log density is a weighted sum of basis curves in z, the cohort's standardised theta. The first two are z and z
squared, which alone give a normal distribution; the rest are bumps that bend it. To that is added how the cohort's own
population, in the pupil's stratum, departs from the normal. Efron (2016) fits a like family, also with a penalty.
"""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, load, padded, prefetch, repeated, store, summed
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.distributions.windows import Windows

_BUMP_CENTRES = np.linspace(-2.5, 2.5, 6)
_BUMP_PENALTY = 4.0  # holds a school to its cohort's shape, and leaves a nation free
_TOLERANCE = 1e-6  # on the squared length of the gradient, in standard errors
# A large group's last step is so short that its errors need not be worked out again after it.
_LAST_STEP, _LAST_STEP_A_PUPIL = 0.3, 2e-6  # standard errors
_AHEAD = 4  # rows
NORMAL_CURVES = 2


@dataclass(frozen=True)
class Densities:
    coefficients: Floats  # (groups, curves)
    inverse_information: Floats  # (groups, curves, curves)
    gradients: Floats  # (entries, curves)
    entries: Integers  # (pupils, 2), in the order of `Grouping.pupils`: each one's gradient is a mix of two
    shares: Floats  # (pupils, 2)
    has_converged: Flags


def basis(z: Floats) -> Floats:
    """(curves, z)"""
    return np.vstack([z, z * z, np.exp(-((z - _BUMP_CENTRES[:, None]) ** 2) / (2 * 0.8**2))])


def masses_on_grid(curves: Floats, departures: Floats, coefficients: Floats) -> Floats:
    """(groups, strata, z), summing to 1 in each stratum."""
    masses = (coefficients @ curves[: coefficients.shape[1]])[:, None] + departures
    masses -= masses.max(axis=2, keepdims=True)
    np.exp(masses, out=masses)
    masses /= masses.sum(axis=2, keepdims=True)
    return masses


class GroupLikelihoods:
    """The rows of a cohort's table that each group's pupils lie on or between."""

    def __init__(self, table: Windows, weights: Floats, grouping: Grouping) -> None:
        self._table, self._sizes = table, grouping.sizes
        # Weights average 1 within each group, so that the penalties weigh the same against any of them.
        places, weights = table.places[grouping.pupils], weights[grouping.pupils]
        factors = np.repeat(grouping.sizes / np.add.reduceat(weights, grouping.starts[:-1]), grouping.sizes)
        self._rows, entries = np.zeros(2 * len(places) + _AHEAD, np.int64), np.empty(2 * len(places), np.int64)
        shares, self._weights = np.zeros((2, 2 * len(places)))
        self._starts = np.zeros(len(grouping.starts), np.int64)
        gathered = self._rows, self._weights, self._starts, entries, shares
        _gather(places, weights, factors, grouping.starts, np.full(len(table.spans), -1), *gathered)
        self._spread = entries.reshape(-1, 2), shares.reshape(-1, 2)

    def fit(self, z: Floats, departures: Floats, starts: Floats) -> Densities:
        """Newton's method for all groups at once. `starts` (groups, curves) says how many curves to use, and its
        bumps are what the penalty pulls towards. `departures` are (strata, z)."""
        (count, size), curves = starts.shape, basis(z)
        current, steps, best = starts.copy(), np.zeros(starts.shape), np.full(count, -np.inf)
        inverses, gradients = np.zeros((count, size, size)), np.zeros((self._starts[-1], size))
        # A lone group may be the cohort, whose fit the smallest groups lean on.
        last_steps = np.minimum(_LAST_STEP_A_PUPIL * self._sizes, _LAST_STEP) ** 2 * (count > 1)
        has_converged, groups = np.zeros(count, bool), np.arange(count)
        for _ in range(200):
            with np.errstate(all="ignore"):  # A step that is too long gives NaN, and is halved.
                found = self._evaluate(groups, curves, departures, current[groups], gradients)
                value, gradient, complete, missing = _penalised(current[groups], starts[groups], *found)
            has_risen = value >= best[groups] - 1e-9
            fallen, risen = groups[~has_risen], groups[has_risen]
            steps[fallen] /= 2
            current[fallen] -= steps[fallen]

            inverse, is_concave = _leaning_inverses(complete[has_risen], missing[has_risen])
            best[risen], inverses[risen] = value[has_risen], inverse
            steps[risen] = np.einsum("gij,gj->gi", inverse, gradient[has_risen])
            remaining = np.einsum("gi,gi->g", steps[risen], gradient[has_risen])
            moves = remaining > _TOLERANCE
            current[risen[moves]] += steps[risen[moves]]
            is_done = ~moves | (remaining < last_steps[risen]) & is_concave
            has_converged[risen] = is_done & is_concave
            if not len(groups := np.sort(np.concatenate([fallen, risen[~is_done]]))):
                break
        return Densities(current, inverses, gradients, *self._spread, has_converged)

    def _evaluate(
        self, groups: Integers, curves: Floats, departures: Floats, coefficients: Floats, row_gradients: Floats
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Each group's log-likelihood, its gradient, and the complete and the missing information."""
        size, curves = coefficients.shape[1], padded(curves)
        priors, own = padded(masses_on_grid(curves[:, : departures.shape[1]], departures, coefficients)), curves[:size]
        means = (priors.reshape(-1, priors.shape[2]) @ own.T).reshape(len(groups), -1, size)
        values, masses, squares = np.zeros(len(groups)), np.zeros(priors.shape), np.zeros((len(groups), size, LANES))
        rows = self._table.likelihoods, self._table.spans, self._rows, self._weights, self._starts
        space = np.zeros(priors.shape[2]), np.zeros(LANES)
        _sum_rows(*rows, groups, priors, means, curves, *space, row_gradients, values, masses, squares)

        weights, posteriors = masses.sum(axis=2, keepdims=True), masses.sum(axis=1)
        priors, products = (weights * priors).sum(axis=1), (own[:, None] * own).reshape(size * size, -1).T
        complete = (priors @ products).reshape(-1, size, size) - (weights * means).swapaxes(1, 2) @ means
        missing = (posteriors @ products).reshape(-1, size, size) - squares[..., :size]
        return values, (posteriors - priors) @ own.T, complete, missing


def _penalised(
    coefficients: Floats, centres: Floats, value: Floats, gradient: Floats, complete: Floats, missing: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    # One imagined pupil, a cohort SD from the group's mean, keeps a small group's SD from collapsing to 0.
    square, bumps = coefficients[:, 1], np.arange(NORMAL_CURVES, coefficients.shape[1])
    gaps = (coefficients - centres)[:, NORMAL_CURVES:]
    value += np.log(-square) / 2 + square - _BUMP_PENALTY * (gaps**2).sum(axis=1) / 2
    gradient[:, 1] += 0.5 / square + 1
    gradient[:, NORMAL_CURVES:] -= _BUMP_PENALTY * gaps
    complete[:, 1, 1] += 0.5 / square**2
    complete[:, bumps, bumps] += _BUMP_PENALTY
    return value, gradient, complete, missing


def _leaning_inverses(complete: Floats, missing: Floats) -> tuple[Floats, Flags]:
    """Of the observed information, and whether it is positive definite. Where it is not, they lean towards EM's."""
    inverses, is_concave = _sweep(complete - missing)
    left, share = np.flatnonzero(~is_concave), 1.0
    while len(left) and share > 1e-3:
        share *= 0.7
        inverses[left], is_definite = _sweep(complete[left] - share * missing[left])
        left = left[~is_definite]
    return inverses, is_concave


@np.errstate(all="ignore")
def _sweep(matrices: Floats) -> tuple[Floats, Flags]:
    """The inverses, and which are positive definite. LAPACK would refuse them all for the sake of one."""
    swept, is_definite = matrices.transpose(1, 2, 0).copy(), np.ones(len(matrices), bool)
    for pivot in range(len(swept)):
        column = swept[:, pivot].copy()
        is_definite &= column[pivot] > 0
        swept[:, pivot], swept[pivot, pivot] = 0, 1
        row = swept[pivot] / np.where(is_definite, column[pivot], np.inf)
        swept -= column[:, None] * row
        swept[pivot] = row
    return swept.transpose(2, 0, 1), is_definite


@kernel
def _gather(
    places: Floats,
    weights: Floats,
    factors: Floats,
    starts: Integers,
    entry_of: Integers,
    rows: Integers,
    row_weights: Floats,
    row_starts: Integers,
    entries: Integers,
    shares: Floats,
) -> None:
    """Fills the last five: each group's rows with their weight, and each pupil's two among them with their shares."""
    count = 0
    for group in range(len(starts) - 1):
        for pupil in range(starts[group], starts[group + 1]):
            below = np.int64(places[pupil])
            fraction = places[pupil] - below
            for side in range(2):
                row = below + side * (fraction > 0 and below + 1 < len(entry_of))
                if entry_of[row] < row_starts[group]:
                    entry_of[row], rows[count], count = count, row, count + 1
                entries[2 * pupil + side] = entry_of[row]
                shares[2 * pupil + side] = share = factors[pupil] * (fraction if side else 1 - fraction)
                row_weights[entry_of[row]] += weights[pupil] * share
        row_starts[group + 1] = count


@kernel
def _sum_rows(
    likelihoods: Floats,
    spans: Integers,
    rows: Integers,
    weights: Floats,
    starts: Integers,
    groups: Integers,
    priors: Floats,
    prior_means: Floats,
    curves: Floats,
    joint: Floats,
    means: Floats,
    gradients: Floats,
    values: Floats,
    masses: Floats,
    squares: Floats,
) -> None:
    """Fills the last four: each row's gradient, and each group's sums of log-likelihoods, of posteriors, and of the
    products of the curves' posterior means. The curves, all told, fill one set of lanes."""
    width, size = len(joint), gradients.shape[1]
    for group in range(len(groups)):
        for entry in range(np.uint64(starts[groups[group]]), np.uint64(starts[groups[group] + 1])):
            row, weight = np.uint64(rows[entry]), weights[entry]
            ahead = np.uint64(rows[entry + np.uint64(_AHEAD)])
            for place in range(spans[ahead, 0], spans[ahead, 0] + spans[ahead, 2], LANES):
                prefetch(likelihoods, place)
            first, stratum = spans[row, 1], spans[row, 3]
            start, last, prior = (
                spans[row, 0] - first,
                first + spans[row, 2],
                (group * priors.shape[1] + stratum) * width,
            )
            totals = a = b = repeated(0.0)
            node = first
            while node < last:
                own = load(likelihoods, start + node) * load(priors, prior + node)
                store(joint, node, own)
                totals, a, b = totals + own, a + own * load(curves, node), b + own * load(curves, width + node)
                node += LANES
            total = summed(totals)
            unit = 1 / total
            means[0], means[1] = summed(a) * unit, summed(b) * unit
            for curve in range(NORMAL_CURVES, size, 3):
                a = b = c = repeated(0.0)
                node = first
                while node < last:
                    own, place = load(joint, node), curve * width + node
                    a, b = a + own * load(curves, place), b + own * load(curves, place + width)
                    c, node = c + own * load(curves, place + 2 * width), node + LANES
                means[curve], means[curve + 1], means[curve + 2] = summed(a) * unit, summed(b) * unit, summed(c) * unit
            node = first
            while node < last:
                store(masses, prior + node, load(masses, prior + node) + load(joint, node) * repeated(weight * unit))
                node += LANES
            values[group] += weight * np.log(total)
            for curve in range(size):
                gradients[entry, curve] = means[curve] - prior_means[group, np.uint64(stratum), curve]
                place = (group * size + curve) * LANES
                store(squares, place, load(squares, place) + load(means, 0) * repeated(weight * means[curve]))
