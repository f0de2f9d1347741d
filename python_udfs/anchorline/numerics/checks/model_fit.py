"""How well a form's item means and pairwise products agree with the model: M2, RMSEA and SRMSR.

M2 is from Maydeu-Olivares and Joe (2006), its collapsed form from Cai and Hansen (2013), and the other two from
Maydeu-Olivares and Joe (2014).
"""

from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Bytes, Floats, Integers, kernel
from anchorline.numerics.calibration.expectation import PackedCohort
from anchorline.numerics.calibration.fit import calibrate_cohort
from anchorline.numerics.calibration.likelihood import likelihoods, with_own_items
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.item_models.items import Items

MOST_ITEMS_FOR_M2 = 100
_FEWEST_FOR_CORRELATION = 10  # pupils who answered both items
_FORM_TOLERANCE = 1e-7  # a share of M2
_BATCH = 2048  # pupils turned into floats at once


@dataclass(frozen=True)
class FormFit:
    share_missing: float
    srmsr: float
    m2: float = np.nan
    df: int | None = None
    rmsea: float = np.nan


@dataclass(frozen=True)
class _Model:
    """What the model says of a form's items, at each node."""

    masses: Floats  # (nodes,)
    means: Floats  # (items,)
    curves: Floats  # (items, nodes) the expected score, less `means`
    variances: Floats  # (items, nodes)

    @classmethod
    def of(cls, probabilities: Floats, masses: Floats) -> "_Model":
        scores = np.arange(probabilities.shape[1])
        expected = scores @ probabilities
        means = expected @ masses
        variances = (probabilities * (scores[:, None] - expected[:, None]) ** 2).sum(axis=1)
        return cls(masses, means, expected - means[:, None], variances)

    @property
    def covariances(self) -> Floats:
        return (self.curves * self.masses) @ self.curves.T + np.diag(self.variances @ self.masses)


def fit_population(form: Form, items: Items, start: Population) -> Population | None:
    """That of the form's own pupils, shaped if `start` is, with the items held. None when there is no best one."""
    form, items = with_own_items(form, items)
    cohort = PackedCohort.pack(Responses.with_unit_mean_weight([form]), items)
    start = Population(start.mean, start.sd, shape=start.shape)
    fit = calibrate_cohort(cohort, items, np.zeros(len(items), bool), start, is_population_free=True)
    return fit.populations[0] if fit.has_converged else None


def assess_form(form: Form, items: Items, population: Population) -> FormFit:
    """`population` is the one that fits this form best with its items held."""
    form, items = with_own_items(form, items)
    nodes = choose_nodes(Responses((form,)), items, population)
    model = _Model.of(items.probabilities(nodes), population.masses(nodes)[0])
    weights = form.weights / form.weights.sum()
    sums, squares, products, pair_weights = _pairwise_sums(form.scores, weights)
    share_missing = max(0, 1 - pair_weights.diagonal().mean().round(12))
    is_common = pair_weights >= min(_FEWEST_FOR_CORRELATION / len(weights), 0.5)
    srmsr = _srmsr(sums * is_common, squares * is_common, products, pair_weights, model.covariances)
    if len(items) > MOST_ITEMS_FOR_M2:
        return FormFit(share_missing, srmsr)

    if form.scores.max() == MISSING:
        sums, _, products, _ = _pairwise_sums(_completed(form, items, nodes, population), weights)
    shifts = sums.diagonal() - model.means
    residuals = products - np.outer(sums.diagonal(), sums.diagonal()) + np.outer(shifts, shifts) - model.covariances
    np.fill_diagonal(residuals, shifts)
    effective_size = 1 / (weights @ weights)
    m2 = effective_size * _quadratic_form(residuals, model)
    moments = np.triu_indices(len(items))
    df = max(len(moments[0]) - len(population.vector), 1)
    # Drawn scores fit the model, so a moment shows misfit only in proportion to the pupils who answered its items.
    visible = np.mean(pair_weights[moments] ** 2)
    return FormFit(share_missing, srmsr, m2, df, np.sqrt(max(m2 / df - 1, 0) / (effective_size - 1) / visible))


def _pairwise_sums(scores: Bytes, weights: Floats) -> Floats:
    """(4, items, items): over the pupils who answered both, the weighted sums of x_i, x_i^2, x_i x_j and 1."""
    width, unit = scores.shape[1], weights.mean()
    totals = np.zeros((4, width, width))
    # Single precision is twice as fast, and exact for a batch of equal weights.
    kind = np.float64 if np.ptp(weights) else np.float32
    for first in range(0, len(scores), _BATCH):
        batch, roots = scores[first : first + _BATCH], np.sqrt(weights[first : first + _BATCH, None] / unit)
        roots = roots.astype(kind)
        if batch.max() == MISSING:
            answered = (batch != MISSING) * roots
            values = batch * answered
            totals += [values.T @ answered, (values * batch).T @ answered, values.T @ values, answered.T @ answered]
        else:
            values = batch * roots
            products = values.T @ values
            totals[0] += values.T @ roots
            totals[1] += products.diagonal()[:, None]
            totals[2] += products
            totals[3] += roots.T @ roots
    return totals * unit


def _srmsr(sums: Floats, squares: Floats, products: Floats, pair_weights: Floats, covariances: Floats) -> float:
    """Pairs in which either item does not vary have no correlation, and are passed over."""
    spreads = squares * pair_weights - sums**2
    pairs = np.nonzero(np.triu(np.minimum(spreads, spreads.T) > 1e-9 * pair_weights**2, 1))
    observed = (products * pair_weights - sums * sums.T)[pairs] / np.sqrt((spreads * spreads.T)[pairs])
    expected = covariances[pairs] / np.sqrt(np.outer(covariances.diagonal(), covariances.diagonal())[pairs])
    return float(np.sqrt(np.mean((observed - expected) ** 2))) if len(observed) else np.nan


def _completed(form: Form, items: Items, nodes: Floats, population: Population) -> Bytes:
    """The scores with each missing one drawn from the model, given the pupil's others.

    If the model is true, so are the completed data, and M2 keeps its distribution whatever the pattern of gaps.
    """
    rng = np.random.default_rng(0)
    gapped = np.flatnonzero((form.scores == MISSING).any(axis=1))
    # Pupils draw in an order set by their scores, so that the order of the rows changes nothing.
    patterns = form.scores[gapped].view(f"S{len(items)}").ravel()
    gapped = gapped[np.lexsort((form.weights[gapped], patterns))]
    at_most = items.probabilities(nodes).cumsum(axis=1)[:, :-1].copy()
    completed, prior = form.scores.copy(), population.masses(nodes)[0]
    for first in range(0, len(gapped), _BATCH):
        pupils = gapped[first : first + _BATCH]
        batch = form[pupils]
        uniforms = rng.random(len(pupils) + np.count_nonzero(batch.scores == MISSING))
        _draw_missing(likelihoods(batch, items, nodes), prior, at_most, uniforms, pupils, completed)
    return completed


@kernel
def _draw_missing(
    likelihood: Floats, prior: Floats, at_most: Floats, uniforms: Floats, pupils: Integers, scores: Bytes
) -> None:
    """`uniforms` has one for each pupil's node, and then one for each missing score."""
    used = len(pupils)
    for row in range(len(pupils)):
        total, drawn, pupil = 0.0, 0, pupils[row]
        for node in range(len(prior)):
            total += likelihood[row, node] * prior[node]
        remainder = uniforms[row] * total - likelihood[row, 0] * prior[0]
        while remainder > 0 and drawn < len(prior) - 1:
            drawn += 1
            remainder -= likelihood[row, drawn] * prior[drawn]
        for column in range(scores.shape[1]):
            if scores[pupil, column] == MISSING:
                score = 0
                for below in range(at_most.shape[1]):
                    score += at_most[column, below, drawn] < uniforms[used]
                scores[pupil, column], used = score, used + 1


def _quadratic_form(residuals: Floats, model: _Model) -> float:
    """r' C^-1 r, where C is the covariance of the centred scores (the diagonal) and of their products (the rest).

    Given theta the items are independent, so C times a vector takes two products of items x items x nodes, and
    conjugate gradients never need C itself, whose side is items^2 / 2.
    """
    curves, masses, variances = model.curves, model.masses, model.variances
    noise, weighted = (variances * masses) @ variances.T, (curves * masses).T.copy()
    scales, is_pair = noise + np.diag(variances @ masses - noise.diagonal()), 1 - np.eye(len(curves))
    # Vectors are symmetric matrices, which hold each pair twice.
    shares, noise = 1 - is_pair / 2, noise * is_pair

    def times_covariance(vector: Floats) -> Floats:
        linear = vector.diagonal()
        gradients = (vector * is_pair) @ curves + linear[:, None]
        conditional_means = (linear @ curves + np.einsum("iq,iq->q", gradients, curves)) / 2
        centred = (conditional_means - conditional_means @ masses) / 2
        gradients *= variances
        gradients += curves * centred
        half = gradients @ weighted
        result = half + half.T + vector * noise
        result.flat[:: len(result) + 1] = gradients @ masses + centred @ weighted
        return result

    remainder, direction, form, size = residuals.copy(), np.zeros(residuals.shape), 0.0, 1.0
    for _ in range(10 * residuals.size):
        scaled = remainder / scales
        earlier, size = size, float(np.vdot(scaled * shares, remainder))
        # The form's error is of the size of the remainder's square.
        if size <= _FORM_TOLERANCE * form:
            return form
        direction = scaled + size / earlier * direction
        product = times_covariance(direction)
        length = size / np.vdot(direction * shares, product)
        if not np.isfinite(length):
            break
        remainder -= length * product
        form += float(length) * size
    return np.nan
