"""The information of cohorts that are fitted together, inverted. Only the items that they share need one system."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.fit import TOLERANCE, Fit, calibrate
from anchorline.numerics.calibration.information import Information
from anchorline.numerics.calibration.objective import Group
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.linking.linear import Inverse, LinearFit, spreading
from anchorline.numerics.matrices import Matrix, total


@dataclass(frozen=True)
class _Part:
    """One cohort, with its own parameters adapting to the shared ones."""

    from_gradient: Inverse
    variance: Matrix | None  # of the gradient, unless that is the information
    places: Integers  # (rows,) in a calibration's vector
    shared: Integers  # which of all the shared parameters it has
    from_shared: Matrix  # (rows, shared)


class JointInformation:
    def __init__(
        self, groups: Sequence[Group], informations: Iterable[Information], items: Items, is_free: Flags
    ) -> None:
        """Raises `LinAlgError` when the model is not identified."""
        uses = np.bincount(np.concatenate([group.item_rows for group in groups]), minlength=len(items))
        item_places = np.arange(items.parameters.size).reshape(items.parameters.shape)
        is_own, is_common = items.free_parameters(is_free)
        self._shared_places = item_places[(is_own | is_common) & (uses > 1)[:, None]]
        self._parts: list[_Part] = []
        self._reduced: list[Matrix] = []  # each part's information on the shared parameters
        first = item_places.size
        for group, information in zip(groups, informations, strict=True):
            own, size = items[group.item_rows], len(group.population.vector)
            places = np.r_[item_places[group.item_rows][own.has_parameter], first : first + size]
            first += size
            is_held = (~is_free | (uses > 1))[group.item_rows]
            linear = LinearFit.around(information, own, is_held, group.population, group.is_population_free)
            at = np.flatnonzero(np.isin(places[linear.held], self._shared_places))
            shared = np.searchsorted(self._shared_places, places[linear.held][at])
            from_shared, reduced = information.observed[:, at], information.observed[at, at]
            if len(at):
                from_shared, reduced = linear.from_held[:, at], linear.held_information[at, at]
            variance = None if information.is_simple else information.gradient_variance
            self._parts.append(_Part(linear.from_gradient, variance, places, shared, from_shared))
            self._reduced.append(reduced)
        common = np.flatnonzero(is_common.ravel()[self._shared_places])
        rows = np.setdiff1d(np.arange(len(self._shared_places)), common[1:])
        observed = self._summed(self._reduced)
        self._inverse = Inverse.of(observed, spreading(rows, common, observed)).matrix

    def newton_step(self, gradient: Floats) -> Floats:
        """Both are vectors of a calibration."""
        step, pressure = np.zeros(len(gradient)), gradient[self._shared_places]
        own_gradient = gradient.copy()
        own_gradient[self._shared_places] = 0
        # An information may end with rows for parameters that the population does not have.
        owns = [np.append(own_gradient[p.places], [0] * (p.from_shared.shape[0] - len(p.places))) for p in self._parts]
        for part, own in zip(self._parts, owns, strict=True):
            pressure[part.shared] += own @ part.from_shared
        shared_step = self._inverse @ pressure
        for part, own in zip(self._parts, owns, strict=True):
            moves = part.from_gradient @ own + part.from_shared @ shared_step[part.shared]
            step[part.places] = moves[: len(part.places)]
        return step

    def covariances(self) -> Iterator[Matrix]:
        """For each cohort, in the rows of its information."""
        parts = zip(self._parts, self._reduced, strict=True)
        variances = (p.from_shared.T @ p.variance @ p.from_shared if p.variance else own for p, own in parts)
        shared_covariance = (self._inverse @ self._summed(variances) @ self._inverse).trimmed()
        for part in self._parts:
            block, from_shared, own = (part.shared, part.shared), part.from_shared, part.from_gradient
            carried = from_shared @ shared_covariance[block] @ from_shared.T
            if part.variance:
                cross = own.times(part.variance @ from_shared) @ self._inverse[block] @ from_shared.T
                yield own.around(part.variance) + cross + cross.T + carried
            else:
                yield own.matrix + carried

    def _summed(self, matrices: Iterable[Matrix]) -> Matrix:
        shape = len(self._shared_places), len(self._shared_places)
        placed = (own.placed(part.shared, part.shared, shape) for part, own in zip(self._parts, matrices, strict=True))
        return total(placed).trimmed()


def calibrate_again(
    groups: Sequence[Group],
    informations: Sequence[Information],
    items: Items,
    is_free: Flags,
    tolerance: float = TOLERANCE,
) -> Fit:
    """Cohorts whose information is known from a fit near by, which saves most of the passes."""
    newton_step = None
    with suppress(np.linalg.LinAlgError):
        newton_step = JointInformation(groups, informations, items, is_free).newton_step
    return calibrate(groups, items, is_free, newton_step, tolerance)
