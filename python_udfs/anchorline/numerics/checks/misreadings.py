"""Signs that a form's columns are not what they are taken for."""

from collections import Counter

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Bytes, Floats, Integers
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
    if form.is_adaptive:
        return twins
    counts = form.score_totals[..., 0]
    # Twins have values that are equally common.
    sizes = [own.tobytes() for own in np.sort(counts, axis=1)]
    alike = Counter(sizes)
    for column in np.flatnonzero(counts.sum(axis=1) - counts.max(axis=1) >= _FEWEST_UNLIKE).tolist():
        if alike[sizes[column]] > 1:
            text = form.scores[:, column].tobytes()
            values = bytes(sorted(np.flatnonzero(counts[column]).tolist(), key=text.find))
            earlier = seen.setdefault(text.translate(bytes.maketrans(values, bytes(range(len(values))))), column)
            twins[column] = earlier if earlier != column else -1
    return twins


def _turns(scores: Bytes, layout: Places, column_count: int, value_count: int) -> Floats:
    counts, means = _abilities_by_value(scores, layout, column_count, value_count)
    is_common, values = counts >= _FEWEST_WITH_A_VALUE, np.arange(value_count)
    # (columns, a value, any other)
    gaps, noise = means[:, :, None] - means[:, None], 1 / counts.clip(1)
    z = np.where(np.abs(gaps) >= _SMALLEST_GAP, gaps, 0) / np.sqrt(noise[:, :, None] + noise[:, None])
    sides = [
        is_common[:, :, None] & is_common[:, None] & side(values, values[:, None]) for side in (np.less, np.greater)
    ]
    peaks_and_troughs = np.minimum(*(np.where(side, [z, -z], 0).max(axis=3) for side in sides))
    return np.where(is_common.sum(axis=1) >= 3, peaks_and_troughs.max(axis=(0, 2)), np.nan)


def _abilities_by_value(scores: Bytes, layout: Places, column_count: int, value_count: int) -> tuple[Floats, Floats]:
    """(columns, values): the pupils, and their mean ability on the other columns. That comes from reciprocal
    averaging, which assumes no order among the values."""
    is_given = scores != MISSING
    places = layout.astype(np.int32) * value_count + scores * is_given
    entries = 1.0 * is_given.ravel(), places.ravel(), np.arange(len(scores) + 1, dtype=np.int32) * scores.shape[1]
    has = sparse.csr_array(entries, (len(scores), column_count * value_count))
    chosen_by = has.T
    counts = (chosen_by @ np.ones(len(scores))).reshape(column_count, value_count)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    # The commonest value is a first guess at the right one, and the highest another.
    worth = shares + 0.1 * np.arange(value_count)
    for _ in range(_ROUNDS + 1):
        worth -= (worth * shares).sum(axis=1, keepdims=True)
        ability = has @ worth.ravel()
        sums = ((chosen_by @ ability).reshape(counts.shape) - counts * worth) / (ability.std() + 1e-12)
        worth = sums / (counts + 5)
    return counts, sums / counts.clip(1)
