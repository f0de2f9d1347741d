"""Accepts groups in turn, for as long as no reader could work out a few pupils from them."""

from collections import Counter, defaultdict

import numpy as np

from anchorline.numerics.arrays import Flags
from anchorline.numerics.disclosure.groups import Groups
from anchorline.numerics.disclosure.span import Span
from anchorline.numerics.disclosure.ties import tied_sets


def accepted_groups(groups: Groups, minimum: int, is_out: Flags, is_offered: Flags, is_forbidden: Flags) -> Flags:
    """Groups are taken in the order of their numbers, and those that are out already come first."""
    # A sum of published groups tells nothing new, and leaving it out lets more groups tie. Which groups are such sums
    # is a guess at first, corrected until it holds.
    is_sum = (is_out & groups.are_sums_of(is_out)) | (is_offered & groups.are_sums_of(is_out | is_offered))
    while True:
        is_shown = is_sum | _accepted(groups, minimum, is_out, (is_out | is_offered) & ~is_sum, is_forbidden)
        is_still_sum = is_sum & groups.are_sums_of(is_shown)
        if (is_still_sum == is_sum).all():
            return is_shown
        is_sum = is_still_sum


def _accepted(groups: Groups, minimum: int, is_out: Flags, is_used: Flags, is_forbidden: Flags) -> Flags:
    span = Span(groups.counts.tolist(), minimum)
    for group in np.flatnonzero(is_forbidden).tolist():
        span.forbid(groups.occupied_cells[group])

    is_accepted = is_used.copy()
    sets = tied_sets(groups, minimum, is_unused=~is_used & ~is_forbidden, stands_alone=is_forbidden).tolist()
    waiting = Counter(sets)
    cells: dict[int, list[int]] = defaultdict(list)
    for group in np.flatnonzero(is_used).tolist():
        cells[sets[group]] += groups.occupied_cells[group]
        waiting[sets[group]] -= 1
        # Tied groups reveal nothing until the last of them is published.
        if waiting[sets[group]]:
            continue
        if is_out[group]:
            span.add(cells[sets[group]])
        else:
            is_accepted[group] = span.add_if_safe(cells[sets[group]])
    return is_accepted
