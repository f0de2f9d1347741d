"""An adaptive test in sparse form against the same responses with a column for every item."""

from dataclasses import replace

import numpy as np
import pytest

from anchorline.numerics.checks.item_statistics import item_curves
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.item_models.difficulties import item_steps
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.concurrent import calibrate_concurrently, concurrent_covariances
from anchorline.numerics.linking.inputs import Cohort, Rules
from anchorline.numerics.linking.sensitivity import leave_each_anchor_out
from anchorline.numerics.scores.pupil_scores import score_pupils
from support import designs
from support.chains import with_weights


def summary(cohorts, rules):
    chain = calibrate_chain(cohorts, rules)
    link, last = chain.links[-1], len(cohorts) - 1
    concurrent = calibrate_concurrently(chain.links)
    fitted = link.packed.responses, link.fit.items, link.population
    exact = {
        "population": np.r_[link.population.vector, concurrent.fit.populations[-1].vector],
        "rmsd": item_curves(*fitted).deviations,
        "scores": score_pupils(*fitted).wle,
    }
    close = {
        "scale errors": np.sqrt(chain.errors.between(1, last).covariance.diagonal()),
        "item errors": item_steps(link.fit.items, chain.covariances[-1]).difficulty_errors,
        "concurrent errors": item_steps(
            concurrent.cohort_items[0], next(concurrent_covariances(chain.links, concurrent))
        ).difficulty_errors,
        "displacement errors": [check.standard_error for check in link.anchor_checks.values()],
    }
    return exact, close, np.array(list(leave_each_anchor_out(chain.links).values()))


@pytest.mark.parametrize("case", ["census", "rasch", "weights", "a fixed year between"])
def test_sparse_results_equal_the_whole_matrices(case):
    design = designs.adaptive(np.random.default_rng(0), 7500, bank_size=80, length=20)
    (first,), (second,) = (responses.forms for responses in design.responses)
    years = [Responses((form,)) for form in (first[:4000], second[:4000], second[4000:])]
    if case == "weights":
        years = [with_weights(year, 1 + np.arange(year.pupil_count) % 3) for year in years]
    fixed = [Responses((year.forms[0].as_fixed(),)) for year in years]
    if case == "a fixed year between":
        years[1] = fixed[1]
    rules = Rules("rasch" if case == "rasch" else "2pl", population="normal", drift="keep")
    found, wanted = (
        summary([Cohort(year, each, Sampling.of_pupils(each.weights)) for year, each in enumerate(series)], rules)
        for series in (years, fixed)
    )
    for name in wanted[0]:
        np.testing.assert_allclose(found[0][name], wanted[0][name], atol=1e-3, err_msg=name)
    for name in wanted[1]:
        np.testing.assert_allclose(
            found[1][name], wanted[1][name], rtol=0.03 if name == "scale errors" else 0.05, err_msg=name
        )
    np.testing.assert_allclose(found[2], wanted[2], atol=5e-4)


def test_sampled_schools_widen_a_sparse_scale_error_as_they_do_a_whole_one():
    design, errors = designs.adaptive(np.random.default_rng(0), 3000, bank_size=80, length=20), []
    for form_of in (lambda form: form, lambda form: form.as_fixed()):
        cohorts = []
        for cohort, theta in zip(design.cohorts, design.abilities, strict=True):
            schools = np.argsort(np.argsort(theta + np.random.default_rng(1).normal(0, 1.5, 3000))) // 50
            sampling = Sampling.of_clusters(np.ones(3000), schools)
            cohorts.append(
                replace(cohort, responses=Responses((form_of(cohort.responses.forms[0]),)), sampling=sampling)
            )
        chain = calibrate_chain(cohorts, Rules("2pl", population="normal", drift="keep"))
        errors.append(np.sqrt(chain.errors.between(1, 1).covariance.diagonal()))
    np.testing.assert_allclose(*errors, rtol=0.03)
    assert errors[0][0] > 3 / np.sqrt(3000)


def test_many_leaked_items_of_a_large_bank_are_freed_together():
    design = designs.adaptive(np.random.default_rng(0), 15_000, bank_size=300, harder=-1)
    link = calibrate_chain(design.cohorts, Rules("2pl", population="normal")).links[1]
    freed = np.array([item for item, check in link.anchor_checks.items() if check.freed_because])
    much_used = np.flatnonzero(design.responses[1].score_totals[..., 0].sum(axis=1) > 1000)
    assert (freed % 10 == 0).all() and set(much_used[much_used % 10 == 0]) <= set(freed)
    assert link.population.mean == pytest.approx(designs.CHANGE, abs=0.035)
