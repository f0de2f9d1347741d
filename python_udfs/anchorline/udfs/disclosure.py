"""The disclosure rule, for each kind of set that stands behind a published table."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.disclosure.history import History, Overlay, Today
from anchorline.numerics.disclosure.roster import ABSENT, EXEMPT, TOOK_PART
from anchorline.numerics.disclosure.rule import WHOLE, counted_members, judge
from anchorline.numerics.disclosure.span import TooEntangled
from anchorline.refusal import Refusal
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.ledger_types import HISTORIES, PEOPLE, read_history, write_histories
from anchorline.udfs.members import CELLS, GROUP, MEMBERS
from anchorline.udfs.packed import ROLL

_COUNTS = "pupil_count integer, exempt integer, absent integer"
RULES = "struct(minimum integer, struck_out integer[])"
_VERDICTS = rows(f"{GROUP}, is_hidden boolean, has_earlier_members boolean, set_number integer, {_COUNTS}")


@udf(
    ROLL,
    PEOPLE,
    rows(f"{GROUP}, cell_ids integer[], is_withheld boolean, {_COUNTS}"),
    HISTORIES,
    RULES,
    "boolean",
    returns=f"struct(groups {_VERDICTS}, members {MEMBERS}, pupils {CELLS}, "
    f"histories {HISTORIES}, earlier_set_count integer, is_exposing boolean)",
)
def protect_groups(
    roll: pa.Table, people: pa.Table, groups: pa.Table, histories: pa.Table, rules: dict[str, Any], is_settled: bool
) -> dict[str, Any]:
    """Which groups may be shown, with which pupils, and the exempt and absent counts that they may show.

    `groups` hold the counts of a release that is not in the ledger. A cohort `is_settled` when it was released with
    these very pupils and groups, so that nothing new can be shown.
    """
    cell_ids, minimum = groups["cell_ids"].combine_chunks(), rules["minimum"]
    cells, starts = cell_ids.flatten().to_numpy(), np.r_[0, np.cumsum(cell_ids.value_lengths().to_numpy())]
    membership = sparse.csr_array((np.ones(len(cells), np.int64), cells, starts))
    (numbers, unrecorded_since), roles = _people_on(roll, people), roll["role"].to_numpy()
    types = np.array(groups["group_type"].to_pylist(), str)
    everyone = Today(numbers, roll["cell_id"].to_numpy().astype(np.int64), membership, types)
    updated = {}

    def earlier_and_today(family: str, role: int) -> tuple[History, Today]:
        history = read_history(histories, family, minimum, rules["struck_out"])
        today, since = everyone.of_pupils(roles == role), unrecorded_since[roles == role]
        return _with_unrecorded(history, today, since, groups[family].to_numpy()), today

    def shown_counts(family: str, role: int, is_shown: Flags) -> pa.Array:
        history, today = earlier_and_today(family, role)
        if not len(today.people):
            updated[family] = history
            return pa.array(np.zeros(len(groups), int), mask=~is_shown)
        found = judge(history, today, minimum, is_shown & (not is_settled), is_count=True)
        updated[family] = found.history
        return pa.array(found.sizes, mask=~(is_shown & found.is_shown))

    with refusing_tangles(groups["group_type"]):
        history, today = earlier_and_today("pupil_count", TOOK_PART)
        verdict = judge(history, today, minimum, ~groups["is_withheld"].to_numpy() & (not is_settled))
        updated["pupil_count"] = verdict.history
        exempt, absent = (shown_counts(*each, verdict.is_shown) for each in (("exempt", EXEMPT), ("absent", ABSENT)))
    cell_of, group_of = counted_members(today, verdict)
    grouping, cell = np.indices(group_of.shape).reshape(2, -1)
    return {
        "groups": groups.select(["group_type", "group_value"]).to_pydict()
        | {"is_hidden": ~verdict.is_shown, "has_earlier_members": verdict.has_earlier_members}
        | {"set_number": verdict.set_numbers, "pupil_count": verdict.sizes, "exempt": exempt, "absent": absent},
        "members": {
            "group_type": pa.array(np.unique(types)).take(grouping),
            "group_value": groups["group_value"]
            .take(pa.array(group_of.ravel(), mask=group_of.ravel() < 0))
            .combine_chunks(),
            "cell_id": cell,
        },
        "pupils": {"cell_id": cell_of},
        "histories": write_histories(updated),
        "earlier_set_count": len(history.groupings),
        "is_exposing": verdict.is_exposing,
    }


@udf(
    ROLL,
    PEOPLE,
    rows("position integer"),
    HISTORIES,
    RULES,
    returns=f"struct(hidden_forms integer[], anchor_pupils {rows('position integer')}, hides_anchor_pupils boolean, "
    f"histories {HISTORIES})",
)
def protect_forms(
    roll: pa.Table, people: pa.Table, anchor_pupils: pa.Table, histories: pa.Table, rules: dict[str, Any]
) -> dict[str, Any]:
    """The numbers of the forms whose own figures are hidden, and the anchor pupils that the cross-checks may count."""
    minimum, took_part = rules["minimum"], roll["role"].to_numpy() == TOOK_PART
    numbers = _people_on(roll, people)[0][took_part]
    earlier_forms, earlier_anchors = (
        read_history(histories, f, minimum, rules["struck_out"]) for f in ("forms", "anchors")
    )
    forms = judge(earlier_forms, _divided(numbers, roll["form_number"].to_numpy()[took_part] - 1), minimum, True, False)

    is_anchor_pupil = np.bincount(anchor_pupils["position"].to_numpy(), minlength=len(numbers)) > 0
    today = Today(numbers, is_anchor_pupil.astype(np.int64), sparse.csr_array([[0, 1]]), np.array(["anchor pupils"]))
    anchors = judge(earlier_anchors, today, minimum)
    if anchors.is_shown[0]:
        is_anchor_pupil = _is_in(anchors.history, anchors.set_numbers[0], numbers)
    return {
        "hidden_forms": np.flatnonzero(~forms.is_shown[1:]) + 1,
        "anchor_pupils": {"position": np.flatnonzero(is_anchor_pupil & anchors.is_shown[0])},
        "hides_anchor_pupils": bool(is_anchor_pupil.any() and not anchors.is_shown[0]),
        "histories": write_histories({"forms": forms.history, "anchors": anchors.history}),
    }


@udf(
    rows("number integer, bin integer"),
    HISTORIES,
    RULES,
    returns=f"struct(pupils {rows('number integer, bin integer')}, histories {HISTORIES})",
)
def protect_bins(pupils: pa.Table, histories: pa.Table, rules: dict[str, Any]) -> dict[str, Any]:
    """Today's bins, numbered from 0, if all may be shown. Else the newest that are out, numbered anyhow."""
    numbers, bins = (column.to_numpy().astype(np.int64) for column in pupils.columns)
    history = read_history(histories, "bins", rules["minimum"], rules["struck_out"])
    verdict = judge(history, _divided(numbers, bins), rules["minimum"], may_fall_back=False)
    if verdict.is_shown.all():
        history = verdict.history
    else:
        bins[:], sizes = -1, history.sets @ history.counts
        for earlier in np.flatnonzero((history.groupings != WHOLE) & (sizes >= rules["minimum"]))[::-1]:
            is_member = _is_in(history, earlier, numbers)
            if (is_member & (bins < 0)).sum() == sizes[earlier]:
                bins[is_member] = earlier
    shown = {"number": numbers[bins >= 0], "bin": bins[bins >= 0]}
    return {"pupils": shown, "histories": write_histories({"bins": history})}


@udf(ROLL, PEOPLE, CELLS, returns=rows("number integer, cell_id integer"))
def number_pupils(roll: pa.Table, people: pa.Table, pupils: pa.Table) -> dict[str, Any]:
    """Those who took part, in order, with their numbers on the roster."""
    return {"number": _people_on(roll, people)[0][: len(pupils)], "cell_id": pupils["cell_id"].to_numpy()}


@contextmanager
def refusing_tangles(group_types: pa.ChunkedArray) -> Iterator[None]:
    try:
        yield
    except TooEntangled:
        names = ", ".join(f"'{name}'" for name in group_types.unique().to_pylist() if name != WHOLE)
        raise Refusal(
            f"The groupings {names} cut across each other, or across those of earlier releases, too finely for their "
            "small groups to be proved safe. Drop the finest crossing from `groups`, or merge some of its values."
        ) from None


def _people_on(roll: pa.Table, people: pa.Table) -> tuple[Integers, Integers]:
    rows = roll["row"].to_numpy()
    return people["number"].to_numpy().astype(np.int64)[rows], people["unrecorded_since"].to_numpy()[rows]


def _with_unrecorded(history: History, today: Today, since: Integers, counts: np.ndarray) -> History:
    """A group that was released with no ledger had the members that, at some release, make up its count."""
    is_unknown = counts > 0
    for release in np.unique(since[since > 0])[::-1]:
        then = today.of_pupils((since > 0) & (since <= release))
        if len(found := np.flatnonzero(is_unknown & (then.sizes == counts))):
            history = Overlay(history, then).recorded(len(history.groupings) + found, history.minimum)
            is_unknown[found] = False
    return history


def _divided(numbers: Integers, parts: Integers) -> Today:
    """The whole, and then each part."""
    count = parts.max() + 1
    groups = sparse.vstack([np.ones((1, count), np.int64), sparse.eye_array(count, dtype=np.int64)], "csr")
    return Today(numbers, parts.astype(np.int64), sparse.csr_array(groups), np.array([WHOLE] + ["part"] * count))


def _is_in(history: History, set_number: int, numbers: Integers) -> Flags:
    return history.sets[[set_number]].toarray()[0, history.atoms_of(numbers)] > 0
