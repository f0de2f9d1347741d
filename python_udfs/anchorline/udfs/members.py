"""Reads a cohort's groups as models hand them to UDFs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.parts import safe_parts
from anchorline.udfs.declare import rows
from anchorline.udfs.store import stored

GROUP = "group_type varchar, group_value varchar"
CELLS = stored("cells", rows("cell_id integer"))  # of each pupil who took part
MEMBERS = rows(f"{GROUP}, cell_id integer")


@dataclass(frozen=True)
class Members:
    """Groups are numbered in order of type and value. Each cell is in one group of each type.

    Pupils whom their group does not count yet are in a last group of its type, whose value is null.
    """

    types: pa.Array  # (groups,)
    values: pa.Array  # (groups,)
    group_of: Integers  # (group types, cells)

    def named(self, groups: Integers | slice = np.s_[:]) -> dict[str, pa.Array]:
        numbers = np.arange(len(self.types))[groups]
        return {"group_type": self.types.take(numbers), "group_value": self.values.take(numbers)}

    def numbers(self, groups: pa.Table) -> Integers:
        """Of these rows' groups."""
        known = {name: number for number, name in enumerate(_names(self.types, self.values))}
        return np.array([known[name] for name in _names(groups["group_type"], groups["group_value"])], np.int64)

    def safe_parts(self, cells: Integers, parts: Integers, is_offered: Flags, minimum: int) -> tuple[Integers, Flags]:
        """(parts, groups): the pupils in both, and whether their figure may be shown. `parts` counts by cell."""
        types, cell = np.indices(self.group_of.shape).reshape(2, -1)
        groups = sparse.csr_array((np.ones(len(cell), np.int64), (self.group_of.ravel(), cell)))
        groupings = np.zeros(len(self.types), np.int64)
        groupings[self.group_of.ravel()] = types
        counts = np.bincount(cells, minlength=groups.shape[1])
        return parts @ groups.T, safe_parts(groups, groupings, counts, parts, is_offered, minimum)


def _names(types: pa.Array, values: pa.Array) -> Iterator[tuple[str, str]]:
    return zip(types.to_pylist(), values.to_pylist(), strict=True)


def read_members(members: pa.Table) -> Members:
    types, values, cells = (column.combine_chunks() for column in members.columns)
    type_ranks, value_ranks = (pc.rank(c, tiebreaker="dense").to_numpy().astype(np.int64) for c in (types, values))
    _, firsts, groups = np.unique(type_ranks * len(members) + value_ranks, return_index=True, return_inverse=True)
    group_of = np.zeros((type_ranks.max(), pc.max(cells).as_py() + 1), np.int64)
    group_of[type_ranks - 1, cells.to_numpy()] = groups
    return Members(types.take(firsts), values.take(firsts), group_of)
