"""The chain run again under other assumptions, with the official chain's items and drift decisions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from anchorline.numerics.calibration.expectation import PackedCohort
from anchorline.numerics.calibration.fit import TOLERANCE, Fit, calibrate, calibrate_cohort
from anchorline.numerics.calibration.objective import Group
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.inputs import BankedItem, Rules
from anchorline.numerics.linking.joint import calibrate_again
from anchorline.numerics.linking.link import Link
from anchorline.numerics.linking.scaling import starting_items

_TOLERANCE_PER_PUPIL = 2e-10


def fixed_population(links: Sequence[Link]) -> list[Fit]:
    """The historical error: every cohort held at N(0, 1)."""
    return list(_refit(links, [()] * len(links), is_population_free=False))


def last_year_freed(links: Sequence[Link]) -> list[Fit]:
    """Each retired anchor is a new item in its last year. Ends early at a year that this leaves with no anchor."""
    last_years = {item.number: link.cohort.year for link in links for item in link.items}
    newest = links[-1].cohort.year
    freed = [{item for item, last in last_years.items() if last == link.cohort.year < newest} for link in links]
    return list(_refit(links, freed, is_population_free=True))


def without_anchor(links: Sequence[Link], anchor: int) -> list[Fit]:
    """The anchor is a new item in every year."""
    return list(_refit(links, [{anchor}] * len(links), is_population_free=True))


def textbook(links: Sequence[Link], rules: Rules) -> list[Fit]:
    """The 2PL, with one normal population for each cohort. An imported item stays as it is."""
    values: dict[BankedItem, Items] = {}
    fits: list[Fit] = []
    is_other_model = links[0].choices["item_model"].choice != "2pl"
    for link in links:
        if not (values or is_other_model) and link.population.is_normal:
            fits.append(link.fit)
            continue
        population, responses = Population(link.population.mean, link.population.sd), link.packed.responses
        items, packed = _current(link, values), link.packed
        if is_other_model:
            new = starting_items(responses, ~link.is_held, replace(rules, item_model="2pl"), population)
            items = items.replacing(~link.is_held, new)
            packed = PackedCohort.pack(responses, items)
        fits.append(calibrate_cohort(packed, items, ~link.is_held, population, not link.sets_scale, _tolerance(link)))
        values |= _banked(link, fits[-1])
    return fits


def _refit(links: Sequence[Link], freed: Sequence[Collection[int]], is_population_free: bool) -> Iterator[Fit]:
    values: dict[BankedItem, Items] = {}
    for link, freed_items in zip(links, freed, strict=True):
        is_held = link.is_held & ~np.isin([item.number for item in link.items], list(freed_items))
        is_free = is_population_free and not link.sets_scale
        if is_free and not is_held.any():
            return
        items = _current(link, values).with_slope_of(is_held)
        group = Group(
            link.packed, np.arange(len(items)), link.population if is_population_free else Population(), is_free
        )
        if is_population_free:
            fit = calibrate_again([group], [link.linear.information], items, ~is_held, _tolerance(link))
        else:
            # Too far from the official fit for its information to help
            fit = calibrate([group], items, ~is_held, tolerance=_tolerance(link))
        values |= _banked(link, fit)
        yield fit


def _tolerance(link: Link) -> float:
    """Only the mean and SD of these fits are used, and a large cohort's small errors need not be split as finely."""
    return max(TOLERANCE, _TOLERANCE_PER_PUPIL * link.cohort.responses.pupil_count)


def _current(link: Link, values: dict[BankedItem, Items]) -> Items:
    return Items.stack([values.get(item, item.values) for item in link.items])


def _banked(link: Link, fit: Fit) -> dict[BankedItem, Items]:
    return {link.items[place]: fit.items[place : place + 1] for place in np.flatnonzero(~link.is_held)}
