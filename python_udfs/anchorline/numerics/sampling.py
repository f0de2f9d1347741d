"""How pupils were sampled, and the variance of a sum over them that follows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Floats, Integers


@dataclass(frozen=True)
class Sampling:
    """The variance of a weighted sum of mean-zero terms is the sum over units of (loadings @ terms) squared.

    A unit is a pupil, a cluster or a replicate. Replicates thus need no refit: each is one linear step.
    """

    loadings: sparse.csc_array  # (units, pupils)
    degrees_of_freedom: int
    clusters: Integers | None = None
    is_by_pupil: bool = False

    @classmethod
    def of_pupils(cls, weights: Floats) -> Sampling:
        return cls(sparse.diags_array(weights, format="csc"), len(weights) - 1, is_by_pupil=True)

    @classmethod
    def of_clusters(cls, weights: Floats, clusters: Integers) -> Sampling:
        count = len(np.unique(clusters))
        if count < 2:
            return cls.of_pupils(weights)
        return cls(sparse.csc_array((weights, clusters, np.arange(len(weights) + 1))), count - 1, clusters)

    @classmethod
    def of_replicates(cls, weights: Floats, replicate_ratios: Floats, factor: float) -> Sampling:
        """`replicate_ratios` (pupils, replicates) are replicate weights over full weights."""
        deviations = np.sqrt(factor) * weights[:, None] * (replicate_ratios - 1)
        return cls(sparse.csr_array(deviations).T, replicate_ratios.shape[1] - 1)

    @property
    def is_simple(self) -> bool:
        """Unweighted, independent pupils, for whom the information is the variance of the gradient."""
        return self.is_by_pupil and bool(np.ptp(self.loadings.data) < 1e-12)
