"""Item parameters as they are published: a discrimination, and a difficulty for each step."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.information import parameter_rows
from anchorline.numerics.items import Items


@dataclass(frozen=True)
class Steps:
    """A row for each step of each item."""

    items: Integers
    scores: Integers  # the score that the step reaches
    discriminations: Floats
    difficulties: Floats
    discrimination_errors: Floats
    difficulty_errors: Floats


def item_steps(items: Items, covariance: Floats) -> Steps:
    """`covariance` is in the rows of `Information`."""
    item, score = np.nonzero(items.uses_score)
    is_step = np.r_[False, item[1:] == item[:-1]]
    item, below, score = item[is_step], np.roll(score, 1)[is_step], score[is_step]
    slope = items.slopes[item]
    # Partial credit: where the two scores are equally likely. Graded: where reaching the score has probability 1/2.
    counts_below = ~items.is_graded[item] & items.has_parameter[item, below] & (below > 0)
    divisor = slope * np.where(items.is_graded[item], 1, score - below)
    difficulty = (items.parameters[item, below] * counts_below - items.parameters[item, score]) / divisor

    rows = parameter_rows(items)[item[:, None], np.c_[0 * score, below, score]]
    derivatives = np.c_[-difficulty / slope, counts_below / divisor, -1 / divisor]
    blocks = covariance[rows[:, :, None], rows[:, None, :]]
    variance = np.einsum("sa,sab,sb->s", derivatives, blocks, derivatives)
    return Steps(item, score, slope, difficulty, np.sqrt(blocks[:, 0, 0]), np.sqrt(variance))
