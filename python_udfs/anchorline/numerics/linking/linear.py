"""A fit to first order: how its estimates answer to noise in its data and to errors in the items it holds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.information import Information
from anchorline.numerics.items import Items


@dataclass(frozen=True)
class LinearFit:
    """Rows are those of `Information`. With g the gradient and e the error of the held rows,
    estimates err by `from_gradient @ g + from_held @ e`, which is e itself in the held rows."""

    information: Information
    row_items: Integers  # (rows - 2,) the item of each row
    held: Integers
    from_gradient: Floats  # (rows, rows)
    from_held: Floats  # (rows, held)
    harder: Floats  # (rows, items) the change when one item becomes harder by 1

    @classmethod
    def around(cls, information: Information, items: Items, is_held: Flags, is_population_free: bool) -> LinearFit:
        """Raises `LinAlgError` when the data do not identify the free parameters."""
        row_items = np.nonzero(items.has_parameter)[0]
        held = np.flatnonzero(is_held[row_items])
        free = np.flatnonzero(np.r_[~is_held[row_items], [is_population_free] * 2])
        from_gradient = np.zeros(information.observed.shape)
        from_gradient[np.ix_(free, free)] = invert(information.observed[np.ix_(free, free)])
        from_held = -from_gradient @ information.observed[:, held]
        from_held[held, np.arange(len(held))] = 1
        harder = np.zeros((len(from_gradient), len(items)))
        harder[np.arange(len(row_items)), row_items] = items.difficulty_direction[items.has_parameter]
        return cls(information, row_items, held, from_gradient, from_held, harder)

    @cached_property
    def held_information(self) -> Floats:
        """(held, held), once the free parameters have adapted."""
        return self.information.observed[self.held] @ self.from_held


def invert(information: Floats) -> Floats:
    return linalg.cho_solve(linalg.cho_factor(information), np.eye(len(information)))
