"""Signs that a form's columns are not what they are taken for."""

import numpy as np

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.design.responses import MISSING, Form, Places

_FEWEST_WITH_A_VALUE = 10
_FEWEST_UNLIKE = 20
_SMALLEST_GAP = 0.25  # SDs of ability
_ROUNDS = 8


def turns(form: Form) -> Floats:
    """How surely ability rises and falls again over each column's values, as a z. NaN for under three values.

    It rises all the way with a score, but peaks at the right one among options.
    """
    top = int((form.scores + np.uint8(1)).max(initial=0))  # MISSING wraps round to 0
    if top < 3:
        return np.full(len(form.items), np.nan)
    found = _turns(form.scores, form.layout, len(form.items), top)
    if top == 3:
        return found
    # Where 0 stands for no answer, skipping can drown the other differences.
    answered = np.where(form.scores == 0, np.uint8(MISSING), form.scores)
    return np.fmax(found, _turns(answered, form.layout, len(form.items), top))


def twin_columns(form: Form) -> Integers:
    """For each column an earlier one that divides the pupils in just the same way, or -1."""
    twins, seen = np.full(len(form.items), -1), dict[bytes, int]()
    for column, scores in enumerate(() if form.is_adaptive else np.ascontiguousarray(form.scores.T)):
        counts = np.bincount(scores, minlength=MISSING + 1)[:MISSING]
        if counts.sum() - counts.max() >= _FEWEST_UNLIKE:
            text = scores.tobytes()
            values = bytes(sorted(np.flatnonzero(counts).tolist(), key=text.find))
            earlier = seen.setdefault(text.translate(bytes.maketrans(values, bytes(range(len(values))))), column)
            twins[column] = earlier if earlier != column else -1
    return twins


@kernel
def _turns(scores: Bytes, layout: Places, column_count: int, value_count: int) -> Floats:
    """Ability comes from reciprocal averaging, which assumes no order among the values."""
    pupil_count, slot_count = scores.shape
    worth, counts = np.zeros((column_count, value_count)), np.zeros((column_count, value_count))
    ability = np.zeros(pupil_count)
    for step in range(_ROUNDS + 2):
        sums = np.zeros((column_count, value_count))
        for pupil in range(pupil_count):
            row, own_ability = pupil % len(layout), ability[pupil]
            for slot in range(slot_count):
                if scores[pupil, slot] != MISSING:
                    place = layout[row, slot], scores[pupil, slot]
                    if step == 0:
                        counts[place] += 1
                    sums[place] += own_ability - worth[place]
        if step == _ROUNDS + 1:
            break
        for column in range(column_count):
            total = max(counts[column].sum(), 1)
            # The commonest value is a first guess at the right one, and the highest another.
            guess = counts[column] / total + 0.1 * np.arange(value_count)
            own = guess if step == 0 else sums[column] / (counts[column] + 5)
            worth[column] = own - (own * counts[column]).sum() / total
        for pupil in range(pupil_count):
            row, own_ability = pupil % len(layout), 0.0
            for slot in range(slot_count):
                if scores[pupil, slot] != MISSING:
                    own_ability += worth[layout[row, slot], scores[pupil, slot]]
            ability[pupil] = own_ability
        spread = ability.std() + 1e-12
        ability /= spread
        worth /= spread

    found = np.full(column_count, np.nan)
    for column in range(column_count):
        values = np.flatnonzero(counts[column] >= _FEWEST_WITH_A_VALUE)
        sizes, means = counts[column][values], sums[column][values] / counts[column][values]
        for middle in range(1, len(values) - 1):
            gaps = means[middle] - means
            z = np.where(np.abs(gaps) >= _SMALLEST_GAP, gaps / np.sqrt(1 / sizes[middle] + 1 / sizes), 0)
            peak, trough = min(z[:middle].max(), z[middle + 1 :].max()), -max(z[:middle].min(), z[middle + 1 :].min())
            found[column] = max(peak, trough, 0 if middle == 1 else found[column])
    return found
