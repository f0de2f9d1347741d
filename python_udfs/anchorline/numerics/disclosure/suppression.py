"""Hides small groups, and as few others as will keep a reader from working the small ones out."""

from collections import Counter, defaultdict

import numpy as np

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.groups import Groups, Released
from anchorline.numerics.disclosure.span import Span
from anchorline.numerics.disclosure.ties import tied_sets


def hidden_groups(groups: Groups, minimum: int, released: Released, withheld: Flags | bool = False) -> Flags:
    """`withheld` groups are hidden for a reason of the caller's. A count of zero reveals nobody, and is shown."""
    is_as_released = released.is_hidden | (released.sizes == groups.sizes)
    if minimum == released.minimum and released.is_shown[0] and is_as_released.all():
        return released.is_hidden | withheld

    # A group that will keep its released figures rests on the pupils that it had then.
    sizes_shown = np.where(np.abs(groups.sizes - released.sizes) < minimum, released.sizes, groups.sizes)
    sizes_shown[0] = groups.sizes[0]
    is_small = ((groups.sizes > 0) & (groups.sizes < minimum)) | ((sizes_shown > 0) & (sizes_shown < minimum))
    stays_hidden = _stays_hidden(groups, minimum, released)
    is_forbidden = stays_hidden & np.logical_not(withheld) & (groups.sizes >= minimum)
    is_candidate = ~(is_small | stays_hidden | withheld)
    # What is offered last is what gets hidden: small groups before large, and new ones before those already out.
    order = np.lexsort((-groups.sizes, ~released.is_shown))

    # A sum of published groups tells nothing new, and leaving it out lets more groups tie. Which groups are such sums
    # is a guess at first, corrected until it holds.
    is_sum = is_candidate & groups.are_sums_of(is_candidate)
    while True:
        is_shown = is_sum | _accepted(groups, minimum, order[(is_candidate & ~is_sum)[order]], is_forbidden)
        is_still_sum = is_sum & groups.are_sums_of(is_shown)
        if (is_still_sum == is_sum).all():
            return ~is_shown
        is_sum = is_still_sum


def _accepted(groups: Groups, minimum: int, offered: Integers, is_forbidden: Flags) -> Flags:
    span = Span(groups.counts.tolist(), minimum)
    for group in np.flatnonzero(is_forbidden):
        span.forbid(groups.occupied_cells[group])

    is_accepted = np.zeros_like(is_forbidden)
    is_accepted[offered] = True
    sets = tied_sets(groups, minimum, is_unused=~is_accepted & ~is_forbidden, stands_alone=is_forbidden).tolist()
    waiting = Counter(sets)
    cells: dict[int, list[int]] = defaultdict(list)
    for group in offered.tolist():
        cells[sets[group]] += groups.occupied_cells[group]
        waiting[sets[group]] -= 1
        # Tied groups reveal nothing until the last of them is published.
        if not waiting[sets[group]]:
            is_accepted[group] = span.add_if_safe(cells[sets[group]])
    return is_accepted


def _stays_hidden(groups: Groups, minimum: int, released: Released) -> Flags:
    """Showing a group that was hidden would open up the last release, unless it has clearly outgrown what it was."""
    if minimum < released.minimum or minimum == 1:
        return np.zeros_like(released.is_hidden)
    whole = released.sizes[0] if released.is_shown[0] else released.minimum - 1
    shown_in_grouping = np.bincount(groups.groupings, np.nan_to_num(released.sizes))
    most_it_was = whole - shown_in_grouping[groups.groupings]
    return released.is_hidden & (groups.sizes < most_it_was + minimum)
