"""Each pupil's likelihood at each node of a grid, for any item model and any pattern of missing scores.

A pupil's scores are packed several to a byte, and each byte has a table with a row of nodes for each of its
values, so a pupil costs one row a byte instead of one an item. On an adaptive form each item has a table of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, load, padded, repeated, store, summed
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.design.responses import MISSING, Form, Places, Responses
from anchorline.numerics.item_models.items import Items

_NEGLIGIBLE = 1e-10  # of one pupil's posterior, at one node
_LARGEST_TABLE = 128  # rows; larger tables fall out of the cache
_BATCH = 32  # pupils whose posteriors stay in the fastest cache
_BYTES_AT_ONCE = 12  # then a product is rescaled, so that a long test's cannot underflow
Rows = NDArray[np.uint32]
Digits = tuple[Integers, Integers, Integers, Integers, Integers]


@dataclass(frozen=True)
class PackedScores:
    """Within a byte each item is a digit: its score, or one more than its top score where it is missing."""

    items: Integers  # (columns,)
    radixes: Integers  # (columns,)
    tops: Integers  # (columns,)
    first_columns: Integers  # (bytes + 1,)
    first_rows: Integers  # (bytes + 1,) where each byte's table starts
    rows: Rows  # (pupils, bytes) in the tables; row 0 is for no score at all
    has_one_hump: bool

    @classmethod
    def pack(cls, form: Form, items: Items) -> PackedScores:
        tops = items.top_scores[form.items]
        radixes = tops + 1 + (form.score_totals[..., 0].sum(axis=1) < len(form.scores)) * (not form.is_adaptive)
        # Filling a table must not cost more than it saves.
        largest_table = 0 if form.is_adaptive else min(_LARGEST_TABLE, len(form.scores) // 8)
        first_columns = []
        sizes: list[int] = []
        for column, radix in enumerate(radixes.tolist()):
            if not sizes or sizes[-1] * radix > largest_table:
                first_columns.append(column)
                sizes.append(1)
            sizes[-1] *= radix
        firsts, first_rows = np.array([*first_columns, len(radixes)]), np.cumsum([1, *sizes])
        if form.is_adaptive:
            rows = ((first_rows[form.layout] + form.scores) * (form.scores != MISSING)).astype(np.uint32)
        else:
            rows = np.zeros((len(form.scores), len(sizes)), np.uint32)
            _encode(form.scores, radixes, tops, firsts, first_rows, rows)
        return cls(form.items, radixes, tops, firsts, first_rows, rows, bool(items.is_log_concave[form.items].all()))

    @property
    def _digits(self) -> Digits:
        return self.items, self.radixes, self.tops, self.first_columns, self.first_rows

    def tables(self, probabilities: Floats) -> Floats:
        """(table rows, nodes in whole lanes), from `Items.probabilities`."""
        return _fill_tables(padded(probabilities), self._digits)

    def fill_posteriors(self, pupils: slice, tables: Floats, prior: Floats, posteriors: Floats) -> None:
        with _in_lanes(posteriors) as space:
            _fill_posteriors(self.rows[pupils], tables, padded(prior), 0, space.shape[1], space, np.empty(len(space)))

    def add_expected_counts(
        self, probabilities: Floats, prior: Floats, weights: Floats, counts: Floats
    ) -> tuple[float, Floats]:
        """Add posterior mass to `counts` (items, scores, nodes). Returns the log-likelihood and the mass per node."""
        tables = self.tables(probabilities)
        log_likelihood, masses, table_masses = _sum_posteriors(
            self.rows, tables, padded(prior), weights, self.has_one_hump
        )
        with _in_lanes(counts) as space:
            _fold_tables(table_masses, self._digits, space)
        return log_likelihood, masses[: len(prior)]


@contextmanager
def _in_lanes(values: Floats) -> Iterator[Floats]:
    """For a kernel to write in: the array itself, or a padded copy that is then copied back."""
    space = padded(values)
    yield space
    if space is not values:
        values[:] = space[..., : values.shape[-1]]


def in_order_of_ability(form: Form, items: Items) -> Form:
    """Roughly, so that neighbours' posteriors lie on the same few nodes."""
    counts = form.score_totals[..., 0]
    mean_scores = counts @ np.arange(counts.shape[1]) / counts.sum(axis=1).clip(1)
    abilities = _mean_residuals(form.scores, form.layout, mean_scores, items.slopes[form.items])
    if form.is_adaptive:
        given = form.by_column()
        abilities = 2 * abilities + given @ items.locations[form.items] / given.sum(axis=1).clip(1)
    # Short integers sort several times as fast.
    steps = abilities * (2**14 / (np.abs(abilities).max(initial=0) or 1))
    return form.in_order(np.argsort(steps.astype(np.int16), kind="stable"))


def with_own_items(form: Form, items: Items) -> tuple[Form, Items]:
    """So that a booklet does not pay for its cohort's other items."""
    return replace(form, items=np.arange(len(form.items))), items[form.items]


def likelihoods(form: Form, items: Items, nodes: Floats) -> Floats:
    """(pupils, nodes), each row scaled to sum to 1."""
    form, items = with_own_items(form, items)
    packed, result = PackedScores.pack(form, items), np.empty((len(form.scores), len(nodes)))
    packed.fill_posteriors(np.s_[:], packed.tables(items.probabilities(nodes)), np.ones(len(nodes)), result)
    return result


def posterior_means(responses: Responses, items: Items, population: Population) -> Floats:
    """Each pupil's EAP score."""
    nodes = choose_nodes(responses, items, population)
    priors, means = population.masses(nodes), []
    for number, form in enumerate(responses.forms):
        prior = priors[population.stratum_of(number)]
        totals = likelihoods(form, items, nodes) @ np.c_[prior, prior * nodes]
        means.append(totals[:, 1] / totals[:, 0])
    return np.concatenate(means)


@kernel
def _mean_residuals(scores: Bytes, layout: Places, mean_scores: Floats, slopes: Floats) -> Floats:
    residuals = np.empty(len(scores))
    for pupil in range(len(scores)):
        total, count, row = 0.0, 1, pupil % len(layout)
        for slot in range(scores.shape[1]):
            is_answered, column = scores[pupil, slot] != MISSING, layout[row, slot]
            total += is_answered * slopes[column] * (scores[pupil, slot] - mean_scores[column])
            count += is_answered
        residuals[pupil] = total / count
    return residuals


@kernel
def _encode(
    scores: Bytes, radixes: Integers, tops: Integers, first_columns: Integers, first_rows: Integers, rows: Rows
) -> None:
    """Bytes without a score are left at the end of a pupil's row."""
    for pupil in range(len(scores)):
        count, column = 0, 0
        for byte in range(rows.shape[1]):
            row, unit, has_score = first_rows[byte], 1, False
            while column < first_columns[byte + 1]:
                score = scores[pupil, column]
                row += unit * min(score, tops[column] + 1)
                unit *= radixes[column]
                has_score |= score != MISSING
                column += 1
            rows[pupil, count] = row * has_score
            count += has_score


@kernel
def _fill_tables(probabilities: Floats, digits: Digits) -> Floats:
    items, radixes, tops, first_columns, first_rows = digits
    _, score_count, width = probabilities.shape
    tables, ones = np.empty((first_rows[-1], width)), repeated(1.0)
    for node in range(0, width, LANES):
        store(tables, node, ones)
    for byte in range(len(first_rows) - 1):
        first, filled = first_rows[byte] * width, width
        for node in range(0, width, LANES):
            store(tables, first + node, ones)
        for column in range(first_columns[byte], first_columns[byte + 1]):
            # Digit 0 comes last, since it overwrites what the others start from.
            for digit in range(radixes[column] - 1, -1, -1):
                place, is_score, node = (items[column] * score_count + digit) * width, digit <= tops[column], 0
                for source in range(first, first + filled, LANES):
                    factor = load(probabilities, place + node) if is_score else ones
                    store(tables, source + digit * filled, load(tables, source) * factor)
                    node = node + LANES if node + LANES < width else 0
            filled *= radixes[column]
    return tables


@kernel
def _fill_posteriors(
    codes: Rows, tables: Floats, prior: Floats, first: int, last: int, posteriors: Floats, log_likelihoods: Floats
) -> None:
    """Write each pupil's posterior on the nodes from `first` to before `last`, and marginal log-likelihood."""
    width = len(prior)
    for pupil in range(len(codes)):
        count, own = codes.shape[1], pupil * width
        while count and not codes[pupil, count - 1]:
            count -= 1
        scale, log_likelihood, start = 1.0, 0.0, 0
        while True:
            totals, end, node = repeated(0.0), min(start + _BYTES_AT_ONCE, count), first
            while node < last:
                values = load(posteriors, own + node) * repeated(scale) if start else load(prior, node)
                for byte in range(np.uint64(start), np.uint64(end)):
                    values *= load(tables, codes[pupil, byte] * width + node)
                store(posteriors, own + node, values)
                totals += values
                node += LANES
            total, start = summed(totals), end
            scale, log_likelihood = 1 / total, log_likelihood + np.log(total)
            if end == count:
                break
        log_likelihoods[pupil], node = log_likelihood, first
        while node < last:
            store(posteriors, own + node, load(posteriors, own + node) * repeated(scale))
            node += LANES


@kernel
def _sum_posteriors(
    codes: Rows, tables: Floats, prior: Floats, weights: Floats, has_one_hump: bool
) -> tuple[float, Floats, Floats]:
    """Each batch is tried on the nodes that the one before it needed, which pays when like pupils are together.
    A posterior that may have a second hump is looked for on all nodes."""
    width = len(prior)
    log_likelihood, masses, table_masses = 0.0, np.zeros(width), np.zeros(tables.shape)
    posteriors, log_likelihoods, sums = np.empty((_BATCH, width)), np.empty(_BATCH), np.empty(width)
    start = low = 0 * width  # A literal 0 would have the kernel below compiled twice.
    high = width
    while start < len(codes):
        batch = codes[start : start + _BATCH]
        _fill_posteriors(batch, tables, prior, low, high, posteriors, log_likelihoods)
        for node in range(low, high, LANES):
            values = repeated(0.0)
            for pupil in range(len(batch)):
                values += load(posteriors, pupil * width + node)
            store(sums, node, values)
        first, last = low, high
        while sums[first] < _NEGLIGIBLE:
            first += 1
        while sums[last - 1] < _NEGLIGIBLE:
            last -= 1
        # A posterior with one hump has nothing beyond an edge where it has faded.
        if first == low > 0 or last == high < width:
            low, high = 0, width
            continue
        # Whole lanes, that start where a register does.
        lowest = min(first // 4 * 4, high - (last - first // 4 * 4 + LANES - 1) // LANES * LANES)
        for pupil in range(len(batch)):
            weight, count, node = weights[start + pupil], batch.shape[1], lowest
            log_likelihood += weight * log_likelihoods[pupil]
            while count and not batch[pupil, count - 1]:
                count -= 1
            while node < last:
                values = load(posteriors, pupil * width + node) * repeated(weight)
                store(masses, node, load(masses, node) + values)
                for byte in range(count):
                    place = batch[pupil, byte] * width + node
                    store(table_masses, place, load(table_masses, place) + values)
                node += LANES
        start += _BATCH
        if has_one_hump:
            # With a margin on either side.
            low = max(first - 2, 0) // 4 * 4
            size = min((last + 2 - low + LANES - 1) // LANES * LANES, width)
            low = min(low, width - size)
            high = low + size
    return log_likelihood, masses, table_masses


@kernel
def _fold_tables(tables: Floats, digits: Digits, counts: Floats) -> None:
    """The reverse of `_fill_tables`: peel off one digit after another."""
    items, radixes, tops, first_columns, first_rows = digits
    _, score_count, width = counts.shape
    for byte in range(len(first_rows) - 1):
        first, filled = first_rows[byte] * width, (first_rows[byte + 1] - first_rows[byte]) * width
        for column in range(first_columns[byte + 1] - 1, first_columns[byte] - 1, -1):
            filled //= radixes[column]
            for digit in range(radixes[column]):
                place, is_score, node = (items[column] * score_count + digit) * width, digit <= tops[column], 0
                for target in range(first, first + filled, LANES):
                    values = load(tables, target + digit * filled)
                    if is_score:
                        store(counts, place + node, load(counts, place + node) + values)
                    if digit:
                        store(tables, target, load(tables, target) + values)
                    node = node + LANES if node + LANES < width else 0
