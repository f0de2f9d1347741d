"""Calibrates one cohort on the bank: sets aside what cannot be scaled, and frees what has drifted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.calibration import Fit, calibrate_cohort
from anchorline.numerics.expectation import PackedCohort
from anchorline.numerics.information import measure_information
from anchorline.numerics.items import Items
from anchorline.numerics.linking.drift import looks_reversed, measure_displacements
from anchorline.numerics.linking.errors import ChainErrors
from anchorline.numerics.linking.inputs import BankedItem, Cohort, Rules
from anchorline.numerics.linking.linear import LinearFit
from anchorline.numerics.linking.starting import starting_values
from anchorline.numerics.quadrature import Population

FEWEST_ITEMS = 3
FEWEST_ANCHORS = 3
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

    @property
    def population(self) -> Population:
        return self.fit.populations[0]


def link_cohort(
    cohort: Cohort, bank: Mapping[int, BankedItem], rules: Rules, errors: ChainErrors, start: Population | None
) -> Link:
    """`start` is a guess at the population, or None for the cohort that sets the scale."""
    return _Linker(cohort, bank, rules, errors, start).link()


class _Linker:
    def __init__(
        self,
        cohort: Cohort,
        bank: Mapping[int, BankedItem],
        rules: Rules,
        errors: ChainErrors,
        start: Population | None,
    ) -> None:
        self.cohort, self.bank, self.rules, self.errors = cohort, bank, rules, errors
        self.sets_scale, self.population, self.passes = start is None, start or Population(), 0
        self.numbers = cohort.responses.items
        self.responses = cohort.responses.keeping(self.numbers)
        self.excluded: dict[int, str] = {}
        self.checks: dict[int, AnchorCheck] = {}
        self.lent: list[int] = []  # drifted anchors that must stay, but would meanwhile put the blame on others

        self.is_held = np.array([self._can_hold(place) for place in range(len(self.numbers))], bool)
        self.items = Items.stack([self._start(place) for place in range(len(self.numbers))])
        self.anchor_count = self.is_held.sum()
        self._drop_unscalable()

    def link(self) -> Link:
        fit, linear = self._calibrate()
        while self._free_worst_anchor(fit, linear):
            fit, linear = self._calibrate()
        if self.lent:
            for place in np.flatnonzero(np.isin(self.numbers, self.lent)).tolist():
                self._restart(place, is_held=True)
            fit, linear = self._calibrate()
        items = [
            self.bank[number] if is_held else BankedItem(number, self.cohort.year, self.items[place : place + 1])
            for place, (number, is_held) in enumerate(zip(self.numbers.tolist(), self.is_held, strict=True))
        ]
        fit = replace(fit, passes=self.passes)
        return Link(
            self.cohort, self.packed, items, self.is_held, self.sets_scale, fit, linear, self.excluded, self.checks
        )

    def _can_hold(self, place: int) -> bool:
        number = int(self.numbers[place])
        if number not in self.bank or number in self.rules.never_used:
            return False
        seen = np.flatnonzero(self.responses.score_totals[place, :, 0])
        if number in self.rules.never_linked:
            self.checks[number] = AnchorCheck(freed_because="unlinked in items.csv")
        elif (self.bank[number].first_year or 0) < self.rules.new_from.get(number, 0) <= self.cohort.year:
            self.checks[number] = AnchorCheck(freed_because="new_from in items.csv")
        elif not np.isin(seen, np.flatnonzero(self.bank[number].values.uses_score)).all():
            self.checks[number] = AnchorCheck(freed_because="a score that no pupil had when it was banked")
        return number not in self.checks and len(seen) > 0

    def _start(self, place: int) -> Items:
        if self.is_held[place]:
            return self.bank[int(self.numbers[place])].values
        weights = self.responses.score_totals[place, :, 1]
        # An item without variation is dropped before any fit, but needs a row until then.
        return starting_values(weights + (np.count_nonzero(weights) < 2), self.rules.is_graded, self.population)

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
        self.excluded |= {int(self.numbers[place]): reason for place, reason in reasons.items()}
        kept = np.setdiff1d(np.arange(len(self.numbers)), list(reasons))
        if len(kept) < FEWEST_ITEMS:
            raise LinkFailure("too_few_items", list(self.excluded))
        if reasons:
            self.numbers, self.items, self.is_held = self.numbers[kept], self.items[kept], self.is_held[kept]
            self.responses = self.responses.keeping(kept)
        self.packed = PackedCohort.pack(self.responses, self.items)

    def _refit(self, items: Items) -> Fit:
        fit = calibrate_cohort(self.packed, items, ~self.is_held, self.population, not self.sets_scale)
        self.passes += fit.passes
        return fit

    def _restart(self, place: int, is_held: bool) -> None:
        self.is_held[place] = is_held
        self.items = Items.stack([self.items[:place], self._start(place), self.items[place + 1 :]])
        self._drop_unscalable()

    def _calibrate(self) -> tuple[Fit, LinearFit]:
        fit = self._fit_scalable_items()
        sampling = self.cohort.sampling
        information = measure_information(self.packed, self.items, self.population, fit.expectations[0], sampling)
        try:
            return fit, LinearFit.around(information, self.items, self.is_held, not self.sets_scale)
        except np.linalg.LinAlgError:
            raise LinkFailure("not_identified", []) from None

    def _fit_scalable_items(self) -> Fit:
        lowest, highest = _SLOPE_RANGE
        while True:
            if not self.sets_scale and self._answered_anchors() < FEWEST_ANCHORS:
                raise LinkFailure("too_few_anchors", sorted({*self.checks, *self.excluded} & set(self.bank)))
            fit = self._refit(self.items)
            slopes = np.where(self.is_held, 1, fit.items.slopes)
            # A fit that a runaway slope cut short says nothing yet about the other items.
            reasons = dict.fromkeys(np.flatnonzero(np.abs(slopes) > highest).tolist(), f"slope over {highest:g}")
            if not reasons:
                if not fit.has_converged:
                    raise LinkFailure("not_converged", [])
                self.items, self.population = fit.items, fit.populations[0]
                is_flat = (slopes < lowest) | self._find_reversed_anchors(fit)
                reasons = dict.fromkeys(np.flatnonzero(is_flat).tolist(), f"slope under {lowest:g}")
            if not reasons:
                return fit
            self._exclude(reasons)

    def _find_reversed_anchors(self, fit: Fit) -> Flags:
        """A wrong key need not displace an anchor, so its slope is judged too."""
        suspects = self.is_held & looks_reversed(fit) & self._may_go(np.s_[:])
        if suspects.any():
            is_free = ~self.is_held | suspects
            trial = calibrate_cohort(self.packed, self.items, is_free, self.population, not self.sets_scale)
            suspects &= trial.items.slopes < _SLOPE_RANGE[0]
        return suspects

    def _answered_anchors(self) -> int:
        counts = self.responses.score_totals[self.is_held, :, 0].sum(axis=1)
        return int((counts >= min(self.rules.fewest_responses, self.responses.pupil_count)).sum())

    def _may_go(self, places: Integers | slice) -> Flags:
        return ~np.isin(self.numbers[places], list(self.rules.always_kept))

    def _free_worst_anchor(self, fit: Fit, linear: LinearFit) -> bool:
        covariance = self.errors.of_held([self.bank[number] for number in self.numbers[self.is_held].tolist()])[0]
        found = measure_displacements(fit, linear, covariance, self._refit)
        numbers = self.numbers[found.items].tolist()
        self.checks |= dict(zip(numbers, map(AnchorCheck, found.values, found.standard_errors), strict=True))
        may_go, is_spare = self._may_go(found.items), self._answered_anchors() > FEWEST_ANCHORS
        candidates = np.flatnonzero(found.has_drifted & self.rules.frees_drift & (may_go | is_spare))
        if not len(candidates):
            return False

        worst = candidates[np.abs(found.z[candidates]).argmax()]
        if may_go[worst]:
            self.checks[numbers[worst]] = replace(self.checks[numbers[worst]], freed_because="drift")
            drifted = [item for item, check in self.checks.items() if check.freed_because == "drift"]
            if 3 * len(drifted) > self.anchor_count or not is_spare:
                suspects = [numbers[other] for other in candidates if may_go[other]]
                raise LinkFailure("too_much_drift", sorted({*drifted, *suspects}))
        else:
            self.lent.append(numbers[worst])
        self._restart(found.items[worst], is_held=False)
        return True
