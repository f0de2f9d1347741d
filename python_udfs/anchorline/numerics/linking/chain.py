"""Fixed common item parameters (`fcip`): each cohort in turn holds the bank, and adds its new items to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from anchorline.numerics.arrays import Floats
from anchorline.numerics.linking.drift import largest_chance_z
from anchorline.numerics.linking.errors import ChainErrors
from anchorline.numerics.linking.inputs import BankedItem, Cohort, Rules
from anchorline.numerics.linking.link import Link, LinkFailure, link_cohort
from anchorline.numerics.quadrature import Population


@dataclass(frozen=True)
class Chain:
    links: list[Link]  # up to the cohort that failed, if one did
    covariances: list[Floats]  # of each link's item parameters, in the rows of its information
    errors: ChainErrors
    failure: LinkFailure | None


def calibrate_chain(cohorts: Sequence[Cohort], rules: Rules, imported: Sequence[BankedItem] = ()) -> Chain:
    """Cohorts come in order of year, guests last. With an imported bank no cohort sets the scale."""
    links: list[Link] = []
    covariances: list[Floats] = []
    errors = ChainErrors()
    bank: dict[int, BankedItem] = {}
    waiting = sorted(imported, key=lambda item: item.first_year or 0)
    # An imported bank that dates its items already records what was freed in those years.
    decided_through = max((item.first_year or 0 for item in imported), default=0)
    last_uses = {item: place for place, cohort in enumerate(cohorts) for item in cohort.responses.items.tolist()}
    for place, cohort in enumerate(cohorts):
        while waiting and (waiting[0].first_year or 0) <= cohort.year:
            bank[waiting[0].number] = waiting[0]
            errors.add_imported(waiting.pop(0))
        start = links[-1].population if links else Population() if imported else None
        frees_drift = rules.frees_drift and cohort.year > decided_through
        try:
            link = link_cohort(cohort, bank, replace(rules, frees_drift=frees_drift), errors, start)
        except LinkFailure as failure:
            return Chain(links, covariances, errors, failure)
        links.append(link)
        testlets = [rules.testlets.get(item.number, item.number) for item in link.items]
        needed_later = {item for item, last in last_uses.items() if last > place}
        df = cohort.sampling.degrees_of_freedom
        covariances.append(errors.add_cohort(link.linear, link.population, link.items, testlets, needed_later, df))
        for check in link.anchor_checks.values():
            if check.freed_because == "drift":
                errors.add_freed(check.displacement, check.standard_error, largest_chance_z(len(link.anchor_checks)))
        if not cohort.is_guest:
            bank |= {item.number: item for item in link.items}
    return Chain(links, covariances, errors, None)
