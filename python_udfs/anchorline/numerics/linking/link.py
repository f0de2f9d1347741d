"""Calibrates one cohort on the bank: chooses its model, and frees the anchors that have drifted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from anchorline.numerics.arrays import Flags
from anchorline.numerics.calibration.expectation import PackedCohort
from anchorline.numerics.calibration.fit import Fit
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.routing import Routes
from anchorline.numerics.linking.choices import Choice, Choices, choose_item_model, choose_population
from anchorline.numerics.linking.drift import Displacements, measure_displacements
from anchorline.numerics.linking.errors import ChainErrors
from anchorline.numerics.linking.inputs import BankedItem, Cohort, Rules
from anchorline.numerics.linking.linear import LinearFit
from anchorline.numerics.linking.scaling import FEWEST_ANCHORS, AnchorCheck, LinkFailure, Scaling


@dataclass(frozen=True)
class Link:
    """Arrays follow `items`, the items that the cohort was scaled on."""

    cohort: Cohort
    packed: PackedCohort
    items: list[BankedItem]
    is_held: Flags
    sets_scale: bool
    fit: Fit
    linear: LinearFit
    excluded: dict[int, str]
    anchor_checks: dict[int, AnchorCheck]
    choices: Choices
    is_routed: Flags  # by form: whether pupils got it for their answers
    has_prior: bool = False  # on its mean and SD, without which it cannot be fitted again

    @property
    def population(self) -> Population:
        return self.fit.populations[0]


def link_cohort(
    cohort: Cohort,
    bank: Mapping[int, BankedItem],
    rules: Rules,
    item_model: Choice | None,
    errors: ChainErrors,
    start: Population | None,
) -> Link:
    """`item_model` is None when this cohort is to choose it. `start` is as for `Scaling`."""

    def scaled(model: str) -> tuple[Scaling, Routes, Choices]:
        fresh = Scaling(cohort, bank, replace(rules, item_model=model), start)
        fresh.prepare_guessing()
        return choose_population(fresh, errors)

    scaling, routes, choices = scaled(item_model.choice if item_model else "2pl")
    item_model = item_model or choose_item_model(scaling)
    if item_model.choice != scaling.rules.item_model:
        scaling, routes, choices = scaled(item_model.choice)
    # The first round allowed for a shape, which may have proved needless.
    if rules.population == "auto" and scaling.drop_needless_guessing():
        scaling.calibrate()
    if _free_drifted(scaling, errors):
        scaling.drop_needless_guessing()
        # A drifted anchor can pass for a shape, or hide one.
        scaling, routes, choices = choose_population(scaling, errors)

    items = [
        bank[number] if is_held else BankedItem(number, cohort.year, scaling.items[place : place + 1])
        for place, (number, is_held) in enumerate(zip(scaling.numbers.tolist(), scaling.is_held, strict=True))
    ]
    return Link(
        cohort,
        scaling.packed,
        items,
        scaling.is_held,
        scaling.sets_scale,
        replace(scaling.fit, passes=scaling.passes),
        scaling.linear,
        scaling.excluded,
        scaling.checks,
        {"item_model": item_model, **choices},
        routes.is_routed,
    )


def _free_drifted(scaling: Scaling, errors: ChainErrors) -> bool:
    """Large moves first, since they distort all other displacements. True if anything was freed."""
    lent: list[int] = []  # drifted anchors that must stay, but would meanwhile put the blame on others
    counts = np.zeros(2, int)  # of large moves, and of small ones
    while scaling.is_held.any():
        found = measure_displacements(
            scaling.fit, scaling.linear, errors.of_held(scaling.held_items)[0], ~scaling.is_held, scaling.refit
        )
        numbers, may_go = scaling.numbers[found.items], scaling.may_go[found.items]
        spare = scaling.answered_anchors.sum() - FEWEST_ANCHORS
        _record(scaling, found, np.ones(len(numbers), bool))
        suspects = found.has_drifted & (scaling.rules.drift != "keep") & (may_go | (spare > 0))
        going, is_small = found.clearest(suspects), not suspects.any()
        if is_small and scaling.rules.drift == "free" and not counts[1]:
            found, going = found.against_the_rest()
            going &= may_go
        if not going.any():
            break

        _record(scaling, found, going & may_go, "drift")
        counts[int(is_small)] += (going & may_go).sum()
        if 3 * counts.max() > scaling.anchor_count or (going & may_go).sum() > max(spare, 0):
            drifted = [item for item, check in scaling.checks.items() if check.freed_because == "drift"]
            raise LinkFailure("too_much_drift", sorted({*drifted, *numbers[suspects & may_go].tolist()}))
        lent += numbers[going & ~may_go].tolist()
        scaling.restart(np.isin(scaling.numbers, numbers[going]), is_held=False)
        scaling.calibrate()
    if lent:
        scaling.restart(np.isin(scaling.numbers, lent), is_held=True)
        scaling.calibrate()
    return bool(counts.any())


def _record(scaling: Scaling, found: Displacements, chosen: Flags, freed_because: str | None = None) -> None:
    rows = zip(scaling.numbers[found.items[chosen]], found.values[chosen], found.standard_errors[chosen], strict=True)
    scaling.checks = scaling.checks | {int(n): AnchorCheck(value, error, freed_because) for n, value, error in rows}
