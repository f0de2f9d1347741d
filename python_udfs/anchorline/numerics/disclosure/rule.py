"""The one rule: no sum or difference of the sets ever shown, and those about to be, isolates a few pupils."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.history import History, Overlay, Today, distinct
from anchorline.numerics.disclosure.pieces import apart, safe_rows

WHOLE = "all"


@dataclass(frozen=True)
class Verdict:
    """Arrays are (groups,)."""

    is_shown: Flags
    has_earlier_members: Flags
    sizes: Integers  # of the members that it is shown with, or else of today's
    set_numbers: Integers  # in `history`; -1 for a group that is hidden or empty
    history: History
    is_exposing: bool = False  # whether the whole, which is shown regardless, isolates a few who went or came back


def judge(
    history: History,
    today: Today,
    minimum: int,
    may_be_new: Flags | bool = True,
    may_fall_back: Flags | bool = True,
    is_count: bool = False,
) -> Verdict:
    """Each group is offered with today's members, and failing that with those of a set that is out already.

    The grouping WHOLE is shown in any case, unless the figure `is_count`, which needs no data on those who have gone.
    """
    overlay = Overlay(history, today)
    first = overlay.set_count
    own, sizes = first + np.arange(len(today.groupings)), overlay.sizes[first:]
    distances, nearest, may_stand_in = _nearest_sets(overlay, is_count)
    is_whole = (today.groupings == WHOLE) & (sizes >= minimum) & (not is_count)

    is_new = (distances >= minimum) & (sizes >= minimum)
    is_accepted = _accepted(overlay, own[is_new & is_whole], own[is_new & ~is_whole & may_be_new], minimum)[first:]
    rows = np.select([distances == 0, is_accepted | is_whole], [nearest, own], -1)
    rows[sizes < minimum] = -1
    falls_back = (rows < 0) & (sizes > 0) & may_stand_in & may_fall_back
    falls_back &= np.r_[overlay.sizes, 0][nearest] >= minimum
    rows[falls_back] = nearest[falls_back]
    rows[falls_back & _overlaps(overlay, rows)] = -1
    if minimum > history.minimum:
        # What is out cannot be taken back, but this release by itself can keep to the higher minimum.
        no_rows = np.zeros(0, np.int64)
        rows[~safe_rows(overlay.rows, overlay.counts, overlay.groupings, no_rows, rows[rows >= 0], minimum)[rows]] = -1

    added = rows[rows >= first]
    # Admission has seen to it that the whole is safe, if it is all who were ever shown and some more.
    has_only_grown = may_stand_in & (np.r_[overlay.sizes, 0][nearest] == history.counts.sum())
    whole = own[is_whole & (distances > 0) & ~has_only_grown & (first > 0)]
    return Verdict(
        is_shown=(rows >= 0) | ((sizes == 0) & is_count),
        has_earlier_members=falls_back & (rows >= 0),
        sizes=np.where(rows >= 0, overlay.sizes[rows], sizes),
        set_numbers=np.where(rows >= first, first + np.searchsorted(added, rows), rows),
        history=overlay.recorded(added, minimum),
        is_exposing=not _accepted(overlay, whole[:0], whole, minimum)[whole].all(),
    )


def counted_members(today: Today, verdict: Verdict) -> tuple[Integers, Integers]:
    """Each pupil's cell, and each cell's group in each grouping: -1 for pupils whom their group does not count yet."""
    atom_of = verdict.history.atoms_of(today.people)
    atom_count = verdict.history.sets.shape[1]
    keys, cell_of = distinct(today.cell_of * atom_count + atom_of)
    groupings = np.unique(today.groupings, return_inverse=True)[1]
    group_of = np.full((groupings.max() + 1, len(keys)), -1)
    group, cell = today.groups[:, keys // atom_count].nonzero()
    group_of[groupings[group], cell] = np.where(verdict.has_earlier_members[group], -1, group)
    held = np.flatnonzero(verdict.has_earlier_members)
    row, cell = verdict.history.sets[verdict.set_numbers[held]][:, keys % atom_count].nonzero()
    group_of[groupings[held[row]], cell] = held[row]
    order = np.lexsort(group_of)
    is_first = np.r_[True, np.diff(group_of[:, order]).any(axis=0)]
    return (is_first.cumsum() - 1)[np.argsort(order)][cell_of], group_of[:, order[is_first]]


def _accepted(overlay: Overlay, also_out: Integers, offered: Integers, minimum: int) -> Flags:
    out = np.r_[np.arange(overlay.set_count), also_out]
    return safe_rows(overlay.rows, overlay.counts, overlay.groupings, out, offered, minimum)


def _nearest_sets(overlay: Overlay, is_count: bool) -> tuple[Integers, Integers, Flags]:
    """For each group: by how many pupils it differs from the nearest earlier set of its grouping, that set or -1,
    and whether the set is near enough to stand for it."""
    first, sizes = overlay.set_count, overlay.sizes
    rows, counts = apart(overlay.rows, overlay.counts, overlay.groupings)
    shared = sparse.coo_array((rows[first:] * counts) @ rows[:first].T)
    group, earlier = shared.coords
    distance = sizes[first + group] + sizes[earlier] - 2 * shared.data
    order = np.lexsort((earlier, distance, group))
    best = order[np.unique(group[order], return_index=True)[1]]

    distances, nearest, is_near = np.full(len(sizes) - first, 2**40), np.full(len(sizes) - first, -1), sizes[first:] < 0
    group, earlier, common = group[best], earlier[best], shared.data[best]
    distances[group], nearest[group] = distance[best], earlier
    is_whole = is_count | (overlay.rows @ (overlay.counts * overlay.is_gone) == 0)[earlier]
    # It must hold most of the group, and hardly anyone else.
    is_near[group] = is_whole & (2 * common >= sizes[first + group]) & (10 * common >= 9 * sizes[earlier])
    return distances, nearest, is_near


def _overlaps(overlay: Overlay, rows: Integers) -> Flags:
    """Whether each of these rows shares a pupil with another of its grouping. A row of -1 is none."""
    chosen = rows[rows >= 0]
    members, _ = apart(overlay.rows[chosen], overlay.counts, overlay.groupings[chosen])
    overlaps = np.zeros(len(rows), bool)
    overlaps[rows >= 0] = members @ (members.sum(axis=0) > 1) > 0
    return overlaps
