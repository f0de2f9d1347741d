import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from anchorline.numerics.rasch.curves import intercepts_of
from anchorline.numerics.rasch.item_fit import item_fit, item_total_correlations
from anchorline.numerics.rasch.joint import NotEstimable, calibrate
from anchorline.numerics.rasch.whole_test import WholeTest
from support.rasch import sitting

REFERENCE = Path(__file__).parents[2] / "reference" / "rasch"
TAM = json.loads((REFERENCE / "tam.json").read_text())


def stored(name):
    return pd.read_csv(REFERENCE / f"{name}.csv").to_numpy(float)


def thresholds(calibration):
    return -np.diff(intercepts_of(calibration.items))[calibration.items.uses_score[:, 1:]]


def problem_of(scores):
    with pytest.raises(NotEstimable) as raised:
        calibrate(sitting(scores))
    return raised.value.problem, raised.value.items.tolist()


@pytest.mark.parametrize("name", ["binary", "missing", "partial_credit"])
def test_measures_and_fit_match_tam(name):
    calibration = calibrate(sitting(stored(name)))
    theta = calibration.pupil_measures()[0]
    origin = np.mean(TAM[name]["thresholds"] - thresholds(calibration))
    assert_allclose(thresholds(calibration) + origin, TAM[name]["thresholds"], atol=1e-5)
    assert_allclose(theta + origin, TAM[name]["theta"], atol=1e-5)
    assert calibration.measures.mean() == pytest.approx(0, abs=1e-12)
    for statistic, values in vars(item_fit(calibration)).items():
        assert_allclose(values, TAM[name][statistic], atol=1e-4, err_msg=statistic)


def test_held_items_set_the_scale_as_in_tam_and_show_their_displacement():
    scores = stored("anchored")
    intercepts, is_held = np.zeros((8, 2)), np.zeros((8, 2), bool)
    intercepts[[1, 3, 6], 1], is_held[[1, 3, 6]] = [0.5, -0.6, -1.7], True
    calibration = calibrate(sitting(scores), (intercepts, is_held))
    assert_allclose(calibration.measures, TAM["anchored"]["thresholds"], atol=1e-5)
    p = 1 / (1 + np.exp(np.subtract.outer(TAM["anchored"]["thresholds"], TAM["anchored"]["theta"]))).T
    assert_allclose(calibration.displacements, -(scores - p).sum(axis=0) / (p * (1 - p)).sum(axis=0), atol=1e-5)
    assert_allclose(calibration.errors, (p * (1 - p)).sum(axis=0) ** -0.5, atol=1e-5)
    assert_allclose(calibration.pupil_measures()[1], (p * (1 - p)).sum(axis=1) ** -0.5, atol=1e-5)


def test_extremes_are_set_aside_in_turn_and_measured_at_a_moved_score():
    core = stored("binary")
    # The last item is solved only by a pupil with full marks. Without it, the other new pupil has full marks too.
    scores = np.vstack([np.pad(core, [(0, 0), (0, 1)]), [1] * 9, [1] * 8 + [0], [0] * 9])
    calibration = calibrate(sitting(scores))
    assert_allclose(calibration.measures[:8], calibrate(sitting(core)).measures, atol=1e-9)
    assert calibration.is_fitted.tolist() == [True] * 8 + [False]

    theta, measures = calibration.pupil_measures()[0], WholeTest.of(calibration).measures
    p = 1 / (1 + np.exp(measures - theta[:, None]))
    assert_allclose(p[-3:, :8].sum(axis=1), [7.7, 7.7, 0.3])
    assert p[:-3, 8].sum() == pytest.approx(0.3)


def test_an_unused_middle_score_stays_unused():
    scores = stored("binary")
    scores[:, 3] *= 2
    calibration = calibrate(sitting(scores))
    probabilities = calibration.items.probabilities(calibration.pupil_measures()[0])
    assert not probabilities[3, 1].any()
    expected = np.arange(3) @ probabilities
    assert_allclose(expected.sum(axis=0), scores.sum(axis=1), atol=1e-6)
    assert_allclose(expected.sum(axis=1), scores.sum(axis=0), atol=1e-6)


def test_an_item_whose_lowest_score_is_unused_is_as_hard_as_its_steps():
    scores = stored("partial_credit")
    raised = scores + (np.arange(7) == 1)
    assert_allclose(calibrate(sitting(raised)).measures, calibrate(sitting(scores)).measures, atol=1e-7)


def test_a_weight_counts_as_copies_but_does_not_shrink_the_errors():
    scores = stored("partial_credit")
    copies = 1 + np.arange(len(scores)) % 3
    weighted, copied = calibrate(sitting(scores, 1000 * copies)), calibrate(sitting(scores.repeat(copies, axis=0)))
    assert_allclose(weighted.measures, copied.measures, atol=1e-7)
    assert_allclose(item_fit(weighted).infit, item_fit(copied).infit, atol=1e-7)
    assert_allclose(weighted.errors, copied.errors * np.sqrt(copies @ copies / copies.sum()), atol=1e-7)


def test_item_total_correlations_match_pandas():
    scores = pd.DataFrame(stored("partial_credit"))
    assert_allclose(item_total_correlations(calibrate(sitting(scores))), scores.corrwith(scores.sum(axis=1)))


def test_conversions_invert_the_characteristic_curve():
    scores = stored("partial_credit")
    calibration = calibrate(sitting(scores))
    table = WholeTest.of(calibration).conversions()
    curve = (np.arange(4) @ calibration.items.probabilities(table.theta)).sum(axis=0)
    assert_allclose(curve, [0.3, *range(1, 12), 11.7])
    is_complete = ~np.isnan(scores).any(axis=1)
    raw_scores = scores[is_complete].sum(axis=1).astype(int)
    assert_allclose(table.theta[raw_scores], calibration.pupil_measures()[0][is_complete], atol=1e-7)


def test_the_most_informative_binary_item_is_the_nearest():
    calibration = calibrate(sitting(stored("binary")))
    table = WholeTest.of(calibration).conversions()
    distances = np.abs(calibration.measures[:, None] - table.theta)
    assert_allclose(distances[table.most_informative, range(9)], distances.min(axis=0))


def test_forms_with_no_common_item_are_disconnected():
    scores = stored("binary")
    scores[:60, :3] = scores[60:, 3:] = np.nan
    assert problem_of(scores) == ("disconnected", [0, 1, 2])


def test_items_solved_only_by_those_who_solve_all_the_rest_are_disconnected():
    scores = np.vstack([np.pad(stored("binary"), [(0, 0), (0, 2)]), [1] * 8 + [1, 0], [1] * 8 + [0, 1]])
    assert problem_of(scores) == ("disconnected", [8, 9])


def test_a_threshold_that_runs_off_does_not_converge():
    # No one takes a second step before both first ones, so the second steps could be any amount harder.
    assert problem_of([[1, 0], [0, 1], [1, 1], [1, 2], [2, 1]] * 4)[0] == "not_converged"


def test_scores_that_are_all_extreme_have_no_estimate():
    assert problem_of([[0, 0, 0], [1, 1, 1]] * 5) == ("no_variation", [0, 1, 2])


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 10_000))
def test_the_order_of_pupils_and_items_changes_nothing(seed):
    scores, rng = stored("partial_credit"), np.random.default_rng(seed)
    pupils, items = rng.permutation(len(scores)), rng.permutation(7)
    original, shuffled = calibrate(sitting(scores)), calibrate(sitting(scores[pupils][:, items]))
    assert_allclose(shuffled.measures, original.measures[items], atol=1e-8)
    assert_allclose(shuffled.pupil_measures()[0], original.pupil_measures()[0][pupils], atol=1e-8)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 10_000))
@pytest.mark.filterwarnings("error")
def test_any_small_table_is_refused_or_meets_the_likelihood_equations(seed):
    rng = np.random.default_rng(seed)
    max_scores = rng.integers(1, 4, rng.integers(2, 6))
    scores = rng.binomial(max_scores, rng.beta(1, 1, (rng.integers(3, 25), 1))).astype(float)
    scores[rng.random(scores.shape) < 0.15] = np.nan
    try:
        calibration = calibrate(sitting(scores, max_scores=max_scores))
    except NotEstimable:
        return
    is_central = calibration.is_central[calibration.sitting.tally.groups]
    theta = calibration.pupil_measures()[0][is_central]
    probabilities = calibration.items.probabilities(theta)
    residuals = scores[is_central][:, calibration.is_fitted] - (np.arange(max_scores.max() + 1) @ probabilities).T
    assert_allclose(np.nansum(residuals, axis=0), 0, atol=1e-6)
    assert np.abs(theta).max() < 15
    assert (np.diff(WholeTest.of(calibration).conversions().theta) > -1e-8).all()
