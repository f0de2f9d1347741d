"""One pass over a cohort: its marginal log-likelihood, the gradient, and the complete-data information."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.derivatives import complete_information, parameter_scores
from anchorline.numerics.items import Items
from anchorline.numerics.likelihood import PackedScores, in_order_of_ability, posterior_means
from anchorline.numerics.quadrature import Population, choose_nodes
from anchorline.numerics.responses import MISSING, Form, Responses
from anchorline.numerics.weighted_score import CompleteForm

_FEWEST_FOR_QUICK_PATH = 150  # pupils; below this the grid of weighted scores costs more than it saves


@dataclass(frozen=True)
class PackedCohort:
    """Responses packed once for many passes, each pupil on the quickest path that fits."""

    responses: Responses
    complete_forms: list[CompleteForm]
    other_forms: list[tuple[Form, PackedScores]]

    @classmethod
    def pack(cls, responses: Responses, items: Items) -> PackedCohort:
        complete, others = [], []
        for form in responses.forms:
            is_quick = np.full(len(form.scores), len(form.items) > 0 and not items.is_graded[form.items].any())
            if form.scores.max(initial=0) == MISSING:
                is_quick &= form.scores.max(axis=1) < MISSING
            is_quick &= is_quick.sum() >= _FEWEST_FOR_QUICK_PATH
            if is_quick.any():
                complete.append(CompleteForm.pack(form.of_pupils(is_quick), items))
            if not is_quick.all():
                rest = in_order_of_ability(form.of_pupils(~is_quick), items)
                others.append((rest, PackedScores.pack(rest.items, rest.scores, items)))
        return cls(responses, complete, others)


@dataclass(frozen=True)
class Expectation:
    log_likelihood: float
    item_gradient: Floats  # as `Items.parameters`
    item_information: Floats  # (items, parameters, parameters), as if abilities were known
    population_gradient: Floats  # mean, sd
    nodes: Floats
    masses: Floats  # (nodes,) summed posteriors


def expect(cohort: PackedCohort, items: Items, population: Population) -> Expectation:
    nodes = choose_nodes(cohort.responses, items, population)
    probabilities = items.probabilities(nodes)
    log_likelihood, masses = 0.0, np.zeros(len(nodes))
    gradient, counts = np.zeros(items.parameters.shape), np.zeros(probabilities.shape)

    for form, packed in cohort.other_forms:
        part, form_masses = packed.add_expected_counts(probabilities, population.masses(nodes), form.weights, counts)
        log_likelihood += part
        masses += form_masses
    if cohort.other_forms:
        gradient += np.einsum("isq,ispq->ip", counts, parameter_scores(items, probabilities, nodes))

    for complete in cohort.complete_forms:
        grid = complete.grid(items, probabilities, nodes, population)
        form_masses, chosen, observed = grid.weights @ grid.posteriors, complete.form.items, complete.score_weights
        log_likelihood += grid.log_likelihood
        masses += form_masses
        # These items' information needs only the total over scores, so expected counts can stand in.
        expected = probabilities[chosen] * form_masses
        counts[chosen] += expected
        residuals = -expected.sum(axis=2)
        residuals[:, : observed.shape[1]] += observed
        residuals[:, 0] = grid.theta_totals - expected @ nodes @ np.arange(expected.shape[1])
        gradient[chosen] += residuals

    information = complete_information(items, probabilities, nodes, counts)
    population_gradient = population.log_derivatives(nodes) @ masses
    return Expectation(log_likelihood, gradient * items.has_parameter, information, population_gradient, nodes, masses)


def spread_of_posterior_means(cohort: PackedCohort, items: Items, population: Population) -> Population:
    """The weighted mean and SD of pupils' EAP scores."""
    nodes = choose_nodes(cohort.responses, items, population)
    probabilities = items.probabilities(nodes)
    grids = [form.grid(items, probabilities, nodes, population) for form in cohort.complete_forms]
    parts = [(grid.posteriors @ nodes, grid.weights) for grid in grids]
    parts += [(posterior_means(Responses((form,)), items, population), form.weights) for form, _ in cohort.other_forms]
    scores, weights = np.hstack(parts)
    mean = np.average(scores, weights=weights)
    return Population(mean, np.sqrt(np.average((scores - mean) ** 2, weights=weights)))
