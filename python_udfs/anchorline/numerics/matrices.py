"""Matrices over item parameters, which for a bank of thousands would be too large to hold.

There, an item is tied closely only to its own parameters, and to the other items through a few common patterns, such
as a shift of all the hard ones. So such a matrix is a sparse part plus a part of low rank, and sums, products and
inverses keep that form. A fixed test's matrices are held whole, as the first part alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, overload

import numpy as np
from scipy import linalg, sparse

from anchorline.numerics.arrays import Floats, Integers

_PATTERNS = 24
_POWER_STEPS = 2
_FEW_ROWS = 120  # below this, whole products cost less than setting up sparse ones
Multiply = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Matrix:
    """near + left @ right.T. Indexing takes whole rows and columns, as `np.ix_` does."""

    near: Any  # an array, or a sparse array
    left: Floats
    right: Floats

    __array_ufunc__ = None  # so that array @ matrix comes here

    @classmethod
    def of(cls, near: Any, left: Floats | None = None, right: Floats | None = None) -> Matrix:
        if left is not None and right is not None and left.shape[1]:
            if sparse.issparse(near):
                return cls(near, left, right)
            near = near + left @ right.T
        return cls(near, np.empty((near.shape[0], 0)), np.empty((near.shape[1], 0)))

    @classmethod
    def of_entries(cls, values: Any, rows: Integers, columns: Integers, shape: tuple[int, int], whole: bool) -> Matrix:
        values = np.broadcast_to(values, len(rows)).astype(float)
        if not whole:
            return cls.of(sparse.csr_array((values, (rows, columns)), shape))
        near = np.zeros(shape)
        np.add.at(near, (rows, columns), values)
        return cls.of(near)

    @classmethod
    def zeros(cls, shape: tuple[int, int], whole: bool) -> Matrix:
        return cls.of(np.zeros(shape) if whole else sparse.csr_array(shape))

    @property
    def is_whole(self) -> bool:
        return isinstance(self.near, np.ndarray)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.left), len(self.right)

    @property
    def T(self) -> Matrix:
        return Matrix(self.near.T if self.is_whole else self.near.T.tocsr(), self.right, self.left)

    def array(self) -> Floats:
        return self.near if self.is_whole else self.near.toarray() + self.left @ self.right.T

    def in_single_precision(self) -> Matrix:
        """If it is whole, and so large."""
        return Matrix.of(self.near.astype(np.float32)) if self.is_whole else self

    def __getitem__(self, places: tuple[Any, Any]) -> Matrix:
        rows, columns = places
        return Matrix(self.near[rows][:, columns], self.left[rows], self.right[columns])

    def entries(self, rows: Integers, columns: Integers) -> Floats:
        rows, columns = np.broadcast_arrays(rows, columns)
        if self.is_whole or not rows.size:
            return self.near[rows, columns] if rows.size else np.zeros(rows.shape)
        far = np.einsum("nk,nk->n", self.left[rows.ravel()], self.right[columns.ravel()])
        return (self.near[rows.ravel(), columns.ravel()] + far).reshape(rows.shape)

    def blocks(self, rows: Integers) -> Floats:
        """(blocks, size, size) on the diagonal, from (blocks, size)."""
        return np.stack([self.entries(rows[:, [place]], rows) for place in range(rows.shape[1])], axis=1)

    def within(self, labels: Integers) -> Matrix:
        """Only the entries whose row and column have the same label, of as many rows as there are labels."""
        members = sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
        rows, columns = (members @ members.T).nonzero()
        return Matrix.of_entries(self.entries(rows, columns), rows, columns, self.shape, whole=False)

    def diagonal(self) -> Floats:
        return self.near.diagonal() + np.einsum("nk,nk->n", self.left, self.right)

    def placed(self, rows: Integers, columns: Integers, shape: tuple[int, int]) -> Matrix:
        """In these rows and columns of a larger matrix of zeros."""
        left, right = (np.zeros((size, self.left.shape[1])) for size in shape)
        left[rows], right[columns] = self.left, self.right
        if self.is_whole:
            near = np.zeros(shape)
            near[np.ix_(rows, columns)] = self.near
            return Matrix(near, left, right)
        own = self.near.tocoo()
        return Matrix(sparse.csr_array((own.data, (rows[own.row], columns[own.col])), shape), left, right)

    def plus_product(self, left: Floats, right: Floats) -> Matrix:
        """self + left @ right.T"""
        return Matrix.of(self.near, np.hstack([self.left, left]), np.hstack([self.right, right]))

    def __add__(self, other: Matrix) -> Matrix:
        first, second = _alike(self, other)
        return Matrix(first + second, np.hstack([self.left, other.left]), np.hstack([self.right, other.right]))

    def __sub__(self, other: Matrix) -> Matrix:
        first, second = _alike(self, other)
        return Matrix(first - second, np.hstack([self.left, -other.left]), np.hstack([self.right, other.right]))

    @overload
    def __matmul__(self, other: Matrix) -> Matrix: ...
    @overload
    def __matmul__(self, other: Floats) -> Floats: ...
    def __matmul__(self, other: Matrix | Floats) -> Matrix | Floats:
        if not isinstance(other, Matrix):
            return self.near @ other if self.is_whole else self.near @ other + self.left @ (self.right.T @ other)
        if self.is_whole and other.is_whole:
            return Matrix.of(self.near @ other.near)
        first, second = _alike(self, other)
        left, right = np.hstack([self @ other.left, self.left]), np.hstack([other.right, second.T @ self.right])
        return Matrix(first @ second, left, right)

    def selection(self, rows: Integers, columns: Integers, shape: tuple[int, int]) -> Matrix:
        """Ones in these places, held as suits `along` and `moved` on matrices like this one."""
        return Matrix.of_entries(1, rows, columns, shape, whole=self.is_whole and max(shape) < _FEW_ROWS)

    def along(self, moves: Matrix) -> Matrix:
        """self @ moves, for moves that may be held sparse. It is whole if `self` is."""
        return Matrix.of(self.near @ moves.near, self.near @ moves.left, moves.right) if self.is_whole else self @ moves

    def moved(self, moves: Matrix) -> Matrix:
        """moves @ self, likewise."""
        return Matrix.of(moves.near @ self.near, moves.left, self.T @ moves.right) if self.is_whole else moves @ self

    def __rmatmul__(self, other: Floats) -> Floats:
        return (self.T @ other.T).T

    def inverse(self) -> tuple[Matrix, float]:
        """Of a symmetric matrix, with its log determinant. Raises `LinAlgError` unless it is positive definite."""
        if self.is_whole:
            factor = linalg.cholesky(self.near.T)
            log_determinant = 2 * np.log(factor.diagonal()).sum()
            upper = linalg.lapack.dpotri(factor, overwrite_c=True)[0] if len(factor) else factor
            inverse = upper + upper.T
            np.fill_diagonal(inverse, upper.diagonal())
            return Matrix.of(inverse), log_determinant
        # Woodbury's identity
        near, log_determinant = _invert_blocks(self.near)
        left = near @ self.left
        core = np.eye(left.shape[1]) + self.right.T @ left
        roots = np.linalg.eigvals(core)
        if (roots.real <= 0).any():
            raise np.linalg.LinAlgError("not positive definite")
        right = np.linalg.solve(core, (near @ self.right).T).T
        return Matrix(near, -left, right), log_determinant + np.log(np.abs(roots)).sum()

    def trimmed(self, exact_rows: Sequence[int] = ()) -> Matrix:
        """A covariance matrix with only its strongest patterns."""
        if self.left.shape[1] <= 4 * (_PATTERNS + len(exact_rows)):
            return self
        metric = sparse.diags_array(np.abs(self.diagonal()) + 1e-12, format="csr")
        known = self.near, self.__matmul__, metric
        return approximate(*known, find_patterns(*known, unit_columns(len(self.left), exact_rows)))


def find_patterns(near: Any, multiply: Multiply, metric: Any, wanted: Floats) -> Floats:
    """The `wanted` columns, and the directions in which a symmetric matrix that is known by its products departs
    most from `near`. They come orthonormal under the block-diagonal `metric`, which also says what is much."""
    inverse = _invert_blocks(metric)[0]
    patterns = np.random.default_rng(0).normal(size=(near.shape[0], _PATTERNS)) * np.sqrt(inverse.diagonal())[:, None]
    for _ in range(_POWER_STEPS):
        patterns = np.linalg.qr(inverse @ (multiply(patterns) - near @ patterns))[0]
    patterns = np.linalg.qr(np.hstack([wanted, patterns]))[0]
    return np.linalg.solve(np.linalg.cholesky(patterns.T @ (metric @ patterns)), patterns.T).T


def approximate(near: Any, multiply: Multiply, metric: Any, patterns: Floats) -> Matrix:
    """That matrix, exact along the patterns and `near` across them."""
    images, duals = multiply(patterns) - near @ patterns, metric @ patterns
    return Matrix(near, np.hstack([images - duals @ (patterns.T @ images), duals]), np.hstack([duals, images]))


def unit_columns(size: int, rows: Integers | Sequence[int]) -> Floats:
    return np.equal.outer(np.arange(size), rows).astype(float)


def quadratic_forms(columns: Matrix, matrix: Matrix) -> Floats:
    """The diagonal of columns.T @ matrix @ columns."""
    return column_products(columns, matrix @ columns)


def column_products(first: Matrix, second: Matrix) -> Floats:
    """The diagonal of first.T @ second."""
    if first.is_whole and second.is_whole:
        return (first.near * second.near).sum(axis=0)
    return (first.T @ second).diagonal()


def total(matrices: Iterable[Matrix]) -> Matrix:
    return reduce(Matrix.__add__, matrices)


def _alike(first: Matrix, second: Matrix) -> tuple[Any, Any]:
    if first.is_whole == second.is_whole:
        return first.near, second.near
    return sparse.csr_array(first.near), sparse.csr_array(second.near)


def _invert_blocks(near: Any) -> tuple[Any, float]:
    """A sparse matrix that falls apart into small blocks."""
    labels = sparse.csgraph.connected_components(near, directed=False)[1]
    sizes = np.bincount(labels)[labels]
    inverse, log_determinant = sparse.csr_array(near.shape), 0.0
    for size in np.unique(sizes):
        members = np.flatnonzero(sizes == size)
        rows = members[np.argsort(labels[members], kind="stable")].reshape(-1, size)
        blocks = Matrix.of(near).blocks(rows)
        log_determinant += 2 * np.log(np.linalg.cholesky(blocks).diagonal(axis1=1, axis2=2)).sum()
        places = rows.repeat(size, axis=1).ravel(), np.tile(rows, size).ravel()
        inverse += sparse.csr_array((np.linalg.inv(blocks).ravel(), places), near.shape)
    return inverse, log_determinant
