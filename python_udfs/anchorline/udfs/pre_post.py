"""Equates one pre/post study. What stands in the way is returned as `problems`, for the pre/post gate to word."""

from typing import Any

import numpy as np
import pyarrow as pa

from anchorline.numerics.arrays import Flags, Integers
from anchorline.numerics.design.grouping import Grouping
from anchorline.numerics.rasch.group_gains import GroupGains
from anchorline.numerics.rasch.joint import Calibration, NotEstimable, calibrate
from anchorline.numerics.rasch.latent import LatentFit, Pairs, fit_latent, varying_anchors
from anchorline.numerics.rasch.linking import FEWEST_ANCHORS, Link, link
from anchorline.numerics.rasch.sitting import Sitting
from anchorline.udfs.convert import from_arrow
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.members import GROUP, MEMBERS, Members, read_members
from anchorline.udfs.packed import FORMS
from anchorline.udfs.pre_post_occasion import CALIBRATED_OCCASION, Occasion
from anchorline.udfs.sampling import DESIGN, read_clusters

_OCCASIONS = rows(f"occasion varchar, forms {FORMS}, design {DESIGN}")
_ITEMS = rows("occasion varchar, item varchar, own_name varchar, link varchar, max_score integer, may_free boolean")
_PAIRS = rows("pre integer, post integer, cell_id integer")

_ANCHORS = rows("link varchar, is_kept boolean, pre_displacement double, post_displacement double, error double")
_GAINS = rows(f"""{GROUP}, gain double, standard_error double, difference double, difference_error double,
    degrees_of_freedom double""")
_LATENT = f"""struct(
    pre_mean double, gain double, standard_error double, degrees_of_freedom double, sd double,
    gain_with_blanks_wrong double, groups {_GAINS}
)"""
_PROBLEMS = rows("problem varchar, occasion varchar, items varchar[]")
_RESULT = f"""struct(
    pre {CALIBRATED_OCCASION}, post {CALIBRATED_OCCASION}, anchors {_ANCHORS}, latent {_LATENT}, problems {_PROBLEMS}
)"""


@udf(_OCCASIONS, _ITEMS, _PAIRS, MEMBERS, "varchar", "integer", returns=_RESULT, portable=True)
def equate(
    cohorts: pa.Table, items: pa.Table, pairs: pa.Table, members: pa.Table, reference: str, fewest_pairs: int
) -> dict[str, Any]:
    """Items of the two occasions that have the same `link` are anchors. `pairs` holds pupils' positions."""
    links = sorted(set(items["link"].to_pylist()))
    occasions = _read_occasions(cohorts, items, links)
    result: dict[str, Any] = {"pre": None, "post": None, "anchors": [], "latent": None, "problems": []}

    separate = {}
    for name, occasion in occasions.items():
        try:
            separate[name] = calibrate(occasion.sitting)
        except NotEstimable as error:
            result["problems"].append(occasion.describe_problem(error))

    calibrations = dict(separate)
    if len(separate) == 2:
        other = "pre" if reference == "post" else "post"
        may_free = np.isin(links, items.filter(items["may_free"])["link"].to_pylist())
        try:
            made = link(separate[reference], separate[other], may_free)
            calibrations[other] = made.linked
            result["anchors"] = _describe_anchors(made, links, reference, other)
            positions = _measured_pairs(pairs, calibrations)
            if positions.shape[1] >= max(fewest_pairs, 2):
                result["latent"] = _latent_gain(occasions, positions, made.is_kept, reference, read_members(members))
        except NotEstimable as error:
            result["problems"].append(occasions[other].describe_problem(error))

    for name, calibration in calibrations.items():
        result[name] = occasions[name].describe(calibration, separate[name].measures)
    return result


def _read_occasions(cohorts: pa.Table, items: pa.Table, links: list[str]) -> dict[str, Occasion]:
    """Those that have an item to scale, with items numbered as `links`."""
    item_rows = items.to_pylist()
    max_scores = {row["link"]: max(row["max_score"], 1) for row in item_rows}
    occasions = {}
    for name, forms, design in zip(cohorts["occasion"].to_pylist(), cohorts["forms"], cohorts["design"], strict=True):
        if own := {row["link"]: row for row in item_rows if row["occasion"] == name}:
            occasions[name] = Occasion(
                name,
                from_arrow(forms),
                read_clusters(from_arrow(design)),
                [own[key]["item"] if key in own else "" for key in links],
                [own[key]["own_name"] if key in own else "" for key in links],
                np.array([max_scores[key] for key in links]),
            )
    return occasions


def _describe_anchors(made: Link, links: list[str], reference: str, other: str) -> dict[str, Any]:
    columns = {
        "link": np.array(links, object),
        "is_kept": made.is_kept,
        f"{other}_displacement": made.displacements,
        f"{reference}_displacement": made.reverse_displacements,
        "error": made.errors,
    }
    return {name: column[made.is_kept | made.is_freed] for name, column in columns.items()}


def _measured_pairs(pairs: pa.Table, calibrations: dict[str, Calibration]) -> Integers:
    """(3, pairs): the positions, pre then post, and the cells of the pupils who have a theta on both occasions."""
    pre, post, cells = (column.to_numpy() for column in pairs.columns)
    return np.array([pre, post, cells])[
        :, calibrations["pre"].is_measured[pre] & calibrations["post"].is_measured[post]
    ]


def _latent_gain(
    occasions: dict[str, Occasion], positions: Integers, anchors: Flags, reference: str, groups: Members
) -> dict[str, Any] | None:
    """A pair has the weight and the cluster that it has in the post-test."""
    pre, post = occasions["pre"], occasions["post"]
    positions, cells = positions[:2], positions[2]
    weights = post.sitting.weights[positions[1]]
    clusters = [o.clusters[own] for o, own in zip((pre, post), positions, strict=True) if o.clusters is not None]

    def pair(*sittings: Sitting) -> Pairs:
        first, second = (
            Sitting(s.scores[own], weights, s.max_scores) for s, own in zip(sittings, positions, strict=True)
        )
        return Pairs(first, second, clusters[-1] if clusters else None, cells)

    pairs = pair(pre.sitting, post.sitting)
    if varying_anchors(pairs, anchors).sum() < FEWEST_ANCHORS:
        return None
    fit = with_blanks_wrong = fit_latent(pairs, anchors)
    if pre.has_undecided_blanks or post.has_undecided_blanks:
        with_blanks_wrong = fit_latent(pair(pre.sitting_with_blanks_wrong(), post.sitting_with_blanks_wrong()), anchors)
    error = fit.standard_error()
    return {
        "pre_mean": fit.pre_mean(("pre", "post").index(reference)),
        "gain": fit.gain,
        "standard_error": error,
        "degrees_of_freedom": fit.degrees_of_freedom,
        "sd": fit.sd,
        "gain_with_blanks_wrong": with_blanks_wrong.gain,
        "groups": _group_gains(fit, error, groups),
    }


def _group_gains(fit: LatentFit, standard_error: float, groups: Members) -> Any:
    if len(groups.group_of) == 1:
        return []
    gains, tables = GroupGains(fit, standard_error), []
    for group_of in groups.group_of:
        grouping = Grouping.by(group_of[fit.pairs.cells])
        figures = {name: pa.array(own, from_pandas=True) for name, own in vars(gains.describe(grouping)).items()}
        tables.append(pa.table(groups.named(grouping.labels) | figures))
    return pa.concat_tables(tables)
