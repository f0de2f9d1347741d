"""A cohort's distribution of theta: normal, unless it is given a shape or some forms a population of their own.

Each *stratum* of forms is normal in a score u, and theta is a rising curve of u, which the shape bends. The whole is
then standardised, so that `mean` and `sd` are those of all pupils whatever the rest. Every other parameter is scaled
to have a standard normal prior. Woods and Thissen (2006) also fit a shape with the items, from other curves.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from anchorline.numerics.arrays import Floats, Integers

REACH_IN_SDS = 6.5  # either side of the mean
_LONGEST_TAIL = 14.0
_JOINTS, _JOINT_WIDTH = np.linspace(-2.5, 2.5, 6), 0.35
# The curve's log slope between the joints: a trend gives skew, a bow gives heavy or light tails, and so on.
_LOG_SLOPES = np.polynomial.chebyshev.chebvander(np.linspace(-1, 1, 7), 6)[:, 1:] * [0.7, 0.35, 0.25, 0.2, 0.15, 0.12]
_LOG_SLOPES -= _LOG_SLOPES[3]
# Pupils with no right answer would otherwise draw a tail out without end, and the cohort's mean and SD with it.
_FLATTEST, _STEEPEST = -1.2, 2.4
SHAPE_SIZE = _LOG_SLOPES.shape[1]
_OFFSET_UNITS = np.array([0.7, 0.2])  # of a stratum's mean, and of its log SD
_STEPS = np.linspace(-3.4, 3.4, 171)
_GRID, _GRID_WEIGHTS = 3 * np.sinh(_STEPS), 3 * np.cosh(_STEPS) * (_STEPS[1] - _STEPS[0])


@dataclass(frozen=True)
class Population:
    mean: float = 0.0
    sd: float = 1.0
    offsets: tuple[float, ...] = ()  # the mean and log SD of each stratum but the first
    shape: tuple[float, ...] = ()
    strata: tuple[int, ...] = ()  # of each form, when there are several
    shares: tuple[float, ...] = (1.0,)  # of each stratum

    @property
    def is_normal(self) -> bool:
        return not self.offsets and not self.shape

    @property
    def vector(self) -> Floats:
        return np.array([self.mean, self.sd, *self.offsets, *self.shape])

    @property
    def prior_precisions(self) -> Floats:
        return (np.arange(len(self.vector)) >= 2).astype(float)

    def at(self, vector: Floats) -> Population:
        mean, sd, *rest = vector.tolist()
        offsets, shape = tuple(rest[: len(self.offsets)]), tuple(rest[len(self.offsets) :])
        return Population(mean, sd, offsets, shape, self.strata, self.shares)

    def with_shape(self) -> Population:
        """The same distribution, with room to bend."""
        return replace(self, shape=self.shape or (0.0,) * SHAPE_SIZE)

    def with_strata(self, strata: Integers, form_weights: Floats) -> Population:
        """Strata that start out alike."""
        shares = np.bincount(strata, form_weights) / form_weights.sum()
        offsets = (0.0,) * (2 * len(shares) - 2)
        return replace(self, offsets=offsets, strata=tuple(strata.tolist()), shares=tuple(shares.tolist()))

    def stratum_of(self, form: int) -> int:
        return self.strata[form] if self.strata else 0

    def by_stratum(self, by_form: Floats) -> Floats:
        """Sums over the first axis."""
        return np.eye(len(self.shares))[:, list(self.strata) or [0] * len(by_form)] @ by_form

    def log_densities(self, theta: Floats) -> Floats:
        """(strata, theta)"""
        z = (theta - self.mean) / self.sd
        if self.is_normal:
            return (-z * z / 2 - np.log(self.sd * np.sqrt(2 * np.pi)))[None]
        standard = self._standard
        return _Curve(self, standard.centre + standard.unit * z).log_densities + np.log(standard.unit / self.sd)

    def masses(self, nodes: Floats) -> Floats:
        """(strata, nodes): quadrature weights on evenly spaced nodes."""
        return np.exp(self.log_densities(nodes)) * (nodes[1] - nodes[0])

    def log_derivatives(self, theta: Floats) -> Floats:
        """(strata, parameters, theta): d log density / d `vector`"""
        z = (theta - self.mean) / self.sd
        if self.is_normal:
            return np.array([[z, z * z - 1]]) / self.sd
        standard = self._standard
        curve = _Curve(self, standard.centre + standard.unit * z)
        moves = np.r_[-standard.unit / self.sd, 0, standard.centre_derivatives]
        stretches = np.r_[0, -1 / self.sd, standard.unit_derivatives / standard.unit]
        derivatives = curve.along[:, None] * (moves[:, None] + np.outer(stretches, standard.unit * z))
        derivatives[:, 2:] += curve.derivatives
        return derivatives + stretches[:, None]

    def normal_scores(self, theta: Floats) -> tuple[Floats, Floats]:
        """The score in which each stratum is normal, in about theta's units, and its derivative."""
        if not self.shape:
            return theta, np.ones(len(theta))
        standard = self._standard
        curve = _Curve(self, standard.centre + standard.unit * (theta - self.mean) / self.sd)
        return self.mean + self.sd * curve.scores, curve.slopes * standard.unit

    @property
    def span(self) -> Floats:
        """The lowest and the highest theta that count."""
        reach = np.array([-REACH_IN_SDS, REACH_IN_SDS])
        if not self.is_normal:
            z = np.linspace(-_LONGEST_TAIL, _LONGEST_TAIL, 57)
            counts = z[self.log_densities(self.mean + self.sd * z).max(axis=0) + np.log(self.sd) > -18]
            reach = np.array([counts.min(initial=reach[0]), counts.max(initial=reach[1])])
        return self.mean + self.sd * reach

    @property
    def narrowest(self) -> float:
        """The SD of the normal curve that is as sharp as this density at its sharpest."""
        return self.sd if self.is_normal else self.sd * self._standard.narrowest

    @property
    def is_valid(self) -> bool:
        return self.sd > 0.01 and (self.is_normal or self._standard.is_on_grid)

    @cached_property
    def _standard(self) -> _Standard:
        return _Standard(self)


class _Curve:
    """The strata before they are standardised, at the points y."""

    def __init__(self, population: Population, y: Floats) -> None:
        pieces = _GRID_PIECES if y is _GRID else _pieces(y)
        basis = _LOG_SLOPES[:, : len(population.shape)]
        log_slopes, changes = _bounded(basis @ population.shape)
        piece_slopes = np.exp(log_slopes)
        self.scores, self.slopes, bends = piece_slopes @ pieces
        means, log_sds = (np.reshape([0, 0, *population.offsets], (-1, 2)) * _OFFSET_UNITS).T[..., None]
        self.sds = np.exp(log_sds)
        self._z = (self.scores - means) / self.sds
        self._of_shape = (piece_slopes * changes * basis.T) @ pieces[:2]
        self.log_densities = -(self._z**2) / 2 - log_sds + np.log(self.slopes / np.sqrt(2 * np.pi))
        self.along = bends / self.slopes - self._z / self.sds * self.slopes  # d log density / d y

    @property
    def derivatives(self) -> Floats:
        """(strata, offsets and shape, y)"""
        count, pull = len(self._z), self._z / self.sds
        own = np.stack([pull, self._z**2 - 1], axis=1) * _OFFSET_UNITS[:, None]
        of_offsets = (np.eye(count)[:, 1:, None, None] * own[:, None]).reshape(count, -1, pull.shape[1])
        return np.hstack([of_offsets, self._of_shape[1] / self.slopes - pull[:, None] * self._of_shape[0]])


class _Standard:
    """The mean and SD of y over all strata, and their derivatives."""

    def __init__(self, population: Population) -> None:
        curve = _Curve(population, _GRID)
        masses = np.exp(curve.log_densities) * _GRID_WEIGHTS
        self.is_on_grid = bool(np.abs(masses.sum(axis=1) - 1).max() < 1e-6)
        masses *= np.array(population.shares)[:, None]
        self.centre = masses.sum(axis=0) @ _GRID
        squares = (_GRID - self.centre) ** 2
        self.unit = np.sqrt(masses.sum(axis=0) @ squares)
        changes = np.einsum("sq,spq->pq", masses, curve.derivatives)
        self.centre_derivatives, self.unit_derivatives = changes @ _GRID, changes @ squares / (2 * self.unit)
        self.narrowest = curve.sds.min() / curve.slopes.max() / self.unit


def _bounded(log_slopes: Floats) -> tuple[Floats, Floats]:
    """Unchanged near 0, and the derivatives."""
    bounds = np.where(log_slopes < 0, _FLATTEST, _STEEPEST)
    shares = np.tanh(log_slopes / bounds)
    return bounds * shares, 1 - shares**2


def _pieces(y: Floats) -> Floats:
    """(3, pieces, y): curves that sum to y, each rising between two joints, and their first two derivatives."""
    past = (y - _JOINTS[:, None]) / _JOINT_WIDTH
    ramps = _JOINT_WIDTH * (np.logaddexp(0, past) - np.logaddexp(0, -_JOINTS[:, None] / _JOINT_WIDTH))
    steps = expit(past)
    beyond = np.zeros((3, len(_JOINTS) + 2, len(y)))
    beyond[0, 0], beyond[1, 0] = y, 1
    beyond[:, 1:-1] = ramps, steps, steps * (1 - steps) / _JOINT_WIDTH
    return beyond[:, :-1] - beyond[:, 1:]


_GRID_PIECES = _pieces(_GRID)
