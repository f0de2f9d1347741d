"""Tells routing from tracking.

A form that follows from a pupil's own answers says nothing that the likelihood lacks, so routed forms share one
population. A form that follows from ability does say more. The answers that two forms share can then separate their
pupils only gradually, because the answers measure with error; routing separates them at a stroke.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import expit, xlogy

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.design.responses import MISSING, Form, Responses

_CLEAR_EVIDENCE = 6.0
_DOUBTFUL_EVIDENCE = 2.0
_STEEPEST = 3.0  # log odds for each error of measurement; a cut in true ability gives about 2
_MOST_DOUBT = 0.25  # the share of the entropy that a steep slope may leave
_FEWEST_PUPILS = 10
_MOST_PUPILS = 2000  # of a form


@dataclass(frozen=True)
class Routes:
    families: Integers  # of each form; routing joins the forms of a family
    evidence: float = np.nan  # for routing, in the clearest pair tried: twice a log Bayes factor, by BIC
    is_doubtful: bool = False  # there is some evidence, but not enough

    @property
    def is_routed(self) -> Flags:
        return np.bincount(self.families)[self.families] > 1


def find_routes(responses: Responses, slopes: Floats, form_assignment: str) -> Routes:
    count = len(responses.forms)
    if form_assignment != "auto":
        return Routes(np.arange(count) * (form_assignment != "routed"))
    fixed = [n for n, form in enumerate(responses.forms) if len(form.scores) >= _FEWEST_PUPILS and not form.is_adaptive]
    means, variances = np.zeros((2, count, len(slopes)))
    for number in fixed:
        form = responses.forms[number]
        counts = form.score_totals[..., 0]
        shares, scores = counts / counts.sum(axis=1, keepdims=True).clip(1), np.arange(counts.shape[1])
        means[number, form.items] = shares @ scores
        variances[number, form.items] = shares @ scores**2 - (shares @ scores) ** 2 + 1e-9
    evidence = np.full((count, count), -np.inf)
    joined = np.arange(count)
    for first, second in combinations(fixed, 2):
        if joined[first] == joined[second]:
            continue
        shared = np.flatnonzero(variances[first] * variances[second])
        # Forms whose pupils score alike on what they share were neither routed nor tracked.
        if (means[first] - means[second])[shared].sum() ** 2 > variances[[first, second]][:, shared].sum() / 2:
            evidence[first, second] = _routing_evidence(responses.forms[first], responses.forms[second], shared, slopes)
            if evidence[first, second] > _CLEAR_EVIDENCE:
                joined[joined == joined[second]] = joined[first]
    # In a test that is known to route, any evidence will do for the other pairs.
    least = 0 if evidence.max() > _CLEAR_EVIDENCE else np.inf
    families = sparse.csgraph.connected_components(evidence > least, directed=False)[1]
    is_doubtful = bool(_DOUBTFUL_EVIDENCE < evidence.max() <= _CLEAR_EVIDENCE)
    return Routes(families.astype(np.int64), evidence.max(), is_doubtful)


def chosen_by_answers(responses: Responses, is_routed: Flags) -> Integers:
    """The items that pupils got for their earlier answers, whose shares correct thus say nothing of the cohort."""
    routed = [form.items for form, is_form_routed in zip(responses.forms, is_routed, strict=True) if is_form_routed]
    counts = np.bincount(np.concatenate([responses.items[:0], *routed]))
    adaptive = [form.items for form in responses.forms if form.is_adaptive]
    return np.unique(np.concatenate([np.flatnonzero((counts > 0) & (counts < len(routed))), *adaptive]))


def _routing_evidence(first: Form, second: Form, shared: Integers, slopes: Floats) -> float:
    """Tries the raw score, the weighted score, the best mix of the items as found among other pupils, and the raw
    score on the most telling items."""
    tables = [form.scores[:: len(form.scores) // _MOST_PUPILS + 1] for form in (first, second)]
    places = [np.argsort(form.items)[np.searchsorted(np.sort(form.items), shared)] for form in (first, second)]
    scores = np.concatenate([table[:, own] for table, own in zip(tables, places, strict=True)])
    scores = np.where(scores == MISSING, 0.0, scores)
    is_second = (np.arange(len(scores)) >= len(tables[0])).astype(float)
    scores -= scores.mean(axis=0)
    # What the common factor leaves of each item's variance is its error of measurement.
    total = scores.sum(axis=1)
    explained = (total @ scores) ** 2 / (total @ total or 1) * (1 - 1 / len(shared))
    noise = ((scores**2).sum(axis=0) - explained) / len(scores) + 1e-9

    def in_errors(weights: Floats) -> Floats:
        return scores @ weights / np.sqrt(weights**2 @ noise + 1e-300)

    is_odd, terms = np.arange(len(scores)) % 2 == 1, np.c_[scores, np.ones(len(scores))]
    on_odd, on_even = (in_errors(_logistic(terms[own], is_second[own])[0][:-1]) for own in (is_odd, ~is_odd))
    predictors = in_errors(np.ones(len(shared))), in_errors(slopes[shared]), np.where(is_odd, on_even, on_odd)
    coefficients, by_item = _logistic(terms, is_second)
    by_item -= len(shared) / 2  # what chance gives it
    ranks = np.argsort(np.argsort(-np.sign(total @ is_second) * coefficients[:-1]))
    sizes = range(1, len(shared) + 1)
    size = max(sizes, key=lambda size: _best_cut(*_in_order(scores @ (ranks < size), is_second))[0])
    on_some = _sharpness(in_errors((ranks < size).astype(float)), is_second, by_item) - 2 * math.log(
        math.comb(len(shared), size)
    )
    return max(on_some, *(_sharpness(predictor, is_second, by_item) for predictor in predictors))


def _sharpness(predictor: Floats, outcome: Floats, by_item: float) -> float:
    """The evidence for cuts in the predictor, or for a slope steeper than tracking can give, over a gentle curve.
    `by_item` is the log-likelihood of the curve in which some items favour one track."""
    cost, ones = np.log(len(outcome)) / 2, np.ones((len(outcome), 1))
    (slope, _), straight = _logistic(np.c_[predictor, ones], outcome)
    # Items that favour one track can make a slope steep too, but then leave most pupils in doubt.
    if abs(slope) > _STEEPEST and straight > _MOST_DOUBT * _flat(outcome.sum(), len(outcome)):
        gentle = _logistic(ones, outcome, np.sign(slope) * _STEEPEST * predictor)[1]
    else:
        gentle = max(by_item, _logistic(np.vander(predictor / (predictor.std() or 1), 4), outcome)[1])

    values, outcome = _in_order(predictor, outcome)
    one_cut, at = _best_cut(values, outcome)
    below, above = (values[:at], outcome[:at]), (values[at:], outcome[at:])
    two_cuts = max(_best_cut(*a)[0] + _flat(b[1].sum(), len(b[1])) for a, b in ((below, above), (above, below)))
    return 2 * (max(straight - cost, one_cut - cost, two_cuts - 3 * cost) - gentle)


def _in_order(predictor: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(predictor, kind="stable")
    return predictor[order].round(9), outcome[order]


def _best_cut(values: Floats, outcome: Floats) -> tuple[float, int]:
    """The log-likelihood with one chance on either side, and how many lie below. `values` rise."""
    counts, sums = np.r_[0, np.flatnonzero(np.diff(values)) + 1], np.r_[0, outcome.cumsum()]
    fits = _flat(sums[counts], counts) + _flat(sums[-1] - sums[counts], len(values) - counts)
    return fits.max(), counts[fits.argmax()]


def _flat(successes: np.ndarray, count: np.ndarray | int) -> Floats:
    return xlogy(successes, successes) + xlogy(count - successes, count - successes) - xlogy(count, count)


def _logistic(terms: Floats, outcome: Floats, offset: Floats | float = 0.0) -> tuple[Floats, float]:
    """The coefficients and the log-likelihood. A light ridge keeps them finite."""
    coefficients, ridge = np.zeros(terms.shape[1]), 0.1

    def fit_of(trial: Floats) -> float:
        return -float(np.logaddexp(0, (1 - 2 * outcome) * (terms @ trial + offset)).sum())

    best = fit_of(coefficients)
    for _ in range(50):
        chances = expit(terms @ coefficients + offset)
        gradient = (outcome - chances) @ terms - ridge * coefficients
        step = np.linalg.solve(terms.T * (chances * (1 - chances)) @ terms + ridge * np.eye(len(gradient)), gradient)
        if step @ gradient < 1e-3:
            break
        while (found := fit_of(trial := coefficients + step) - ridge * float(trial @ trial) / 2) < best - 1e-9:
            step /= 2
        coefficients, best = trial, found
    return coefficients, fit_of(coefficients)
