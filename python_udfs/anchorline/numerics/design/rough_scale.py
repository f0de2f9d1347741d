"""Rough difficulties for an adaptive form, whose shares correct are all near a half.

A pupil lies above the items that were given by the logit of the pupil's share correct, and an item below its pupils
likewise (the PROX method, Cohen 1979). On a fixed form that is just the logit of the item's share.
"""

import numpy as np
from scipy import sparse
from scipy.special import logit

from anchorline.numerics.arrays import Floats
from anchorline.numerics.design.responses import Form

_ROUNDS = 12


def rough_scale(form: Form) -> tuple[Floats, Floats]:
    """For each column: its difficulty, and the mean ability of its pupils in SDs of all pupils' abilities."""
    totals = form.score_totals[..., 0]
    tops = np.maximum(totals.shape[1] - 1 - (totals[:, ::-1] > 0).argmax(axis=1), 1)
    given, earned = sparse.csr_array(form.by_column()), form.by_column(form.scores / tops[form.layout])
    lengths, exposures = given.sum(axis=1), given.sum(axis=0)
    above = logit((earned.sum(axis=1) + 0.5) / (lengths + 1))
    below = logit((earned.sum(axis=0) + 0.5) / (exposures + 1))
    difficulties = -below
    for _ in range(_ROUNDS):
        abilities = given @ difficulties / lengths.clip(1) + above
        abilities -= abilities.mean()
        pupil_means = abilities @ given / exposures.clip(1)
        difficulties = pupil_means - below
    return difficulties, pupil_means / (abilities.std() or 1)
