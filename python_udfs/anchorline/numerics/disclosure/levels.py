"""Hides level shares that place nearly everyone in a group, and enough others that no subtraction gives them away.

Two cells that are in the same shown groups get the same multiplier in every combination of those groups. So a hidden
group is safe once one of its cells is *pooled* in this way with other pupils, who are not all as easy to place.
"""

import numpy as np

from anchorline.numerics.arrays import Flags, Integers

# In minimums. A pool this large can be nine tenths in one level and still have the minimum outside it.
_LARGE_POOL = 10


def hidden_levels(
    group_of: Integers, counts: Integers, is_uniform: Flags, is_suppressed: Flags, stays_hidden: Flags, minimum: int
) -> Flags:
    """`group_of` is (groupings, cells), `counts` the pupils in each cell, and the flags are by group."""
    group_of, counts = group_of[:, counts > 0], counts[counts > 0]
    sizes = np.bincount(group_of.ravel(), np.tile(counts, len(group_of)), len(is_uniform))
    if is_uniform[sizes == counts.sum()].any():
        return np.ones_like(is_uniform)

    # What hiding each group would cost, in pupils. A hidden one costs nothing.
    costs = np.where(is_uniform | is_suppressed, 0, sizes)
    # Taken before `stays_hidden` counts, so that a release with the same pupils covers the same cells.
    cell_costs = costs[group_of].sum(axis=0)
    costs[stays_hidden] = 0
    is_mixed = is_uniform[group_of].sum(axis=0) == 0
    for group in np.flatnonzero(is_uniform & ~is_suppressed):
        is_inside = (group_of == group).any(axis=0)
        own = group_of[:, np.where(is_inside, cell_costs, np.inf).argmin(), None]
        is_apart = group_of != own
        while True:
            to_join = (is_apart * (costs[group_of] + costs[own])).sum(axis=0)
            is_pooled = to_join == 0
            is_diluted = is_mixed[is_pooled].any() or counts[is_pooled].sum() >= _LARGE_POOL * minimum
            if is_pooled.all() or (is_diluted and (is_pooled & ~is_inside).any()):
                break
            nearest = np.where(is_pooled, np.inf, to_join).argmin()
            costs[group_of[is_apart[:, nearest], nearest]] = costs[own[is_apart[:, nearest]]] = 0
    return costs == 0
