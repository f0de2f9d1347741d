"""Rosters and histories as tables. The ledger holds them like this, so their columns are a stored format."""

from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from anchorline.numerics.disclosure.history import History
from anchorline.numerics.disclosure.roster import Roster
from anchorline.udfs.declare import rows
from anchorline.udfs.store import stored

# One row, or none. `keys` holds one way of recognising everyone after another.
ROSTER = stored(
    "roster",
    rows(
        """keys ubigint[], roles tinyint[], occasions tinyint[], weights double[], batches integer[],
        is_counted boolean[]"""
    ),
)
# A set's atoms are `atoms` from its start up to the next.
HISTORIES = stored(
    "histories",
    rows("family varchar, minimum integer, atom_of integer[], groupings varchar[], starts integer[], atoms integer[]"),
)
# For a pupil whom releases counted before there was a ledger, the first of them. Else 0.
PEOPLE = stored("people", rows("number integer, unrecorded_since integer"))


def read_roster(table: pa.Table) -> Roster:
    if not len(table):
        return Roster.empty()
    own = {name: table[name][0].values.to_numpy(zero_copy_only=False) for name in table.column_names}
    own |= {name: own[name].astype(np.int64) for name in ("roles", "occasions", "batches")}
    return Roster(**own | {"keys": own["keys"].reshape(-1, len(own["roles"]))})


def write_roster(roster: Roster) -> list[dict[str, Any]]:
    return [vars(roster) | {"keys": roster.keys.ravel()}]


def read_history(table: pa.Table, family: str, minimum: int, struck_out: list[int] | None = None) -> History:
    families = table["family"].to_pylist()
    if family not in families:
        return History.empty(minimum)
    row = {name: table[name][families.index(family)] for name in table.column_names}
    atom_of, starts, atoms = (row[name].values.to_numpy().astype(np.int64) for name in ("atom_of", "starts", "atoms"))
    shape = len(starts) - 1, max(atom_of.max(initial=0), atoms.max(initial=0)) + 1
    sets = sparse.csr_array((np.ones(len(atoms), np.int64), atoms, starts), shape)
    atom_of[[number for number in struck_out or [] if number < len(atom_of)]] = 0
    return History(atom_of, sets, np.array(row["groupings"].as_py(), str), row["minimum"].as_py())


def write_histories(histories: dict[str, History]) -> list[dict[str, Any]]:
    return [
        {
            "family": family,
            "minimum": history.minimum,
            "atom_of": history.atom_of,
            "groupings": history.groupings.tolist(),
            "starts": history.sets.indptr,
            "atoms": history.sets.indices,
        }
        for family, history in histories.items()
        if len(history.groupings)
    ]
