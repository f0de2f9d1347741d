"""Admits late pupils in batches, so that no two releases of a whole cohort or form differ by only a few."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.history import distinct
from anchorline.numerics.disclosure.roster import STRUCK_OUT, TOOK_PART, People, Roster, find


@dataclass(frozen=True)
class Admission:
    numbers: Integers  # each of today's people on the new roster; -1 for one who is left out
    is_waiting: Flags  # left out, or still counted as absent or exempt
    roster: Roster
    exposed_count: int  # released pupils who are gone, where that singles out a few
    is_replaced: bool  # most released pupils are gone, and others have come in their place
    reweighted_count: int


def admit(today: People, forms: Integers, is_out: Flags, earlier: Roster, minimum: int) -> Admission:
    """Those who are `is_out` need no batch: there is no release to compare with, or it counted them unrecorded."""
    numbers = earlier.numbers_of(today)
    batches = np.r_[earlier.batches, 0][numbers]
    is_late = ~np.r_[earlier.is_counted, False][numbers]
    partners = today.partners
    paired = np.flatnonzero(partners >= 0)

    def of_partner(values: Integers | Flags) -> Integers:
        """One more than the partner's value, or 0 for a pupil without one."""
        found = np.zeros(len(today), np.int64)
        found[paired] = values[partners[paired]] + 1
        return found

    traits = [today.roles, today.occasions, batches, forms * is_late, is_out & is_late]
    kinds = _numbered(*traits, *map(of_partner, traits[2:]), of_partner(is_late))
    # A pupil who comes back, or whose other test is out already, is thereby told apart from the rest of that batch.
    split = np.where(batches > 0, batches, np.maximum(of_partner(batches) - 1, 0))
    is_waiting = _waiting(is_late & ~is_out, kinds, split, partners, np.bincount(earlier.batches, minlength=1), minimum)

    is_gone = earlier.is_counted.copy()
    is_gone[numbers[numbers >= 0]] = False
    numbers[is_waiting] = -1
    if is_waiting.any() and len(stayed_away := np.flatnonzero(is_gone & (earlier.roles != TOOK_PART))):
        places = find(today.marks_in_any_role[is_waiting], earlier.marks_in_any_role[stayed_away])
        numbers[is_waiting] = np.r_[stayed_away, -1][places]
    is_new = (numbers < 0) & ~is_waiting
    numbers[is_new] = len(earlier) + np.arange(is_new.sum())

    is_gone &= earlier.roles == TOOK_PART
    gone = np.bincount(earlier.batches, is_gone)
    is_exposed = (
        is_gone & (_is_few(gone, minimum) | _is_few(np.bincount(earlier.batches) - gone, minimum))[earlier.batches]
    )
    took_part = (earlier.is_counted & (earlier.roles == TOOK_PART)).sum()
    is_replaced = 2 * min(is_gone.sum(), (is_late & (today.roles == TOOK_PART)).sum()) > took_part

    is_admitted = ~is_waiting
    standing = _numbered(np.where(is_late, kinds + 1, 0), of_partner(is_admitted) == 2)
    roster = _extended(earlier, today, numbers, is_admitted, standing, is_exposed)
    # A first release's few unpaired pupils come into view as part of the next such batch.
    is_unpaired = is_admitted & (of_partner(is_admitted) < 2) & (today.roles == TOOK_PART)
    for occasion in np.unique(today.occasions[paired]):
        own = np.flatnonzero(is_unpaired & (today.occasions == occasion))
        if is_late[own].any():
            joined = roster.batches[numbers[own]]
            roster.batches[numbers[own[_is_few(np.bincount(joined), minimum)[joined]]]] = joined[is_late[own]][0]
    reweighted_count = _reweighted_count(today, earlier, np.where(is_late, -1, numbers))
    return Admission(numbers, is_waiting, roster, int(is_exposed.sum()), bool(is_replaced), reweighted_count)


def _reweighted_count(today: People, earlier: Roster, numbers: Integers) -> int:
    """The released pupils whose weight has changed, beyond any factor that is common to their occasion."""
    count = 0
    for occasion in (0, 1):
        own = (numbers >= 0) & (today.roles == TOOK_PART) & (today.occasions == occasion)
        if len(ratios := today.weights[own] / earlier.weights[numbers[own]]) and ratios.min() < ratios.max():
            count += int(np.count_nonzero(np.abs(ratios / np.median(ratios) - 1) > 1e-6))
    return count


def _waiting(
    may_wait: Flags, kinds: Integers, split: Integers, partners: Integers, batch_sizes: Integers, minimum: int
) -> Flags:
    """Each kind must bring the minimum, and leave none or the minimum behind in the batch that it splits."""
    is_coming = may_wait.copy()
    while True:
        must_wait = is_coming & _is_few(np.bincount(kinds, is_coming), minimum)[kinds]
        if not must_wait.any():
            left = batch_sizes - np.bincount(split, is_coming, len(batch_sizes)).astype(int)
            for batch in np.flatnonzero(_is_few(left, minimum)):
                must_wait[np.flatnonzero(is_coming & (split == batch))[left[batch] - minimum :]] = True
        if not must_wait.any():
            return may_wait & ~is_coming
        is_coming &= ~must_wait & ~np.r_[must_wait, False][partners]


def _extended(
    earlier: Roster, today: People, numbers: Integers, is_admitted: Flags, standing: Integers, is_exposed: Flags
) -> Roster:
    size = max(len(earlier), numbers.max(initial=-1) + 1)
    keys, is_counted = np.zeros((len(today.keys), size), np.uint64), np.zeros(size, bool)
    roles, occasions, batches, standings = np.zeros((4, size), np.int64)
    known, admitted = np.s_[: len(earlier)], numbers[is_admitted]
    if len(keys) == len(earlier.keys):
        keys[:, known] = earlier.keys
    # Once their going has been accepted, it would help nobody to hide every group that they were in.
    roles[known] = np.where(is_exposed, STRUCK_OUT, earlier.roles)
    occasions[known], batches[known] = earlier.occasions, earlier.batches
    keys[:, admitted], roles[admitted] = today.keys[:, is_admitted], today.roles[is_admitted]
    occasions[admitted], standings[admitted] = today.occasions[is_admitted], standing[is_admitted]
    weights = np.r_[earlier.weights, np.ones(size - len(earlier))]
    weights[admitted] = today.weights[is_admitted]
    is_counted[numbers[numbers >= 0]] = True
    return Roster(keys, roles, occasions, weights, 1 + _numbered(batches, standings, is_counted), is_counted)


def _is_few(counts: np.ndarray, minimum: int) -> Flags:
    return (counts > 0) & (counts < minimum)


def _numbered(*traits: Integers | Flags) -> Integers:
    """The same number, from 0, for those who agree in every trait."""
    numbers = np.zeros(len(traits[0]), np.int64)
    for trait in traits:
        if len(trait) and trait.min() < trait.max():
            _, numbers = distinct(numbers * (int(trait.max()) + 1) + trait)
    return numbers
