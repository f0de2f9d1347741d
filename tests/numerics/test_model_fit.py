import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.checks.model_fit import assess_form, fit_population
from anchorline.numerics.design.responses import MISSING, Form
from anchorline.numerics.simulation.series import draw_items, draw_scores
from support.cross_checks import MIRT, form_of, mirt_case, simulated_form


@pytest.mark.parametrize("name", ["gpcm", "graded", "two_dimensional"])
def test_matches_mirt(name):
    form, items, wanted = mirt_case(name, "scores")
    population = fit_population(form, items, Population())
    assert (population.mean, population.sd) == pytest.approx((wanted.mean, wanted.sd), abs=1e-4)
    fit = assess_form(form, items, population)
    for statistic in ("m2", "df", "rmsea", "srmsr"):
        assert getattr(fit, statistic) == pytest.approx(MIRT[name][statistic], rel=1e-5)
    assert (fit.rmsea > 0.08, fit.srmsr > 0.06) == (name == "two_dimensional",) * 2


@pytest.mark.parametrize("gaps", ["at random", "weak pupils stop early"])
def test_missing_scores_leave_m2_its_distribution(gaps):
    rng = np.random.default_rng(1)
    values = []
    for _ in range(150):
        form, items = simulated_form(rng, 600, missing=0.2 * (gaps == "at random"))
        if gaps != "at random":
            form.scores[form.scores[:, :7].sum(axis=1) < 4, 7:] = MISSING
        values.append(assess_form(form, items, Population()).m2)
    # With the true population, none of the 78 moments is spent on estimating it.
    assert np.mean(values) == pytest.approx(78, abs=3)
    assert np.std(values) == pytest.approx(np.sqrt(2 * 78), rel=0.2)


def test_missing_scores_do_not_hide_misfit():
    rng = np.random.default_rng(2)
    items = draw_items(rng, [1] * 16)
    shared = rng.normal(size=8000)
    halves = [(shared + rng.normal(size=8000)) / np.sqrt(2) for _ in range(2)]
    scores = np.c_[
        draw_scores(rng, items[np.arange(8)], halves[0]), draw_scores(rng, items[np.arange(8, 16)], halves[1])
    ]
    complete = assess_form(form_of(scores), items, Population())
    scores[rng.random(scores.shape) < 0.3] = MISSING
    gapped = assess_form(form_of(scores), items, Population())
    assert (gapped.rmsea, gapped.srmsr) == pytest.approx((complete.rmsea, complete.srmsr), rel=0.15)


def test_a_weight_counts_as_so_many_pupils_but_adds_no_precision():
    rng = np.random.default_rng(3)
    form, items = simulated_form(rng, 400)
    weights = rng.integers(1, 4, 400)
    weighted = assess_form(form_of(form.scores, 7.0 * weights), items, Population())
    repeated = assess_form(form_of(form.scores.repeat(weights, axis=0)), items, Population())
    assert weighted.srmsr == pytest.approx(repeated.srmsr)
    assert weighted.m2 == pytest.approx(repeated.m2 * weights.sum() / (weights @ weights))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 0.15]))
def test_the_order_of_pupils_changes_nothing(seed, is_graded, missing):
    rng = np.random.default_rng(seed)
    form, items = simulated_form(rng, 200, 7, is_graded, missing)
    weights, order = rng.uniform(1, 2, 200), rng.permutation(200)
    fit, shuffled = (
        assess_form(form_of(form.scores[o], weights[o]), items, Population()) for o in (slice(None), order)
    )
    assert (shuffled.m2, shuffled.srmsr) == pytest.approx((fit.m2, fit.srmsr))


def test_a_form_is_judged_on_its_own_items():
    form, items = simulated_form(np.random.default_rng(4), 300)
    chosen = np.array([9, 2, 4, 0, 7])
    scores = np.ascontiguousarray(form.scores[:, chosen])
    fit = assess_form(Form(chosen, scores, form.weights), items, Population())
    assert fit == assess_form(form_of(scores), items[chosen], Population())
    assert fit.df == 13


def test_a_long_form_gets_srmsr_only():
    fit = assess_form(*simulated_form(np.random.default_rng(5), 1000, 101), Population())
    assert np.isnan([fit.m2, fit.rmsea]).all() and 0.02 < fit.srmsr < 0.04
