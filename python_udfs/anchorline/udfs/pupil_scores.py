"""Pupils' own scores and plausible values, which stay in the warehouse, and summaries of the scores by group."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from anchorline.numerics.arrays import Floats
from anchorline.numerics.scores.plausible_values import draw_plausible_values
from anchorline.numerics.scores.pupil_scores import score_pupils
from anchorline.numerics.scores.score_summaries import summarise_scores
from anchorline.udfs.convert import lists
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.members import CELLS, MEMBERS, read_members
from anchorline.udfs.packed import FORMS, ITEMS, POPULATION, read_fitted, read_population
from anchorline.udfs.store import stored

SCORES = stored("scores", rows("wle double, wle_error double, eap double, eap_error double"))
_SUMMARIES = rows("""group_type varchar, group_value varchar, pupil_count integer, mean double, sd double,
    percentiles double[], pupils_beyond double[], level_shares double[], largest_level_share double""")


@udf(FORMS, ITEMS, POPULATION, returns=SCORES, portable=True)
def pupil_scores(forms: pa.Table, items: pa.Table, population: dict[str, Any]) -> dict[str, Floats]:
    """In theta, for each pupil in the forms' order."""
    return vars(score_pupils(*read_fitted(forms, items), read_population(population)))


@udf(
    SCORES,
    FORMS,
    CELLS,
    MEMBERS,
    "struct(mean double, sd double)",
    "double[]",
    "double[]",
    returns=_SUMMARIES,
    portable=True,
)
def score_summaries(
    thetas: pa.Table,
    forms: pa.Table,
    pupils: pa.Table,
    members: pa.Table,
    scale: dict[str, float],
    ranks: list[float],
    cuts: list[float],
) -> dict[str, Any]:
    """A row for each group, in points, with a list entry for each percentile and level.

    `largest_level_share` is the larger of that by weight and by count.
    """
    scores, weights = (
        scale["mean"] + scale["sd"] * thetas["wle"].to_numpy(),
        pc.list_flatten(forms["weights"]).to_numpy(),
    )
    cells = pupils["cell_id"].to_numpy()
    groups = read_members(members)
    group_of = groups.group_of.T[cells]
    starts = np.arange(len(cells) + 1) * group_of.shape[1]
    shape = len(cells), len(groups.types)
    membership = scipy.sparse.csr_array((np.ones(group_of.size, bool), group_of.ravel(), starts), shape)
    weights = weights if len(weights) else np.ones(len(scores))
    summaries = summarise_scores(scores, weights, membership, np.array(ranks), np.array(cuts))
    return groups.named() | {
        "pupil_count": summaries.pupil_counts,
        "mean": summaries.means,
        "sd": summaries.sds,
        "percentiles": lists(summaries.percentiles),
        "pupils_beyond": lists(summaries.pupils_beyond),
        "level_shares": lists(summaries.level_shares),
        "largest_level_share": np.maximum(
            summaries.level_shares.max(axis=1), summaries.level_counts.max(axis=1) / summaries.pupil_counts.clip(1)
        ),
    }


@udf(FORMS, ITEMS, POPULATION, CELLS, MEMBERS, "integer", "ubigint", returns="double[]", portable=True)
def plausible_values(
    forms: pa.Table,
    items: pa.Table,
    population: dict[str, Any],
    pupils: pa.Table,
    members: pa.Table,
    count: int,
    seed: int,
) -> Floats:
    """In theta: `count` values for the first pupil, then as many for the next. Each group type is conditioned on."""
    groups = read_members(members).group_of.T
    groups = groups - groups.min(axis=0)
    groups = groups[:, groups.any(axis=0)]
    responses, fitted = read_fitted(forms, items)
    rng = np.random.default_rng(seed)
    return draw_plausible_values(
        rng,
        responses,
        fitted,
        read_population(population),
        pupils["cell_id"].to_numpy().astype(np.int64),
        groups,
        count,
    ).ravel()
