"""Group means, percentiles and level shares, against simulated truths, refits and a general optimiser."""

import numpy as np
import pytest
from scipy import optimize, stats

from anchorline.numerics.calibration.expectation import PackedCohort
from anchorline.numerics.calibration.fit import calibrate_cohort
from anchorline.numerics.calibration.likelihood import likelihoods
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.design.responses import Form, Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.distributions.groups import CohortDistributions
from anchorline.numerics.simulation.series import draw_items, draw_scores

RANKS, CUTS = np.array([0.05, 0.25, 0.5, 0.75, 0.95]), np.array([-0.5, 1.5])


def sit_test(theta, length=40):
    rng = np.random.default_rng(3)
    items = draw_items(rng, [1] * length)
    return items, draw_scores(rng, items, theta)


def describe(items, scores, labels=None, weights=None, sampling=Sampling.of_pupils):
    weights = np.ones(len(scores)) if weights is None else weights
    responses = Responses.with_unit_mean_weight([Form(np.arange(len(items)), scores, weights)])
    held = np.zeros(len(items), bool)
    (population,) = calibrate_cohort(PackedCohort.pack(responses, items), items, held, Population(), True).populations
    distributions = CohortDistributions(responses, items, population, sampling(responses.weights))
    return distributions.describe(Grouping.by(np.zeros(len(scores), int) if labels is None else labels), RANKS, CUTS)


def test_percentiles_and_shares_follow_a_skewed_population():
    z = np.random.default_rng(0).normal(size=40_000)
    theta = z + 0.3 * np.logaddexp(0, 2 * z)
    (values,) = describe(*sit_test(theta)).values
    np.testing.assert_allclose(values[1:6], np.quantile(theta, RANKS), atol=0.04)
    np.testing.assert_allclose(values[6:-1], np.bincount(np.digitize(theta, CUTS)) / len(theta), atol=0.005)
    assert abs(stats.norm.ppf(0.05, theta.mean(), theta.std()) - np.quantile(theta, 0.05)) > 0.15


def test_a_gap_is_not_shrunk_on_a_short_test():
    labels = np.arange(30_000) % 2
    theta = np.random.default_rng(0).normal(0.6 * labels, 1 + 0.3 * labels)
    found = describe(*sit_test(theta, length=8), labels)
    np.testing.assert_allclose(found.values[:, 0], (0, 0.6), atol=0.03)
    np.testing.assert_allclose(found.values[:, -1], (1, 1.3), atol=0.04)


def test_a_group_mean_is_its_maximum_likelihood_estimate():
    labels = (np.arange(1000) < 300).astype(int)
    items, scores = sit_test(np.random.default_rng(0).normal(labels, 1))
    nodes = np.linspace(-8, 9, 341)
    rows = likelihoods(Form(np.arange(len(items)), scores[:300], np.ones(300)), items, nodes)
    best = optimize.minimize(lambda p: -np.log(rows @ stats.norm.pdf(nodes, *p)).sum(), (1, 1), method="Nelder-Mead").x
    found = describe(items, scores, labels)
    assert (found.values[1, 0], found.values[1, -1]) == pytest.approx(tuple(best), abs=2e-3)


def test_odd_small_groups_get_a_figure_or_are_marked():
    items, scores = sit_test(np.random.default_rng(0).normal(size=1000))
    scores[:10], scores[10:20], scores[20:30], scores[30:35], scores[35:40] = 1, 0, scores[50], 0, 1
    found = describe(items, scores, np.r_[np.repeat([0, 1, 2, 3], 10), 4, np.full(959, 5)])
    assert found.is_estimable[[0, 1, 2, 4, 5]].tolist() == [False, False, True, False, True]


def test_errors_by_cluster_and_by_replicate_equal_those_of_refitting_each_replicate():
    rng = np.random.default_rng(0)
    school, labels = np.arange(3000) % 30, rng.integers(2, size=3000)
    items, scores = sit_test(rng.normal(0, 0.5, 30)[school] + rng.normal(0.3 * labels, 0.8))
    weights = rng.uniform(1, 3, 3000)
    ratios = (school[:, None] != np.arange(30)) * 30 / 29
    refits = np.array([describe(items, scores, labels, weights * ratio).values for ratio in ratios.T])
    for sampling in (lambda w: Sampling.of_clusters(w, school), lambda w: Sampling.of_replicates(w, ratios, 29 / 30)):
        found = describe(items, scores, labels, weights, sampling)
        np.testing.assert_allclose(np.sqrt(found.variances), np.sqrt(29 * refits.var(axis=0)), rtol=0.08)
        gap_variance = found.variances[:, 0].sum() - 2 * found.covariances_with_first[1]
        assert gap_variance == pytest.approx(29 * np.diff(refits[:, :, 0]).var(), rel=0.1)


def test_a_group_that_is_one_cluster_gets_the_error_of_its_pupils():
    school = np.arange(1000) % 20
    test = sit_test(np.random.default_rng(0).normal(size=1000))
    clustered = describe(*test, school, sampling=lambda weights: Sampling.of_clusters(weights, school))
    np.testing.assert_allclose(clustered.variances, describe(*test, school).variances)
    assert set(clustered.degrees_of_freedom) == {49}
