"""Hides level shares that place nearly everyone in a group, and enough others that no subtraction gives them away."""

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.disclosure.groups import Groups
from anchorline.numerics.disclosure.history import History
from anchorline.numerics.disclosure.pieces import safe_rows


def places_nearly_everyone(largest_shares: Floats, sizes: Floats | Integers, minimum: int) -> Flags:
    return (largest_shares >= 0.9 - 1e-9) & ((1 - largest_shares) * sizes < minimum - 1e-9)


def would_uncover(
    history: History, earlier_count: int, were_hidden: Integers, shown: Integers, is_uniform: Flags, minimum: int
) -> Flags:
    """Whether the shares of each `shown` set, with those of earlier releases, would give hidden shares away.

    Sets are numbered as in the history, whose first `earlier_count` were out before today.
    """
    out = np.setdiff1d(np.arange(earlier_count), were_hidden)
    forbidden = np.setdiff1d(np.r_[were_hidden, shown[is_uniform]], out)
    if not earlier_count or not len(forbidden):
        return np.zeros_like(is_uniform)
    offered = np.setdiff1d(shown, np.r_[out, forbidden])
    groupings = np.unique(history.groupings, return_inverse=True)[1]
    is_safe = safe_rows(history.sets, history.counts, groupings, out, offered, minimum, forbidden)
    is_safe[out] = True
    return ~is_safe[shown]


def hidden_levels(
    groups: Groups, level_shares: Floats, is_uniform: Flags, is_suppressed: Flags, stays_hidden: Flags, minimum: int
) -> Flags:
    """`level_shares` is (groups, levels). Uniform groups are those whose shares place nearly everyone."""
    if is_uniform[groups.sizes == groups.counts.sum()].any():
        return np.ones_like(is_uniform)

    group_of, sizes = groups.group_of[:, groups.counts > 0], groups.sizes
    # What hiding each group would cost, in pupils. A hidden one costs nothing.
    costs = np.where(is_uniform | is_suppressed, 0, sizes)
    # Taken before `stays_hidden` counts, so that a release with the same pupils covers the same cells.
    cell_costs = costs[group_of].sum(axis=0)
    costs[stays_hidden] = 0
    to_cover = np.flatnonzero(is_uniform & ~is_suppressed)
    while True:
        for group in to_cover.tolist():
            _cover(group, group_of, costs, cell_costs)
        to_cover = _beside_uniform_remainders(groups, level_shares * sizes[:, None], costs > 0, minimum)
        if not len(to_cover):
            return costs == 0


def _cover(group: int, group_of: Integers, costs: Integers, cell_costs: Integers) -> None:
    """Hides a group, and the cheapest others that keep one of its cells apart from a cell outside it.

    Two cells that are in the same shown groups get the same multiplier in every combination of those groups.
    """
    is_inside = (group_of == group).any(axis=0)
    own = group_of[:, np.where(is_inside, cell_costs, np.inf).argmin(), None]
    is_apart = group_of != own
    nearest = np.where(is_inside, np.inf, (is_apart * (costs[group_of] + costs[own])).sum(axis=0)).argmin()
    costs[group_of[is_apart[:, nearest], nearest]] = costs[own[is_apart[:, nearest]]] = 0


def _beside_uniform_remainders(groups: Groups, level_counts: Floats, is_shown: Flags, minimum: int) -> Integers:
    """For each shown group whose hidden parts together place nearly everyone, the smallest shown group inside it."""
    sizes, groupings = groups.sizes, groups.groupings
    outer, inner = groups.nesting
    is_part = is_shown[outer] & (groups.totals_inside(sizes)[outer, groupings[inner]] == sizes[outer])
    outer, inner = outer[is_part], inner[is_part]

    # A hidden group counts in the smallest shown one that holds it. Larger remainders are sums of those.
    pairs = np.lexsort((outer, sizes[outer]))
    pairs = pairs[~is_shown[inner[pairs]]]
    hidden, firsts = np.unique(inner[pairs], return_index=True)
    owners = outer[pairs[firsts]]
    _, examples, remainders = np.unique(owners * len(sizes) + groupings[hidden], return_index=True, return_inverse=True)
    adding = sparse.csr_array((np.ones(len(hidden)), (remainders, hidden)), (len(examples), len(sizes)))
    pupils = adding @ sizes
    is_uniform = places_nearly_everyone((adding @ level_counts).max(axis=1) / pupils, pupils, minimum)

    chosen = []
    for example in examples[is_uniform]:
        inside = inner[(outer == owners[example]) & is_shown[inner] & (sizes[inner] < sizes[outer])]
        # A sibling joins this very remainder, so it comes before a smaller group of another grouping.
        chosen += inside[np.lexsort((sizes[inside], groupings[inside] != groupings[hidden[example]]))[:1]].tolist()
    return np.unique(np.array(chosen, np.int64))
