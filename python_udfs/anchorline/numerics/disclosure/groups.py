"""A cohort's groups, as sets of cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Groups:
    """Each cell is in exactly one group of each grouping."""

    membership: sparse.csr_array  # (groups, cells), of 0 and 1
    groupings: Integers  # (groups,) numbered from 0
    counts: Integers  # (cells,) pupils

    @classmethod
    def of_cells(cls, group_of: Integers, counts: Integers) -> "Groups":
        grouping, cell = np.indices(group_of.shape).reshape(2, -1)
        groupings = np.zeros(group_of.max() + 1, np.int64)
        groupings[group_of.ravel()] = grouping
        return cls(sparse.csr_array((np.ones(len(cell), np.int64), (group_of.ravel(), cell))), groupings, counts)

    @cached_property
    def group_of(self) -> Integers:
        """(groupings, cells)"""
        group, cell = self.membership.nonzero()
        group_of = np.zeros((self.groupings.max() + 1, len(self.counts)), np.int64)
        group_of[self.groupings[group], cell] = group
        return group_of

    @cached_property
    def sizes(self) -> Integers:
        return self.membership @ self.counts

    @cached_property
    def occupied_cells(self) -> list[list[int]]:
        occupied = sparse.csr_array(self.membership * (self.counts > 0))
        occupied.eliminate_zeros()
        cells, starts = occupied.indices.tolist(), occupied.indptr.tolist()
        return [cells[starts[group] : starts[group + 1]] for group in range(len(self.groupings))]

    @cached_property
    def nesting(self) -> tuple[Integers, Integers]:
        """Every pair of a group and another that it holds entirely."""
        shared = sparse.coo_array((self.membership * self.counts) @ self.membership.T)
        outer, inner = shared.coords
        is_nested = (shared.data == self.sizes[inner]) & (shared.data > 0) & (outer != inner)
        return outer[is_nested], inner[is_nested]

    def totals_inside(self, values: Floats | Integers) -> Floats:
        """(groups, groupings): the sum of the values of the groups that each holds."""
        outer, inner = self.nesting
        totals = np.zeros((len(self.groupings), self.groupings.max() + 1))
        np.add.at(totals, (outer, self.groupings[inner]), values[inner])
        return totals

    def are_sums_of(self, is_part: Flags) -> Flags:
        """Whether each group is made up of two or more of these parts, from one grouping."""
        is_filled = self.totals_inside(self.sizes * is_part) == self.sizes[:, None]
        return (is_filled & (self.totals_inside(is_part.astype(np.int64)) > 1)).any(axis=1)
