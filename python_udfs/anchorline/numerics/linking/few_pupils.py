"""A pupil or a class on an imported bank, whose responses may be too few to check an item or to show an SD."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from anchorline.numerics.arrays import Floats
from anchorline.numerics.calibration.expectation import expect
from anchorline.numerics.calibration.fit import calibrate_cohort
from anchorline.numerics.calibration.information import Information, measure_information
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.routing import find_routes
from anchorline.numerics.linking.choices import Choice
from anchorline.numerics.linking.inputs import BankedItem, Cohort, Rules
from anchorline.numerics.linking.link import Link
from anchorline.numerics.linking.scaling import FEWEST_ANCHORS, LinkFailure, Scaling
from anchorline.numerics.matrices import Matrix

_MANY_RESPONSES = 100  # to one item; from here on a failed fit is not down to chance
_PLAUSIBLE_SDS = (0.25, 4.0)  # as in expectations/results.yml
_PRIOR_SD_OF_MEAN = 3.0  # enough to keep it finite for a pupil with every answer right


def link_or_hold(
    link: Callable[[], Link], cohort: Cohort, bank: Mapping[int, BankedItem], rules: Rules, item_model: Choice
) -> Link:
    """The usual `link`, unless that fails for want of pupils."""
    counts = cohort.responses.keeping(cohort.responses.items).score_totals[..., 0].sum(axis=1)
    if counts.max(initial=0) >= _MANY_RESPONSES:
        return link()
    if cohort.responses.pupil_count >= rules.fewest_pupils:
        try:
            if _PLAUSIBLE_SDS[0] <= (found := link()).population.sd <= _PLAUSIBLE_SDS[1]:
                return found
        except LinkFailure as failure:
            is_checked = np.isin(cohort.responses.items, list(bank)) & (counts >= rules.fewest_responses)
            if is_checked.sum() >= FEWEST_ANCHORS and failure.problem not in ("not_converged", "not_identified"):
                raise
    return _hold(cohort, bank, rules, item_model)


def _hold(cohort: Cohort, bank: Mapping[int, BankedItem], rules: Rules, item_model: Choice) -> Link:
    """Holds every banked item and leaves out the rest. The population is normal, with a weak prior."""
    scaling = Scaling(cohort, bank, replace(rules, fewest_responses=_MANY_RESPONSES), Population())
    packed, items, is_free = scaling.packed, scaling.items, ~scaling.is_held
    if scaling.responses.score_totals[..., 0].sum() < FEWEST_ANCHORS * scaling.responses.pupil_count:
        raise LinkFailure("too_few_anchors", sorted({*scaling.excluded} & set(bank)))

    def loss(vector: Floats) -> tuple[float, Floats]:
        """The SD's prior is one imagined pupil, a unit from the mean."""
        population = Population(*vector)
        (mean, sd), found = vector, expect(packed, items, population)
        penalty = (mean / _PRIOR_SD_OF_MEAN) ** 2 / 2 + np.log(sd) + 0.5 / sd**2
        pull = np.array([mean / _PRIOR_SD_OF_MEAN**2, 1 / sd - 1 / sd**3])
        return penalty - found.log_likelihood, pull - found.population_gradient(population)

    mean, sd = minimize(loss, [0.0, 1.0], jac=True, bounds=[(-10, 10), (0.1, 10)]).x.tolist()
    scaling.population = population = Population(mean, sd)
    fit = calibrate_cohort(packed, items, is_free, population, is_population_free=False)
    own = measure_information(packed, items, population.with_shape(), fit.expectations[0], cohort.sampling, is_free)
    rows, size = items.has_parameter.sum() + np.arange(2), len(own.gradient)
    precisions = np.array([_PRIOR_SD_OF_MEAN**-2, 3 / sd**4 - 1 / sd**2])
    prior = Matrix.of_entries(precisions, rows, rows, (size, size), own.observed.is_whole)
    scaling.linearise(Information(own.observed + prior, own.gradient_variance + prior, own.gradient))
    held, linear, excluded, checks = scaling.held_items, scaling.linear, scaling.excluded, scaling.checks
    choices = {"item_model": item_model, "shape": Choice("normal", "design")}
    is_routed = find_routes(scaling.responses, items.slopes, rules.form_assignment).is_routed
    return Link(
        cohort, packed, held, ~is_free, False, fit, linear, excluded, checks, choices, is_routed, has_prior=True
    )
