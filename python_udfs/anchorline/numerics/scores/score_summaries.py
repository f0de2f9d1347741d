"""The mean, SD, percentiles and level shares of pupils' own scores, for many overlapping groups at once."""

from dataclasses import dataclass

import numpy as np
import scipy

from anchorline.numerics.arrays import Floats, Integers

_WINDOW = 5  # pupils whose scores are averaged into a percentile, so that it is no one's own


@dataclass(frozen=True)
class ScoreSummaries:
    """NaN for a group with no scored pupil."""

    pupil_counts: Integers  # (groups,)
    means: Floats  # (groups,)
    sds: Floats  # (groups,)
    percentiles: Floats  # (groups, ranks); NaN where the group is too small to average over
    pupils_beyond: Floats  # (groups, ranks) on the nearer side, unweighted
    level_shares: Floats  # (groups, cuts + 1)
    level_counts: Integers  # (groups, cuts + 1), unweighted


def summarise_scores(
    scores: Floats, weights: Floats, membership: "scipy.sparse.csr_array", ranks: Floats, cuts: Floats
) -> ScoreSummaries:
    """`membership` is (pupils, groups), and `ranks` run from 0 to 100. Pupils whose score is NaN are left out."""
    order = np.argsort(scores) if np.ptp(weights) == 0 else np.lexsort((weights, scores))
    order = order[: np.count_nonzero(~np.isnan(scores))]
    # Column by column: each group's pupils in turn, in rising order of score.
    members = membership[order].tocsc()
    scores, weights = scores[order][members.indices], weights[order][members.indices]
    bounds = members.indptr.astype(np.int64)
    counts = np.diff(bounds)
    groups = np.repeat(np.arange(len(counts)), counts)

    totals = np.where(counts > 0, np.bincount(groups, weights, len(counts)), np.nan)
    shares = weights / totals[groups]
    means = np.bincount(groups, shares * scores, len(counts)) + 0 * totals
    squares = np.bincount(groups, shares * (scores - means[groups]) ** 2, len(counts))
    sds = np.sqrt(squares / np.where(counts > 1, 1 - np.bincount(groups, shares**2, len(counts)), np.nan))

    # A percentile's place is counted in pupils along all groups, and its value is the mean score around that place.
    places, weight_below = np.arange(len(scores) + 1), np.append(0, shares.cumsum())
    place = np.interp(weight_below[bounds[:-1], None] + ranks / 100, weight_below, places)
    beyond = np.minimum(place - bounds[:-1, None], bounds[1:, None] - place).round(6)
    score_below = np.append(0, (scores - means[groups]).cumsum())
    upper, lower = (np.interp(place + side * _WINDOW / 2, places, score_below) for side in (1, -1))
    percentiles = np.where(beyond >= _WINDOW / 2, means[:, None] + (upper - lower) / _WINDOW, np.nan)

    shape = (len(counts), len(cuts) + 1)
    levels = groups * shape[1] + np.searchsorted(cuts, scores, side="right")
    level_shares = np.bincount(levels, weights, np.prod(shape)).reshape(shape) / totals[:, None]
    level_counts = np.bincount(levels, minlength=np.prod(shape)).reshape(shape)
    return ScoreSummaries(counts, means, sds, percentiles, beyond, level_shares, level_counts)
