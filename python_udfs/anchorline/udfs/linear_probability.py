"""The two linear probability models."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.numerics.arrays import Flags, Floats, Integers
from anchorline.numerics.checks.linear_probability import LEFT_OUT, GroupEffects, Sample, compare_groups
from anchorline.numerics.design.responses import Responses
from anchorline.udfs.convert import from_arrow
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.packed import FORMS, read_responses
from anchorline.udfs.sampling import DESIGN, read_clusters

# `anchor_positions` are places among the forms' pupils, from 0. The items that are `left_out` were
# given for pupils' earlier answers.
_COHORTS = rows(f"year integer, forms {FORMS}, design {DESIGN}, anchor_positions integer[], left_out varchar[]")
_ITEMS = rows("item varchar, max_score double, years integer[]")  # a name may have several rows, for other years
_EFFECT = """year integer, estimate double, standard_error double, is_two_way boolean,
    pupil_count integer, cluster_count integer, item_count integer"""
# Those who answered some of the items and are not anchor pupils, and which items they answered.
_LEFT_OUT = "left_out_count integer, left_out_items varchar[]"


@udf(_COHORTS, _ITEMS, "integer", returns=rows(f"{_EFFECT}, reference_year integer, {_LEFT_OUT}"), portable=True)
def probability_trend(cohorts: pa.Table, items: pa.Table, fewest_pupils: int) -> list[dict[str, Any]]:
    """Each year against the first, for the anchor pupils on `items`."""
    years = sorted(cohorts["year"].to_pylist())
    names, max_scores = items["item"].to_pylist(), _max_scores(items)
    samples, left_out = [], []
    for year, responses, clusters, is_anchor_pupil in _read_cohorts(cohorts, items):
        samples.append(Sample(responses, np.where(is_anchor_pupil, years.index(year), LEFT_OUT), clusters))
        left_out.append(_left_out(responses, is_anchor_pupil, names))
    effects = compare_groups(samples, len(years), max_scores, fewest_pupils)
    reference_year = None if effects.reference is None else years[effects.reference]
    return [
        _effect_row(year, effects, group) | left_out[group] | {"reference_year": reference_year}
        for group, year in enumerate(years)
    ]


@udf(_COHORTS, _ITEMS, "integer", returns=rows(f"{_EFFECT}, other_pupil_count integer"), portable=True)
def anchor_representativeness(cohorts: pa.Table, items: pa.Table, fewest_pupils: int) -> list[dict[str, Any]]:
    """In each year, the anchor pupils against the others, on those of `items` that both answered."""
    results = []
    for year, responses, clusters, is_anchor_pupil in _read_cohorts(cohorts, items):
        sample = Sample(responses, is_anchor_pupil.astype(np.int64), clusters)
        effects = compare_groups([sample], 2, _max_scores(items), fewest_pupils, shared_only=True)
        results.append(_effect_row(year, effects, 1) | {"other_pupil_count": effects.pupil_counts[0]})
    return results


def _max_scores(items: pa.Table) -> Floats:
    # An item that no one scored on has a maximum of 0, and the outcome 0.
    return np.maximum(items["max_score"].to_numpy(), 1)


def _read_cohorts(cohorts: pa.Table, items: pa.Table) -> Iterator[tuple[int, Responses, Integers | None, Flags]]:
    listed = items.to_pylist()
    for row in np.argsort(cohorts["year"].to_numpy()):
        forms, design, positions = (cohorts[name][row] for name in ("forms", "design", "anchor_positions"))
        forms = from_arrow(forms)
        left_out = set(cohorts["left_out"][row].as_py() or ())
        year = cohorts["year"][row].as_py()
        names = [own["item"] if year in own["years"] and own["item"] not in left_out else None for own in listed]
        responses = read_responses(forms, names)
        # Years share the item effects, so their weights keep their size relative to each other.
        if mean_weight := pc.mean(pc.list_flatten(forms["weights"])).as_py():
            responses = Responses(tuple(replace(form, weights=form.weights * mean_weight) for form in responses.forms))
        is_anchor_pupil = np.zeros(responses.pupil_count, bool)
        if positions.is_valid:
            is_anchor_pupil[positions.values.to_numpy()] = True
        yield year, responses, read_clusters(from_arrow(design)), is_anchor_pupil


def _left_out(responses: Responses, is_anchor_pupil: Flags, names: list[str]) -> dict[str, Any]:
    count, items = 0, set()
    for form, is_in in zip(responses.forms, np.split(is_anchor_pupil, np.cumsum(responses.form_sizes)), strict=False):
        answered = form.of_pupils(~is_in).by_column()
        count += int(np.count_nonzero(answered.sum(axis=1)))
        items |= {names[item] for item in form.items[answered.sum(axis=0) > 0]}
    return {"left_out_count": count, "left_out_items": sorted(items)}


def _effect_row(year: int, effects: GroupEffects, group: int) -> dict[str, Any]:
    return {
        "year": year,
        "estimate": effects.estimates[group],
        "standard_error": effects.standard_errors[group],
        "is_two_way": effects.is_two_way,
        "pupil_count": effects.pupil_counts[group],
        "cluster_count": effects.cluster_count,
        "item_count": effects.item_count,
    }
