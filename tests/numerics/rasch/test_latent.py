from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from anchorline.numerics.design.responses import MISSING
from anchorline.numerics.rasch.latent import Pairs, fit_latent
from anchorline.numerics.rasch.simulation import PrePostDesign, draw_pairs

DESIGN = PrePostDesign()


def drawn(seed=0, missing=0.0, **changes):
    rng = np.random.default_rng(seed)
    pairs = draw_pairs(rng, replace(DESIGN, **changes))
    for sitting in (pairs.pre, pairs.post):
        sitting.scores[rng.random(sitting.scores.shape) < missing] = MISSING
    return pairs


def taking(pairs, pupils, weights=None, clusters=None):
    weights = np.ones(len(pupils)) if weights is None else weights
    return Pairs(*(replace(s, scores=s.scores[pupils], weights=weights) for s in (pairs.pre, pairs.post)), clusters)


def fit(pairs):
    return fit_latent(pairs, DESIGN.is_anchor)


def slow_fit(pairs):
    """Pupil by pupil, with Gauss-Hermite quadrature and a general optimiser: the means and the SDs."""
    nodes, masses = special.roots_hermitenorm(41)
    ends = np.cumsum(pairs.pre.max_scores)

    def deviance(parameters):
        steps, total = np.split(parameters[3:], ends[:-1]), 0
        for sitting, mean, sd in ((pairs.pre, 0, parameters[1]), (pairs.post, parameters[0], parameters[2])):
            likelihoods = np.ones((len(sitting.scores), len(nodes)))
            for item, scores in enumerate(sitting.scores.T):
                logits = np.vstack([0 * nodes, mean + sd * nodes - steps[item][:, None]]).cumsum(axis=0)
                likelihoods[scores != MISSING] *= special.softmax(logits, axis=0)[scores[scores != MISSING]]
            total -= np.log(likelihoods @ masses).sum()
        return total

    best = optimize.minimize(deviance, np.r_[0, 1, 1, np.zeros(ends[-1])]).x
    difficulties = np.array([steps.mean() for steps in np.split(best[3:], ends[:-1])])
    return best[0], np.sqrt(np.mean(best[1:3] ** 2)), -difficulties[pairs.post.tally.is_given].mean()


def test_the_fit_matches_a_slow_twin():
    pairs = drawn(pupils=150, gain=0.8, partial_credit_every=4, missing=0.1)
    result = fit(pairs)
    assert (result.gain, result.sd, result.pre_mean(1)) == pytest.approx(slow_fit(pairs), abs=1e-4)


def test_small_studies_recover_the_gain_and_their_intervals_cover_it():
    fits = [fit(drawn(seed, gain=1.0)) for seed in range(200)]
    gains, errors = np.array([(result.gain, result.standard_error()) for result in fits]).T
    assert gains.mean() == pytest.approx(1, abs=0.05)
    assert errors.mean() == pytest.approx(gains.std(), rel=0.15)
    assert 0.91 <= np.mean(np.abs(gains - 1) < stats.t.ppf(0.975, 68) * errors) <= 0.99


def test_the_linearised_error_is_the_jackknife_of_a_large_study():
    clusters = np.arange(1200) // 40
    pairs = taking(drawn(pupils=1200, gain=1.0, partial_credit_every=3, missing=0.1), np.arange(1200), None, clusters)
    left_out = [fit(taking(pairs, np.flatnonzero(clusters != cluster))).gain for cluster in range(30)]
    result = fit(pairs)
    assert result.linearised_error() == pytest.approx(np.std(left_out) * np.sqrt(29), rel=0.02)
    assert result.bootstrap_error() == pytest.approx(result.linearised_error(), rel=0.12)


def test_a_weight_counts_as_copies():
    pairs, copies = drawn(), 1 + np.arange(69) % 3
    weighted = fit(taking(pairs, np.arange(69), copies * 50.0))
    assert weighted.gain == pytest.approx(fit(taking(pairs, np.arange(69).repeat(copies))).gain, abs=1e-5)
    assert weighted.degrees_of_freedom == pytest.approx(copies.sum() ** 2 / (copies @ copies) - 1)


def test_copies_within_a_cluster_add_no_precision():
    pairs, copied = drawn(), np.arange(69).repeat(4)
    alone, clustered = fit(taking(pairs, np.arange(69), None, np.arange(69))), fit(taking(pairs, copied, None, copied))
    assert clustered.standard_error() == pytest.approx(alone.standard_error(), rel=0.01)
    assert clustered.degrees_of_freedom == pytest.approx(68)


def test_a_single_cluster_gives_no_error():
    assert np.isnan(fit(taking(drawn(), np.arange(69), None, np.zeros(69, int))).standard_error())


def test_an_item_on_which_no_one_differs_changes_nothing():
    constant, left_out = drawn(), drawn()
    constant.pre.scores[:, 3], left_out.pre.scores[:, 3] = 1, MISSING
    assert fit(constant).gain == pytest.approx(fit(left_out).gain, abs=1e-6)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(0, 10_000))
def test_the_order_of_pupils_changes_neither_gain_nor_error(seed):
    pairs, rng = drawn(seed, missing=0.05), np.random.default_rng(seed)
    order, weights = rng.permutation(69), rng.integers(1, 3, 69) * 1.0
    original, shuffled = fit(taking(pairs, np.arange(69), weights)), fit(taking(pairs, order, weights[order]))
    assert (shuffled.gain, shuffled.standard_error()) == (original.gain, original.standard_error())
