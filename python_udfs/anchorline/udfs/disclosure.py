"""Disclosure control of one cohort's groups."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from anchorline.numerics.arrays import Flags
from anchorline.numerics.disclosure.groups import Groups, Released
from anchorline.numerics.disclosure.keeping import kept_groups
from anchorline.numerics.disclosure.levels import hidden_levels, places_nearly_everyone
from anchorline.numerics.disclosure.span import TooEntangled
from anchorline.numerics.disclosure.suppression import hidden_groups
from anchorline.refusal import Refusal
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.members import MEMBERS, read_members

_COUNTS = "pupil_count integer, exempt integer, absent integer"
_GROUP = "group_type varchar, group_value varchar"


@udf(
    rows(_COUNTS),
    rows(f"{_GROUP}, cell_ids integer[], was_listed boolean, was_kept boolean, {_COUNTS}"),
    "integer",
    "integer",
    returns=rows(f"{_GROUP}, treatment varchar, exempt integer, absent integer"),
)
def protect_groups(cells: pa.Table, groups: pa.Table, minimum: int, released_minimum: int | None) -> dict[str, Any]:
    """Each group's treatment, and the exempt and absent counts that it may show.

    `cells` are in the order of their ids. `groups` start with the whole cohort, and hold the last release's counts.
    """
    cell_ids = groups["cell_ids"].combine_chunks()
    members = cell_ids.flatten().to_numpy()
    starts = np.r_[0, np.cumsum(cell_ids.value_lengths().to_numpy())]
    membership = sparse.csr_array((np.ones(len(members), np.int64), members, starts), (len(groups), len(cells)))
    groupings = groups["group_type"].combine_chunks().dictionary_encode().indices.to_numpy().astype(np.int64)
    was_listed, kept_any = groups["was_listed"].to_numpy(), groups["was_kept"].to_numpy().any()

    def protect(count: str, withheld: Flags) -> tuple[Flags, Flags, pa.Array]:
        counted = Groups(membership, groupings, cells[count].to_numpy().astype(np.int64))
        sizes = groups[count].to_numpy().astype(float)
        released = Released(sizes, was_listed & np.isnan(sizes), released_minimum or 0, kept_any)
        try:
            is_hidden = hidden_groups(counted, minimum, released, withheld)
        except TooEntangled:
            names = ", ".join(f"'{name}'" for name in groups["group_type"].unique().to_pylist()[1:])
            raise Refusal(
                f"The groupings {names} cut across each other too finely for their small groups to be proved safe. "
                "Drop the finest crossing from `groups`, or merge some of its values."
            ) from None
        is_kept = kept_groups(counted, minimum, released, is_hidden)
        return is_hidden, is_kept, pa.array(np.where(is_kept, sizes, counted.sizes).astype(np.int32), mask=is_hidden)

    is_hidden, is_kept, _ = protect("pupil_count", withheld=membership @ cells["pupil_count"].to_numpy() == 0)
    return {
        "group_type": groups["group_type"].combine_chunks(),
        "group_value": groups["group_value"].combine_chunks(),
        "treatment": np.select([is_hidden, is_kept], ["suppressed", "kept"], "published"),
        "exempt": protect("exempt", is_hidden)[2],
        "absent": protect("absent", is_hidden)[2],
    }


@udf(
    MEMBERS,
    "bigint[]",
    rows("level_shares double[], largest_share double, is_suppressed boolean, stays_hidden boolean"),
    "integer",
    returns=rows(_GROUP),
)
def hide_levels(members: pa.Table, cell_counts: list[int], shares: pa.Table, minimum: int) -> dict[str, pa.Array]:
    """The groups whose level shares are hidden. `shares` has a row for each group, in order of type and value."""
    known = read_members(members)
    groups = Groups.of_cells(known.group_of, np.array(cell_counts))
    largest_shares, is_suppressed, stays_hidden = (column.to_numpy() for column in shares.columns[1:])
    is_uniform = places_nearly_everyone(largest_shares, groups.sizes, minimum)
    level_shares = np.nan_to_num(pc.list_flatten(shares["level_shares"]).to_numpy()).reshape(len(shares), -1)
    is_hidden = hidden_levels(groups, level_shares, is_uniform, is_suppressed, stays_hidden, minimum)
    return known.named(np.flatnonzero(is_hidden & ~is_suppressed))
