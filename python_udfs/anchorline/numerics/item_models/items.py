"""A set of items in slope-intercept form with D = 1, each under its own model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.item_models import MODELS, PARTIAL_CREDIT, ItemModel
from anchorline.numerics.item_models.base import has_intercept
from anchorline.numerics.item_models.guessing import TYPICAL_GUESSING

_GUESSING_COLUMNS = np.array([model.guessing_column or 0 for model in MODELS])
_HAS_WEIGHTED_SCORE = np.array([model.has_weighted_score for model in MODELS])
_IS_LOG_CONCAVE = np.array([model.is_log_concave for model in MODELS])
_SHARES_SLOPE = np.array([model.shares_slope for model in MODELS])


@dataclass(frozen=True)
class Items:
    """An item's lowest used score has no intercept, and a score that is not used has probability 0."""

    parameters: Floats  # (items, width): the slope, then the intercepts of scores 1, 2, ..., then any guessing
    uses_score: Flags  # (items, width)
    kinds: Integers  # (items,) places in MODELS

    @classmethod
    def of_model(cls, parameters: Floats, uses_score: Flags, model: ItemModel = PARTIAL_CREDIT) -> Items:
        return cls(parameters, uses_score, np.full(len(parameters), MODELS.index(model)))

    @classmethod
    def from_lists(
        cls,
        slopes: Sequence[float],
        scores: Sequence[Sequence[int]],
        intercepts: Sequence[Sequence[float]],
        models: Sequence[ItemModel],
        guessing: Sequence[float] | float = TYPICAL_GUESSING,
    ) -> Items:
        """Each item's used scores in rising order, and an intercept for all but the first of them."""
        kinds = np.array([MODELS.index(model) for model in models], np.int64)
        columns = _GUESSING_COLUMNS[kinds]
        parameters = np.zeros((len(slopes), 1 + max([columns.max(initial=1), *(used[-1] for used in scores)])))
        uses_score = np.zeros(parameters.shape, bool)
        parameters[:, 0] = slopes
        for item, (used, values) in enumerate(zip(scores, intercepts, strict=True)):
            uses_score[item, used] = True
            parameters[item, used[1:]] = values
        guesses = columns > 0
        parameters[guesses, columns[guesses]] = logit(np.broadcast_to(guessing, len(slopes))[guesses])
        return cls(parameters, uses_score, kinds)

    @classmethod
    def starting(cls, shares: Floats, models: Sequence[ItemModel], means: Floats, sd: float) -> Items:
        """Items that give about these shares (items, scores) among pupils who lie around each item's mean."""
        scores = [np.flatnonzero(row) for row in shares]
        starts = [m.start(used, row[used] / row.sum()) for m, used, row in zip(models, scores, shares, strict=True)]
        slopes, intercepts = [slope / sd for slope, _ in starts], [list(values) for _, values in starts]
        return cls.from_lists(slopes, [used.tolist() for used in scores], intercepts, models).harder_by(means)

    @classmethod
    def stack(cls, parts: Sequence[Items]) -> Items:
        width = max((part.parameters.shape[1] for part in parts), default=2)
        kinds = np.concatenate([np.zeros(0, np.int64), *(part.kinds for part in parts)])
        parameters, uses_score = np.zeros((len(kinds), width)), np.zeros((len(kinds), width), bool)
        first = 0
        for part in parts:
            block = np.s_[first : first + len(part), : part.parameters.shape[1]]
            parameters[block], uses_score[block] = part.parameters, part.uses_score
            first += len(part)
        return cls(parameters, uses_score, kinds)

    def __len__(self) -> int:
        return len(self.parameters)

    def __getitem__(self, chosen: Integers | Flags | slice) -> Items:
        return Items(self.parameters[chosen], self.uses_score[chosen], self.kinds[chosen])

    def replacing(self, chosen: Flags, others: Items) -> Items:
        """With `others` in the chosen places, and the slope that any of those kept have in common."""
        places = np.where(chosen, len(self) + chosen.cumsum() - 1, np.arange(len(self)))
        return Items.stack([self, others])[places].with_slope_of(~chosen)

    def with_slope_of(self, given: Flags) -> Items:
        """All items that share a slope take that of the given ones."""
        parameters = self.parameters.copy()
        for slope in self.slopes[self.shares_slope & given][:1]:
            parameters[self.shares_slope, 0] = slope
        return replace(self, parameters=parameters)

    def harder_by(self, shifts: Floats) -> Items:
        return replace(self, parameters=self.parameters + shifts[:, None] * self.difficulty_direction)

    @property
    def slopes(self) -> Floats:
        return self.parameters[:, 0]

    @property
    def guessing(self) -> Floats:
        return np.where(self.is_guessing.any(axis=1), expit((self.parameters * self.is_guessing).sum(axis=1)), 0)

    @property
    def top_scores(self) -> Integers:
        return self.uses_score.shape[1] - 1 - self.uses_score[:, ::-1].argmax(axis=1)

    @property
    def locations(self) -> Floats:
        """Roughly where on the scale each item lies."""
        top = np.arange(len(self)), self.top_scores
        return np.clip(self.parameters[top] / np.minimum(self.difficulty_direction[top], -0.1), -5, 5)

    @property
    def model_names(self) -> list[str]:
        return [MODELS[kind].names[top > 1] for kind, top in zip(self.kinds, self.top_scores.tolist(), strict=True)]

    @property
    def has_weighted_score(self) -> Flags:
        return _HAS_WEIGHTED_SCORE[self.kinds]

    @property
    def is_log_concave(self) -> Flags:
        return _IS_LOG_CONCAVE[self.kinds]

    @property
    def shares_slope(self) -> Flags:
        return _SHARES_SLOPE[self.kinds]

    @cached_property
    def is_intercept(self) -> Flags:
        """This and the next two say what each entry of `parameters` is."""
        return has_intercept(self.uses_score)

    @cached_property
    def is_guessing(self) -> Flags:
        columns = np.arange(self.parameters.shape[1])
        return (columns == _GUESSING_COLUMNS[self.kinds, None]) & (columns > 0)

    @cached_property
    def has_parameter(self) -> Flags:
        present = self.is_intercept | self.is_guessing
        present[:, 0] = True
        return present

    @property
    def parameter_rows(self) -> Integers:
        """The row of `Information` for each entry of `parameters`; -1 where there is no parameter."""
        present = self.has_parameter
        return np.where(present, present.cumsum().reshape(present.shape) - 1, -1)

    def free_parameters(self, is_free: Flags) -> tuple[Flags, Flags]:
        """Of these free items: the entries that move on their own, and the slopes that move as one.

        A common slope stands still once any item holds it.
        """
        own, common = self.has_parameter & is_free[:, None], np.zeros(self.parameters.shape, bool)
        own[self.shares_slope, 0] = False
        common[self.shares_slope, 0] = is_free[self.shares_slope].all()
        return own, common

    @cached_property
    def difficulty_direction(self) -> Floats:
        """How `parameters` change when an item becomes harder by one unit of theta."""
        loadings = self._ask("loadings", self.uses_score)
        return -self.slopes[:, None] * loadings * self.is_intercept

    @property
    def is_valid(self) -> bool:
        return all(model.is_valid(self.parameters[own], self.has_parameter[own]) for model, own in self._by_model)

    def prior(self, counts: Flags) -> tuple[float, Floats, Floats]:
        """The log prior but for its constant, its gradient and its curvature, over the items where it counts."""
        centres, precisions = self._ask("prior", self.parameters).swapaxes(0, 1)
        precisions = precisions * counts[:, None]
        gaps = self.parameters - centres
        return -float((precisions * gaps**2).sum()) / 2, -precisions * gaps, precisions

    def probabilities(self, theta: Floats) -> Floats:
        """(items, scores, theta)"""
        return self._ask("probabilities", self.parameters, self.uses_score, theta=theta)

    def log_derivatives(self, probabilities: Floats) -> Floats:
        return self._ask("log_derivatives", self.parameters, probabilities)

    def information(self, theta: Floats) -> Floats:
        """(items, theta)"""
        probabilities = self.probabilities(theta)
        return self.slopes[:, None] ** 2 * (probabilities * self.log_derivatives(probabilities) ** 2).sum(axis=1)

    def parameter_scores(self, probabilities: Floats, nodes: Floats) -> Floats:
        return self._ask("parameter_scores", self.parameters, self.uses_score, probabilities, nodes=nodes)

    def complete_information(self, probabilities: Floats, nodes: Floats, counts: Floats, for_step: bool) -> Floats:
        method = "step_information" if for_step else "complete_information"
        return self._ask(method, self.parameters, self.uses_score, probabilities, counts, nodes=nodes)

    def has_no_guessing(self, gradient: Floats, information: Floats) -> Flags:
        return self._ask("has_no_guessing", self.parameters, gradient, information).astype(bool)

    def without_guessing(self, chosen: Flags) -> Items:
        kinds = np.where(chosen & self.is_guessing.any(axis=1), MODELS.index(PARTIAL_CREDIT), self.kinds)
        return Items(self.parameters * ~(self.is_guessing & chosen[:, None]), self.uses_score, kinds)

    def step_contrasts(self, score: Integers, below: Integers) -> Floats:
        return self._ask("step_contrasts", score, below)

    @cached_property
    def _by_model(self) -> list[tuple[ItemModel, Flags | slice]]:
        kinds = set(self.kinds.tolist()) or {0}
        return [(MODELS[kind], self.kinds == kind if len(kinds) > 1 else np.s_[:]) for kind in kinds]

    def _ask(self, method: str, *arrays: np.ndarray, **shared: Floats) -> Floats:
        """A method of `ItemModel`: each model's answer for its own rows of the arrays, put together."""
        parts = [getattr(model, method)(*(array[own] for array in arrays), **shared) for model, own in self._by_model]
        if len(parts) == 1:
            return parts[0]
        result = np.empty((len(self), *parts[0].shape[1:]))
        for (_, own), part in zip(self._by_model, parts, strict=True):
            result[own] = part
        return result
