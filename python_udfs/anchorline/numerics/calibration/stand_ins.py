"""A few pupils' likelihoods in place of everyone's.

Under 2PL and partial credit, the likelihood of a pupil who answered the whole form depends only on the sum of
slope x score. So whatever follows from it is worked out for about a thousand pupils along that sum, and
interpolated for the others. Every other pupil stands in for no one else.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from anchorline.numerics.arrays import Floats, Integers
from anchorline.numerics.calibration.likelihood import likelihoods
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.weighted_score import has_weighted_score
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.item_models.items import Items

_STEPS = 1024  # along the weighted score
_BATCH = 4096  # pupils whose likelihoods are held at once


@dataclass(frozen=True)
class StandIns:
    pupils: Integers  # (pupils,) the rows of the form that they stand in for
    form: Form  # the stand-ins, with the weight of those pupils
    shares: "scipy.sparse.csr_array"  # (pupils, stand-ins), each row summing to 1


def stand_in_likelihoods(
    responses: Responses, items: Items, nodes: Floats, places: Floats
) -> Iterator[tuple[int, Floats]]:
    """A cohort's, in batches, each with its form's number. Fills `places` with each pupil's row among them all, or a
    point between two."""
    count = 0
    for number, (form, own_places) in enumerate(zip(responses.forms, responses.by_form(places), strict=True)):
        for batch in stand_ins(form, items):
            own_places[batch.pupils] = count + batch.shares @ np.arange(batch.shares.shape[1])
            count += batch.shares.shape[1]
            yield number, likelihoods(batch.form, items, nodes)


def posteriors(likelihood: Floats, nodes: Floats, population: Population, form: int = 0) -> Floats:
    joint = likelihood * population.masses(nodes)[population.stratum_of(form)]
    return joint / joint.sum(axis=1, keepdims=True)


def stand_ins(form: Form, items: Items) -> Iterator[StandIns]:
    """Batches that together cover each pupil of the form once."""
    is_alone = np.ones(len(form.scores), bool)
    if len(form.scores) > _STEPS and has_weighted_score(form, items):
        is_alone = form.scores.max(axis=1) == MISSING if form.scores.max() == MISSING else ~is_alone
        if len(complete := np.flatnonzero(~is_alone)):
            yield _along(np.einsum("pi,i->p", form.scores, items.slopes[form.items])[complete], complete, form)
    alone = np.flatnonzero(is_alone)
    for first in range(0, len(alone), _BATCH):
        pupils = alone[first : first + _BATCH]
        yield StandIns(pupils, form[pupils], scipy.sparse.eye_array(len(pupils), format="csr"))


def _along(weighted_scores: Floats, pupils: Integers, form: Form) -> StandIns:
    """The lowest pupil of each step, and the highest of all. A pupil is shared between the two on either side."""
    lowest, highest = weighted_scores.min(), weighted_scores.max()
    steps = ((weighted_scores - lowest) * (_STEPS / (highest - lowest or 1))).astype(np.int64)
    knots = np.full(_STEPS + 1, np.inf)
    np.minimum.at(knots, steps, weighted_scores)
    chosen = np.full(_STEPS + 1, -1)
    on_knot = np.flatnonzero(weighted_scores == knots[steps])
    chosen[steps[on_knot]] = on_knot
    below = (np.cumsum(chosen >= 0) - 1)[steps]
    chosen = np.append(chosen[chosen >= 0], weighted_scores.argmax())

    knots = weighted_scores[chosen]
    fraction = (weighted_scores - knots[below]) / np.maximum(np.diff(knots), 1e-300)[below]
    entries = np.column_stack([1 - fraction, fraction]).ravel(), np.column_stack([below, below + 1]).ravel()
    shares = scipy.sparse.csr_array((*entries, np.arange(0, 2 * len(pupils) + 1, 2)), (len(pupils), len(chosen)))
    return StandIns(pupils, Form(form.items, form.scores[pupils[chosen]], form.weights[pupils] @ shares), shares)
