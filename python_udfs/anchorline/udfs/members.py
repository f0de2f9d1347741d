"""Reads a cohort's groups as models hand them to UDFs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.numerics.arrays import Integers
from anchorline.udfs.declare import rows

GROUP = "group_type varchar, group_value varchar"
CELLS = rows("cell_id integer")  # of each pupil who took part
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


def read_members(members: pa.Table) -> Members:
    types, values, cells = (column.combine_chunks() for column in members.columns)
    type_ranks, value_ranks = (pc.rank(c, tiebreaker="dense").to_numpy().astype(np.int64) for c in (types, values))
    _, firsts, groups = np.unique(type_ranks * len(members) + value_ranks, return_index=True, return_inverse=True)
    group_of = np.zeros((type_ranks.max(), pc.max(cells).as_py() + 1), np.int64)
    group_of[type_ranks - 1, cells.to_numpy()] = groups
    return Members(types.take(firsts), values.take(firsts), group_of)
