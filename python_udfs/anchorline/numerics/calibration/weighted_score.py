"""The quick path, for pupils who answered a whole form of 2PL and partial credit items.

Their posterior depends only on the weighted score S = sum of slope x score. So posteriors are computed on a
fine grid of S, and a pupil costs a table look-up for each byte of packed scores and one cubic interpolation.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, load, repeated, store, summed
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import Form
from anchorline.numerics.item_models.items import Items

_GRID_STEP = 0.1  # of S, times the population's SD: interpolation is then exact to about 1e-7
_SHORT_TEST = 12  # items; a longer one has narrower posteriors, and as exact a result from longer steps
_MOST_WIDENING = 2.5
_BATCH = 1024


def has_weighted_score(form: Form, items: Items) -> bool:
    """For those who answered the whole form."""
    return len(form.items) > 0 and not form.is_adaptive and bool(items.has_weighted_score[form.items].all())


class GridTerms:
    """What all forms share. log(prior x likelihood) = S x theta + the pupil's intercepts + these terms."""

    def __init__(self, items: Items, probabilities: Floats, nodes: Floats, population: Population) -> None:
        self.parameters, self.nodes, self.population = items.parameters, nodes, population
        lowest = items.uses_score.argmax(axis=1)
        self.of_items = np.log(probabilities[np.arange(len(items)), lowest] + 1e-300)
        self.of_items -= np.outer(items.slopes * lowest, nodes)
        self.log_masses = population.log_densities(nodes) + np.log(nodes[1] - nodes[0])


@dataclass(frozen=True)
class ScoreGrid:
    """Posteriors on the grid of S, and the pupils spread over it."""

    posteriors: Floats  # (grid, nodes)
    weights: Floats  # (grid,)
    places: Floats  # (pupils,) S in grid steps
    theta_totals: Floats  # (columns,) sum of weight x score x posterior mean
    log_likelihood: float


@dataclass(frozen=True)
class CompleteForm:
    number: int  # of the form in its cohort
    form: Form
    bit_columns: Integers  # (bits,) each score is written in binary digits
    bit_values: Integers  # (bits,)
    codes: Bytes  # (pupils, bytes)

    @classmethod
    def pack(cls, number: int, form: Form, items: Items) -> CompleteForm:
        tops = items.top_scores[form.items].tolist()
        bits = [(column, 1 << digit) for column, top in enumerate(tops) for digit in range(top.bit_length())]
        columns, values = np.array(bits + [(0, 0)] * (-len(bits) % 8)).T.copy()
        codes = np.empty((len(form.scores), len(columns) // 8), np.uint8)
        _encode(form.scores, columns, values, codes)
        return cls(number, form, columns, values, codes)

    def grid(self, terms: GridTerms) -> ScoreGrid:
        chosen, nodes, population = self.form.items, terms.nodes, terms.population
        node_terms = terms.of_items[chosen].sum(axis=0) + terms.log_masses[population.stratum_of(self.number)]
        widening = min(max(len(chosen) / _SHORT_TEST, 1) ** 0.5, _MOST_WIDENING) if population.is_normal else 1
        step = _GRID_STEP * widening / population.sd
        bit_steps = terms.parameters[chosen[self.bit_columns], 0] * self.bit_values / step
        length, lowest = np.abs(bit_steps).sum(), np.minimum(bit_steps, 0).sum()
        first = float(math.floor(lowest) - 2)
        size = int(length + lowest - first) + 4
        posteriors, (log_marginals, means) = np.empty((size, len(nodes))), np.empty((2, size))
        _grid_posteriors(node_terms, nodes, step, np.exp(step * nodes), first, posteriors, log_marginals, means)
        places, weights, bit_totals = _spread_pupils(self.codes, self.form.weights, bit_steps, first, means)
        theta_totals = np.bincount(self.bit_columns, bit_totals * self.bit_values).astype(float)
        observed = self.form.score_totals[:, 1:, 1]
        intercepts = np.vdot(observed, terms.parameters[chosen, 1 : 1 + observed.shape[1]])
        return ScoreGrid(posteriors, weights, places, theta_totals, float(weights @ log_marginals + intercepts))

    def score_products(self, grid: ScoreGrid, variances: Floats) -> tuple[Floats, Floats]:
        """Sums over pupils of weight x variance x score x score (columns, columns), with `variances` given on the
        grid, and of weight x score spread over the grid (grid, columns)."""
        count = len(self.form.items)
        products, spread = np.zeros((count, count)), np.zeros((len(variances), count))
        for first in range(0, len(grid.places), _BATCH):
            batch = self.form[first : first + _BATCH]
            scaled = np.empty(batch.scores.shape)
            _spread_scores(batch.scores, batch.weights, grid.places[first:], variances, spread, scaled)
            products += scaled.T @ scaled
        return products, spread


@kernel
def _encode(scores: Bytes, bit_columns: Integers, bit_values: Integers, codes: Bytes) -> None:
    for pupil in range(len(scores)):
        for byte in range(codes.shape[1]):
            code = 0
            for bit in range(8):
                place = np.uint64(8 * byte + bit)
                code |= (scores[pupil, np.uint64(bit_columns[place])] & bit_values[place] != 0) << bit
            codes[pupil, byte] = code


@kernel
def _grid_posteriors(
    node_terms: Floats,
    nodes: Floats,
    step: float,
    growth: Floats,
    first: float,
    posteriors: Floats,
    log_marginals: Floats,
    means: Floats,
) -> None:
    """The nodes fill whole lanes."""
    width, current, offset = len(nodes), np.empty(len(nodes)), 0.0
    for row in range(len(posteriors)):
        # A row is the one before it times `growth`; starting afresh now and then revives nodes that underflowed.
        if row % 32 == 0:
            offset = -np.inf
            for node in range(width):
                current[node] = node_terms[node] + (first + row) * step * nodes[node]
                offset = max(offset, current[node])
            for node in range(width):
                current[node] = np.exp(current[node] - offset) if current[node] - offset > -200 else 0.0
        totals = moments = repeated(0.0)
        for node in range(0, width, LANES):
            totals += load(current, node)
            moments += load(current, node) * load(nodes, node)
        scale, offset = 1 / summed(totals), offset + np.log(summed(totals))
        log_marginals[row], means[row] = offset, summed(moments) * scale
        for node in range(0, width, LANES):
            values = load(current, node) * repeated(scale)
            store(posteriors, row * width + node, values)
            store(current, node, values * load(growth, node))


@kernel
def _cubic(place: float) -> tuple[np.uint64, tuple[float, float, float, float]]:
    """The first of the four grid rows around a place, and their Lagrange weights."""
    row = int(place)
    t = place - row
    inner, outer = t * (t - 1) * (1 / 6), (t + 1) * (t - 2) * 0.5
    return np.uint64(row - 1), (inner * (2 - t), outer * (t - 1), -outer * t, inner * (t + 1))


@kernel
def _spread_pupils(
    codes: Bytes, weights: Floats, bit_steps: Floats, first: float, means: Floats
) -> tuple[Floats, Floats, Floats]:
    byte_count = codes.shape[1]
    steps, code_totals = np.zeros((byte_count, 256)), np.zeros((byte_count, 256))
    for byte in range(byte_count):
        for bit in range(8):
            for code in range(1 << bit):
                steps[byte, code + (1 << bit)] = steps[byte, code] + bit_steps[8 * byte + bit]

    places, grid_weights = np.empty(len(codes)), np.zeros(len(means))
    # Short loops let the processor work on several pupils at once.
    for pupil in range(len(codes)):
        place = -first
        for byte in range(byte_count):
            place += steps[byte, codes[pupil, byte]]
        places[pupil] = place
    for pupil in range(len(codes)):
        row, shares = _cubic(places[pupil])
        weight, mean = weights[pupil], 0.0
        for offset in range(4):
            grid_weights[row + np.uint64(offset)] += weight * shares[offset]
            mean += shares[offset] * means[row + np.uint64(offset)]
        for byte in range(byte_count):
            code_totals[byte, codes[pupil, byte]] += weight * mean

    bit_totals = np.zeros(len(bit_steps))
    for byte in range(byte_count):
        for bit in range(7, -1, -1):
            for code in range(1 << bit):
                bit_totals[8 * byte + bit] += code_totals[byte, code + (1 << bit)]
                code_totals[byte, code] += code_totals[byte, code + (1 << bit)]
    return places, grid_weights, bit_totals


@kernel
def _spread_scores(
    scores: Bytes, weights: Floats, places: Floats, variances: Floats, spread: Floats, scaled: Floats
) -> None:
    """Adds to `spread`, and writes each score times the root of weight x variance."""
    for pupil in range(len(scores)):
        row, shares = _cubic(places[pupil])
        weight, variance = weights[pupil], 0.0
        for offset in range(4):
            target, share = row + np.uint64(offset), shares[offset]
            variance += share * variances[target]
            for column in range(scores.shape[1]):
                spread[target, column] += weight * share * scores[pupil, column]
        root = np.sqrt(max(weight * variance, 0.0))
        for column in range(scores.shape[1]):
            scaled[pupil, column] = root * scores[pupil, column]
