"""The pupils of a cohort, divided into groups."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Integers


@dataclass(frozen=True)
class Grouping:
    labels: Integers  # (groups,) those that have pupils, rising
    pupils: Integers  # group by group
    starts: Integers  # (groups + 1,)

    @classmethod
    def by(cls, labels: Integers) -> Grouping:
        """From each pupil's label; a pupil with a negative one is in no group."""
        sizes = np.bincount(labels + 1)
        # NumPy sorts short integers by radix.
        order = np.argsort((labels + 1).astype(np.min_scalar_type(len(sizes))), kind="stable")
        present = np.flatnonzero(sizes[1:])
        return cls(present, order[sizes[0] :], np.r_[0, sizes[1:][present].cumsum()])

    @property
    def sizes(self) -> Integers:
        return np.diff(self.starts)
