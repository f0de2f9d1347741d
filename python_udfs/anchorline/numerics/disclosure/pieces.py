"""Turns the sets of many releases into a few groupings, so that the twentieth is as quick to judge as the first.

A set less an earlier one inside it reveals just what the set does. While pupils only arrive, those *pieces* do not
overlap, and all releases of a grouping make one grouping.
"""

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.groups import Groups
from anchorline.numerics.disclosure.suppression import accepted_groups


def safe_rows(
    sets: sparse.csr_array,
    counts: Integers,
    groupings: Integers,
    out: Integers,
    offered: Integers,
    minimum: int,
    forbidden: Integers | None = None,
) -> Flags:
    """Which `offered` rows can be shown beside those that are `out`, with no `forbidden` row among their sums."""
    is_safe = np.zeros(len(groupings), bool)
    if not len(offered) or (forbidden is None and counts[counts > 0].min() >= minimum):
        is_safe[offered] = True
        return is_safe
    # What is offered last is what gets hidden.
    offered = offered[np.argsort(-(sets @ counts)[offered], kind="stable")]
    rows = np.r_[out, offered, forbidden if forbidden is not None else out[:0]]
    sets, counts = sets[rows][:, np.flatnonzero(counts)], counts[counts > 0]
    pieces = _pieces(*apart(sets, counts, groupings[rows]), len(out))
    sizes = pieces @ np.resize(counts, pieces.shape[1])
    places = np.arange(len(rows))
    is_out, is_forbidden = places < len(out), places >= len(out) + len(offered)
    is_offered = ~is_out & ~is_forbidden

    is_accepted = sizes == 0
    used = np.flatnonzero(np.where(is_offered, sizes >= minimum, sizes > 0))
    if is_offered[used].any():
        groups = _as_groupings(pieces[used], counts)
        flags = (
            np.r_[flag[used], np.zeros(len(groups.sizes) - len(used), bool)]
            for flag in (is_out, is_offered, is_forbidden)
        )
        is_accepted[used] = accepted_groups(groups, minimum, *flags)[: len(used)]
    is_safe[offered] = is_accepted[is_offered]
    return is_safe


def apart(sets: sparse.csr_array, counts: Integers, groupings: Integers) -> tuple[sparse.csr_array, Integers]:
    """With a copy of the cells for each grouping, so that only sets of the same grouping overlap."""
    copies = groupings.max(initial=0) + 1
    columns = sets.indices + np.repeat(groupings, np.diff(sets.indptr)) * len(counts)
    return sparse.csr_array((sets.data, columns, sets.indptr), (len(groupings), copies * len(counts))), np.tile(
        counts, copies
    )


def _pieces(sets: sparse.csr_array, counts: Integers, out_count: int) -> sparse.csr_array:
    """Each set less the largest earlier one inside it, among the first `out_count`."""
    sizes = sets @ counts
    shared = sparse.coo_array((sets * counts) @ sets[:out_count].T)
    outer, inner = shared.coords
    is_inside = (inner < outer) & (shared.data == sizes[inner])
    outer, inner = outer[is_inside], inner[is_inside]
    order = np.lexsort((-sizes[inner], outer))
    largest = order[np.unique(outer[order], return_index=True)[1]]
    parents = sparse.csr_array((np.ones(len(largest), np.int64), (outer[largest], inner[largest])), (len(sizes),) * 2)
    return sparse.csr_array(sets - parents @ sets)


def _as_groupings(pieces: sparse.csr_array, counts: Integers) -> Groups:
    """The pieces, then the rest of each grouping. A piece that overlaps an earlier one goes a layer down."""
    piece, column = pieces.nonzero()
    layers = []
    while len(piece):
        first = np.full(pieces.shape[1], pieces.shape[0])
        np.minimum.at(first, column, piece)
        is_placed = ~np.isin(piece, piece[first[column] < piece])
        layer = np.full(pieces.shape[1], -1)
        layer[column[is_placed]] = piece[is_placed]
        layers.append(layer.reshape(-1, len(counts)))
        piece, column = piece[~is_placed], column[~is_placed]
    group_of = np.concatenate(layers)
    group_of = group_of[(group_of >= 0).any(axis=1)]
    rests = pieces.shape[0] + np.arange(len(group_of))[:, None]
    return Groups.of_cells(np.where(group_of < 0, rests, group_of), counts)
