"""One cohort's scores, kept by form so that an item that was not given takes no room."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers, kernel

MISSING = 255


@dataclass(frozen=True)
class Form:
    items: Integers  # (columns,) the item number of each column
    scores: Bytes  # (pupils, columns), MISSING where an item is left out
    weights: Floats  # (pupils,)

    @cached_property
    def score_totals(self) -> Floats:
        """(columns, scores, 2): the pupils, and their weight, with each score."""
        totals = _score_totals(self.scores, self.weights)[:, :MISSING]
        return totals[:, : 1 + np.flatnonzero(totals.any(axis=(0, 2))).max(initial=1)].copy()

    def of_pupils(self, chosen: Flags) -> Form:
        return self if chosen.all() else Form(self.items, self.scores[chosen], self.weights[chosen])

    def keeping(self, columns: Flags) -> Form:
        if columns.all():
            return self
        return Form(self.items[columns], np.ascontiguousarray(self.scores[:, columns]), self.weights)


@dataclass(frozen=True)
class Responses:
    """Arrays with a row per pupil follow the forms' order."""

    forms: tuple[Form, ...]

    @classmethod
    def with_unit_mean_weight(cls, forms: Sequence[Form]) -> Responses:
        weights = np.concatenate([form.weights for form in forms])
        return cls(tuple(replace(form, weights=form.weights / weights.mean()) for form in forms))

    @cached_property
    def weights(self) -> Floats:
        return np.concatenate([form.weights for form in self.forms])

    @property
    def pupil_count(self) -> int:
        return len(self.weights)

    @property
    def items(self) -> Integers:
        return np.unique(np.concatenate([form.items for form in self.forms]))

    @cached_property
    def score_totals(self) -> Floats:
        """(items, scores, 2): as `Form.score_totals`, over all forms."""
        width = max(form.score_totals.shape[1] for form in self.forms)
        totals = np.zeros((self.items.max(initial=-1) + 1, width, 2))
        for form in self.forms:
            totals[form.items, : form.score_totals.shape[1]] += form.score_totals
        return totals

    def keeping(self, items: Integers) -> Responses:
        """Only these items (in rising order), numbered anew from 0."""
        forms = []
        for form in self.forms:
            kept = form.keeping(np.isin(form.items, items))
            forms.append(replace(kept, items=np.searchsorted(items, kept.items)))
        return Responses(tuple(forms))


@kernel
def _score_totals(scores: Bytes, weights: Floats) -> Floats:
    totals = np.zeros((scores.shape[1], 257, 2))  # not 256, whose columns would all compete for one cache set
    for pupil in range(len(scores)):
        for column in range(scores.shape[1]):
            totals[column, scores[pupil, column], 0] += 1
            totals[column, scores[pupil, column], 1] += weights[pupil]
    return totals
