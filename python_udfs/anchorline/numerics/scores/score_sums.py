"""Sums over the pupils who have stand-ins, which need no pupil's own posterior."""

import numpy as np
from scipy import sparse

from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers, kernel
from anchorline.numerics.calibration.stand_ins import StandIns, stand_ins
from anchorline.numerics.design.responses import Form
from anchorline.numerics.item_models.items import Items


def shared_stand_ins(form: Form, items: Items) -> tuple[StandIns | None, Flags]:
    """Those that are fewer than their pupils, who then answered the whole form. And who the other pupils are."""
    first, is_alone = next(stand_ins(form, items), None), np.ones(len(form.scores), bool)
    if first is None or len(first.form.scores) >= len(first.pupils):
        return None, is_alone
    is_alone[first.pupils] = False
    return first, is_alone


def score_sums(form: Form, pupils: Integers, shares: sparse.csr_array) -> Floats:
    """(sums, columns) of weighted scores, where `shares` is (pupils, sums)."""
    sums = np.zeros((shares.shape[1], len(form.items)))
    starts, targets = shares.indptr.astype(np.int64), shares.indices.astype(np.int64)
    _add_scores(form.scores, form.weights, pupils, starts, targets, shares.data, sums)
    return sums


@kernel
def _add_scores(
    scores: Bytes, weights: Floats, pupils: Integers, starts: Integers, targets: Integers, shares: Floats, sums: Floats
) -> None:
    for place in range(len(pupils)):
        pupil = np.uint64(pupils[place])
        for entry in range(starts[place], starts[place + 1]):
            target, weight = np.uint64(targets[entry]), weights[pupil] * shares[entry]
            for column in range(scores.shape[1]):
                sums[target, column] += weight * scores[pupil, column]
