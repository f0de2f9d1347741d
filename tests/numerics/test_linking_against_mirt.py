"""Stored results of R mirt; tests/reference/linking has the scripts that made them."""

import numpy as np
import pytest

from anchorline.numerics.calibration.expectation import spread_of_posterior_means
from anchorline.numerics.calibration.likelihood import posterior_means
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.difficulties import item_steps
from anchorline.numerics.linking import variants
from anchorline.numerics.linking.chain import calibrate_chain
from anchorline.numerics.linking.concurrent import calibrate_concurrently
from anchorline.numerics.linking.inputs import Rules
from support.chains import mirt_results, mirt_sample


def fit(case):
    names, cohorts = mirt_sample(weighted=case == "weighted")
    return names, calibrate_chain(
        cohorts, Rules("2pl", "graded" if case == "graded" else "gpcm", "normal", drift="keep")
    )


@pytest.mark.parametrize("case", ["gpcm", "graded", "weighted"])
def test_fcip(case):
    names, chain = fit(case)
    for link, covariance, wanted in zip(chain.links, chain.covariances, mirt_results()["fcip"][case], strict=True):
        assert (link.population.mean, link.population.sd) == pytest.approx((wanted["mean"], wanted["sd"]), abs=2e-4)
        assert link.fit.log_likelihood == pytest.approx(wanted["log_likelihood"], abs=2e-3)
        steps = item_steps(link.fit.items, covariance)
        assert len(link.items) == len(wanted["items"])
        for place, item in enumerate(link.items):
            own, theirs = steps.items == place, wanted["items"][names[item.number]]
            values = np.r_[steps.discriminations[own][0], steps.difficulties[own]]
            np.testing.assert_allclose(values, theirs["values"], atol=1e-3)
            if link.sets_scale and case != "weighted":
                errors = np.r_[steps.discrimination_errors[own][0], steps.difficulty_errors[own]]
                np.testing.assert_allclose(errors, theirs["errors"], rtol=5e-3)


@pytest.mark.parametrize("case", ["gpcm", "graded"])
def test_concurrent(case):
    found, wanted = calibrate_concurrently(fit(case)[1].links).fit, mirt_results()["concurrent"][case]
    assert [population.mean for population in found.populations] == pytest.approx(wanted["means"], abs=2e-4)
    assert [population.sd for population in found.populations] == pytest.approx(wanted["sds"], abs=2e-4)
    assert found.log_likelihood == pytest.approx(wanted["log_likelihood"], abs=2e-3)


def test_fixed_population():
    links = fit("gpcm")[1].links
    for link, found, wanted in zip(
        links, variants.fixed_population(links), mirt_results()["fixed_population"], strict=True
    ):
        assert found.log_likelihood == pytest.approx(wanted["log_likelihood"], abs=2e-3)
        scores = posterior_means(link.packed.responses, found.items, Population())
        assert scores.mean() == pytest.approx(wanted["eap_mean"], abs=2e-4)
        spread = spread_of_posterior_means(link.packed, found.items, Population())
        assert (spread.mean, spread.sd) == pytest.approx((scores.mean(), scores.std()), abs=1e-6)


@pytest.mark.parametrize(("model", "file"), [("3pl", "guessing.csv"), ("rasch", "responses.csv")])
def test_other_item_models(model, file):
    names, cohorts = mirt_sample(file=file)
    links, wanted = (
        calibrate_chain(cohorts, Rules(model, population="normal", drift="keep")).links,
        mirt_results("item_models.json")[model],
    )
    for link, theirs in zip(links, wanted["fcip"], strict=True):
        assert (link.population.mean, link.population.sd) == pytest.approx((theirs["mean"], theirs["sd"]), abs=2e-4)
        steps = item_steps(link.fit.items, None)
        for place, item in enumerate(link.items):
            own, values = steps.items == place, theirs["items"][names[item.number]]
            ours = np.r_[steps.discriminations[own][0], steps.difficulties[own], steps.guessing[own][0]]
            np.testing.assert_allclose(ours[: len(values)], values, atol=2e-3)
    together = calibrate_concurrently(links).fit.populations
    assert [population.mean for population in together] == pytest.approx(wanted["concurrent"]["means"], abs=2e-4)
    assert [population.sd for population in together] == pytest.approx(wanted["concurrent"]["sds"], abs=2e-4)
