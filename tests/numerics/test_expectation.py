"""The kernels against a slow, obvious twin, and their derivatives against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp, softmax

from anchorline.numerics.calibration.expectation import PackedCohort, expect
from anchorline.numerics.calibration.information import gradient_vector, measure_information
from anchorline.numerics.calibration.likelihood import likelihoods
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.item_models import BY_NAME
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.simulation.series import draw_items, draw_scores

NORMAL = Population(1.3, 1.5)
SHAPED = Population(1.3, 1.5, shape=(0.8, -0.5, 0.3, 0.4))
TRACKED = Population(1.3, 1.5, (1.1, -0.7), (-0.6, 0.2, 0, 0.3), strata=(1, 0), shares=(0.6, 0.4))
THETA = np.linspace(-16, 18, 1701)


def slow_probabilities(items, theta):
    result = np.zeros((*items.parameters.shape, len(theta)))
    for item, ((slope, *intercepts), name) in enumerate(zip(items.parameters, items.model_names, strict=True)):
        used = np.flatnonzero(items.uses_score[item])
        steps = np.array(intercepts)[used[1:] - 1, None]
        if name == "graded":
            result[item, used] = -np.diff(expit(slope * theta + steps), axis=0, prepend=1, append=0)
        elif name == "3pl":
            wrong = expit(-intercepts[1]) * expit(-slope * theta - intercepts[0])
            result[item, used] = wrong, 1 - wrong
        else:
            result[item, used] = softmax(slope * used[:, None] * theta + np.vstack([0, steps]), axis=0)
    return result


def slow_log_likelihoods(form, items, theta):
    logs, rows = np.log(slow_probabilities(items, theta).clip(1e-300)), form.as_fixed().scores
    return np.array([sum(logs[i, s] for i, s in zip(form.items, row, strict=True) if s != MISSING) for row in rows])


def slow_marginals(responses, items, population):
    priors = [stats.norm.logpdf(THETA, population.mean, population.sd)]
    priors = (priors if population.is_normal else population.log_densities(THETA)) + np.log(THETA[1] - THETA[0])
    forms = enumerate(responses.forms)
    return np.concatenate(
        [logsumexp(slow_log_likelihoods(f, items, THETA) + priors[population.stratum_of(n)], axis=1) for n, f in forms]
    )


def draw_case(model, missing, binary_items=8, pupils=200, population=NORMAL, length=None):
    """With a reversed item, an unused middle score and an unused zero. With a `length`, everyone has other items."""
    rng, polytomous = np.random.default_rng(1), "graded" if model == "graded" else "gpcm"
    models = [BY_NAME[name] for name in ("2pl", polytomous, polytomous)]
    odd = Items.from_lists([-0.7, 0.8, 1.1], [[0, 1], [0, 1, 3], [1, 2, 3]], [[0.2], [0.5, -1], [0.3, -0.9]], models)
    items = Items.stack([draw_items(rng, [1] * binary_items + [2, 5], polytomous, 0.2 * (model == "3pl")), odd])
    scores = draw_scores(rng, items, rng.normal(1.3, 1.5, pupils))
    scores[rng.random(scores.shape) < missing] = MISSING
    form = Form(np.arange(len(items)), scores, rng.uniform(0.5, 1.5, pupils))
    if length:
        places = rng.permuted(np.tile(form.layout, (pupils, 1)), axis=1)[:, :length].copy()
        form = replace(form, scores=np.take_along_axis(scores, places, axis=1), places=places)
    forms = (form[: pupils * 2 // 5], form[pupils * 2 // 5 :]) if population.strata else (form,)
    return Responses(forms), items, population


CASES = {
    "quick path": ("gpcm", 0),
    "both paths": ("gpcm", 0.01),
    "missing scores": ("gpcm", 0.3),
    "graded": ("graded", 0.05),
    "long test, quick path": ("gpcm", 0, 400, 160),
    "long test, general path": ("graded", 0.05, 400, 30),
    "narrow posteriors, in many batches": ("graded", 0.3, 80, 500),
    "guessing": ("3pl", 0.05, 30),
    "a shape": ("gpcm", 0.01, 30, 300, SHAPED),
    "tracks with a shape": ("gpcm", 0.002, 30, 400, TRACKED),
    "adaptive": ("3pl", 0.05, 20, 300, SHAPED, 12),
}
all_cases = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def moved(items, population, vector):
    parameters, count = items.parameters.copy(), items.has_parameter.sum()
    parameters[items.has_parameter] += vector[:count]
    return replace(items, parameters=parameters), population.at(population.vector + vector[count:])


def gradient_at(packed, items, population):
    """With the population's prior, and without the items'."""
    return gradient_vector(items, population, expect(packed, items, population), np.zeros(len(items), bool))


def information_at(packed, items, population, sampling):
    return measure_information(
        packed, items, population, expect(packed, items, population), sampling, np.zeros(len(items), bool)
    )


def test_the_cases_reach_both_paths():
    packed = PackedCohort.pack(*draw_case(*CASES["both paths"])[:2])
    assert len(packed.complete_forms) == len(packed.other_forms) == 1


@all_cases
def test_log_likelihood_and_gradient_equal_the_slow_twin(case):
    responses, items, population = draw_case(*case)
    packed, weights = PackedCohort.pack(responses, items), responses.weights
    wanted = weights @ slow_marginals(responses, items, population)
    assert expect(packed, items, population).log_likelihood == pytest.approx(wanted, abs=1e-4)

    gradient = gradient_at(packed, items, population)
    gradient[-len(population.vector) :] += population.prior_precisions * population.vector
    step = 1e-5 * np.random.default_rng(2).normal(size=len(gradient))
    ahead, behind = (weights @ slow_marginals(responses, *moved(items, population, v)) for v in (step, -step))
    assert gradient @ step == pytest.approx((ahead - behind) / 2, rel=1e-4)


@all_cases
def test_information_is_the_derivative_of_the_gradient(case):
    responses, items, population = draw_case(*case)
    responses = Responses(tuple(form.as_fixed() for form in responses.forms))
    packed = PackedCohort.pack(responses, items)
    observed = information_at(packed, items, population, Sampling.of_pupils(responses.weights)).observed
    step = 1e-5 * np.random.default_rng(2).normal(size=observed.shape[0])
    ahead, behind = (gradient_at(packed, *moved(items, population, vector)) for vector in (step, -step))
    assert np.linalg.norm(observed @ step - (behind - ahead) / 2) < 2e-3 * np.linalg.norm(observed @ step)


@pytest.mark.parametrize("clusters", [None, np.arange(200) % 20], ids=["pupils", "clusters"])
def test_gradient_variance_sums_the_squared_gradients_of_the_sampled_units(clusters):
    responses, items, population = draw_case("graded", 0.05)
    weights = responses.weights
    sampling = Sampling.of_pupils(weights) if clusters is None else Sampling.of_clusters(weights, clusters)
    variance = information_at(PackedCohort.pack(responses, items), items, population, sampling).gradient_variance
    step = 1e-5 * np.random.default_rng(2).normal(size=variance.shape[0])
    ahead, behind = (slow_marginals(responses, *moved(items, population, vector)) for vector in (step, -step))
    terms = weights * (ahead - behind) / 2
    if clusters is not None:
        terms = np.bincount(clusters, terms - weights * terms.sum() / weights.sum()) * np.sqrt(20 / 19)
    assert step @ variance @ step == pytest.approx(terms @ terms, rel=1e-4)


@all_cases
def test_likelihoods_equal_the_slow_twin(case):
    responses, items, _ = draw_case(*case)
    theta = np.linspace(-6, 8, 57)
    wanted = softmax(np.vstack([slow_log_likelihoods(form, items, theta) for form in responses.forms]), axis=1)
    found = np.vstack([likelihoods(form, items, theta) for form in responses.forms])
    np.testing.assert_allclose(found, wanted, atol=1e-8)


def test_a_second_hump_far_from_the_first_is_not_lost():
    """Either the pupil knew the hard items and slipped on the easy ones, or guessed the hard ones."""
    difficulties = np.repeat([-2.5, 2.5], [4, 40])
    items = Items.from_lists([4.0] * 44, [[0, 1]] * 44, -4 * difficulties[:, None], [BY_NAME["3pl"]] * 44, 0.1)
    scores = draw_scores(np.random.default_rng(0), items, np.repeat([-4.0, 4], 64))
    scores[70] = difficulties > 0
    responses, population = Responses((Form(np.arange(44), scores, np.ones(128)),)), Population(0, 3)
    wanted = slow_marginals(responses, items, population).sum()
    assert expect(PackedCohort.pack(responses, items), items, population).log_likelihood == pytest.approx(
        wanted, abs=1e-3
    )


@pytest.mark.parametrize("population", [SHAPED, TRACKED], ids=["shaped", "tracked"])
def test_a_population_keeps_its_mean_and_sd_whatever_its_shape(population):
    masses = population.masses(THETA)
    assert masses.sum(axis=1) == pytest.approx(1, abs=1e-6)
    whole = population.shares @ masses
    assert (whole @ THETA, whole @ (THETA - 1.3) ** 2) == pytest.approx((1.3, 1.5**2), abs=1e-4)
    assert abs(whole @ ((THETA - 1.3) / 1.5) ** 3) > 0.2
