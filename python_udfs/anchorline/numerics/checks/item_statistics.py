"""How each item agrees with the rest of its test, and with its fitted curve.

The RMSD is the plain one that Köhler, Robitzsch and Hartig (2020) start from, without their bias correction.
"""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Bytes, Flags, Floats, kernel
from anchorline.numerics.calibration.likelihood import PackedScores, in_order_of_ability, likelihoods
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.calibration.stand_ins import posteriors
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.scores.score_sums import score_sums, shared_stand_ins


def item_rest_correlations(responses: Responses, rest_points: Floats, is_routed: Flags) -> Floats:
    """Each item's correlation with a pupil's share of the points on the other items answered, pooled within forms.

    `rest_points` is each item's maximum score, or 0 for one that should count in no other item's rest.
    Where an answer helps to choose the rest, the correlation says nothing about the item: so adaptive forms do not
    count, nor do the items that routed forms share.
    """
    pooled, routes = np.zeros((3, len(rest_points))), np.zeros(len(rest_points))
    for form, is_form_routed in zip(responses.forms, is_routed, strict=True):
        if form.is_adaptive:
            continue
        routes[form.items] += is_form_routed
        weight, score, rest, *products = _rest_sums(form, rest_points[form.items])
        pooled[:, form.items] += products - np.array([score**2, rest**2, score * rest]) / np.maximum(weight, 1e-300)
    variances = np.where((pooled[:2] > 1e-12 * responses.pupil_count) & (routes < 2), pooled[:2], np.nan)
    return pooled[2] / np.sqrt(variances.prod(axis=0))


@dataclass(frozen=True)
class ItemCurves:
    """Arrays are (items, nodes). Scores are shares of the item's top score."""

    nodes: Floats
    masses: Floats  # the pupils who answered the item
    score_sums: Floats
    expected: Floats

    @property
    def deviations(self) -> Floats:
        """Each item's RMSD: the root mean square gap between its observed and fitted curve."""
        squares = ((self.score_sums - self.masses * self.expected) ** 2 / np.maximum(self.masses, 1e-300)).sum(axis=1)
        return np.sqrt(squares / np.where(self.masses.any(axis=1), self.masses.sum(axis=1), np.nan))

    def in_bands(self, edges: Floats) -> Floats:
        """(4, items, bands): the pupils, and their mean theta, score and expected score."""
        in_band = np.digitize(self.nodes, edges)[:, None] == np.arange(len(edges) + 1)
        pupils, *sums = (
            np.array([self.masses, self.masses * self.nodes, self.score_sums, self.masses * self.expected]) @ in_band
        )
        return np.array([pupils, *(sums / np.maximum(pupils, 1e-300))])


def item_curves(responses: Responses, items: Items, population: Population) -> ItemCurves:
    nodes = choose_nodes(responses, items, population)
    probabilities, priors = items.probabilities(nodes), population.masses(nodes)
    counts, (masses, sums) = np.zeros(probabilities.shape), np.zeros((2, len(items), len(nodes)))
    for number, form in enumerate(responses.forms):
        shared, is_alone = shared_stand_ins(form, items)
        if shared:
            posterior = posteriors(likelihoods(shared.form, items, nodes), nodes, population, number)
            masses[form.items] += shared.form.weights @ posterior
            sums[form.items] += score_sums(form, shared.pupils, shared.shares).T @ posterior
        if is_alone.any():
            others, prior = in_order_of_ability(form.of_pupils(is_alone), items), priors[population.stratum_of(number)]
            PackedScores.pack(others, items).add_expected_counts(probabilities, prior, others.weights, counts)
    shares = (np.arange(probabilities.shape[1]) / items.top_scores[:, None])[..., None]
    sums = sums / items.top_scores[:, None] + (shares * counts).sum(axis=1)
    return ItemCurves(nodes, masses + counts.sum(axis=1), sums, (shares * probabilities).sum(axis=1))


def _rest_sums(form: Form, rest_points: Floats) -> Floats:
    """(6, columns): weighted sums of 1, score, rest, score^2, rest^2 and score x rest."""
    sums = np.zeros((6, len(rest_points)))
    _add_rest_sums(form.scores, form.weights, rest_points, (rest_points > 0).astype(float), sums)
    return sums


@kernel
def _add_rest_sums(scores: Bytes, weights: Floats, rest_points: Floats, is_counted: Floats, sums: Floats) -> None:
    for pupil in range(len(scores)):
        total, possible, own_weight = 0.0, 0.0, weights[pupil]
        for column in range(scores.shape[1]):
            answered = 1.0 * (scores[pupil, column] != MISSING)
            total += answered * is_counted[column] * scores[pupil, column]
            possible += answered * rest_points[column]
        for column in range(scores.shape[1]):
            score, others = 1.0 * scores[pupil, column], possible - rest_points[column]
            weight = own_weight * ((score != MISSING) & (others > 0))
            rest = (total - is_counted[column] * score) / (others if others > 1 else 1.0)
            sums[0, column] += weight
            sums[1, column] += weight * score
            sums[2, column] += weight * rest
            sums[3, column] += weight * score * score
            sums[4, column] += weight * rest * rest
            sums[5, column] += weight * score * rest
