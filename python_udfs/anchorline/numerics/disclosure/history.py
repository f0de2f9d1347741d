"""Every set of a roster's people that a release has shown, laid over today's groups."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from anchorline.numerics.arrays import Flags, Integers

Names = NDArray[np.str_]


@dataclass(frozen=True)
class History:
    """People who are in exactly the same sets are one atom. Sets are only ever added, so their numbers hold."""

    atom_of: Integers  # (people,) 0 for one who is in no set, as is anyone beyond the end
    sets: sparse.csr_array  # (sets, atoms)
    groupings: Names  # (sets,)
    minimum: int  # the lowest that any was shown under

    @classmethod
    def empty(cls, minimum: int) -> "History":
        return cls(np.zeros(0, np.int64), sparse.csr_array((0, 1), dtype=np.int64), np.zeros(0, str), minimum)

    def atoms_of(self, people: Integers) -> Integers:
        return np.r_[self.atom_of, 0][np.minimum(people, len(self.atom_of))]

    @property
    def counts(self) -> Integers:
        return np.bincount(self.atom_of, self.atom_of > 0, self.sets.shape[1]).astype(np.int64)


@dataclass(frozen=True)
class Today:
    """The groups of one grouping do not overlap."""

    people: Integers  # (pupils,) their numbers on the roster
    cell_of: Integers  # (pupils,)
    groups: sparse.csr_array  # (groups, cells)
    groupings: Names  # (groups,)

    @property
    def sizes(self) -> Integers:
        return self.groups @ np.bincount(self.cell_of, minlength=self.groups.shape[1])

    def of_pupils(self, chosen: Flags) -> "Today":
        return Today(self.people[chosen], self.cell_of[chosen], self.groups, self.groupings)


def distinct(keys: Integers) -> tuple[Integers, Integers]:
    """The values that occur, rising, and the place of each key among them. Counting is quicker than sorting."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    occurs = np.bincount(keys) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[keys]


class Overlay:
    """The history's sets and then today's groups, as rows over cells that are fine enough for both."""

    def __init__(self, history: History, today: Today) -> None:
        atoms, cells = np.zeros((2, max(len(history.atom_of), today.people.max(initial=-1) + 1)), np.int64)
        atoms[: len(history.atom_of)], cells[today.people] = history.atom_of, today.cell_of + 1
        width = today.groups.shape[1] + 1
        keys, self.cell_of = distinct(atoms * width + cells)
        nowhere = sparse.csr_array((today.groups.shape[0], 1), dtype=np.int64)
        groups = sparse.hstack([nowhere, today.groups], "csr")[:, keys % width]
        self.rows: sparse.csr_array = sparse.vstack([history.sets[:, keys // width], groups], "csr")
        self.counts: Integers = np.bincount(self.cell_of) * (keys > 0)
        self.is_gone: Flags = keys % width == 0
        self.names: Names = np.r_[history.groupings, today.groupings]
        self.groupings: Integers = np.unique(self.names, return_inverse=True)[1]
        self.sizes: Integers = self.rows @ self.counts
        self.set_count = len(history.groupings)
        self.minimum = history.minimum

    def recorded(self, rows: Integers, minimum: int) -> History:
        """The history, with these of today's rows at its end."""
        rows = np.r_[np.arange(self.set_count), rows]
        sets = sparse.hstack([sparse.csr_array((len(rows), 1), dtype=np.int64), self.rows[rows]], "csr")
        # Sums of random tags tell cells apart as well as their lists of sets would.
        tags = np.random.default_rng(0).integers(2**64, size=len(rows), dtype=np.uint64)
        _, examples, atom_of = np.unique(tags @ sets.astype(np.uint64), return_index=True, return_inverse=True)
        return History(atom_of[1:][self.cell_of], sets[:, examples], self.names[rows], min(minimum, self.minimum))
