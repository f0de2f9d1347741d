"""All cohorts in one model, with the official chain's items and drift decisions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Floats
from anchorline.numerics.calibration import Fit, Group, calibrate
from anchorline.numerics.information import measure_information
from anchorline.numerics.items import Items
from anchorline.numerics.linking.inputs import BankedItem
from anchorline.numerics.linking.linear import LinearFit, invert
from anchorline.numerics.linking.link import Link


@dataclass(frozen=True)
class Concurrent:
    fit: Fit
    cohort_items: list[Items]  # in the order of each link's items


def calibrate_concurrently(links: Sequence[Link]) -> Concurrent:
    rows = {item: row for row, item in enumerate(dict.fromkeys(item for link in links for item in link.items))}
    groups = [
        Group(link.packed, np.array([rows[item] for item in link.items]), link.population, not link.sets_scale)
        for link in links
    ]
    is_free = np.array([not item.is_imported for item in rows])
    fit = calibrate(groups, Items.stack([item.values for item in rows]), is_free)
    return Concurrent(fit, [fit.items[group.item_rows] for group in groups])


def concurrent_covariances(links: Sequence[Link], concurrent: Concurrent) -> list[Floats]:
    """For each cohort, in the rows of its information. Only the shared items need a joint system of equations.

    Raises `LinAlgError` when the model is not identified.
    """
    uses = Counter(item for link in links for item in link.items)
    shared_rows: dict[tuple[BankedItem, int], int] = {}
    parts = []
    fit = concurrent.fit
    for link, items, population, expectation in zip(
        links, concurrent.cohort_items, fit.populations, fit.expectations, strict=True
    ):
        information = measure_information(link.packed, items, population, expectation, link.cohort.sampling)
        is_shared = np.array([uses[item] > 1 or item.is_imported for item in link.items])
        linear = LinearFit.around(information, items, is_shared, not link.sets_scale)
        entries = np.argwhere(items.has_parameter)[linear.held]
        is_estimated = np.array([not link.items[item].is_imported for item, _ in entries], bool)
        places = [shared_rows.setdefault((link.items[i], p), len(shared_rows)) for i, p in entries[is_estimated]]
        parts.append((linear, linear.from_held[:, is_estimated], np.array(places, int)))

    joint_information, joint_variance = np.zeros((2, len(shared_rows), len(shared_rows)))
    for linear, from_shared, rows in parts:
        joint_information[np.ix_(rows, rows)] += from_shared.T @ linear.information.observed @ from_shared
        joint_variance[np.ix_(rows, rows)] += from_shared.T @ linear.information.gradient_variance @ from_shared
    inverse = invert(joint_information)
    shared_covariance = inverse @ joint_variance @ inverse

    covariances = []
    for linear, from_shared, rows in parts:
        own = linear.from_gradient @ linear.information.gradient_variance
        cross = own @ from_shared @ inverse[np.ix_(rows, rows)] @ from_shared.T
        carried = from_shared @ shared_covariance[np.ix_(rows, rows)] @ from_shared.T
        covariances.append(own @ linear.from_gradient + cross + cross.T + carried)
    return covariances
