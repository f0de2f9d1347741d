"""How well each item follows the Rasch model, among the pupils who are not extreme (Wright and Masters 1982)."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.rasch.curves import score_moments
from anchorline.numerics.rasch.joint import Calibration


@dataclass(frozen=True)
class ItemFit:
    """Each is (items,), and NaN for an item that was not fitted."""

    infit: Floats
    infit_z: Floats
    outfit: Floats
    outfit_z: Floats


def item_fit(calibration: Calibration) -> ItemFit:
    probabilities = calibration.items.probabilities(calibration.central_theta)
    _, variances, residuals = score_moments(probabilities)
    squares = residuals**2
    observed = (calibration.counts * squares).sum(axis=1)
    takers = calibration.counts.sum(axis=1)
    variances_of_squares = takers * np.maximum((probabilities * squares**2).sum(axis=1) - variances**2, 0)

    def mean_square(emphasis: Floats) -> tuple[Floats, Floats]:
        expected = (takers * variances * emphasis).sum(axis=1)
        value = (observed * emphasis).sum(axis=1) / expected
        q = np.sqrt((variances_of_squares * emphasis**2).sum(axis=1)) / expected
        q[q < 1e-6] = np.nan  # at even odds a squared residual cannot vary
        return calibration.spread(value), calibration.spread((np.cbrt(value) - 1) * 3 / q + q / 3)

    return ItemFit(*mean_square(np.ones(variances.shape)), *mean_square(1 / np.maximum(variances, 1e-100)))


def item_total_correlations(calibration: Calibration) -> Floats:
    """Of the item's score with the raw score, itself included, among all who answered it. NaN if either is constant."""
    tally = calibration.sitting.tally
    counts = tally.counts[calibration.is_fitted]
    shares = counts / counts.sum(axis=(1, 2), keepdims=True)
    by_score, by_group = shares.sum(axis=2), shares.sum(axis=1)
    scores, totals = np.arange(counts.shape[1]), tally.raw_scores(tally.is_given)
    score_gaps, total_gaps = scores - (by_score @ scores)[:, None], totals - (by_group @ totals)[:, None]
    variances = (by_score * score_gaps**2).sum(axis=1) * (by_group * total_gaps**2).sum(axis=1)
    covariances = np.einsum("isg,is,ig->i", shares, score_gaps, total_gaps)
    return calibration.spread(covariances / np.sqrt(np.where(variances > 1e-20, variances, np.nan)))
