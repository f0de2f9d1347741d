"""Item parameters as they are published: a discrimination, a difficulty for each step, and a chance of guessing."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.matrices import Matrix


@dataclass(frozen=True)
class Steps:
    """A row for each step of each item."""

    items: Integers
    scores: Integers  # the score that the step reaches
    discriminations: Floats
    difficulties: Floats
    guessing: Floats
    discrimination_errors: Floats
    difficulty_errors: Floats


def item_steps(items: Items, covariance: Matrix | None) -> Steps:
    """`covariance` is in the rows of `Information`. Without it the errors are NaN."""
    item, score = np.nonzero(items.uses_score)
    is_step = np.r_[False, item[1:] == item[:-1]]
    item, below, score = item[is_step], np.roll(score, 1)[is_step], score[is_step]
    slope, intercepts = items.slopes[item], (item[:, None], np.c_[below, score])
    factors = items[item].step_contrasts(score, below) * items.is_intercept[intercepts] / slope[:, None]
    difficulty = (factors * items.parameters[intercepts]).sum(axis=1)

    rows = items.parameter_rows[item[:, None], np.c_[0 * score, below, score]].clip(min=0)
    derivatives = np.c_[-difficulty / slope, factors]
    blocks = np.full((len(item), 3, 3), np.nan) if covariance is None else covariance.blocks(rows)
    variance = np.einsum("sa,sab,sb->s", derivatives, blocks, derivatives)
    return Steps(item, score, slope, difficulty, items.guessing[item], np.sqrt(blocks[:, 0, 0]), np.sqrt(variance))
