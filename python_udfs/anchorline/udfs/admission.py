"""anchorline_admit: which of the pupils in the exports a release may count."""

from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import ColumnExpression, ConstantExpression, FunctionExpression

from anchorline.numerics.arrays import Integers
from anchorline.numerics.disclosure import admission
from anchorline.numerics.disclosure.roster import STRUCK_OUT, TOOK_PART, People
from anchorline.udfs.convert import empty_database, from_arrow
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.ledger_types import PEOPLE, ROSTER, read_roster, write_roster
from anchorline.udfs.packed import MARKS, ROLL, WAITING
from anchorline.udfs.store import stored

_KEYS = stored("keys", rows("key ubigint"))
# `unrecorded` is what releases that are not in the ledger say: the last one's count, and which first read each source.
_COHORTS = rows(
    f"cohort_id varchar, is_post boolean, roll {ROLL}, keys {_KEYS}, "
    "is_unrecorded boolean, unrecorded_count integer, first_releases integer[]"
)
_ADMITTED = rows(f"cohort_id varchar, people {PEOPLE}, waiting {WAITING}, pupil_count integer, unmatched_count integer")


@udf(
    _COHORTS,
    ROSTER,
    "integer",
    returns=f"struct(cohorts {_ADMITTED}, roster {ROSTER}, struck_out integer[], exposed_count integer, "
    "is_replaced boolean, reweighted_count integer)",
)
def admit(cohorts: pa.Table, roster: pa.Table, minimum: int) -> dict[str, Any]:
    """For one trend cohort, or both occasions of a pre/post study. `people` has a row for each row of the files."""
    earlier = read_roster(roster)
    rolls = [
        {name: own[name].to_numpy() for name in ("row", "role", "form_number", "source", "weight")}
        for own in map(from_arrow, cohorts["roll"])
    ]
    sizes = [len(roll["row"]) for roll in rolls]
    keys = [
        from_arrow(own)["key"].to_numpy().reshape(-1, size) for own, size in zip(cohorts["keys"], sizes, strict=True)
    ]
    roles, forms = (np.concatenate([roll[name] for roll in rolls]).astype(np.int64) for name in ("role", "form_number"))
    occasions = np.repeat(cohorts["is_post"].to_numpy().astype(np.int64), sizes)
    today = People(np.hstack(keys), roles, occasions, np.concatenate([roll["weight"] for roll in rolls]))

    facts = cohorts.select(["cohort_id", "is_unrecorded", "unrecorded_count", "first_releases"]).to_pylist()
    unrecorded = [_unrecorded(roll, own) for roll, own in zip(rolls, facts, strict=True)]
    is_first = not len(earlier) and not any(own["is_unrecorded"] for own in facts)
    found = admission.admit(today, forms, (np.concatenate(unrecorded) > 0) | is_first, earlier, minimum)

    results = []
    for roll, own, since, end in zip(rolls, facts, unrecorded, np.cumsum(sizes), strict=True):
        span, by_row = np.s_[end - len(since) : end], np.argsort(roll["row"])
        numbers, is_waiting = found.numbers[span], found.is_waiting[span]
        count = own["unrecorded_count"]
        results.append(
            {
                "cohort_id": own["cohort_id"],
                "people": {"number": numbers[by_row], "unrecorded_since": since[by_row]},
                "waiting": {"row": roll["row"][is_waiting], "role": np.r_[found.roster.roles, -1][numbers[is_waiting]]},
                "pupil_count": (~is_waiting & (roll["role"] == TOOK_PART)).sum(),
                "unmatched_count": 0
                if count is None
                else abs(count - ((since > 0) & (roll["role"] == TOOK_PART)).sum()),
            }
        )
    return {
        "cohorts": results,
        # Of fewer pupils nothing is shown, so there is nothing to remember.
        "roster": []
        if is_first and max(own["pupil_count"] for own in results) < minimum
        else write_roster(found.roster),
        "struck_out": np.flatnonzero(found.roster.roles == STRUCK_OUT),
        "exposed_count": found.exposed_count,
        "is_replaced": found.is_replaced,
        "reweighted_count": found.reweighted_count,
    }


@udf(ROLL, MARKS, "varchar", returns=_KEYS)
def pupil_keys(roll: pa.Table, marks: pa.Table, secret: str) -> dict[str, Any]:
    """The first eight bytes of the MD5 of the secret and each mark, or each id."""
    with empty_database().cursor() as cursor:
        texts = cursor.from_arrow(marks if len(marks) else pa.table({"mark": roll["pupil_id"]}))
        mark = FunctionExpression("concat", ConstantExpression(secret), ColumnExpression("mark"))
        hashes = texts.select(FunctionExpression("md5_number_upper", mark)).to_arrow_table()[0]
    return {"key": hashes.to_numpy().byteswap()}


def _unrecorded(roll: dict[str, np.ndarray], facts: dict[str, Any]) -> Integers:
    """Releases that are not in the ledger counted the pupils of the files that they read, or else everyone."""
    if not facts["is_unrecorded"]:
        return np.zeros(len(roll["row"]), np.int64)
    since = np.array([number or 0 for number in facts["first_releases"]])[roll["source"]]
    count = ((since > 0) & (roll["role"] == TOOK_PART)).sum()
    return since if count and facts["unrecorded_count"] in (None, count) else np.ones_like(since)
