"""Simulated pre/post studies with a known gain."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from anchorline.numerics.arrays import Flags
from anchorline.numerics.design.responses import MISSING
from anchorline.numerics.rasch.curves import rasch_items
from anchorline.numerics.rasch.latent import Pairs
from anchorline.numerics.rasch.sitting import Sitting
from anchorline.numerics.simulation.series import draw_scores


@dataclass(frozen=True)
class PrePostDesign:
    """Items are numbered anchors first, then the pre-test's own, then the post-test's own."""

    pupils: int = 69
    anchors: tuple[float, ...] = (-1.0, 0.0, 1.0)  # difficulties
    pre_only: tuple[float, ...] = (-1.5, -0.5, 0.5)
    post_only: tuple[float, ...] = (-0.5, 0.5, 1.5)
    pre_mean: float = -0.5
    gain: float = 0.0
    correlation: float = 0.7  # between the two abilities, each of SD 1
    displacement: float = 0.0  # how much harder the first anchor is in the post-test
    partial_credit_every: int | None = None  # every so many items is scored 0 to 2

    @property
    def is_anchor(self) -> Flags:
        return np.arange(len(self.anchors + self.pre_only + self.post_only)) < len(self.anchors)


def draw_pairs(rng: Generator, design: PrePostDesign) -> Pairs:
    difficulties = np.array(design.anchors + design.pre_only + design.post_only)
    numbers, every = np.arange(len(difficulties)), design.partial_credit_every
    max_scores = 1 + (numbers % every == 0) if every else np.ones(len(numbers), np.int64)
    scores = np.arange(max_scores.max() + 1)
    before, fresh = rng.normal(size=(2, design.pupils))
    after = design.correlation * before + np.sqrt(1 - design.correlation**2) * fresh + design.gain
    is_post_only = numbers >= len(design.anchors + design.pre_only)

    sittings = []
    for theta, displacement, is_given in (
        (before, 0.0, ~is_post_only),
        (after, design.displacement, design.is_anchor | is_post_only),
    ):
        located = (difficulties + displacement * (numbers == 0))[:, None]
        # Thresholds lie one logit apart, around the difficulty.
        intercepts = scores * ((max_scores[:, None] - scores) / 2 - located)
        drawn = draw_scores(rng, rasch_items(intercepts, scores <= max_scores[:, None]), design.pre_mean + theta)
        drawn[:, ~is_given] = MISSING
        sittings.append(Sitting(drawn, np.ones(design.pupils), max_scores))
    return Pairs(sittings[0], sittings[1])
