"""Which groups keep their released figures, so that comparing two releases does not point at a few pupils."""

import numpy as np

from anchorline.numerics.arrays import Flags
from anchorline.numerics.disclosure.groups import Groups, Released


def kept_groups(groups: Groups, minimum: int, released: Released, is_hidden: Flags) -> Flags:
    """The whole cohort is never kept: late files must reach it."""
    can_be_kept = released.is_shown & ~is_hidden
    change = np.where(can_be_kept, np.abs(groups.sizes - released.sizes), 0)
    changed_a_little = (change > 0) & (change < minimum)
    if not changed_a_little.any() and not (released.kept_any and change[0] == 0):
        return np.zeros_like(is_hidden)

    can_be_kept[0] = changed_a_little[0] = False
    # Unchanged groups are kept too, or the ones that stood still would be the ones that changed.
    is_kept = can_be_kept & (change < minimum)

    # An outer group less its updated inner groups is its kept inner groups, as they are now.
    unseen = groups.totals_inside(change * changed_a_little)
    is_kept |= can_be_kept & ((unseen > 0) & (unseen < minimum)).any(axis=1)

    # The same goes for the whole cohort, so a kept group must not be the only one of its grouping left to subtract.
    for grouping in np.unique(groups.groupings[changed_a_little]):
        is_member = groups.groupings == grouping
        updated = np.flatnonzero(is_member & can_be_kept & ~is_kept)
        if (is_member & (is_kept | is_hidden)).sum() == 1 and len(updated):
            is_kept[updated[np.argmin(change[updated])]] = True
    return is_kept
