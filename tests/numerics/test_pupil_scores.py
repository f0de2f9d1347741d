import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import MISSING, Responses
from anchorline.numerics.item_models import PARTIAL_CREDIT
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.scores.pupil_scores import score_pupils
from anchorline.numerics.scores.score_summaries import summarise_scores
from support.cross_checks import MIRT, form_of, mirt_case, simulated_form


@pytest.mark.parametrize("name", ["gpcm", "graded"])
def test_matches_mirt_on_zero_perfect_and_incomplete_patterns(name):
    form, items, population = mirt_case(name, "patterns")
    scores = score_pupils(Responses((form,)), items, population)
    assert scores.wle == pytest.approx(MIRT[name]["wle"], abs=1e-3)
    assert scores.eap == pytest.approx(MIRT[name]["eap"], abs=1e-6)
    assert scores.wle_error == pytest.approx(MIRT[name]["wle_error"], rel=1e-3)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([3, 20, 60]), st.sampled_from([0, 0.01]))
def test_a_large_form_is_scored_as_its_pupils_would_be_in_small_ones(seed, item_count, missing):
    form, items = simulated_form(np.random.default_rng(seed), 5000, item_count, missing=missing)
    together = score_pupils(Responses((form,)), items, Population())
    apart = score_pupils(Responses(tuple(map(form_of, np.split(form.scores, 10)))), items, Population())
    for name in ("wle", "wle_error", "eap"):
        np.testing.assert_allclose(getattr(together, name), getattr(apart, name), atol=3e-3)


@pytest.mark.parametrize("slope", [0.3, 1, 10])
def test_equal_items_give_the_closed_form_however_flat_or_steep(slope):
    """With n equal items, the estimate for r right is logit((r + 1/2) / (n + 1)) / slope."""
    items = Items.from_lists([slope] * 6, [[0, 1]] * 6, [[0.0]] * 6, [PARTIAL_CREDIT] * 6)
    scores = score_pupils(Responses((form_of(np.tri(7, 6, -1)),)), items, Population())
    assert scores.wle == pytest.approx(scipy.special.logit((np.arange(7) + 0.5) / 7) / slope, abs=2e-3)


def test_an_estimate_stops_about_ten_sds_from_the_mean():
    items = Items.from_lists([0.1] * 6, [[0, 1]] * 6, [[0.0]] * 6, [PARTIAL_CREDIT] * 6)
    scores = score_pupils(Responses((form_of([[0] * 6, [1] * 6]),)), items, Population())
    assert scores.wle == pytest.approx([-10, 10], abs=0.5) and np.isfinite(scores.wle_error).all()


def test_a_pupil_with_no_scaled_response_has_no_estimate():
    form, items = simulated_form(np.random.default_rng(0), 3)
    form.scores[1] = MISSING
    scores = score_pupils(Responses((form, form.keeping(np.zeros(12, bool)))), items, Population(0.5, 1))
    assert np.isnan(scores.wle).tolist() == [False, True, False, True, True, True]
    assert scores.eap[[1, 3]] == pytest.approx(0.5)


def summarise(scores, weights, membership, ranks=(10, 50, 90)):
    return summarise_scores(scores, weights, scipy.sparse.csr_array(membership), np.array(ranks), np.array([-0.5, 1]))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_summaries_of_overlapping_groups_equal_numpy_on_each(seed):
    rng = np.random.default_rng(seed)
    scores, weights = rng.normal(size=600), rng.uniform(1, 3, 600)
    scores[:5] = np.nan
    membership = rng.random((600, 4)) < [1, 0.5, 0, 0.3]
    summaries = summarise(scores, weights, membership)
    assert summaries.pupil_counts[2] == 0 and np.isnan(summaries.means[2])
    for group in (0, 1, 3):
        x, w = (values[5:][membership[5:, group]] for values in (scores, weights))
        assert summaries.pupil_counts[group] == len(x)
        assert summaries.means[group] == pytest.approx(np.average(x, weights=w))
        assert summaries.sds[group] ** 2 == pytest.approx(np.cov(x, aweights=w))
        assert summaries.level_shares[group] == pytest.approx(np.histogram(x, [-9, -0.5, 1, 9], weights=w)[0] / w.sum())
        places = np.searchsorted(np.sort(x), np.percentile(x, [10, 50, 90], weights=w, method="inverted_cdf"))
        found = summaries.percentiles[group]
        assert (np.sort(x)[places - 3] < found).all() and (found < np.sort(x)[places + 3]).all()
        assert not np.isin(found.round(9), x.round(9)).any()


def test_a_percentile_is_the_mean_of_five_pupils_and_knows_how_many_lie_beyond():
    summaries = summarise(np.arange(15.0) ** 2, np.ones(15), np.ones((15, 1), bool), ranks=(10, 50, 80))
    assert summaries.pupils_beyond[0].tolist() == [1.5, 7.5, 3]
    assert summaries.percentiles[0, :2] == pytest.approx([np.nan, (25 + 36 + 49 + 64 + 81) / 5], nan_ok=True)
