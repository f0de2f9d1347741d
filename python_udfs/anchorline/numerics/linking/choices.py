"""Chooses a cohort's model by evidence: guessing, a shape, and populations for its forms.

Evidence is twice the log of the Bayes factor for the richer model (Kass and Raftery 1995), by Laplace's method. For
a population, a score test from the simpler fit must agree. It allows for the errors of the held items, and it comes
first, so that most cohorts need no second fit.
"""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.calibration.fit import ROUGH_TOLERANCE, Fit
from anchorline.numerics.calibration.populations import SHAPE_SIZE, Population
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.routing import Routes, find_routes
from anchorline.numerics.design.sampling import Sampling
from anchorline.numerics.linking.errors import ChainErrors
from anchorline.numerics.linking.inputs import Cohort
from anchorline.numerics.linking.scaling import LinkFailure, Scaling

ENOUGH_EVIDENCE = 6.0  # "strong", on their scale
_HOPELESS = -10.0  # for a rough fit, which then need not be finished
_MOST_STRATA = 40
_PUPILS_TO_SHOW_GUESSING = 10_000  # on a fixed form; more would only cost time
_MOVE_THAT_MATTERS = 0.01


@dataclass(frozen=True)
class Choice:
    choice: str
    decided_by: str  # "evidence", "setting", "design", "item bank" or "base year"
    evidence: float = np.nan


Choices = Mapping[str, Choice]  # by question: "item_model", "forms" or "shape"


def choose_item_model(scaling: Scaling) -> Choice:
    """For a base year that is calibrated under the 2PL. Skew looks like guessing, so both models may have a shape."""
    if not (scaling.items.top_scores == 1).any():
        return Choice("2pl", "design")
    try:
        evidence = _guessing_evidence(_thinned(scaling))
    except LinkFailure:
        evidence = np.nan
    return Choice("3pl" if evidence > ENOUGH_EVIDENCE else "2pl", "evidence", evidence)


def _guessing_evidence(plain: Scaling) -> float:
    guessing = copy(plain)
    guessing.rules, guessing.population = replace(plain.rules, item_model="3pl"), plain.population.with_shape()
    guessing.restart(plain.items.top_scores == 1, is_held=False)
    gain, cost = _rough_gain(guessing, plain), 0.0
    # Among many open questions, a few items that can be guessed show only once the others are let off.
    some = copy(guessing)
    if np.isfinite(gain) and some.drop_needless_guessing():
        count, kept = guessing.items.is_guessing.sum(), some.items.is_guessing.sum()
        search = _search_cost(kept, count) + 2 * np.log(count)
        if gain < (of_some := _rough_gain(some, plain) - search) < np.inf:
            guessing, gain, cost = some, of_some, search
    if gain < _HOPELESS:
        return gain
    guessing.calibrate()
    shaped = plain if plain.population.shape else _tried(plain, plain.population.with_shape())
    fit, simplicity = _gains(guessing, shaped)
    # Laplace's method flatters the 3PL where items have few pupils, so that must also fit better.
    return fit + min(simplicity, ENOUGH_EVIDENCE) - cost


def _rough_gain(trial: Scaling, plain: Scaling) -> float:
    """Moves the trial on. Infinite if that gave no answer, so that a full fit must."""
    trial.fit = trial.refit(trial.items, ROUGH_TOLERANCE)
    if not trial.fit.has_converged:
        return np.inf
    trial.items, trial.population = trial.fit.items, trial.fit.populations[0]
    return _gain_in_fit(trial.fit, plain)


def choose_population(scaling: Scaling, errors: ChainErrors) -> tuple[Scaling, Routes, Choices]:
    """Calibrates afresh from a normal population."""
    rules = scaling.rules
    scaling.population = Population(scaling.population.mean, scaling.population.sd)
    routes = find_routes(scaling.responses, scaling.items.slopes, rules.form_assignment)
    scaling, forms = _choose_strata(scaling, routes, errors)
    if rules.population == "normal":
        return scaling, routes, {"forms": forms, "shape": Choice("normal", "setting")}

    rows = scaling.linear.population_rows[-1] + 1 + np.arange(SHAPE_SIZE)
    evidence = _ScoreTest.of(scaling, rows, errors).evidence(np.s_[:])
    scaling, evidence = _confirmed(scaling, scaling.population.with_shape(), evidence)
    shape = Choice("shaped" if scaling.population.shape else "normal", "evidence", evidence)
    return scaling, routes, {"forms": forms, "shape": shape}


def _choose_strata(scaling: Scaling, routes: Routes, errors: ChainErrors) -> tuple[Scaling, Choice]:
    rules, weights = scaling.rules, scaling.responses.form_weights
    candidates = _candidate_strata(routes.families, scaling.responses.form_sizes, rules.fewest_responses)
    together = "adaptive" if scaling.responses.is_adaptive else "routed" if routes.is_routed.any() else "random"
    is_set = rules.form_assignment != "auto" or rules.population == "normal"
    if not candidates.any() or is_set:
        is_tracked = candidates.any() and rules.form_assignment == "tracked"
        scaling.population = scaling.population.with_strata(candidates, weights) if is_tracked else scaling.population
        scaling.calibrate()
        if routes.is_routed.any() and not is_set:
            return scaling, Choice(together, "evidence", routes.evidence)
        return scaling, Choice("tracked" if is_tracked else together, "setting" if is_set else "design")

    # The first candidate is the largest, which the others are compared with.
    scaling.calibrate(scaling.population.with_strata(candidates, weights))
    information = scaling.linear.information
    rows = scaling.linear.population_rows[-1] + 1 + np.arange(2 * candidates.max())
    chosen, evidence = _select_strata(_ScoreTest.of(scaling, rows, errors))
    scaling.linearise(information.keeping(np.delete(np.arange(len(information.gradient)), rows)))
    strata = np.unique(candidates * np.isin(candidates, chosen), return_inverse=True)[1]
    search = _search_cost(len(chosen), candidates.max())
    tracked, evidence = _confirmed(scaling, scaling.population.with_strata(strata, weights), evidence, search)
    if tracked is not scaling and routes.is_doubtful and _movement(scaling, tracked) >= _MOVE_THAT_MATTERS:
        raise LinkFailure("routed_or_tracked", [])
    return tracked, Choice(together if tracked is scaling else "tracked", "evidence", evidence)


def _candidate_strata(families: Integers, form_sizes: Integers, fewest_pupils: int) -> Integers:
    """Of each form: its family's rank by size. Families that are too small to judge go with the largest."""
    sizes = np.bincount(families, form_sizes)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where((sizes >= fewest_pupils) & (ranks < _MOST_STRATA), ranks, 0)[families]


def _select_strata(test: _ScoreTest) -> tuple[list[int], float]:
    """Adds the stratum that differs most for as long as the evidence grows, so that one among many still shows."""
    count = len(test.gradient) // 2

    def evidence(strata: list[int]) -> float:
        rows = (2 * np.array(strata)[:, None] - [2, 1]).ravel()
        return test.evidence(rows) - _search_cost(len(strata), count)

    chosen: list[int] = []
    best = -np.inf
    while len(chosen) < count:
        found, more = max((evidence([*chosen, other]), other) for other in range(1, count + 1) if other not in chosen)
        if found <= best:
            break
        chosen, best = [*chosen, more], found
    # Or it is the largest that differs from all the rest, who show that only together.
    everyone = list(range(1, count + 1))
    return (everyone, evidence(everyone)) if evidence(everyone) > best else (chosen, best)


def _search_cost(chosen: int, count: int) -> float:
    """Some set of that size looks best by chance."""
    return 2 * float(np.log((count - np.arange(chosen)) / (1 + np.arange(chosen))).sum())


@dataclass(frozen=True)
class _ScoreTest:
    """Of parameters with a standard normal prior that stood at 0."""

    gradient: Floats
    information: Floats  # the data's own
    variance: Floats  # of the gradient, from the sampling of pupils and the errors of the held items

    @classmethod
    def of(cls, scaling: Scaling, rows: Integers, errors: ChainErrors) -> _ScoreTest:
        linear, prior = scaling.linear, np.eye(len(rows))
        moves, measured = linear.adapted(rows), linear.information
        pulls = measured.observed @ moves
        variance = _made_positive(moves.T @ (measured.gradient_variance @ moves) - prior)
        variance += errors.expected_of_held(scaling.held_items, linear.from_held.T @ pulls)
        return cls(measured.gradient[rows], _made_positive(moves.T @ pulls - prior), variance)

    def evidence(self, rows: Integers | slice) -> float:
        gradient, information = self.gradient[rows], self.information[rows][:, rows]
        by_chance = self.variance[rows][:, rows]
        simpler, richer = (
            gradient @ np.linalg.solve(variance, gradient) + np.linalg.slogdet(variance)[1]
            for variance in (by_chance, by_chance + information @ information)
        )
        return float(simpler - richer)


def _made_positive(information: Floats) -> Floats:
    """Far from the truth the likelihood need not curve downwards."""
    roots, vectors = np.linalg.eigh(information)
    return vectors * (np.abs(roots) + 1e-3) @ vectors.T


def _confirmed(scaling: Scaling, richer: Population, promise: float, cost: float = 0) -> tuple[Scaling, float]:
    """The richer population if its fit bears out what the score test promised, and the evidence for it."""
    if promise <= ENOUGH_EVIDENCE:
        return scaling, promise
    try:
        trial = _tried(scaling, richer)
    except LinkFailure:
        # Clear evidence that the simpler model is wrong must not end in its figures.
        if promise > 10 * ENOUGH_EVIDENCE:
            raise
        return scaling, promise
    evidence = min(promise, sum(_gains(trial, scaling)) - cost)
    return trial if evidence > ENOUGH_EVIDENCE else scaling, evidence


def _tried(scaling: Scaling, population: Population) -> Scaling:
    trial = copy(scaling)
    trial.population = population
    trial.calibrate()
    return trial


def _gains(richer: Scaling, simpler: Scaling) -> tuple[float, float]:
    """The two parts of the evidence: that of the fit with its prior, and that of the room its parameters have."""
    if len(richer.numbers) < len(simpler.numbers):
        # Likelihoods compare only on the same items.
        simpler = copy(simpler)
        simpler.exclude_as(richer)
        simpler.calibrate()

    def simplicity(scaling: Scaling) -> float:
        precisions = scaling.items.prior(~scaling.is_held)[2][scaling.items.is_guessing & ~scaling.is_held[:, None]]
        return np.log(precisions).sum() - scaling.linear.from_gradient.log_determinant

    return _gain_in_fit(richer.fit, simpler), simplicity(richer) - simplicity(simpler)


def _gain_in_fit(richer: Fit, simpler: Scaling) -> float:
    """Weights average 1, but uneven ones are worth fewer pupils (Kish's design effect)."""
    design_effect = np.mean(simpler.responses.weights**2) / np.mean(simpler.responses.weights)
    of_data = (richer.log_likelihood - simpler.fit.log_likelihood) / design_effect
    return 2 * float(of_data + richer.log_prior - simpler.fit.log_prior)


def _thinned(scaling: Scaling) -> Scaling:
    steps = [1 if f.is_adaptive else max(len(f.scores) // _PUPILS_TO_SHOW_GUESSING, 1) for f in scaling.responses.forms]
    if max(steps) == 1:
        return scaling
    forms = [form[::step] for form, step in zip(scaling.responses.forms, steps, strict=True)]
    responses = Responses.with_unit_mean_weight(forms)
    thinned = Scaling(Cohort(0, responses, Sampling.of_pupils(responses.weights)), {}, scaling.rules, None)
    if scaling.population.strata:
        thinned.population = thinned.population.with_strata(np.array(scaling.population.strata), responses.form_weights)
    thinned.population = replace(thinned.population, shape=scaling.population.shape)
    thinned.calibrate()
    return thinned


def _movement(first: Scaling, second: Scaling) -> float:
    """Of the mean. A base year's cannot move, but later years' follow the items of a form."""
    if not first.sets_scale:
        return abs(first.population.mean - second.population.mean)
    moves = second.items.locations - first.items.locations[np.isin(first.numbers, second.numbers)]
    return max(abs(moves[form.items].mean()) for form in second.responses.forms if len(form.items))
