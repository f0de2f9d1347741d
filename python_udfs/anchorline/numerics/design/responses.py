"""One cohort's scores, kept by form so that an item that was not given takes no room."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers, kernel

MISSING = 255
Places = NDArray[np.uint16]


@dataclass(frozen=True)
class Form:
    """On a fixed form each slot is one column for everyone. On an adaptive one each pupil has other columns."""

    items: Integers  # (columns,) the item number of each column
    scores: Bytes  # (pupils, slots), MISSING where an item is left out
    weights: Floats  # (pupils,)
    places: Places | None = None  # (pupils, slots) the column of each score, on an adaptive form

    @classmethod
    def adaptive(cls, items: Integers, given: sparse.csc_array, scores: Bytes, weights: Floats) -> Form:
        """From a score for each entry of `given`, which is (columns, pupils). Each pupil's come first in the row."""
        lengths = np.diff(given.indptr)
        is_filled = np.arange(lengths.max()) < lengths[:, None]
        table, places = np.full(is_filled.shape, MISSING, np.uint8), np.zeros(is_filled.shape, np.uint16)
        table[is_filled], places[is_filled] = scores, given.indices
        return cls(items, table, weights, places)

    @property
    def is_adaptive(self) -> bool:
        return self.places is not None

    @property
    def layout(self) -> Places:
        """The column of each slot: a row for each pupil, or one for all. Kernels take row `pupil % len(layout)`."""
        return np.arange(len(self.items), dtype=np.uint16)[None] if self.places is None else self.places

    @cached_property
    def typical_tests(self) -> Integers:
        """(tests, slots): the items that some pupils were given."""
        if self.places is None:
            return self.items[None]
        longest = np.argsort((self.scores == MISSING).sum(axis=1), kind="stable")[:64]
        return self.items[self.places[longest]]

    @cached_property
    def score_totals(self) -> Floats:
        """(columns, scores, 2): the pupils, and their weight, with each score."""
        width = (self.scores + np.uint8(1)).max(initial=0) + 1  # MISSING wraps round to 0
        totals = _score_totals(self.scores, self.layout, self.weights, len(self.items), max(int(width), 3))[:, 1:]
        return totals.copy()

    def by_column(self, values: np.ndarray | float = 1.0) -> Floats | sparse.csr_array:
        """(pupils, columns): these values of the slots where there is a score, and 0 elsewhere."""
        table: np.ndarray = (self.scores != MISSING) * values
        if self.places is None:
            return table
        starts = np.arange(len(table) + 1) * table.shape[1]
        return sparse.csr_array((table.ravel(), self.places.ravel(), starts), (len(table), len(self.items)))

    def as_fixed(self) -> Form:
        """With a slot for every item."""
        if self.places is None:
            return self
        scores = self.by_column(self.scores + np.uint8(1))
        return Form(self.items, sparse.csr_array(scores).toarray() - np.uint8(1), self.weights)

    def __getitem__(self, pupils: Integers | slice) -> Form:
        places = None if self.places is None else _rows(self.places, pupils)
        return Form(self.items, _rows(self.scores, pupils), _rows(self.weights, pupils), places)

    def in_order(self, order: Integers) -> Form:
        """The same pupils, whose totals need not be counted again."""
        ordered = self[order]
        vars(ordered)["score_totals"] = self.score_totals
        return ordered

    def of_pupils(self, chosen: Flags) -> Form:
        return self if chosen.all() else self[np.flatnonzero(chosen)]

    def keeping(self, columns: Flags) -> Form:
        if columns.all():
            return self
        if self.places is None:
            return Form(self.items[columns], np.ascontiguousarray(self.scores[:, columns]), self.weights)
        if not columns.any():
            return Form(self.items[:0], self.scores[:, :0].copy(), self.weights)
        places = ((columns.cumsum() - 1) * columns).astype(np.uint16)[self.places]
        return Form(self.items[columns], np.where(columns[self.places], self.scores, MISSING), self.weights, places)


def _rows(table: np.ndarray, rows: Integers | slice) -> np.ndarray:
    return np.ascontiguousarray(table[rows]) if isinstance(rows, slice) else table.take(rows, axis=0)


@dataclass(frozen=True)
class Responses:
    """Arrays with a row per pupil follow the forms' order."""

    forms: tuple[Form, ...]

    @classmethod
    def with_unit_mean_weight(cls, forms: Sequence[Form]) -> Responses:
        mean = np.concatenate([form.weights for form in forms]).mean()
        return cls(tuple(replace(form, weights=form.weights / mean) for form in forms))

    @cached_property
    def weights(self) -> Floats:
        return np.concatenate([form.weights for form in self.forms])

    @property
    def pupil_count(self) -> int:
        return sum(len(form.scores) for form in self.forms)

    @property
    def form_sizes(self) -> Integers:
        return np.array([len(form.scores) for form in self.forms])

    @property
    def form_weights(self) -> Floats:
        return np.array([form.weights.sum() for form in self.forms])

    @property
    def is_adaptive(self) -> bool:
        return any(form.is_adaptive for form in self.forms)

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

    def by_form(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self.form_sizes.cumsum()[:-1])

    def of_pupils(self, chosen: Flags) -> Responses:
        """Without the forms that this leaves empty."""
        parts = zip(self.forms, self.by_form(chosen), strict=True)
        return Responses(tuple(form.of_pupils(own) for form, own in parts if own.any()))

    def answer_counts(self, labels: Integers, label_count: int, item_count: int) -> Integers:
        """(items, labels): how many of the pupils with each label answered each item."""
        counts = np.zeros((label_count, item_count), np.int64)
        for form, own in zip(self.forms, self.by_form(labels), strict=True):
            _count_answers(form.scores, form.items[form.layout], own, counts)
        return counts.T

    def keeping(self, items: Integers) -> Responses:
        """Only these items (in rising order), numbered anew from 0."""
        forms = []
        for form in self.forms:
            kept = form.keeping(np.isin(form.items, items))
            forms.append(replace(kept, items=np.searchsorted(items, kept.items)))
        return Responses(tuple(forms))


@kernel
def _score_totals(scores: Bytes, layout: Places, weights: Floats, column_count: int, width: int) -> Floats:
    totals = np.zeros((column_count, width, 2))
    for pupil in range(len(scores)):
        row = pupil % len(layout)
        for slot in range(scores.shape[1]):
            column, place = layout[row, slot], np.uint8(scores[pupil, slot] + 1)
            totals[column, place, 0] += 1
            totals[column, place, 1] += weights[pupil]
    return totals


@kernel
def _count_answers(scores: Bytes, items: Integers, labels: Integers, counts: Integers) -> None:
    for pupil in range(len(scores)):
        row = pupil % len(items)
        for slot in range(scores.shape[1]):
            counts[labels[pupil], items[row, slot]] += scores[pupil, slot] != MISSING
