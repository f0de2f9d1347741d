"""The quick path, for pupils who answered a whole form of 2PL and partial credit items.

Their posterior depends only on the weighted score S = sum of slope x score. So posteriors are computed on a
fine grid of S, and a pupil costs a table look-up for each byte of packed scores and one cubic interpolation.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import Form
from anchorline.numerics.item_models.items import Items

_GRID_STEP = 0.1  # of S, times the population's SD: interpolation is then exact to about 1e-7
_BATCH = 1024


def has_weighted_score(form: Form, items: Items) -> bool:
    """For those who answered the whole form."""
    return len(form.items) > 0 and not form.is_adaptive and bool(items.has_weighted_score[form.items].all())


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
        return cls(number, form, columns, values, _encode(form.scores, columns, values))

    @property
    def score_weights(self) -> Floats:
        """(columns, scores)"""
        return self.form.score_totals[..., 1]

    def grid(self, items: Items, probabilities: Floats, nodes: Floats, population: Population) -> ScoreGrid:
        chosen = self.form.items
        parameters, lowest = items.parameters[chosen], items.uses_score[chosen].argmax(axis=1)
        log_masses = population.log_densities(nodes)[population.stratum_of(self.number)] + np.log(nodes[1] - nodes[0])
        # log(prior x likelihood) = S x theta + the pupil's intercepts + these terms
        node_terms = np.log(probabilities[chosen, lowest] + 1e-300).sum(axis=0) + log_masses
        node_terms -= parameters[:, 0] @ lowest * nodes
        intercepts = np.vdot(self.score_weights[:, 1:], parameters[:, 1 : self.score_weights.shape[1]])

        step = _GRID_STEP / population.sd
        bit_steps = parameters[self.bit_columns, 0] * self.bit_values / step
        first = np.floor(bit_steps.clip(max=0).sum()) - 2
        size = int(bit_steps.clip(min=0).sum() - first) + 4
        posteriors, log_marginals = _grid_posteriors(node_terms, nodes * step, first, size)
        places, weights, bit_totals = _spread_pupils(
            self.codes, self.form.weights, bit_steps, first, posteriors @ nodes
        )
        theta_totals = np.bincount(self.bit_columns, bit_totals * self.bit_values).astype(float)
        return ScoreGrid(posteriors, weights, places, theta_totals, float(weights @ log_marginals + intercepts))

    def score_products(self, grid: ScoreGrid, variances: Floats) -> tuple[Floats, Floats]:
        """Sums over pupils of weight x variance x score x score (columns, columns), with `variances` given on the
        grid, and of weight x score spread over the grid (grid, columns)."""
        return _score_products(self.form.scores, self.form.weights, grid.places, variances)


@kernel
def _encode(scores: Bytes, bit_columns: Integers, bit_values: Integers) -> Bytes:
    codes = np.empty((len(scores), len(bit_columns) // 8), np.uint8)
    for byte in range(codes.shape[1]):
        columns, values = bit_columns[8 * byte :].astype(np.uint32), bit_values[8 * byte :].copy()
        for pupil in range(len(scores)):
            code = 0
            for bit in range(8):
                code |= (scores[pupil, columns[bit]] & values[bit] != 0) << bit
            codes[pupil, byte] = code
    return codes


@kernel
def _grid_posteriors(node_terms: Floats, node_rates: Floats, first: float, size: int) -> tuple[Floats, Floats]:
    node_count = len(node_terms)
    posteriors, log_marginals = np.empty((size, node_count)), np.empty(size)
    growth = np.exp(node_rates)
    for row in range(size):
        # A row is the one before it times `growth`; starting afresh now and then revives nodes that underflowed.
        if row % 64:
            offset = log_marginals[row - 1]
            for node in range(node_count):
                posteriors[row, node] = posteriors[row - 1, node] * growth[node]
        else:
            offset = -np.inf
            for node in range(node_count):
                offset = max(offset, node_terms[node] + (first + row) * node_rates[node])
            for node in range(node_count):
                exponent = node_terms[node] + (first + row) * node_rates[node] - offset
                posteriors[row, node] = np.exp(exponent) if exponent > -200 else 0.0
        total = 0.0
        for node in range(node_count):
            total += posteriors[row, node]
        for node in range(node_count):
            posteriors[row, node] *= 1 / total
        log_marginals[row] = offset + np.log(total)
    return posteriors, log_marginals


@kernel
def _cubic(place: float) -> tuple[int, float, float, float, float]:
    """The first of the four grid rows around a place, and their Lagrange weights."""
    row = int(place)
    t = place - row
    inner, outer = t * (t - 1) * (1 / 6), (t + 1) * (t - 2) * 0.5
    return row - 1, inner * (2 - t), outer * (t - 1), -outer * t, inner * (t + 1)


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
    for pupil in range(len(codes)):
        place = -first
        for byte in range(byte_count):
            place += steps[byte, codes[pupil, byte]]
        places[pupil] = place
        lagrange = _cubic(place)
        weight, mean = weights[pupil], 0.0
        for offset, share in enumerate(lagrange[1:]):
            grid_weights[np.uint64(lagrange[0] + offset)] += weight * share
            mean += share * means[np.uint64(lagrange[0] + offset)]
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
def _score_products(scores: Bytes, weights: Floats, places: Floats, variances: Floats) -> tuple[Floats, Floats]:
    column_count = scores.shape[1]
    products, spread = np.zeros((column_count, column_count)), np.zeros((len(variances), column_count))
    scaled = np.empty((_BATCH, column_count))
    for first in range(0, len(scores), _BATCH):
        count = min(_BATCH, len(scores) - first)
        for pupil in range(count):
            weight, values = weights[first + pupil], scaled[pupil]
            for column in range(column_count):
                values[column] = scores[first + pupil, column]
            lagrange = _cubic(places[first + pupil])
            variance = 0.0
            for offset, share in enumerate(lagrange[1:]):
                target = spread[lagrange[0] + offset]
                variance += share * variances[lagrange[0] + offset]
                for column in range(column_count):
                    target[column] += weight * share * values[column]
            root = np.sqrt(max(weight * variance, 0.0))
            for column in range(column_count):
                values[column] *= root
        products += scaled[:count].T @ scaled[:count]
    return products, spread
