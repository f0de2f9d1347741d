"""Item response functions: 2PL, generalised partial credit and graded, in slope-intercept form with D = 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers, kernel


@dataclass(frozen=True)
class Items:
    """Partial credit: P(score) is proportional to exp(slope x score x theta + intercept of the score).
    Graded: P(at least score) is logistic(slope x theta + intercept of the score).

    An item's lowest used score has no intercept, and a score that is not used has probability 0.
    """

    parameters: Floats  # (items, top score + 1): the slope, then the intercepts of scores 1, 2, ...
    uses_score: Flags  # (items, top score + 1)
    is_graded: Flags  # (items,)

    @classmethod
    def from_lists(
        cls,
        slopes: Sequence[float],
        scores: Sequence[Sequence[int]],
        intercepts: Sequence[Sequence[float]],
        is_graded: Sequence[bool],
    ) -> Items:
        """Each item's used scores in rising order, and an intercept for all but the first of them."""
        parameters = np.zeros((len(slopes), 1 + max((used[-1] for used in scores), default=1)))
        uses_score = np.zeros(parameters.shape, bool)
        parameters[:, 0] = slopes
        for item, (used, values) in enumerate(zip(scores, intercepts, strict=True)):
            uses_score[item, used] = True
            parameters[item, used[1:]] = values
        return cls(parameters, uses_score, np.array(is_graded, bool))

    @classmethod
    def stack(cls, parts: Sequence[Items]) -> Items:
        width = max((part.parameters.shape[1] for part in parts), default=2)
        is_graded = np.concatenate([np.zeros(0, bool), *(part.is_graded for part in parts)])
        parameters, uses_score = np.zeros((len(is_graded), width)), np.zeros((len(is_graded), width), bool)
        first = 0
        for part in parts:
            block = np.s_[first : first + len(part), : part.parameters.shape[1]]
            parameters[block], uses_score[block] = part.parameters, part.uses_score
            first += len(part)
        return cls(parameters, uses_score, is_graded)

    def __len__(self) -> int:
        return len(self.parameters)

    def __getitem__(self, chosen: Integers | Flags | slice) -> Items:
        return Items(self.parameters[chosen], self.uses_score[chosen], self.is_graded[chosen])

    @property
    def slopes(self) -> Floats:
        return self.parameters[:, 0]

    @property
    def top_scores(self) -> Integers:
        return self.uses_score.shape[1] - 1 - self.uses_score[:, ::-1].argmax(axis=1)

    @cached_property
    def has_parameter(self) -> Flags:
        """Which entries of `parameters` are real."""
        present = self.uses_score & (self.uses_score.cumsum(axis=1) > 1)
        present[:, 0] = True
        return present

    @property
    def difficulty_direction(self) -> Floats:
        """How `parameters` change when an item becomes harder by one unit of theta."""
        above_lowest = np.arange(self.parameters.shape[1]) - self.uses_score.argmax(axis=1)[:, None]
        direction = -self.slopes[:, None] * np.where(self.is_graded[:, None], 1, above_lowest) * self.has_parameter
        direction[:, 0] = 0
        return direction

    @property
    def are_steps_ordered(self) -> bool:
        """A graded item has probabilities only while its intercepts fall."""
        intercepts = np.where(self.has_parameter, self.parameters, np.nan)[self.is_graded, 1:]
        return not (intercepts[:, 1:] >= np.fmin.accumulate(intercepts, axis=1)[:, :-1]).any()

    def probabilities(self, theta: Floats) -> Floats:
        """(items, scores, theta)"""
        return _probabilities(self.parameters, self.uses_score, self.is_graded, theta)

    def log_derivatives(self, probabilities: Floats) -> Floats:
        """d log P / d (slope x theta), shaped as the `probabilities` it is given."""
        return _log_derivatives(probabilities, self.is_graded)

    def information(self, theta: Floats) -> Floats:
        """(items, theta)"""
        probabilities = self.probabilities(theta)
        return self.slopes[:, None] ** 2 * (probabilities * self.log_derivatives(probabilities) ** 2).sum(axis=1)


@kernel
def _probabilities(parameters: Floats, uses_score: Flags, is_graded: Flags, theta: Floats) -> Floats:
    item_count, width = parameters.shape
    result = np.zeros((item_count, width, len(theta)))
    for item in range(item_count):
        slope = parameters[item, 0]
        lowest = 0
        while not uses_score[item, lowest]:
            lowest += 1
        for node in range(len(theta)):
            if is_graded[item]:
                # Products of logistic terms, since a difference of two near 1 would round to 0.
                below, below_intercept, at_least_below = lowest, np.inf, 1.0
                for score in range(lowest + 1, width):
                    if uses_score[item, score]:
                        intercept = parameters[item, score]
                        odds = np.exp(min(slope * theta[node] + intercept, 600.0))
                        result[item, below, node] = -at_least_below * np.expm1(intercept - below_intercept) / (1 + odds)
                        below, below_intercept, at_least_below = score, intercept, odds / (1 + odds)
                result[item, below, node] = at_least_below
            else:
                largest = 0.0
                for score in range(lowest + 1, width):
                    if uses_score[item, score]:
                        result[item, score, node] = slope * (score - lowest) * theta[node] + parameters[item, score]
                        largest = max(largest, result[item, score, node])
                total = 0.0
                for score in range(lowest, width):
                    if uses_score[item, score]:
                        logit = result[item, score, node] - largest
                        result[item, score, node] = np.exp(logit) if logit else 1.0
                        total += result[item, score, node]
                for score in range(lowest, width):
                    result[item, score, node] /= total
    return result


@kernel
def _log_derivatives(probabilities: Floats, is_graded: Flags) -> Floats:
    item_count, width, node_count = probabilities.shape
    result = np.empty(probabilities.shape)
    for item in range(item_count):
        for node in range(node_count):
            if is_graded[item]:
                below = 0.0
                for score in range(width):
                    # P(a lower score) - P(a higher score)
                    result[item, score, node] = 2 * below + probabilities[item, score, node] - 1
                    below += probabilities[item, score, node]
            else:
                expected = 0.0
                for score in range(width):
                    expected += score * probabilities[item, score, node]
                for score in range(width):
                    result[item, score, node] = score - expected
    return result
