"""A fit to first order: how its estimates answer to noise in its data and to errors in the items it holds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.calibration.information import Information
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.matrices import Matrix, unit_columns


@dataclass(frozen=True)
class Inverse:
    """The covariance of estimates that can make only some moves."""

    moves: Matrix  # (rows, moves)
    of_moves: Matrix
    log_determinant: float  # of their information

    @classmethod
    def of(cls, information: Matrix, moves: Matrix) -> Inverse:
        return cls(moves, *information.moved(moves.T).along(moves).inverse())

    @cached_property
    def _gathering(self) -> Matrix:
        return self.moves.T

    @property
    def matrix(self) -> Matrix:
        return self.of_moves.along(self._gathering).moved(self.moves)

    def __matmul__(self, vectors: Floats) -> Floats:
        return self.moves @ (self.of_moves @ (self._gathering @ vectors))

    def times(self, other: Matrix) -> Matrix:
        return (self.of_moves @ other.moved(self._gathering)).moved(self.moves)

    def around(self, variance: Matrix) -> Matrix:
        """The sandwich, for a gradient that has this variance."""
        filled = self.of_moves @ variance.moved(self._gathering).along(self.moves) @ self.of_moves
        return replace(self, of_moves=filled).matrix


@dataclass(frozen=True)
class LinearFit:
    """Rows are those of `Information`, which may end with parameters that the population could have had.
    With g the gradient and e the error of the held rows, estimates err by `from_gradient @ g + from_held @ e`,
    which is e itself in the held rows."""

    information: Information
    row_items: Integers  # the item of each of the items' rows
    population_rows: Integers  # of the parameters that it has
    held: Integers
    free_moves: Matrix  # (rows, free)
    held_moves: Matrix  # (rows, held)
    directions: Floats  # of each of the items' rows: the change when its item becomes harder by 1

    @classmethod
    def around(
        cls, information: Information, items: Items, is_held: Flags, population: Population, is_population_free: bool
    ) -> LinearFit:
        """Raises `LinAlgError` when the data do not identify the free parameters."""
        row_items = np.nonzero(items.has_parameter)[0]
        population_rows = len(row_items) + np.arange(len(population.vector))
        held = np.flatnonzero(is_held[row_items])
        own, common = (np.flatnonzero(flags[items.has_parameter]) for flags in items.free_parameters(~is_held))
        free = np.r_[own, population_rows[0 if is_population_free else 2 :], common[:1]]

        # A new item under a common slope takes its error from an item that holds it.
        slopes = items.parameter_rows[items.shares_slope, 0]
        slopes = np.r_[np.intersect1d(slopes, held)[:1], np.setdiff1d(slopes, held)]
        moves = spreading(free, common, information.observed), spreading(held, slopes, information.observed)
        directions = items.difficulty_direction[items.has_parameter]
        linear = cls(information, row_items, population_rows, held, *moves, directions)
        _ = linear.from_gradient
        return linear

    @cached_property
    def from_gradient(self) -> Inverse:
        return Inverse.of(self.information.observed, self.free_moves)

    @cached_property
    def from_held(self) -> Matrix:
        """(rows, held)"""
        observed = self.information.observed
        own = Matrix.of(self.held_moves.array()) if observed.is_whole else self.held_moves
        return own - self.from_gradient.times(observed.along(self.held_moves))

    @cached_property
    def held_information(self) -> Matrix:
        """(held, held), once the free parameters have adapted."""
        return self.information.observed.moved(self.held_moves.T) @ self.from_held

    @property
    def harder(self) -> Matrix:
        """(rows, items) the change when one item becomes harder by 1."""
        shape, rows = (len(self.information.gradient), self.row_items[-1] + 1), np.arange(len(self.row_items))
        return Matrix.of_entries(self.directions, rows, self.row_items, shape, self.information.observed.is_whole)

    def for_cross_checks(self) -> LinearFit:
        """Without the largest matrices, which a long test could not keep for every year."""
        kept = replace(self, information=self.information.for_steps())
        vars(kept).update(from_held=self.from_held.in_single_precision(), held_information=self.held_information)
        return kept

    def adapted(self, rows: Integers) -> Floats:
        """(rows of the fit, these rows): moves of parameters that stood still, with the free ones following."""
        moves = unit_columns(len(self.information.gradient), rows)
        return moves - self.from_gradient @ (self.information.observed @ moves)


def spreading(rows: Integers, tied: Integers, information: Matrix) -> Matrix:
    """(all rows, rows): each of `rows` moves itself. If the first of `tied` is among them, it moves the others too."""
    size = information.shape[0]
    matrix = information.selection(rows, np.arange(len(rows)), (size, len(rows)))
    if len(tied) < 2:
        return matrix
    followers, leader = np.isin(np.arange(size), tied[1:]), rows == tied[0]
    return matrix.plus_product(followers[:, None].astype(float), leader[:, None].astype(float))
