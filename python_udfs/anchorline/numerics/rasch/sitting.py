"""One occasion's scores, and their tally: all that the Rasch model needs to know of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers, kernel
from anchorline.numerics.design.responses import MISSING, Responses


@dataclass(frozen=True)
class Tally:
    """Pupils who answered the same items and have the same raw score share one ability, and make one group."""

    groups: Integers  # (pupils,)
    weights: Floats  # (groups,)
    counts: Floats  # (items, scores, groups), weighted

    @cached_property
    def answered(self) -> Flags:
        """(items, groups)"""
        return self.counts.sum(axis=1) > 0

    @property
    def is_given(self) -> Flags:
        """(items,)"""
        return self.answered.sum(axis=1) > 0

    def raw_scores(self, items: Flags) -> Floats:
        """Each group's score on these items."""
        return np.rint(np.arange(self.counts.shape[1]) @ self.counts[items].sum(axis=0) / self.weights)


@dataclass(frozen=True)
class Sitting:
    """Both occasions of a study number their items alike, so an item of the other test is MISSING throughout."""

    scores: Bytes  # (pupils, items)
    weights: Floats  # (pupils,) positive
    max_scores: Integers  # (items,)

    @classmethod
    def from_responses(cls, responses: Responses, max_scores: Integers) -> Sitting:
        scores = np.full((responses.pupil_count, len(max_scores)), MISSING, np.uint8)
        first = 0
        for form in responses.forms:
            scores[first : first + len(form.scores), form.items] = form.as_fixed().scores
            first += len(form.scores)
        return cls(scores, responses.weights, max_scores)

    @cached_property
    def effective_weights(self) -> Floats:
        """Scaled to sum to Kish's effective sample size, so that unequal weights widen the errors."""
        return self.weights * (self.weights.sum() / (self.weights @ self.weights))

    @cached_property
    def tally(self) -> Tally:
        scores = np.ascontiguousarray(self.scores)
        keys = _raw_scores_and_patterns(scores)
        groups = np.zeros(len(scores), np.int64)
        for key in keys:
            groups = np.unique(groups << 32 | key, return_inverse=True)[1]
        weights = np.bincount(groups, self.effective_weights).astype(float)
        counts = np.zeros((len(weights), scores.shape[1], self.max_scores.max(initial=1) + 1))
        _count_scores(scores, groups, self.effective_weights, counts)
        return Tally(groups, weights, np.ascontiguousarray(counts.transpose(1, 2, 0)))


@kernel
def _raw_scores_and_patterns(scores: Bytes) -> Integers:
    """(keys, pupils): the raw score, then a bit for each item left out, 32 to a key."""
    pupil_count, item_count = scores.shape
    keys = np.zeros((1 + (item_count + 31) // 32, pupil_count), np.int64)
    for pupil in range(pupil_count):
        raw_score = 0
        for item in range(item_count):
            if scores[pupil, item] == MISSING:
                keys[1 + item // 32, pupil] |= 1 << (item % 32)
            else:
                raw_score += scores[pupil, item]
        keys[0, pupil] = raw_score
    return keys


@kernel
def _count_scores(scores: Bytes, groups: Integers, weights: Floats, counts: Floats) -> None:
    for pupil in range(len(scores)):
        for item in range(scores.shape[1]):
            if scores[pupil, item] != MISSING:
                counts[groups[pupil], item, scores[pupil, item]] += weights[pupil]
