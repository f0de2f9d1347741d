"""Each pupil's own score, in theta: the weighted likelihood estimate (Warm 1989) and EAP (Bock and Mislevy 1982)."""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats, Integers, kernel
from anchorline.numerics.calibration.likelihood import likelihoods
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.calibration.stand_ins import stand_ins
from anchorline.numerics.design.responses import MISSING, Responses
from anchorline.numerics.item_models.items import Items

_REACH = 10.0  # theta either side of the mean: a weighted likelihood estimate can lie far outside the population
_TINY = 1e-300
_NEIGHBOURS = np.arange(-2, 3)
_TO_POLYNOMIAL = np.linalg.inv(np.vander(_NEIGHBOURS, increasing=True))


@dataclass(frozen=True)
class PupilScores:
    wle: Floats  # Warm's weighted likelihood estimate; NaN for a pupil who answered none of the items
    wle_error: Floats  # 1 / sqrt(information at the estimate)
    eap: Floats
    eap_error: Floats  # the posterior SD


def score_pupils(responses: Responses, items: Items, population: Population) -> PupilScores:
    nodes = _wide_nodes(responses, items, population)
    information, one = items.information(nodes).astype(np.float32), np.ones(1, np.float32)
    powers = population.masses(nodes)[..., None] * np.vander(nodes, 3, increasing=True)
    results = np.empty((4, responses.pupil_count))
    for number, (form, result) in enumerate(zip(responses.forms, responses.by_form(results.T), strict=True)):
        for batch in stand_ins(form, items):
            likelihood, own = likelihoods(batch.form, items, nodes), information[form.items]
            is_whole = not form.is_adaptive and batch.form.scores.max(initial=0) < MISSING
            wle, error = _warm(
                likelihood, own.sum(axis=0)[None] if is_whole else batch.form.by_column(one) @ own, nodes
            )
            total, *sums = (likelihood @ powers[population.stratum_of(number)]).T
            eap, square = sums / total
            result[batch.pupils] = batch.shares @ np.column_stack([wle, error, eap, np.sqrt(square - eap**2)])
    return PupilScores(*results)


def _wide_nodes(responses: Responses, items: Items, population: Population) -> Floats:
    usual = choose_nodes(responses, items, population)
    spacing = min(usual[1] - usual[0], 0.5 / np.abs(items.slopes).max())
    half_count = np.ceil(max(_REACH, *np.abs(population.span - population.mean)) / spacing)
    return population.mean + spacing * np.arange(-half_count, half_count + 1)


def _warm(likelihood: Floats, information: Floats, nodes: Floats) -> tuple[Floats, Floats]:
    """The highest point of likelihood x sqrt(information), by a quartic through its log at the five best nodes.
    `information` has a row for each pupil, or one for all."""
    best, around = np.empty(len(likelihood), np.int64), np.empty((2, len(_NEIGHBOURS), len(likelihood)))
    _find_peaks(likelihood, information, best, around)
    log_likelihood, log_information = _TO_POLYNOMIAL @ np.log(around + _TINY)
    _, linear, square, cube, fourth = log_likelihood + log_information / 2
    offset = np.zeros(len(best))
    for _ in range(5):
        slope = linear + offset * (2 * square + offset * (3 * cube + offset * 4 * fourth))
        curvature = 2 * square + offset * (6 * cube + offset * 12 * fourth)
        offset = (offset - slope / np.minimum(curvature, -1e-12)).clip(-2, 2)
    error = np.exp(-np.polynomial.polynomial.polyval(offset, log_information, tensor=False) / 2)
    wle, answered = nodes[best] + offset * (nodes[1] - nodes[0]), around[1].any(axis=0)
    return np.where(answered, wle, np.nan), np.where(answered, error, np.nan)


@kernel
def _find_peaks(likelihood: Floats, information: Floats, best: Integers, around: Floats) -> None:
    for pupil in range(len(likelihood)):
        row, highest, peak = pupil % len(information), 0.0, 0
        for node in range(likelihood.shape[1]):
            height = likelihood[pupil, node] * likelihood[pupil, node] * information[row, node]
            if height > highest:
                highest, peak = height, node
        best[pupil] = peak = min(max(peak, 2), likelihood.shape[1] - 3)
        for place in range(5):
            around[0, place, pupil] = likelihood[pupil, peak - 2 + place]
            around[1, place, pupil] = information[row, peak - 2 + place]
