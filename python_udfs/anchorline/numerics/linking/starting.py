"""Where a new item's estimation starts."""

import numpy as np
from scipy.special import logit

from anchorline.numerics.arrays import Floats
from anchorline.numerics.items import Items
from anchorline.numerics.quadrature import Population


def starting_values(weight_by_score: Floats, is_graded: bool, population: Population) -> Items:
    """One item with a typical slope that gives about these shares of each score."""
    scores = np.flatnonzero(weight_by_score)
    shares = weight_by_score[scores] / weight_by_score.sum()
    flattening = 1.3  # how much nearer one half a share is in the population than at its mean
    is_graded = is_graded and scores[-1] > 1
    if is_graded:
        slope = 1.2 / population.sd
        intercepts = -flattening * logit(shares.cumsum()[:-1]) - slope * population.mean
    else:
        rises = scores[1:] - scores[0]
        slope = 1.2 / population.sd / np.sqrt(rises[-1])
        intercepts = flattening * np.log(shares[1:] / shares[0]) - slope * rises * population.mean
    return Items.from_lists([slope], [scores.tolist()], [intercepts.tolist()], [is_graded])
