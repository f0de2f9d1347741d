"""What an item model supplies. Arrays hold that model's items alone, laid out as in `Items`."""

from abc import ABC, abstractmethod

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers

FLATTENING = 1.3  # how much nearer one half a share is in the population than at its mean
TYPICAL_SLOPE = 1.2


def has_intercept(uses_score: Flags) -> Flags:
    return uses_score & (uses_score.cumsum(axis=1) > 1)


class ItemModel(ABC):
    names: tuple[str, str]  # as published: for an item scored 0 or 1, and for any other
    has_weighted_score = False  # the likelihood depends on the scores only through the sum of slope x score
    is_log_concave = True  # so that a posterior has one hump
    shares_slope = False
    guessing_column: int | None = None

    @abstractmethod
    def start(self, scores: Integers, shares: Floats) -> tuple[float, Floats]:
        """A typical slope, and intercepts that give about these shares of the scores in a standard population."""

    @abstractmethod
    def probabilities(self, parameters: Floats, uses_score: Flags, theta: Floats) -> Floats:
        """(items, scores, theta)"""

    @abstractmethod
    def log_derivatives(self, parameters: Floats, probabilities: Floats) -> Floats:
        """d log P / d (slope x theta), shaped as `probabilities`."""

    @abstractmethod
    def parameter_scores(self, parameters: Floats, uses_score: Flags, probabilities: Floats, nodes: Floats) -> Floats:
        """(items, scores, parameters, nodes): d log P(score) / d parameter."""

    @abstractmethod
    def complete_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        """(items, parameters, parameters): minus the Hessian of sum(counts x log P); counts as `probabilities`."""

    def step_information(
        self, parameters: Floats, uses_score: Flags, probabilities: Floats, counts: Floats, nodes: Floats
    ) -> Floats:
        """As `complete_information`, but positive definite wherever a fit may stray."""
        return self.complete_information(parameters, uses_score, probabilities, counts, nodes)

    def loadings(self, uses_score: Flags) -> Floats:
        """(items, scores): how many times slope x theta goes with each score's intercept."""
        return np.ones(uses_score.shape)

    def step_contrasts(self, score: Integers, below: Integers) -> Floats:
        """(steps, 2): a step's difficulty is this mix of the intercepts of `below` and `score`, over the slope."""
        return np.tile([0.0, -1.0], (len(score), 1))

    def prior(self, parameters: Floats) -> Floats:
        """(items, 2, parameters): the centre and the precision of each parameter's normal prior."""
        return np.zeros((len(parameters), 2, parameters.shape[1]))

    def has_no_guessing(self, parameters: Floats, gradient: Floats, information: Floats) -> Flags:
        """Which fitted items are better off without that parameter, from the data's gradient and information."""
        return np.zeros(len(parameters), bool)

    def is_valid(self, parameters: Floats, has_parameter: Flags) -> bool:
        return True
