"""Pupils' own scores and plausible values, which stay in the warehouse, and summaries of the scores by group."""

from typing import Any

import numpy as np
import pyarrow as pa
import scipy

from anchorline.numerics.arrays import Floats
from anchorline.numerics.plausible_values import draw_plausible_values
from anchorline.numerics.pupil_scores import score_pupils
from anchorline.numerics.quadrature import Population
from anchorline.numerics.score_summaries import summarise_scores
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.packed import FORMS, ITEMS, read_fitted

_MEMBERSHIPS = rows("group_number integer, cell_id integer")
_SUMMARIES = rows("""group_number integer, pupil_count integer, mean double, sd double,
    percentiles double[], pupils_beyond double[], level_shares double[], level_counts integer[]""")


@udf(FORMS, ITEMS, "double", "double", returns=rows("wle double, wle_error double, eap double"))
def pupil_scores(forms: pa.Table, items: pa.Table, mean: float, sd: float) -> dict[str, Floats]:
    """In theta, for each pupil in the forms' order."""
    return vars(score_pupils(*read_fitted(forms, items), Population(mean, sd)))


@udf(rows("score double, weight double, cell_id integer"), _MEMBERSHIPS, "double[]", "double[]", returns=_SUMMARIES)
def score_summaries(pupils: pa.Table, memberships: pa.Table, ranks: list[float], cuts: list[float]) -> dict[str, Any]:
    """A row for each group, with a list entry for each percentile rank and level. A null weight is 1."""
    numbers, groups = np.unique(memberships["group_number"].to_numpy(), return_inverse=True)
    group_cells, cells = memberships["cell_id"].to_numpy(), pupils["cell_id"].to_numpy()
    shape = (1 + max(cells.max(), group_cells.max()), len(numbers))
    membership = scipy.sparse.csr_array((np.ones(len(groups), bool), (group_cells, groups)), shape)[cells]
    scores, weights = pupils["score"].to_numpy(), pupils["weight"].fill_null(1).to_numpy()
    summaries = summarise_scores(scores, weights, membership, np.array(ranks), np.array(cuts))
    return {
        "group_number": numbers,
        "pupil_count": summaries.pupil_counts,
        "mean": summaries.means,
        "sd": summaries.sds,
        "percentiles": _lists(summaries.percentiles),
        "pupils_beyond": _lists(summaries.pupils_beyond),
        "level_shares": _lists(summaries.level_shares),
        "level_counts": _lists(summaries.level_counts),
    }


@udf(
    FORMS,
    ITEMS,
    "double",
    "double",
    rows("cell_id integer"),
    rows("group_type varchar, group_value varchar, cell_id integer"),
    "integer",
    "ubigint",
    returns="double[]",
)
def plausible_values(
    forms: pa.Table,
    items: pa.Table,
    mean: float,
    sd: float,
    pupils: pa.Table,
    memberships: pa.Table,
    count: int,
    seed: int,
) -> Floats:
    """In theta: `count` values for the first pupil, then as many for the next. Each group type is conditioned on."""
    cells, group_cells = pupils["cell_id"].to_numpy().astype(np.int64), memberships["cell_id"].to_numpy()
    types, values = (
        np.unique(memberships[name].to_numpy().astype(str), return_inverse=True)[1]
        for name in ("group_type", "group_value")
    )
    # Cells that are in no group of a type make one more group.
    groups = np.full((1 + max(cells.max(), group_cells.max(initial=0)), 1 + types.max(initial=-1)), -1)
    groups[group_cells, types] = values
    for column in groups.T:
        column[:] = np.unique(column, return_inverse=True)[1]
    responses, fitted = read_fitted(forms, items)
    rng = np.random.default_rng(seed)
    return draw_plausible_values(rng, responses, fitted, Population(mean, sd), cells, groups, count).ravel()


def _lists(table: np.ndarray) -> pa.Array:
    offsets = np.arange(len(table) + 1) * table.shape[1]
    return pa.ListArray.from_arrays(offsets, pa.array(table.ravel(), from_pandas=True))
