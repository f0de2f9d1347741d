"""The marginal likelihood of one occasion under a normal population, for many sets of parameters at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Flags, Floats
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.calibration.quadrature import choose_nodes
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.rasch.curves import rasch_items
from anchorline.numerics.rasch.sitting import Sitting

_SPARE_SD = 1.3  # the grid stays fine enough for a resample whose SD is this much larger


@dataclass(frozen=True)
class Totals:
    """A sitting's sufficient statistics under several sets of pupil weights."""

    groups: Floats  # (sets, groups)
    scores: Floats  # (sets, items, scores)


@dataclass(frozen=True)
class Marginal:
    """Parameters are (sets, 2 + items x scores): the mean, the SD, and intercepts that are 0 for a lowest score."""

    sitting: Sitting
    uses_score: Flags  # (items, scores)

    @cached_property
    def _steps(self) -> Floats:
        """Each score's height above its item's lowest."""
        return (np.arange(self.uses_score.shape[1]) - self.uses_score.argmax(axis=1)[:, None]).astype(float)

    @cached_property
    def _answered(self) -> Floats:
        return self.sitting.tally.answered.astype(float)

    @cached_property
    def _raw_scores(self) -> Floats:
        return self.sitting.tally.raw_scores(self.sitting.tally.is_given) + self._steps[:, 0] @ self._answered

    def totals(self, multipliers: Floats | None = None) -> Totals:
        """With the pupils' weights as they are, or multiplied by each row of `multipliers`."""
        tally = self.sitting.tally
        if multipliers is None:
            return Totals(tally.weights[None], tally.counts.sum(axis=2)[None])
        weights = multipliers * self.sitting.effective_weights
        scores = [weights @ (self.sitting.scores == score) for score in range(self.uses_score.shape[1])]
        return Totals(np.array([np.bincount(tally.groups, row) for row in weights]), np.stack(scores, axis=2))

    def choose_grid(self, parameters: Floats) -> Floats:
        """Standard normal nodes for one set of parameters."""
        population = Population(parameters[0], _SPARE_SD * max(abs(parameters[1]), 1.0))
        items = rasch_items(parameters[2:].reshape(self.uses_score.shape), self.uses_score)
        form = Form(np.arange(len(items)), self.sitting.scores, self.sitting.weights)
        return (choose_nodes(Responses((form,)), items, population) - population.mean) / population.sd

    def evaluate(self, parameters: Floats, grid: Floats, totals: Totals) -> tuple[Floats, Floats]:
        """Each set's log-likelihood and its gradient."""
        probabilities, posteriors, group_terms = self._integrate(parameters, grid)
        flat_totals = totals.scores.reshape(len(parameters), -1)
        values = (totals.groups * group_terms).sum(axis=1) + (flat_totals * parameters[:, 2:]).sum(axis=1)
        posteriors *= totals.groups[:, :, None]
        probabilities *= (self._answered @ posteriors)[:, :, None]
        expected = probabilities.reshape(len(parameters), -1, len(grid))
        by_node = self._raw_scores @ posteriors - self._steps.ravel() @ expected
        return values, np.column_stack([by_node.sum(axis=1), by_node @ grid, flat_totals - expected.sum(axis=2)])

    def pupil_log_likelihoods(self, parameters: Floats, grid: Floats) -> Floats:
        """For one set of parameters."""
        intercepts = np.zeros((len(self.uses_score), MISSING + 1))
        intercepts[:, : self.uses_score.shape[1]] = parameters[2:].reshape(self.uses_score.shape)
        own_terms = intercepts[np.arange(len(intercepts)), self.sitting.scores].sum(axis=1)
        return self._integrate(parameters[None], grid)[2][0, self.sitting.tally.groups] + own_terms

    def _integrate(self, parameters: Floats, grid: Floats) -> tuple[Floats, Floats, Floats]:
        """Probabilities (sets, items, scores, nodes), posteriors (sets, groups, nodes), and the part of a pupil's
        log-likelihood that the group shares (sets, groups)."""
        count, (item_count, width) = len(parameters), self.uses_score.shape
        means, sds = parameters[:, :1], parameters[:, 1:2]
        # On a standard normal grid, the SD is every item's slope and the mean is part of its intercepts.
        on_grid = (parameters[:, 2:] + means * self._steps.ravel()).reshape(count, item_count, width)
        on_grid[:, :, 0] = sds
        uses_score = np.tile(self.uses_score, (count, 1))
        items = Items.of_model(on_grid.reshape(-1, width), uses_score)
        probabilities = items.probabilities(grid).reshape(count, item_count, width, -1)

        of_lowest = probabilities[:, np.arange(item_count), self.uses_score.argmax(axis=1)]
        joint = self._answered.T @ np.log(of_lowest, where=of_lowest > 0, out=np.full(of_lowest.shape, -1e6))
        joint += self._raw_scores[:, None] * (means + sds * grid)[:, None]
        joint += np.log(Population().masses(grid))
        peaks = joint.max(axis=2, keepdims=True)
        joint -= peaks
        np.exp(joint, out=joint)
        sums = joint.sum(axis=2, keepdims=True)
        joint /= sums
        return probabilities, joint, (peaks + np.log(sums))[:, :, 0]
