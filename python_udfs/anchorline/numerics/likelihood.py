"""Each pupil's likelihood at each node of a grid, for any item model and any pattern of missing scores.

A pupil's scores are packed several to a byte, and each byte has a table with a row of nodes for each of its
values, so a pupil costs one row a byte instead of one an item.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.items import Items
from anchorline.numerics.quadrature import Population, choose_nodes
from anchorline.numerics.responses import MISSING, Responses

_RESCALE_EVERY = 4  # bytes; often enough that a long test's product cannot underflow
_BATCH = 32  # pupils whose posteriors stay in the fastest cache


@dataclass(frozen=True)
class PackedScores:
    """Within a byte each item is a digit: 0 for missing, else its score plus one."""

    items: Integers  # (columns,)
    radixes: Integers  # (columns,)
    first_columns: Integers  # (bytes + 1,)
    first_rows: Integers  # (bytes + 1,) where each byte's table starts
    codes: Bytes  # (pupils, bytes)

    @classmethod
    def pack(cls, item_numbers: Integers, scores: Bytes, items: Items) -> PackedScores:
        radixes = items.top_scores[item_numbers] + 2
        # Filling a table must not cost more than it saves.
        largest_table = min(256, len(scores) // 8)
        first_columns = []
        sizes: list[int] = []
        for column, radix in enumerate(radixes.tolist()):
            if not sizes or sizes[-1] * radix > largest_table:
                first_columns.append(column)
                sizes.append(1)
            sizes[-1] *= radix
        firsts = np.array([*first_columns, len(radixes)])
        return cls(item_numbers, radixes, firsts, np.cumsum([0, *sizes]), _encode(scores, radixes, firsts))

    def tables(self, probabilities: Floats) -> Floats:
        """(table rows, nodes), from `Items.probabilities`."""
        return _fill_tables(probabilities, self.items, self.radixes, self.first_columns, self.first_rows)

    def add_expected_counts(
        self, probabilities: Floats, prior: Floats, weights: Floats, counts: Floats
    ) -> tuple[float, Floats]:
        """Add posterior mass to `counts` (items, scores, nodes). Returns the log-likelihood and the mass per node."""
        tables = self.tables(probabilities)
        log_likelihood, masses, table_masses = _sum_posteriors(self.codes, self.first_rows, tables, prior, weights)
        _fold_tables(table_masses, self.items, self.radixes, self.first_columns, self.first_rows, counts)
        return log_likelihood, masses


def likelihoods(responses: Responses, items: Items, nodes: Floats) -> Floats:
    """(pupils, nodes), each row scaled to sum to 1."""
    probabilities = items.probabilities(nodes)
    result = np.empty((responses.pupil_count, len(nodes)))
    first = 0
    for form in responses.forms:
        packed = PackedScores.pack(form.items, form.scores, items)
        last = first + len(form.scores)
        fill_posteriors(
            packed.codes, packed.first_rows, packed.tables(probabilities), np.ones(len(nodes)), result[first:last]
        )
        first = last
    return result


def posterior_means(responses: Responses, items: Items, population: Population) -> Floats:
    """Each pupil's EAP score."""
    nodes = choose_nodes(responses, items, population)
    prior = population.masses(nodes)
    totals = likelihoods(responses, items, nodes) @ np.c_[prior, prior * nodes]
    return totals[:, 1] / totals[:, 0]


@kernel
def _encode(scores: Bytes, radixes: Integers, first_columns: Integers) -> Bytes:
    codes = np.empty((len(scores), len(first_columns) - 1), np.uint8)
    for pupil in range(len(scores)):
        for byte in range(codes.shape[1]):
            code = 0
            for column in range(first_columns[byte + 1] - 1, first_columns[byte] - 1, -1):
                score = scores[pupil, column]
                code = code * radixes[column] + (0 if score == MISSING else score + 1)
            codes[pupil, byte] = code
    return codes


@kernel
def _fill_tables(
    probabilities: Floats, items: Integers, radixes: Integers, first_columns: Integers, first_rows: Integers
) -> Floats:
    tables = np.ones((first_rows[-1], probabilities.shape[2]))
    for byte in range(len(first_rows) - 1):
        first, filled = first_rows[byte], 1
        for column in range(first_columns[byte], first_columns[byte + 1]):
            for digit in range(1, radixes[column]):
                factor = probabilities[items[column], digit - 1]
                for code in range(filled):
                    source, target = tables[first + code], tables[first + digit * filled + code]
                    for node in range(len(factor)):
                        target[node] = source[node] * factor[node]
            filled *= radixes[column]
    return tables


@kernel
def fill_posteriors(codes: Bytes, first_rows: Integers, tables: Floats, prior: Floats, posteriors: Floats) -> Floats:
    """Write each pupil's posterior, and return each pupil's marginal log-likelihood."""
    node_count, byte_count = len(prior), codes.shape[1]
    log_likelihoods = np.zeros(len(codes))
    for pupil in range(len(codes)):
        for node in range(node_count):
            posteriors[pupil, node] = prior[node]
        factors, marginal = 0, 1.0
        for byte in range(byte_count + 1):
            if byte < byte_count and codes[pupil, byte]:
                row = first_rows[byte] + codes[pupil, byte]
                for node in range(node_count):
                    posteriors[pupil, node] *= tables[row, node]
                factors += 1
            if factors == _RESCALE_EVERY or byte == byte_count:
                total = 0.0
                for node in range(node_count):
                    total += posteriors[pupil, node]
                for node in range(node_count):
                    posteriors[pupil, node] *= 1 / total
                factors, marginal = 0, marginal * total
                if marginal < 1e-100 or byte == byte_count:
                    log_likelihoods[pupil] += np.log(marginal)
                    marginal = 1.0
    return log_likelihoods


@kernel
def _sum_posteriors(
    codes: Bytes, first_rows: Integers, tables: Floats, prior: Floats, weights: Floats
) -> tuple[float, Floats, Floats]:
    node_count = len(prior)
    log_likelihood, masses, table_masses = 0.0, np.zeros(node_count), np.zeros(tables.shape)
    posteriors = np.empty((_BATCH, node_count))
    for first in range(0, len(codes), _BATCH):
        batch = codes[first : first + _BATCH]
        log_likelihoods = fill_posteriors(batch, first_rows, tables, prior, posteriors)
        for pupil in range(len(batch)):
            weight = weights[first + pupil]
            log_likelihood += weight * log_likelihoods[pupil]
            for node in range(node_count):
                posteriors[pupil, node] *= weight
                masses[node] += posteriors[pupil, node]
            for byte in range(batch.shape[1]):
                if batch[pupil, byte]:
                    row = first_rows[byte] + batch[pupil, byte]
                    for node in range(node_count):
                        table_masses[row, node] += posteriors[pupil, node]
    return log_likelihood, masses, table_masses


@kernel
def _fold_tables(
    tables: Floats, items: Integers, radixes: Integers, first_columns: Integers, first_rows: Integers, counts: Floats
) -> None:
    """The reverse of `_fill_tables`: peel off one digit after another."""
    for byte in range(len(first_rows) - 1):
        first, filled = first_rows[byte], first_rows[byte + 1] - first_rows[byte]
        for column in range(first_columns[byte + 1] - 1, first_columns[byte] - 1, -1):
            filled //= radixes[column]
            for digit in range(1, radixes[column]):
                total = counts[items[column], digit - 1]
                for code in range(filled):
                    source, target = tables[first + digit * filled + code], tables[first + code]
                    for node in range(len(total)):
                        total[node] += source[node]
                        target[node] += source[node]
