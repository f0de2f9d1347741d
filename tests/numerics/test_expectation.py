"""The kernels against a slow, obvious twin, and their derivatives against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp, softmax

from anchorline.numerics.expectation import PackedCohort, expect
from anchorline.numerics.information import gradient_vector, measure_information
from anchorline.numerics.items import Items
from anchorline.numerics.likelihood import likelihoods
from anchorline.numerics.quadrature import Population
from anchorline.numerics.responses import MISSING, Form, Responses
from anchorline.numerics.sampling import Sampling
from anchorline.numerics.simulation import draw_items, draw_scores

POPULATION = Population(1.3, 1.5)


def slow_probabilities(items, theta):
    result = np.zeros((*items.parameters.shape, len(theta)))
    for item, (slope, *intercepts) in enumerate(items.parameters):
        used = np.flatnonzero(items.uses_score[item])
        steps = np.array(intercepts)[used[1:] - 1, None]
        if items.is_graded[item]:
            result[item, used] = -np.diff(expit(slope * theta + steps), axis=0, prepend=1, append=0)
        else:
            result[item, used] = softmax(slope * used[:, None] * theta + np.vstack([0, steps]), axis=0)
    return result


def slow_log_likelihoods(form, items, theta):
    logs = np.log(slow_probabilities(items, theta).clip(1e-300))
    return np.array(
        [sum(logs[i, s] for i, s in zip(form.items, row, strict=True) if s != MISSING) for row in form.scores]
    )


def slow_marginals(form, items, population):
    theta = np.linspace(-12, 14, 1301)
    prior = stats.norm.logpdf(theta, population.mean, population.sd) + np.log(theta[1] - theta[0])
    return logsumexp(slow_log_likelihoods(form, items, theta) + prior, axis=1)


def draw_case(is_graded, missing, binary_items=8, pupils=200):
    """With a reversed item, an unused middle score and an unused zero."""
    rng = np.random.default_rng(1)
    odd = Items.from_lists(
        [-0.7, 0.8, 1.1], [[0, 1], [0, 1, 3], [1, 2, 3]], [[0.2], [0.5, -1], [0.3, -0.9]], [False, is_graded, is_graded]
    )
    items = Items.stack([draw_items(rng, [1] * binary_items + [2, 5], is_graded), odd])
    scores = draw_scores(rng, items, rng.normal(1.3, 1.5, pupils))
    scores[rng.random(scores.shape) < missing] = MISSING
    return Responses((Form(np.arange(len(items)), scores, rng.uniform(0.5, 1.5, pupils)),)), items


CASES = {
    "quick path": (False, 0),
    "both paths": (False, 0.01),
    "missing scores": (False, 0.3),
    "graded": (True, 0.05),
    "long test, quick path": (False, 0, 400, 160),
    "long test, general path": (True, 0.05, 400, 30),
    "narrow posteriors, in many batches": (True, 0.3, 80, 500),
}
all_cases = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def moved(items, vector):
    parameters = items.parameters.copy()
    parameters[items.has_parameter] += vector[:-2]
    return replace(items, parameters=parameters), Population(POPULATION.mean + vector[-2], POPULATION.sd + vector[-1])


def test_the_cases_reach_both_paths():
    packed = PackedCohort.pack(*draw_case(*CASES["both paths"]))
    assert len(packed.complete_forms) == len(packed.other_forms) == 1


@all_cases
def test_log_likelihood_and_gradient_equal_the_slow_twin(case):
    responses, items = draw_case(*case)
    (form,) = responses.forms
    found = expect(PackedCohort.pack(responses, items), items, POPULATION)
    assert found.log_likelihood == pytest.approx(form.weights @ slow_marginals(form, items, POPULATION), abs=1e-4)

    gradient = gradient_vector(items, found)
    step = 1e-5 * np.random.default_rng(2).normal(size=len(gradient))
    ahead, behind = (form.weights @ slow_marginals(form, *moved(items, vector)) for vector in (step, -step))
    assert gradient @ step == pytest.approx((ahead - behind) / 2, rel=1e-4)


@all_cases
def test_information_is_the_derivative_of_the_gradient(case):
    responses, items = draw_case(*case)
    packed = PackedCohort.pack(responses, items)
    sampling = Sampling.of_pupils(responses.weights)
    observed = measure_information(packed, items, POPULATION, expect(packed, items, POPULATION), sampling).observed
    step = 1e-5 * np.random.default_rng(2).normal(size=len(observed))
    ahead, behind = (gradient_vector(items, expect(packed, *moved(items, vector))) for vector in (step, -step))
    assert np.linalg.norm(observed @ step - (behind - ahead) / 2) < 2e-3 * np.linalg.norm(observed @ step)


@pytest.mark.parametrize("clusters", [None, np.arange(200) % 20], ids=["pupils", "clusters"])
def test_gradient_variance_sums_the_squared_gradients_of_the_sampled_units(clusters):
    responses, items = draw_case(True, 0.05)
    (form,) = responses.forms
    packed = PackedCohort.pack(responses, items)
    sampling = Sampling.of_pupils(form.weights) if clusters is None else Sampling.of_clusters(form.weights, clusters)
    variance = measure_information(
        packed, items, POPULATION, expect(packed, items, POPULATION), sampling
    ).gradient_variance
    step = 1e-5 * np.random.default_rng(2).normal(size=len(variance))
    terms = form.weights * (slow_marginals(form, *moved(items, step)) - slow_marginals(form, *moved(items, -step))) / 2
    if clusters is not None:
        terms = np.bincount(clusters, terms - form.weights * terms.sum() / form.weights.sum()) * np.sqrt(20 / 19)
    assert step @ variance @ step == pytest.approx(terms @ terms, rel=1e-4)


@all_cases
def test_likelihoods_equal_the_slow_twin(case):
    responses, items = draw_case(*case)
    theta = np.linspace(-6, 8, 57)
    wanted = softmax(slow_log_likelihoods(responses.forms[0], items, theta), axis=1)
    np.testing.assert_allclose(likelihoods(responses, items, theta), wanted, atol=1e-8)
