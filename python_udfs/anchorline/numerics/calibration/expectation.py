"""One pass over a cohort: its marginal log-likelihood, the gradient, and the complete-data information."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.calibration.likelihood import PackedScores, in_order_of_ability, posterior_means
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.calibration.weighted_score import CompleteForm, GridTerms, has_weighted_score
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.item_models.items import Items

_FEWEST_FOR_QUICK_PATH = 150  # pupils; below this the grid of weighted scores costs more than it saves


@dataclass(frozen=True)
class PackedCohort:
    """Responses packed once for many passes, each pupil on the quickest path that fits."""

    responses: Responses
    complete_forms: list[CompleteForm]
    other_forms: list[tuple[int, Form, PackedScores]]  # with the number of the form

    @classmethod
    def pack(cls, responses: Responses, items: Items) -> PackedCohort:
        complete, others = [], []
        for number, form in enumerate(responses.forms):
            is_quick = np.full(len(form.scores), has_weighted_score(form, items))
            if form.scores.max(initial=0) == MISSING:
                is_quick &= form.scores.max(axis=1) < MISSING
            is_quick &= is_quick.sum() >= _FEWEST_FOR_QUICK_PATH
            if is_quick.any():
                complete.append(CompleteForm.pack(number, form.of_pupils(is_quick), items))
            if not is_quick.all():
                rest = in_order_of_ability(form.of_pupils(~is_quick), items)
                others.append((number, rest, PackedScores.pack(rest, items)))
        return cls(responses, complete, others)


@dataclass(frozen=True)
class Expectation:
    log_likelihood: float
    item_gradient: Floats  # as `Items.parameters`
    item_information: Floats  # (items, parameters, parameters), as if abilities were known
    item_curvature: Floats  # likewise, but as observed, and so not always positive definite
    nodes: Floats
    masses: Floats  # (forms, nodes) summed posteriors

    def population_gradient(self, population: Population) -> Floats:
        """Of any population that has the same distribution as the one that gave the posteriors."""
        return np.einsum("spq,sq->p", population.log_derivatives(self.nodes), population.by_stratum(self.masses))

    def population_information(self, population: Population) -> Floats:
        """Fisher's, as if abilities were known."""
        scores = population.log_derivatives(self.nodes)
        masses = population.masses(self.nodes) * population.by_stratum(self.masses).sum(axis=1)[:, None]
        return (scores * masses[:, None] @ scores.swapaxes(1, 2)).sum(axis=0)


def expect(cohort: PackedCohort, items: Items, population: Population) -> Expectation:
    nodes = choose_nodes(cohort.responses, items, population)
    probabilities = items.probabilities(nodes)
    log_likelihood, masses = 0.0, np.zeros((len(cohort.responses.forms), len(nodes)))
    gradient, counts = np.zeros(items.parameters.shape), np.zeros(probabilities.shape)

    if cohort.other_forms:
        priors = population.masses(nodes)
        for number, form, packed in cohort.other_forms:
            prior = priors[population.stratum_of(number)]
            part, masses[number] = packed.add_expected_counts(probabilities, prior, form.weights, counts)
            log_likelihood += part
        gradient += np.einsum("isq,ispq->ip", counts, items.parameter_scores(probabilities, nodes))

    if cohort.complete_forms:
        terms = GridTerms(items, probabilities, nodes, population)
        exposures, theta_totals = np.zeros((len(items), len(nodes))), np.zeros(len(items))
        for complete in cohort.complete_forms:
            grid, chosen = complete.grid(terms), complete.form.items
            form_masses, observed = grid.weights @ grid.posteriors, complete.form.score_totals[:, 1:, 1]
            log_likelihood += grid.log_likelihood
            masses[complete.number] += form_masses
            exposures[chosen] += form_masses
            theta_totals[chosen] += grid.theta_totals
            gradient[chosen, 1 : 1 + observed.shape[1]] += observed
        # These items' information needs only the total over scores, so expected counts can stand in.
        expected = probabilities * exposures[:, None]
        counts += expected
        gradient[:, 1:] -= expected[:, 1:].sum(axis=2)
        gradient[:, 0] += theta_totals - expected @ nodes @ np.arange(expected.shape[1])

    information = items.complete_information(probabilities, nodes, counts, for_step=True)
    curvature = information
    if not items.is_log_concave.all():
        curvature = items.complete_information(probabilities, nodes, counts, for_step=False)
    return Expectation(log_likelihood, gradient * items.has_parameter, information, curvature, nodes, masses)


def spread_of_posterior_means(cohort: PackedCohort, items: Items, population: Population) -> Population:
    """The weighted mean and SD of pupils' EAP scores, under one population for all forms."""
    nodes = choose_nodes(cohort.responses, items, population)
    terms = GridTerms(items, items.probabilities(nodes), nodes, population)
    grids = (form.grid(terms) for form in cohort.complete_forms)
    parts = [(grid.posteriors @ nodes, grid.weights) for grid in grids]
    parts += [(posterior_means(Responses((f,)), items, population), f.weights) for _, f, _ in cohort.other_forms]
    scores, weights = np.hstack(parts)
    mean = np.average(scores, weights=weights)
    return Population(mean, np.sqrt(np.average((scores - mean) ** 2, weights=weights)))
