import numpy as np
import pytest

from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.scores.plausible_values import draw_plausible_values
from anchorline.numerics.simulation.series import draw_items, draw_scores
from support.cross_checks import form_of


def draw(rng, theta, labels, weights=None, count=5):
    """Values from a test of only eight items, on which EAP scores would shrink every difference by a third."""
    items = draw_items(rng, [2, 1, 1, 1] * 2)
    responses = Responses((form_of(draw_scores(rng, items, theta), weights),))
    groups, cells = np.unique(labels, axis=0, return_inverse=True)
    return draw_plausible_values(rng, responses, items, Population(), cells, groups, count)


def test_values_keep_the_spread_a_gap_and_the_differences_between_small_schools():
    rng = np.random.default_rng(0)
    is_girl, school = np.arange(20_000) % 2, np.arange(20_000) // 10
    theta = 0.6 * (is_girl - 0.5) + rng.normal(0, 0.4, 2000)[school] + rng.normal(0, 0.85, 20_000)

    def figures(x):
        return x.mean(), x.std(), x[1::2].mean() - x[::2].mean(), x.reshape(-1, 10).mean(axis=1).std()

    values = draw(rng, theta, np.c_[is_girl, school])
    assert np.mean([figures(column) for column in values.T], axis=0) == pytest.approx(figures(theta), abs=0.02)


def test_weights_undo_an_uneven_sample():
    rng = np.random.default_rng(1)
    theta = rng.normal(size=24_000)
    theta = theta[(theta > 0) | (np.arange(24_000) % 3 == 0)]
    weights = np.where(theta > 0, 1.0, 3.0)
    values = draw(rng, theta, np.zeros((len(theta), 1), int), weights)
    assert np.average(values.mean(axis=1), weights=weights) == pytest.approx(0, abs=0.03)


def test_rubins_rules_give_a_gap_its_true_error():
    rng = np.random.default_rng(2)
    is_girl = np.arange(300) % 2
    errors = []
    for _ in range(200):
        values = draw(rng, 0.6 * is_girl + rng.normal(size=300), is_girl[:, None], count=8)
        gaps = values[1::2].mean(axis=0) - values[::2].mean(axis=0)
        within = (values[1::2].var(axis=0, ddof=1) + values[::2].var(axis=0, ddof=1)).mean() / 150
        errors.append((gaps.mean() - 0.6) / np.sqrt(within + (1 + 1 / 8) * gaps.var(ddof=1)))
    assert abs(np.mean(errors)) < 0.25 and 0.87 < np.std(errors) < 1.13
