"""anchorline_hide_levels: the groups of one cohort whose level shares are hidden."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.numerics.disclosure.groups import Groups
from anchorline.numerics.disclosure.levels import hidden_levels, places_nearly_everyone, would_uncover
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.disclosure import refusing_tangles
from anchorline.udfs.ledger_types import HISTORIES, read_history
from anchorline.udfs.members import CELLS, GROUP, MEMBERS, read_members


@udf(
    MEMBERS,
    CELLS,
    rows("level_shares double[], largest_share double, set_number integer"),
    HISTORIES,
    "struct(minimum integer, earlier_set_count integer, were_hidden integer[])",
    returns=rows(f"{GROUP}, set_number integer"),
)
def hide_levels(
    members: pa.Table, pupils: pa.Table, shares: pa.Table, histories: pa.Table, rules: dict[str, Any]
) -> dict[str, pa.Array | np.ndarray]:
    """`shares` has a row for each group of `members`, in their order. A hidden group has the set number -1."""
    known, minimum = read_members(members), rules["minimum"]
    groups = Groups.of_cells(known.group_of, np.bincount(pupils["cell_id"].to_numpy()))
    sets = shares["set_number"].to_numpy()
    is_uniform = places_nearly_everyone(shares["largest_share"].to_numpy(), groups.sizes, minimum)
    level_shares = np.nan_to_num(pc.list_flatten(shares["level_shares"]).to_numpy()).reshape(len(shares), -1)

    is_shown, uncovers = sets >= 0, np.zeros(len(sets), bool)
    history, were_hidden = read_history(histories, "pupil_count", minimum), np.array(rules["were_hidden"] or [], int)
    with refusing_tangles(members["group_type"]):
        uncovers[is_shown] = would_uncover(
            history, rules["earlier_set_count"], were_hidden, sets[is_shown], is_uniform[is_shown], minimum
        )
    hidden = np.flatnonzero(hidden_levels(groups, level_shares, is_uniform, ~is_shown, uncovers, minimum) & is_shown)
    return known.named(hidden) | {"set_number": sets[hidden]}
