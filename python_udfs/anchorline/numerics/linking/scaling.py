"""One cohort calibrated under one model, with what cannot be scaled set aside."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from anchorline.numerics.arrays import Flags
from anchorline.numerics.calibration.expectation import PackedCohort
from anchorline.numerics.calibration.fit import TOLERANCE, Fit, calibrate_cohort
from anchorline.numerics.calibration.information import Information, measure_information
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.design.rough_scale import rough_scale
from anchorline.numerics.item_models import model_for
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.drift import looks_reversed
from anchorline.numerics.linking.inputs import BankedItem, Cohort, Rules
from anchorline.numerics.linking.linear import LinearFit

FEWEST_ITEMS = 3
FEWEST_ANCHORS = 3
_TOLERANCE_FOR_DROPPING = 1e-4  # so near the top that which items lose their guessing does not depend on the way there
_SLOPE_RANGE = (0.1, 10.0)


class LinkFailure(Exception):
    """`problem` is one of those that expectations/results.yml explains; `items` are the ones it concerns."""

    def __init__(self, problem: str, items: list[int]) -> None:
        super().__init__(problem, items)
        self.problem, self.items = problem, items


@dataclass(frozen=True)
class AnchorCheck:
    displacement: float = np.nan
    standard_error: float = np.nan
    freed_because: str | None = None


def starting_items(responses: Responses, places: Flags, rules: Rules, population: Population) -> Items:
    """New items in these places of `responses`, under the rules' item model."""
    weights = responses.score_totals[..., 1]
    means = np.full(len(weights), population.mean)
    for form in (form for form in responses.forms if form.is_adaptive and places[form.items].any()):
        means[form.items] += population.sd * rough_scale(form)[1]
    # An item without variation is dropped before any fit, but needs a row until then.
    shares = weights[places] + (np.count_nonzero(weights[places], axis=1) < 2)[:, None]
    models = [model_for(np.flatnonzero(row).tolist(), rules.item_model, rules.polytomous_model) for row in shares]
    return Items.starting(shares, models, means[places], population.sd)


class Scaling:
    """Arrays follow `numbers`, the items still in use. Nothing is changed in place, so a shallow copy can try
    another model."""

    fit: Fit
    linear: LinearFit

    def __init__(self, cohort: Cohort, bank: Mapping[int, BankedItem], rules: Rules, start: Population | None) -> None:
        """`start` is a guess at the population, or None for the cohort that sets the scale."""
        self.cohort, self.bank, self.rules = cohort, bank, rules
        self.sets_scale, self.population, self.passes = start is None, start or Population(), 0
        self.numbers = cohort.responses.items
        self.responses = cohort.responses.keeping(self.numbers)
        self.excluded: dict[int, str] = {}
        self.checks: dict[int, AnchorCheck] = {}

        self.is_held = np.array([self._can_hold(place) for place in range(len(self.numbers))], bool)
        self.anchor_count = self.is_held.sum()
        banked = Items.stack([item.values for item in self.held_items])
        places = np.where(self.is_held, self.is_held.cumsum() - 1, 0)
        new = starting_items(self.responses, ~self.is_held, rules, self.population)
        self.items = banked[places].replacing(~self.is_held, new) if len(banked) else new
        self._drop_unscalable()

    @property
    def held_items(self) -> list[BankedItem]:
        return [self.bank[number] for number in self.numbers[self.is_held].tolist()]

    @property
    def answered_anchors(self) -> Flags:
        counts = self.responses.score_totals[..., 0].sum(axis=1)
        return self.is_held & (counts >= min(self.rules.fewest_responses, self.responses.pupil_count))

    @property
    def may_go(self) -> Flags:
        return ~np.isin(self.numbers, list(self.rules.always_kept))

    def restart(self, places: Flags, is_held: bool) -> None:
        """These items afresh: from the bank, or as new items."""
        self.is_held = np.where(places, is_held, self.is_held)
        if is_held:
            fresh = Items.stack([self.bank[number].values for number in self.numbers[places].tolist()])
        else:
            fresh = starting_items(self.responses, places, self.rules, self.population)
        self.items = self.items.replacing(places, fresh)
        self._drop_unscalable()

    def exclude_as(self, other: Scaling) -> None:
        places = np.flatnonzero(~np.isin(self.numbers, other.numbers)).tolist()
        self._exclude({place: other.excluded[self.numbers[place]] for place in places})

    def prepare_guessing(self) -> None:
        """Drops needless guessing, with any shape allowed for: a long lower tail hides guessing."""
        if self.items.is_guessing[~self.is_held].any():
            self.population = self.population.with_shape() if self.rules.population == "auto" else self.population
            self._fit_scalable_items(_TOLERANCE_FOR_DROPPING)
            # Needless guessing and a false tail prop each other up, and give way a little at a time.
            while self.drop_needless_guessing() and self.population.shape:
                self._fit_scalable_items(_TOLERANCE_FOR_DROPPING)

    def drop_needless_guessing(self) -> bool:
        """From the new items of the last fit. True if there was any."""
        found = self.fit.expectations[0]
        has_none = self.items.has_no_guessing(found.item_gradient, found.item_information) & ~self.is_held
        self.items = self.items.without_guessing(has_none)
        return bool(has_none.any())

    def calibrate(self, spare: Population | None = None) -> None:
        """Fits the items and the population. The information has rows for a shape, used or not, and for the strata of
        `spare` if it has any."""
        self._fit_scalable_items()
        widened = replace(spare or self.population, mean=self.population.mean, sd=self.population.sd).with_shape()
        expectation, sampling = self.fit.expectations[0], self.cohort.sampling
        self.linearise(measure_information(self.packed, self.items, widened, expectation, sampling, ~self.is_held))

    def linearise(self, information: Information) -> None:
        try:
            self.linear = LinearFit.around(information, self.items, self.is_held, self.population, not self.sets_scale)
        except np.linalg.LinAlgError:
            raise LinkFailure("not_identified", []) from None

    def refit(self, items: Items, tolerance: float = TOLERANCE) -> Fit:
        fit = calibrate_cohort(self.packed, items, ~self.is_held, self.population, not self.sets_scale, tolerance)
        self.passes += fit.passes
        return fit

    def _can_hold(self, place: int) -> bool:
        number = int(self.numbers[place])
        if number not in self.bank or number in self.rules.never_used:
            return False
        seen = np.flatnonzero(self.responses.score_totals[place, :, 0])
        if number in self.rules.never_linked:
            self.checks[number] = AnchorCheck(freed_because="unlinked in items.csv")
        elif (self.bank[number].first_year or 0) < self.rules.new_from.get(number, 0) <= self.cohort.year:
            self.checks[number] = AnchorCheck(freed_because="new_from in items.csv")
        elif not set(seen) <= set(np.flatnonzero(self.bank[number].values.uses_score)):
            self.checks[number] = AnchorCheck(freed_because="a score that no pupil had when it was banked")
        return number not in self.checks and len(seen) > 0

    def _drop_unscalable(self) -> None:
        reasons, fewest = {}, self.rules.fewest_responses
        for place, number in enumerate(self.numbers.tolist()):
            counts = self.responses.score_totals[place, :, 0]
            if number in self.rules.never_used:
                reasons[place] = "not used, by items.csv"
            elif counts.sum() < fewest:
                # A banked item needs no calibration, so it still scores the few who answered it.
                if not self.is_held[place]:
                    reasons[place] = "too few responses"
            elif np.count_nonzero(counts) < 2:
                reasons[place] = "no variation"
        self._exclude(reasons)

    def _exclude(self, reasons: dict[int, str]) -> None:
        self.excluded = self.excluded | {int(self.numbers[place]): reason for place, reason in reasons.items()}
        kept = np.setdiff1d(np.arange(len(self.numbers)), list(reasons))
        if len(kept) < FEWEST_ITEMS:
            raise LinkFailure("too_few_items", list(self.excluded))
        if reasons:
            self.numbers, self.items, self.is_held = self.numbers[kept], self.items[kept], self.is_held[kept]
            self.responses = self.responses.keeping(kept)
        self.packed = PackedCohort.pack(self.responses, self.items)

    def _fit_scalable_items(self, tolerance: float = TOLERANCE) -> None:
        lowest, highest = _SLOPE_RANGE
        while True:
            if not self.sets_scale and self.answered_anchors.sum() < FEWEST_ANCHORS:
                raise LinkFailure("too_few_anchors", sorted({*self.checks, *self.excluded} & set(self.bank)))
            self.fit = fit = self.refit(self.items, tolerance)
            slopes = np.where(self.is_held, 1, fit.items.slopes)
            # A fit that a runaway slope cut short says nothing yet about the other items.
            reasons = dict.fromkeys(np.flatnonzero(np.abs(slopes) > highest).tolist(), f"slope over {highest:g}")
            if not reasons:
                if not fit.has_converged:
                    raise LinkFailure("not_converged", [])
                self.items, self.population = fit.items, fit.populations[0]
                is_flat = (slopes < lowest) | self._find_reversed()
                reasons = dict.fromkeys(np.flatnonzero(is_flat).tolist(), f"slope under {lowest:g}")
            if not reasons:
                return
            self._exclude(reasons)

    def _find_reversed(self) -> Flags:
        """A wrong key need not displace an anchor, and cannot show in a common slope, so such items try a slope of
        their own."""
        suspects = looks_reversed(self.fit) & np.where(self.is_held, self.may_go, self.items.shares_slope)
        if suspects.any():
            plain = starting_items(self.responses, suspects, replace(self.rules, item_model="2pl"), self.population)
            items, is_free = self.items.replacing(suspects, plain), ~self.is_held | suspects
            trial = calibrate_cohort(self.packed, items, is_free, self.population, not self.sets_scale)
            suspects &= trial.items.slopes < _SLOPE_RANGE[0]
        return suspects
