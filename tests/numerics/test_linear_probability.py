import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.checks.linear_probability import LEFT_OUT, Sample, compare_groups
from anchorline.numerics.design.responses import MISSING, Form, Responses
from support.cross_checks import form_of

MAX_SCORES = np.array([1.0, 2, 1, 1, 3, 1])


def random_samples(rng, is_clustered):
    """Two cohorts of two forms, with three groups that cut across forms and clusters."""
    samples = []
    for _ in range(2):
        forms = []
        for items in (rng.permutation(6)[:5], rng.permutation(6)[:4]):
            scores = rng.binomial(MAX_SCORES[items].astype(int), rng.random((30, 1))).astype(np.uint8)
            scores[rng.random(scores.shape) < 0.2] = MISSING
            forms.append(Form(items, scores, rng.uniform(0.5, 3, 30)))
        clusters = rng.integers(0, 9, 60) if is_clustered else None
        samples.append(Sample(Responses(tuple(forms)), rng.integers(LEFT_OUT, 3, 60), clusters))
    return samples


def long_twin(samples):
    """Estimates, errors and whether they are two-way, from a row a response and a dummy an item."""
    rows = []
    for number, sample in enumerate(samples):
        pupils = ((f.items, *pupil) for f in sample.responses.forms for pupil in zip(f.scores, f.weights, strict=True))
        for pupil, (items, scores, weight) in enumerate(pupils):
            cluster = 1000 * number + (pupil if sample.clusters is None else sample.clusters[pupil])
            rows += [(sample.groups[pupil], cluster, weight, *pair) for pair in zip(items, scores, strict=True)]
    long = pd.DataFrame(rows, columns=["group", "cluster", "weight", "item", "score"])
    long = long[(long.group != LEFT_OUT) & (long.score != MISSING)]
    x = np.c_[pd.get_dummies(long.group, drop_first=True), pd.get_dummies(long.item)].astype(float)
    y, w = long.score.to_numpy() / MAX_SCORES[long.item], long.weight.to_numpy()
    bread = np.linalg.inv(x.T * w @ x)
    beta = bread @ (x.T * w @ y)
    influence = pd.DataFrame((x * (w * (y - x @ beta))[:, None] @ bread)[:, :2], long.index)
    sums = [influence.groupby(key).sum().to_numpy() for key in (long.cluster, long.item, [long.cluster, long.item])]
    by_cluster, by_item, by_both = (s.T @ s * (len(long) - 1) / (len(long) - 3) for s in sums)
    clusters, items = (len(s) / (len(s) - 1) for s in sums[:2])
    two_way = (by_cluster + by_item - by_both) * max(clusters, items)
    is_two_way = (np.linalg.eigvalsh(two_way) > 0).all()
    variance = two_way if is_two_way else np.maximum(by_cluster * clusters, by_item * items)
    return beta[:2], np.sqrt(variance.diagonal()), is_two_way


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.booleans())
def test_equals_the_regression_on_long_rows(seed, is_clustered):
    samples = random_samples(np.random.default_rng(seed), is_clustered)
    effects = compare_groups(samples, 3, MAX_SCORES)
    estimates, errors, is_two_way = long_twin(samples)
    assert effects.estimates == pytest.approx([0, *estimates], abs=1e-12)
    assert effects.standard_errors == pytest.approx([0, *errors], abs=1e-12)
    assert effects.is_two_way == is_two_way


def test_a_negative_two_way_variance_gives_way_to_the_larger_one_way():
    """Every pupil gets exactly half right, bar one, so both one-way variances are under the one they share."""
    scores = np.tile([[1, 0, 1, 0, 0, 1], [0, 1, 0, 1, 1, 0]], (15, 1)) * MAX_SCORES
    scores[0] = 0
    samples = [Sample(Responses((form_of(scores),)), np.arange(30) // 10)]
    effects = compare_groups(samples, 3, MAX_SCORES)
    assert not effects.is_two_way
    assert effects.standard_errors[1:] == pytest.approx(long_twin(samples)[1])
    assert effects.standard_errors[1:].min() > 0.04


def years_on(*item_sets, pupils=20):
    rng = np.random.default_rng(0)
    samples = []
    for year, items in enumerate(item_sets):
        form = Form(np.array(items), rng.integers(0, 2, (pupils, len(items)), np.uint8), np.ones(pupils))
        samples.append(Sample(Responses((form,)), np.full(pupils, year)))
    return samples


def test_only_groups_that_a_chain_of_items_joins_are_compared():
    effects = compare_groups(years_on([0], [1, 2], [2, 3], [3, 4], [5], [5]), 6, np.ones(6))
    assert effects.reference == 1
    assert np.isfinite(effects.estimates).tolist() == [False, True, True, True, False, False]


def test_a_small_group_has_no_estimate_and_moves_no_other():
    samples = years_on([0, 1, 2], [0, 1], [1, 2])
    samples[2].groups[9:] = LEFT_OUT
    effects = compare_groups(samples, 3, np.ones(3), fewest_pupils=10)
    assert np.isnan(effects.estimates[2])
    assert effects.standard_errors[:2] == pytest.approx(compare_groups(samples[:2], 2, np.ones(3)).standard_errors)


def test_one_item_gives_no_error_and_one_group_no_estimate():
    assert np.isnan(compare_groups(years_on([0], [0]), 2, np.ones(1)).standard_errors[1])
    assert compare_groups(years_on([0, 1]), 1, np.ones(2)).reference is None
