"""Simulated tests with a known truth, in the anchor design of Norway's national tests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from anchorline.numerics.arrays import Bytes, Floats
from anchorline.numerics.design.responses import Form, Responses
from anchorline.numerics.item_models import model_for
from anchorline.numerics.item_models.items import Items


@dataclass(frozen=True)
class AnchorDesign:
    """Everyone takes the year's own items, except that anchor pupils get the anchors in place of some."""

    items: int = 50
    anchors: int = 20
    anchor_pupils: int = 1000
    anchor_lifetime: int | None = None  # years, after which anchors are replaced a few at a time
    partial_credit_every: int | None = None  # every so many items is scored 0 to 2
    polytomous_model: str = "gpcm"
    guessing: float = 0.0  # on the items that are scored 0 or 1
    wander: float = 0.0  # SD of each anchor's difficulty from year to year


@dataclass(frozen=True)
class SimulatedSeries:
    items: Items
    names: list[str]
    cohorts: list[Responses]  # the anchor pupils' form comes first


def draw_items(
    rng: Generator, max_scores: Sequence[int], polytomous_model: str = "gpcm", guessing: float = 0.0
) -> Items:
    is_cumulative = polytomous_model == "graded"
    slopes, intercepts = [], []
    for top in max_scores:
        slope = rng.lognormal(0.25, 0.25) / (1 if is_cumulative else top**0.5)
        steps = rng.normal() + np.arange(top) - (top - 1) / 2
        slopes.append(slope)
        intercepts.append(list(-slope * (steps if is_cumulative else steps.cumsum())))
    scores = [range(top + 1) for top in max_scores]
    models = [model_for(used, "3pl" if guessing else "2pl", polytomous_model) for used in scores]
    return Items.from_lists(slopes, scores, intercepts, models, guessing)


def draw_scores(rng: Generator, items: Items, theta: Floats) -> Bytes:
    """(pupils, items)"""
    probabilities = items.probabilities(theta)
    remainder = rng.random((len(items), len(theta)))
    scores = np.zeros(remainder.shape, np.uint8)
    for score in range(probabilities.shape[1] - 1):
        remainder -= probabilities[:, score]
        scores += remainder >= 0
    return np.ascontiguousarray(scores.T)


def draw_series(rng: Generator, design: AnchorDesign, abilities: Sequence[Floats]) -> SimulatedSeries:
    """One cohort for each array of abilities, whose first pupils are the anchor pupils."""
    lifetime, every = design.anchor_lifetime, design.partial_credit_every
    years = []
    max_scores: dict[str, int] = {}
    for year in range(len(abilities)):
        own = [f"y{year + 1}_{place:02}" for place in range(design.items)]
        generations = [(year + place % lifetime) // lifetime if lifetime else 0 for place in range(design.anchors)]
        anchors = [f"anchor{place:02}_{generation + 1}" for place, generation in enumerate(generations)]
        years.append((own, anchors))
        for group in (own, anchors):
            max_scores |= {name: 2 if every and place % every == 0 else 1 for place, name in enumerate(group)}
    numbers = {name: number for number, name in enumerate(max_scores)}
    items = draw_items(rng, list(max_scores.values()), design.polytomous_model, design.guessing)

    cohorts = []
    for (own, anchors), theta in zip(years, abilities, strict=True):
        wandered = rng.normal(0, design.wander, len(items)) * np.char.startswith(list(numbers), "anchor")
        this_year = items.harder_by(wandered)
        forms = []
        booklets = (own[: design.items - design.anchors] + anchors, own)
        for names, pupils in zip(booklets, np.split(theta, [design.anchor_pupils]), strict=True):
            if len(pupils):
                chosen = np.array([numbers[name] for name in names])
                forms.append(Form(chosen, draw_scores(rng, this_year[chosen], pupils), np.ones(len(pupils))))
        cohorts.append(Responses(tuple(forms)))
    return SimulatedSeries(items, list(numbers), cohorts)
