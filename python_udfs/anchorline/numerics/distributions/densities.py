"""Each group's distribution of ability, by marginal maximum likelihood with the items held (Mislevy 1984).

The log density is a weighted sum of basis curves in z, the cohort's standardised theta. The first two are z and z
squared, which alone give a normal distribution; the rest are bumps that bend it. To that is added how the cohort's own
population, in the pupil's stratum, departs from the normal. Efron (2016) fits a like family, also with a penalty.
"""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.design.grouping import Grouping

_BUMP_CENTRES = np.linspace(-2.5, 2.5, 6)
_BUMP_PENALTY = 4.0  # holds a school to its cohort's shape, and leaves a nation free
_TOLERANCE = 1e-6  # on the squared length of the gradient, in standard errors
NORMAL_CURVES = 2
Pupils = tuple[Floats, Floats, Integers]  # likelihoods, weights and strata


@dataclass(frozen=True)
class Densities:
    coefficients: Floats  # (groups, curves)
    inverse_information: Floats  # (groups, curves, curves)
    pupil_gradients: Floats  # (pupils, curves), in the order of `Grouping.pupils`
    has_converged: Flags


def basis(z: Floats) -> Floats:
    """(curves, z)"""
    return np.vstack([z, z * z, np.exp(-((z - _BUMP_CENTRES[:, None]) ** 2) / (2 * 0.8**2))])


def fit_densities(
    likelihoods: Floats,
    weights: Floats,
    strata: Integers,
    z: Floats,
    departures: Floats,
    grouping: Grouping,
    starts: Floats,
) -> Densities:
    """`starts` (groups, curves) says how many curves to use, and its bumps are what the penalty pulls towards.
    `departures` are (strata, z)."""
    curves = basis(z)[: starts.shape[1]]
    pupils = likelihoods, weights, strata
    return Densities(*_fit(pupils, curves, departures, grouping.pupils, grouping.starts, starts.copy()))


@kernel
def _fit(
    cohort: Pupils, curves: Floats, departures: Floats, pupils: Integers, starts: Integers, coefficients: Floats
) -> tuple[Floats, Floats, Floats, Flags]:
    group_count, size = coefficients.shape
    inverses, gradients = np.zeros((group_count, size, size)), np.zeros((len(pupils), size))
    has_converged = np.zeros(group_count, np.bool_)
    for group in range(group_count):
        members = slice(starts[group], starts[group + 1])
        current, inverse = coefficients[group], inverses[group]
        centre, step, best = current.copy(), np.zeros(size), -np.inf
        for _ in range(200):
            value, gradient, complete, missing = _evaluate(
                cohort, curves, departures, pupils[members], current, centre, gradients[members]
            )
            if not value >= best - 1e-9:
                for curve in range(size):
                    step[curve] /= 2
                    current[curve] -= step[curve]
                continue
            # Newton's method, leaning towards EM wherever the likelihood is not concave.
            best, share = value, 1.0
            while not _invert(complete, missing, share, inverse) and share > 1e-3:
                share *= 0.7
            remaining = 0.0
            for curve in range(size):
                step[curve] = 0.0
                for other in range(size):
                    step[curve] += inverse[curve, other] * gradient[other]
                remaining += step[curve] * gradient[curve]
            if not remaining > _TOLERANCE:
                has_converged[group] = share == 1
                break
            for curve in range(size):
                current[curve] += step[curve]
    return coefficients, inverses, gradients, has_converged


@kernel
def _evaluate(
    cohort: Pupils,
    curves: Floats,
    departures: Floats,
    pupils: Integers,
    coefficients: Floats,
    centre: Floats,
    pupil_gradients: Floats,
) -> tuple[float, Floats, Floats, Floats]:
    """The penalised log-likelihood, its gradient, and the complete and the missing information."""
    likelihoods, weights, strata = cohort
    size, node_count = curves.shape
    value, total_weight, end = 0.0, 0.0, 0
    gradient, complete, missing = np.zeros(size), np.zeros((size, size)), np.zeros((size, size))
    sums, weighted = np.empty(size + 3), np.zeros((size + 3, node_count))
    # Weights average 1 within the group, so that the penalties weigh the same against any of them.
    for pupil in pupils:
        total_weight += weights[pupil]
    rescale = len(pupils) / total_weight
    while end < len(pupils):
        stratum, stratum_weight, masses = strata[pupils[end]], 0.0, np.zeros(node_count)
        prior, prior_means = density_on_grid(curves, departures[stratum], coefficients)
        for node in range(node_count):
            weighted[0, node] = prior[node]
            for curve in range(size):
                weighted[curve + 1, node] = prior[node] * curves[curve, node]
        while end < len(pupils) and strata[pupils[end]] == stratum:
            weight, likelihood, own = weights[pupils[end]] * rescale, likelihoods[pupils[end]], pupil_gradients[end]
            stratum_weight, end = stratum_weight + weight, end + 1
            # Three sums at a time read the likelihood a third as often.
            for row in range(0, size + 1, 3):
                first, second, third = 0.0, 0.0, 0.0
                for node in range(node_count):
                    first += likelihood[node] * weighted[row, node]
                    second += likelihood[node] * weighted[row + 1, node]
                    third += likelihood[node] * weighted[row + 2, node]
                sums[row], sums[row + 1], sums[row + 2] = first, second, third
            value += weight * np.log(sums[0])
            inverse = 1 / sums[0]
            for node in range(node_count):
                masses[node] += weight * inverse * likelihood[node]
            for curve in range(size):
                own[curve] = sums[curve + 1] * inverse - prior_means[curve]
                gradient[curve] += weight * own[curve]
                for other in range(curve + 1):
                    missing[curve, other] -= weight * own[curve] * own[other]
            for curve in range(size):
                own[curve] *= rescale
        for curve in range(size):
            for other in range(curve + 1):
                of_prior, of_posteriors = 0.0, 0.0
                for node in range(node_count):
                    product = (curves[curve, node] - prior_means[curve]) * (curves[other, node] - prior_means[other])
                    of_prior += prior[node] * product
                    of_posteriors += masses[node] * prior[node] * product
                complete[curve, other] += stratum_weight * of_prior
                missing[curve, other] += of_posteriors

    # One imagined pupil, a cohort SD from the group's mean, keeps a small group's SD from collapsing to 0.
    value += np.log(-coefficients[1]) / 2 + coefficients[1]
    gradient[1] += 0.5 / coefficients[1] + 1
    complete[1, 1] += 0.5 / coefficients[1] ** 2
    for curve in range(NORMAL_CURVES, size):
        value -= _BUMP_PENALTY * (coefficients[curve] - centre[curve]) ** 2 / 2
        gradient[curve] -= _BUMP_PENALTY * (coefficients[curve] - centre[curve])
        complete[curve, curve] += _BUMP_PENALTY
    return value, gradient, complete, missing


@kernel
def density_on_grid(curves: Floats, departure: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
    """Masses that sum to 1, and the mean of each curve."""
    size, node_count = curves.shape
    masses, means = departure.copy(), np.zeros(size)
    for curve in range(size):
        for node in range(node_count):
            masses[node] += coefficients[curve] * curves[curve, node]
    largest, total = masses.max(), 0.0
    for node in range(node_count):
        masses[node] = np.exp(masses[node] - largest)
        total += masses[node]
    for node in range(node_count):
        masses[node] /= total
    for curve in range(size):
        mean = 0.0
        for node in range(node_count):
            mean += masses[node] * curves[curve, node]
        means[curve] = mean
    return masses, means


@kernel
def _invert(complete: Floats, missing: Floats, share: float, inverse: Floats) -> bool:
    """Sweeps complete - share x missing, given as lower triangles. False if that is not positive definite."""
    size = len(complete)
    for row in range(size):
        for column in range(row + 1):
            inverse[row, column] = inverse[column, row] = complete[row, column] - share * missing[row, column]
    for pivot in range(size):
        divisor = inverse[pivot, pivot]
        if not divisor > 0:
            return False
        inverse[pivot, pivot] = 1.0
        for column in range(size):
            inverse[pivot, column] /= divisor
        for row in range(size):
            if row != pivot:
                factor, inverse[row, pivot] = inverse[row, pivot], 0.0
                for column in range(size):
                    inverse[row, column] -= factor * inverse[pivot, column]
    return True
