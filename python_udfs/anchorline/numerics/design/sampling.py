"""How pupils were sampled, and the variance of a sum over them that follows.

Replicates are Fay's (Judkins 1990) or the jackknife's (Rust and Rao 1996).
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel
from anchorline.numerics.design.grouping import Grouping


@dataclass(frozen=True)
class Sampling:
    """The variance of a weighted sum of mean-zero terms is the sum over units of (loadings @ terms) squared.

    A unit is a pupil, a cluster or a replicate. Replicates thus need no refit: each is one linear step.
    """

    loadings: sparse.csc_array  # (units, pupils)
    degrees_of_freedom: int
    unit: Literal["pupil", "cluster", "replicate"]
    # For replicates: each distinct way in which they raise (1) and lower (-1) a weight, and the way of each pupil.
    patterns: tuple[Floats, Integers] | None = None

    @classmethod
    def of_pupils(cls, weights: Floats) -> Sampling:
        return cls(sparse.diags_array(weights, format="csc"), max(len(weights) - 1, 1), "pupil")

    @classmethod
    def of_clusters(cls, weights: Floats, clusters: Integers) -> Sampling:
        count = len(np.unique(clusters))
        if count < 2:
            return cls.of_pupils(weights)
        return cls(sparse.csc_array((weights, clusters, np.arange(len(weights) + 1))), count - 1, "cluster")

    @classmethod
    def of_replicates(cls, weights: Floats, replicate_ratios: Floats, factor: float) -> Sampling:
        """`replicate_ratios` (pupils, replicates) are replicate weights over full weights."""
        deviations = np.sqrt(factor) * weights[:, None] * (replicate_ratios - 1)
        moves = replicate_ratios - 1
        # Rounding takes out the adjustments for non-response, and leaves the units that were drawn.
        signs = np.rint(moves / np.abs(moves).max(axis=1, keepdims=True).clip(min=1e-3)).astype(np.int8, order="C")
        _, firsts, of_pupil = np.unique(signs.view(f"V{signs.shape[1]}").ravel(), True, True)
        ways = signs[firsts].astype(float)
        return cls(sparse.csr_array(deviations).T, max(_contrast_count(ways), 1), "replicate", (ways, of_pupil))

    def of_some(self, chosen: Flags) -> Sampling:
        patterns = self.patterns and (self.patterns[0], self.patterns[1][chosen])
        return replace(self, loadings=self.loadings[:, np.flatnonzero(chosen)], patterns=patterns)

    @property
    def is_simple(self) -> bool:
        """Unweighted, independent pupils, for whom the information is the variance of the gradient."""
        return self.unit == "pupil" and bool(np.ptp(self.loadings.data) < 1e-12)

    def centred(self, unit_totals: Floats, is_transposed: bool = False) -> Floats:
        """For terms that need not sum to 0: each cluster's total about its share of the whole."""
        if self.unit != "cluster":
            return unit_totals
        shares, ones = self.loadings.sum(axis=1) / self.loadings.sum(), np.ones(len(unit_totals))
        spread, summed = (ones, shares) if is_transposed else (shares, ones)
        return (unit_totals - np.outer(spread, summed @ unit_totals)) * np.sqrt(1 + 1 / self.degrees_of_freedom)

    def variances_within(
        self, grouping: Grouping, influences: Floats, references: Floats, weights: Floats
    ) -> GroupVariances:
        """As `group_variances`. A group that is one whole cluster shows no variation between clusters, so its pupils
        are all there is."""
        spread = self.group_variances(grouping, influences, references)
        if self.unit != "pupil":
            by_pupil = Sampling.of_pupils(weights).group_variances(grouping, influences, references)
            is_one_cluster = spread.variances[:, 0] < 1e-5 * by_pupil.variances[:, 0]
            is_one_cluster |= spread.degrees_of_freedom < 1
            for name, values in vars(spread).items():
                values[is_one_cluster] = getattr(by_pupil, name)[is_one_cluster]
        return spread

    def group_variances(self, grouping: Grouping, influences: Floats, references: Floats) -> GroupVariances:
        """`influences` (pupils, figures) come in the grouping's order, `references` (pupils, any) in the cohort's."""
        matrix = self.loadings
        (count, figures), references = (len(grouping.sizes), influences.shape[1]), matrix @ references
        sums, unit_counts = np.zeros((count, 1 + references.shape[1], figures)), np.zeros(count, np.int64)
        pupils, slot_count = grouping.pupils, len(references)
        if self.unit == "pupil":
            # Each total is whole at once, and the kernel need not wait for memory if all is in the grouping's order.
            matrix, pupils, slot_count = matrix[:, pupils], np.arange(len(pupils)), 1
            references, matrix.indices = references.take(matrix.indices, axis=0), np.arange(matrix.nnz)
        _sum_by_unit(
            matrix.indptr.astype(np.int64),
            matrix.indices.astype(np.int64, copy=False),
            matrix.data,
            pupils,
            grouping.starts,
            influences,
            references,
            np.empty((slot_count, figures)),
            np.full((2, len(references)), -1),
            sums,
            unit_counts,
        )
        variances, covariances = sums[:, 0], sums[:, 1:].swapaxes(1, 2)
        df = np.minimum(unit_counts, grouping.sizes) - 1.0
        if self.patterns:
            ways, of_pupil = self.patterns
            members = np.split(of_pupil[grouping.pupils], grouping.starts[1:-1])
            df = np.array([_contrast_count(ways[np.unique(own)]) for own in members], float)
        else:
            variances *= 1 + 1 / np.maximum(df, 1)[:, None]
        return GroupVariances(variances, covariances, df)


def _contrast_count(ways: Floats) -> int:
    """Degrees of freedom: the units that were drawn less their strata, however many replicates were made of them."""
    contrasts = ways - ways[:1]
    products = contrasts.T @ contrasts if len(ways) > ways.shape[1] else contrasts @ contrasts.T
    return int(np.linalg.matrix_rank(products, tol=1e-6, hermitian=True))


@dataclass(frozen=True)
class GroupVariances:
    variances: Floats  # (groups, figures)
    covariances: Floats  # (groups, figures, references)
    degrees_of_freedom: Floats  # (groups,)


@kernel
def _sum_by_unit(
    first_entries: Integers,
    units: Integers,
    loadings: Floats,
    pupils: Integers,
    starts: Integers,
    influences: Floats,
    references: Floats,
    totals: Floats,
    met: Integers,
    sums: Floats,
    unit_counts: Integers,
) -> None:
    """`sums` (groups, 1 + references, figures) gets the units' totals times themselves, and times each reference.
    `met` holds each unit's slot in `totals`, and each slot's unit."""
    figure_count = influences.shape[1]
    for group in range(len(sums)):
        count, end = 0, np.uint64(starts[group + 1])
        for place in range(np.uint64(starts[group]), end):
            pupil = pupils[place]
            for entry in range(np.uint64(first_entries[pupil]), np.uint64(first_entries[pupil + 1])):
                unit, loading = np.uint64(units[entry]), loadings[entry]
                is_new = met[0, unit] < 0
                if is_new:
                    met[0, unit], met[1, count], count = count, unit, count + 1
                slot = np.uint64(met[0, unit])
                for figure in range(figure_count):
                    totals[slot, figure] = (0.0 if is_new else totals[slot, figure]) + loading * influences[
                        place, figure
                    ]
            if len(totals) == 1 or place + np.uint64(1) == end:
                for own in range(count):
                    unit = np.uint64(met[1, own])
                    met[0, unit] = -1
                    for figure in range(figure_count):
                        sums[group, 0, figure] += totals[own, figure] ** 2
                    for reference in range(references.shape[1]):
                        factor = references[unit, reference]
                        for figure in range(figure_count):
                            sums[group, reference + 1, figure] += totals[own, figure] * factor
                unit_counts[group] += count
                count = 0
