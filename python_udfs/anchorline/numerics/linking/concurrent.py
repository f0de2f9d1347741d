"""All cohorts in one model (Bock and Zimowski 1997), with the official chain's items and drift decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags
from anchorline.numerics.calibration.fit import Fit
from anchorline.numerics.calibration.information import measure_information
from anchorline.numerics.calibration.objective import Group
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.joint import JointInformation, calibrate_again
from anchorline.numerics.linking.link import Link
from anchorline.numerics.matrices import Matrix


@dataclass(frozen=True)
class Concurrent:
    fit: Fit
    groups: list[Group]
    is_free: Flags

    @property
    def cohort_items(self) -> list[Items]:
        """In the order of each link's items."""
        return [self.fit.items[group.item_rows] for group in self.groups]


def calibrate_concurrently(links: Sequence[Link]) -> Concurrent:
    rows = {item: row for row, item in enumerate(dict.fromkeys(item for link in links for item in link.items))}
    groups = [
        Group(link.packed, np.array([rows[item] for item in link.items]), link.population, not link.sets_scale)
        for link in links
    ]
    items, is_free = Items.stack([item.values for item in rows]), np.array([not item.is_imported for item in rows])
    fit = calibrate_again(groups, [link.linear.information for link in links], items, is_free)
    return Concurrent(fit, groups, is_free)


def concurrent_covariances(links: Sequence[Link], concurrent: Concurrent) -> Iterator[Matrix]:
    """For each cohort, in the rows of its information. Raises `LinAlgError` when the model is not identified."""
    fit = concurrent.fit
    # An item's prior counts once, in the cohort that first used it.
    informations = (
        measure_information(link.packed, items, population, expectation, link.cohort.sampling, ~link.is_held)
        for link, items, population, expectation in zip(
            links, concurrent.cohort_items, fit.populations, fit.expectations, strict=True
        )
    )
    return JointInformation(concurrent.groups, informations, fit.items, concurrent.is_free).covariances()
