"""Everyone whom a cohort's releases have counted, and which of today's pupils they are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anchorline.numerics.arrays import Flags, Floats, Integers

Keys = NDArray[np.uint64]

# Stored in the ledger. A pupil who changes role, or sits both tests of a pre/post study, is on the roster twice.
TOOK_PART, EXEMPT, ABSENT, STRUCK_OUT = range(4)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class People:
    keys: Keys  # (ways, people): each row is one way to recognise them
    roles: Integers
    occasions: Integers  # 1 at a post-test, else 0
    weights: Floats

    def __len__(self) -> int:
        return len(self.roles)

    def marks(self, way: int) -> Keys:
        return self.keys[way] + (4 * self.occasions + self.roles).astype(np.uint64)

    @property
    def marks_in_any_role(self) -> Keys:
        """By the way that does not depend on answers, which is the middle one."""
        return self.keys[len(self.keys) // 2] + self.occasions.astype(np.uint64)

    @property
    def partners(self) -> Integers:
        """Who each is at the other occasion, or -1."""
        partners = np.full(len(self), -1)
        pre, post = (np.flatnonzero((self.roles == TOOK_PART) & (self.occasions == each)) for each in (0, 1))
        if len(pre) and len(post):
            _, first, second = np.intersect1d(self.keys[0, pre], self.keys[0, post], return_indices=True)
            partners[pre[first]], partners[post[second]] = post[second], pre[first]
        return partners


@dataclass(frozen=True)
class Roster(People):
    """People are only ever added, so their numbers hold."""

    batches: Integers  # shared by those whom the same releases counted on the same form; from 1
    is_counted: Flags  # in the last release

    @classmethod
    def empty(cls) -> "Roster":
        none = np.zeros(0, np.int64)
        return cls(np.zeros((1, 0), np.uint64), none, none, np.zeros(0), none, none > 0)

    def numbers_of(self, today: People) -> Integers:
        """Each one's number or -1, by the way that recognises the most. The first way wins a tie."""
        if len(today.keys) != len(self.keys):
            return np.full(len(today), -1)
        order = np.argsort(~self.is_counted, kind="stable")
        found = [np.r_[order, -1][find(today.marks(way), self.marks(way)[order])] for way in range(len(self.keys))]
        return max(found, key=lambda numbers: np.count_nonzero(numbers >= 0))


def find(wanted: Keys, among: Keys) -> Integers:
    """The place of each, or -1. Equal marks are paired off in order."""
    if np.array_equal(wanted, among):
        return np.arange(len(wanted))
    places = np.full(len(wanted), -1)
    if len(among):
        _, own, theirs = np.intersect1d(_made_distinct(wanted), _made_distinct(among), True, return_indices=True)
        places[own] = theirs
    return places


def _made_distinct(marks: Keys) -> Keys:
    order = np.argsort(marks, kind="stable")
    repeats = np.empty(len(marks), np.uint64)
    repeats[order] = np.arange(len(marks)) - np.searchsorted(marks[order], marks[order])
    return marks + repeats * _ODD
