"""Fixed common item parameters (`fcip`; Kim 2006): each cohort in turn holds the bank, and adds its new items."""

from collections import ChainMap, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.linking.choices import Choice
from anchorline.numerics.linking.drift import largest_chance_z
from anchorline.numerics.linking.errors import ChainErrors
from anchorline.numerics.linking.few_pupils import link_or_hold
from anchorline.numerics.linking.inputs import BankedItem, Cohort, Rules
from anchorline.numerics.linking.link import Link, link_cohort
from anchorline.numerics.linking.scaling import LinkFailure
from anchorline.numerics.matrices import Matrix


@dataclass(frozen=True)
class Chain:
    links: list[Link]  # up to the cohort that failed, if one did
    covariances: list[Matrix]  # within each of a link's items, in the rows of its information
    errors: ChainErrors
    failure: LinkFailure | None


def calibrate_chain(cohorts: Sequence[Cohort], rules: Rules, imported: Sequence[BankedItem] = ()) -> Chain:
    """Cohorts come in order of year, each grade after those that it is measured on. With an imported bank no cohort
    sets the scale."""
    links: list[Link] = []
    covariances: list[Matrix] = []
    errors = ChainErrors()
    banks: dict[tuple[str, ...], dict[int, BankedItem]] = defaultdict(dict)  # by lineage
    waiting = sorted(imported, key=lambda item: item.first_year or 0)
    # An imported bank that dates its items already records what was freed in those years.
    decided_through = max((item.first_year or 0 for item in imported), default=0)
    last_uses = {item: place for place, cohort in enumerate(cohorts) for item in cohort.responses.items.tolist()}
    item_model = _given_item_model(rules, imported)
    for place, cohort in enumerate(cohorts):
        due = [item for item in waiting if (item.first_year or 0) <= cohort.year]
        waiting = waiting[len(due) :]
        banks[()] |= {item.number: item for item in due}
        errors.add_imported(due, whole=not cohort.responses.is_adaptive)
        # A grade on another's scale holds what the grades below it have banked, the nearest first.
        hosts = [banks[cohort.lineage[:depth]] for depth in reversed(range(len(cohort.lineage) or 1))]
        start = Population() if imported else None
        start = Population(links[-1].population.mean, links[-1].population.sd) if links else start
        own_rules = rules if cohort.year > decided_through else replace(rules, drift="keep")
        bank = dict(ChainMap(*hosts))
        usual = partial(link_cohort, cohort, bank, own_rules, item_model, errors, start)
        try:
            link = link_or_hold(usual, cohort, bank, own_rules, item_model) if imported and item_model else usual()
        except LinkFailure as failure:
            return Chain(links, covariances, errors, failure)
        item_model = item_model or Choice(link.choices["item_model"].choice, "base year")
        testlets = [rules.testlets.get(item.number, item.number) for item in link.items]
        needed_later = {item for item, last in last_uses.items() if last > place}
        df = cohort.sampling.degrees_of_freedom
        covariances.append(errors.add_cohort(link.linear, link.fit, link.items, testlets, needed_later, df))
        largest_z = largest_chance_z(len(link.anchor_checks))
        for check in link.anchor_checks.values():
            if check.freed_because == "drift":
                errors.add_freed(check.displacement, check.standard_error, largest_z)
        banks[cohort.lineage] |= {item.number: item for item in link.items}
        link = replace(link, linear=link.linear.for_cross_checks())
        links.append(link)
    return Chain(links, covariances, errors, None)


def _given_item_model(rules: Rules, imported: Sequence[BankedItem]) -> Choice | None:
    if rules.item_model != "auto":
        return Choice(rules.item_model, "setting")
    if not imported:
        return None
    names = {item.values.model_names[0] for item in imported}
    return Choice("3pl" if "3pl" in names else "rasch" if names <= {"rasch", "pcm"} else "2pl", "item bank")
