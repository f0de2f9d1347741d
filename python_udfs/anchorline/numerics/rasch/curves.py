"""Rasch items as `Items` of slope 1, and the ability at which a test's characteristic curve meets a score."""

from collections.abc import Callable

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.item_models.items import Items

EXTREME_ADJUSTMENT = 0.3  # score points by which a lowest or highest possible score is moved inwards
_FARTHEST = 60.0  # logits


def rasch_items(intercepts: Floats, uses_score: Flags) -> Items:
    """From an intercept for every used score, of which only the differences within an item matter."""
    parameters = (intercepts - np.take_along_axis(intercepts, uses_score.argmax(axis=1)[:, None], 1)) * uses_score
    parameters[:, 0] = 1
    return Items.of_model(parameters, np.ascontiguousarray(uses_score))


def intercepts_of(items: Items) -> Floats:
    return items.parameters * (np.arange(items.parameters.shape[1]) > 0)


def lowest_scores(items: Items) -> Integers:
    return items.uses_score.argmax(axis=1)


def difficulties(items: Items) -> Floats:
    """The ability at which the lowest and the top score are equally likely: the mean of the thresholds."""
    return -items.parameters[np.arange(len(items)), items.top_scores] / (items.top_scores - lowest_scores(items))


def score_moments(probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """The expected score and its variance, each (items, theta), and each score's distance from the expected."""
    scores = np.arange(probabilities.shape[1], dtype=float)
    expected = scores @ probabilities
    residuals = scores[:, None] - expected[:, None]
    return expected, np.einsum("isg,isg,isg->ig", probabilities, residuals, residuals), residuals


def abilities(items: Items, answered: Flags, raw_scores: Floats) -> tuple[Floats, Floats]:
    """Theta and its standard error for each column of `answered` (items, cases); NaN where it has no item."""
    theta, errors = np.full((2, len(raw_scores)), np.nan)
    measurable = answered.any(axis=0)
    given = answered[:, measurable]

    def curve(at: Floats, cases: Integers) -> tuple[Floats, Floats]:
        expected, variances, _ = score_moments(items.probabilities(at))
        return (expected * given[:, cases]).sum(axis=0), (variances * given[:, cases]).sum(axis=0)

    theta[measurable], errors[measurable] = invert_curve(
        curve, raw_scores[measurable], lowest_scores(items) @ given, items.top_scores @ given
    )
    return theta, errors


def invert_curve(
    curve: Callable[[Floats, Integers], tuple[Floats, Floats]],
    scores: Floats,
    lowest: Floats | Integers,
    highest: Floats | Integers,
) -> tuple[Floats, Floats]:
    """Where each case's rising curve (its value and slope) meets the score, and 1 / sqrt(slope) there."""
    margin = np.minimum(EXTREME_ADJUSTMENT, (highest - lowest) / 2)
    targets = np.where(scores <= lowest, lowest + margin, np.where(scores >= highest, highest - margin, scores))
    roots, errors = np.log((targets - lowest) / (highest - targets)), np.empty(len(targets))
    below, above = np.full(len(targets), -_FARTHEST), np.full(len(targets), _FARTHEST)
    cases = np.arange(len(targets))
    while len(cases):
        at = roots[cases]
        values, slopes = curve(at, cases)
        slopes = np.maximum(slopes, 1e-300)
        errors[cases] = slopes**-0.5
        is_low = values < targets[cases]
        below[cases[is_low]], above[cases[~is_low]] = at[is_low], at[~is_low]
        steps = (targets[cases] - values) / slopes
        widths = above[cases] - below[cases]
        # Newton's method, with bisection where a flat stretch of the curve would throw it far.
        roots[cases] = np.where(np.abs(steps) <= widths / 2, at + steps, below[cases] + widths / 2)
        cases = cases[np.abs(roots[cases] - at) > 1e-9]
    return roots, errors
