"""Groups that a revealing combination could only use together, and that can therefore be judged as one.

Take two groups of one grouping, and cells that are alike in every other grouping. A combination that gives the two
groups different multipliers is non-zero on one side of each such set of cells. If the smaller sides add up to the
minimum, it isolates too many pupils to matter. Tying groups makes more cells alike, so ties snowball, and a grouping
that cuts freely across the others ends as a single set. Elimination would fill in badly on just those.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.groups import Groups


def tied_sets(groups: Groups, minimum: int, is_unused: Flags, stands_alone: Flags) -> Integers:
    """The number of each group's set. Unused groups start as one set, since each has the multiplier zero."""
    is_occupied = groups.counts > 0
    counts = groups.counts[is_occupied]
    group_of = groups.group_of[:, is_occupied]

    sets = np.unique(np.where(is_unused, -1, np.arange(len(is_unused))), return_inverse=True)[1]
    # Sums of random tags tell cells apart as well as their lists of sets would.
    tags = np.random.default_rng(0).integers(2**64, size=len(sets), dtype=np.uint64)
    while len(counts):
        set_count = sets.max() + 1
        for own in group_of:
            can_tie = ~stands_alone[own]
            likeness = tags[sets[group_of]].sum(axis=0) - tags[sets[own]]
            ties = _ties(likeness[can_tie], sets[own][can_tie], counts[can_tie], minimum, len(sets))
            sets = np.unique(csgraph.connected_components(ties, directed=False)[1][sets], return_inverse=True)[1]
        if sets.max() + 1 > 0.99 * set_count:
            break
    return sets


def _ties(likeness: Integers, sets: Integers, counts: Integers, minimum: int, size: int) -> sparse.csr_array:
    """Among like cells, each set is compared with the largest set only, which is cheap and finds most ties."""
    largest_first = np.argsort(-np.bincount(sets, counts, size), kind="stable")
    rank = np.argsort(largest_first)
    _, row = np.unique(likeness, return_inverse=True)
    pupils = sparse.csr_array((counts, (row, rank[sets])), (row.max(initial=0) + 1, size))
    pupils.sum_duplicates()
    first = np.repeat(pupils.indptr[:-1], np.diff(pupils.indptr))
    pairs = largest_first[pupils.indices], largest_first[pupils.indices[first]]
    return sparse.csr_array((np.minimum(pupils.data, pupils.data[first]), pairs), (size, size)) >= minimum
