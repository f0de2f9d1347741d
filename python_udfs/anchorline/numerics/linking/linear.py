"""A fit to first order: how its estimates answer to noise in its data and to errors in the items it holds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.information import Information
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.matrices import Matrix, unit_columns


@dataclass(frozen=True)
class LinearFit:
    """Rows are those of `Information`, which may end with parameters that the population could have had.
    With g the gradient and e the error of the held rows, estimates err by `from_gradient @ g + from_held @ e`,
    which is e itself in the held rows."""

    information: Information
    row_items: Integers  # the item of each of the items' rows
    population_rows: Integers  # of the parameters that it has
    held: Integers
    from_gradient: Matrix  # (rows, rows)
    from_held: Matrix  # (rows, held)
    harder: Matrix  # (rows, items) the change when one item becomes harder by 1
    log_determinant: float  # of the free parameters' information

    @classmethod
    def around(
        cls, information: Information, items: Items, is_held: Flags, population: Population, is_population_free: bool
    ) -> LinearFit:
        """Raises `LinAlgError` when the data do not identify the free parameters."""
        observed, size = information.observed, len(information.gradient)
        row_items = np.nonzero(items.has_parameter)[0]
        population_rows = len(row_items) + np.arange(len(population.vector))
        held = np.flatnonzero(is_held[row_items])
        own, common = (np.flatnonzero(flags[items.has_parameter]) for flags in items.free_parameters(~is_held))
        free = np.r_[own, population_rows[0 if is_population_free else 2 :], common[:1]]
        from_gradient, log_determinant = invert_along(observed, spreading(free, common, size, observed.is_whole))

        # A new item under a common slope takes its error from an item that holds it.
        slopes = items.parameter_rows[items.shares_slope, 0]
        slopes = np.r_[np.intersect1d(slopes, held)[:1], np.setdiff1d(slopes, held)]
        from_held = spreading(held, slopes, size, observed.is_whole)
        from_held -= from_gradient @ (observed @ from_held)
        directions = items.difficulty_direction[items.has_parameter]
        shape = size, len(items)
        harder = Matrix.of_entries(directions, np.arange(len(row_items)), row_items, shape, observed.is_whole)
        return cls(information, row_items, population_rows, held, from_gradient, from_held, harder, log_determinant)

    @cached_property
    def held_information(self) -> Matrix:
        """(held, held), once the free parameters have adapted."""
        return self.from_held.T @ (self.information.observed @ self.from_held)

    def adapted(self, rows: Integers) -> Floats:
        """(rows of the fit, these rows): moves of parameters that stood still, with the free ones following."""
        moves = unit_columns(len(self.information.gradient), rows)
        return moves - self.from_gradient @ (self.information.observed @ moves)


def spreading(rows: Integers, tied: Integers, size: int, whole: bool) -> Matrix:
    """(size, rows): each of `rows` moves itself. If the first of `tied` is among them, it moves the others too."""
    matrix = Matrix.of_entries(1, rows, np.arange(len(rows)), (size, len(rows)), whole)
    if len(tied) < 2:
        return matrix
    followers, leader = np.isin(np.arange(size), tied[1:]), rows == tied[0]
    return matrix.plus_product(followers[:, None].astype(float), leader[:, None].astype(float))


def invert_along(information: Matrix, moves: Matrix) -> tuple[Matrix, float]:
    """The covariance of estimates that can make only these moves, and the log determinant of their information."""
    inverse, log_determinant = (moves.T @ information @ moves).inverse()
    return moves @ inverse @ moves.T, log_determinant
