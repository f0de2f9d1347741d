"""Packs a cohort: who took part, on which form, with which scores and background."""

from collections.abc import Collection
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports import sampling
from anchorline.exports.cells import NOT_REACHED, ZERO, as_array, has_score, of_pupils, settle_omitted
from anchorline.exports.forms import infer_forms, is_adaptive, merge_unfinished, some_of
from anchorline.exports.marks import marks_without_ids
from anchorline.exports.packed_forms import by_pupil, pack_adaptive_form, pack_fixed_form
from anchorline.exports.pupils import Pupils
from anchorline.exports.sheet import Column, Indices, Mask, combinations, rows_by_number
from anchorline.numerics.disclosure.roster import ABSENT, EXEMPT, TOOK_PART
from anchorline.settings.schema import SeriesSettings

_LONG_TEST = 10  # items; on a shorter one, many can well score nothing
_YES = ("1", "true", "t", "yes", "y", "ja", "j", "x", "exempt", "sann")
_NO = ("", "0", "false", "f", "no", "n", "nei", "usann", "not exempt")


def roles_of(
    everyone: Pupils, unused_items: Collection[str], absent_when: str | None
) -> tuple[Indices, dict[str, Any]]:
    """With counts of the tests that may stand for absent pupils."""
    is_used = np.array([item not in unused_items for item in everyone.items], bool)
    is_all_omitted = settle_omitted(everyone.cells, is_used)
    used_cells = everyone.cells if is_used.all() else everyone.cells[is_used]
    right = (used_cells > ZERO).sum(axis=0, dtype=np.int16)
    is_exempt = _is_exempt(everyone)
    took_part = has_score(used_cells, axis=0) & ~is_exempt
    took_part &= {"omitted": ~is_all_omitted, "zero": right > 0}.get(absent_when or "", True)
    zeros = np.flatnonzero(took_part & (right == 0) & ~is_all_omitted)
    counts = {
        "all_omitted": np.count_nonzero(took_part & is_all_omitted),
        "all_zero": np.count_nonzero((of_pupils(used_cells, zeros) >= ZERO).sum(axis=0) >= _LONG_TEST),
        "one_right": np.count_nonzero(took_part & (right == 1)),
        "two_right": np.count_nonzero(took_part & (right == 2)),
    }
    return np.select([is_exempt, took_part], [EXEMPT, TOOK_PART], ABSENT), counts


def pack(
    delivered: Pupils, roles: Indices, settings: SeriesSettings, has_ids: bool, has_all_rows: bool
) -> dict[str, Any]:
    """A pupil whose role is negative is left out. With `has_all_rows`, an item that has no row was not given."""
    admitted = np.flatnonzero(roles >= 0)
    everyone, roles = delivered if len(admitted) == len(delivered) else delivered[admitted], roles[admitted]
    cell_ids, cells = _background_cells(everyone, roles)

    rows = np.flatnonzero(roles == TOOK_PART)
    rows = rows[_canonical_order(everyone, rows, cell_ids, has_ids)]
    by_form = _forms(everyone, rows, settings.form_assignment, None if has_all_rows else settings.blanks)
    rows = np.concatenate([rows[:0], *(members for _, members, _ in by_form)])
    pupils = everyone[rows]

    weights = sampling.read_weights(pupils)
    replicates = sampling.read_replicates(pupils, settings.replicates, weights) if len(pupils) else None
    spans = [slice(*ends) for ends in pairwise(accumulate((len(members) for _, members, _ in by_form), initial=0))]
    forms = []
    for (name, _, is_form_adaptive), span in zip(by_form, spans, strict=True):
        cells_of_form, own_weights = of_pupils(pupils.cells, span), None if weights is None else weights[span]
        pack_form = pack_adaptive_form if is_form_adaptive else partial(pack_fixed_form, has_all_rows=has_all_rows)
        form, totals = pack_form(cells_of_form, pupils.items, own_weights, settings.blanks)
        forms.append((form | {"form": name, "weights": own_weights}, totals))
    roll = np.r_[rows, np.flatnonzero(roles != TOOK_PART)]
    ids = everyone.named["pupil_id"][roll]
    form_numbers = np.repeat(
        [*range(1, len(spans) + 1), 0], [*(s.stop - s.start for s in spans), len(roll) - len(rows)]
    )
    labels = cells["labels"].take(cell_ids[roll]) if not has_ids else None
    scores, places = by_pupil([form for form, _ in forms], len(roll) - len(rows))
    design = {
        "clusters": sampling.read_clusters(pupils),
        "replicate_weights": replicates[0].ravel() if replicates else None,
        "replicate_factor": replicates[1] if replicates else None,
    }
    return {
        "pupil_count": len(pupils),
        "forms": [form for form, _ in forms],
        "form_sizes": [
            {"form": form["form"], "form_number": number, "items": form["items"], "width": form["width"]}
            | {"is_adaptive": form["places"] is not None}
            | {"first_position": span.start, "pupil_count": span.stop - span.start}
            for number, ((form, _), span) in enumerate(zip(forms, spans, strict=True), start=1)
        ],
        "form_items": [item | {"form": form["form"]} for form, items in forms for item in items],
        "roll": {
            "row": admitted[roll],
            "role": roles[roll],
            "cell_id": cell_ids[roll],
            "form_number": form_numbers,
            "source": everyone.sources.codes[roll],
            "weight": np.r_[np.ones(len(rows)) if weights is None else weights, np.ones(len(roll) - len(rows))],
            "pupil_id": ids.texts.take(ids.codes),
            "scores": scores,
            "places": places,
        },
        "sources": everyone.sources.texts.to_pylist(),
        "marks": None if has_ids else {"mark": marks_without_ids(ids, labels, scores, places, weights)},
        "cell_ids": {"cell_id": cell_ids[rows]},
        "cells": cells,
        "design": [design],
        "problems": everyone.problems,
    }


def _is_exempt(pupils: Pupils) -> Mask:
    column = pupils.named.get("exempt") or Column.constant("", len(pupils))
    folded = column.mapped(str.lower)
    pupils.report("exempt", "exempt", column, ~folded.is_in(_YES + _NO), "is neither yes nor no. Write 1 or 0.")
    return folded.is_in(_YES)


def _canonical_order(pupils: Pupils, rows: Indices, cell_ids: Indices, has_ids: bool) -> Indices:
    """An order that does not depend on that of the rows or files, so that sums and resamples do not either."""
    if has_ids:
        ids = pupils.named["pupil_id"]
        return pc.sort_indices(ids.texts.take(ids.codes[rows])).to_numpy()
    design = [pupils.named[name].ranks()[rows] for name in ("weight", "cluster") if name in pupils.named]
    return np.lexsort([*design, cell_ids[rows], *as_array(of_pupils(pupils.cells, rows))])


def _one_spelling(column: Column) -> Column:
    """Labels that differ only in letter case take the commonest spelling."""
    texts, counts = column.texts.to_pylist(), np.bincount(column.codes, minlength=len(column.texts))
    spellings = {text.lower(): text for _, text in sorted(zip(counts.tolist(), texts, strict=True))}
    return column.mapped(lambda text: spellings[text.lower()])


def _background_cells(pupils: Pupils, roles: Indices) -> tuple[Indices, dict[str, Any]]:
    """Pupils with the same value in every group column share a cell."""
    # A column that is blank throughout belongs to another year of the file.
    groups = {name: _one_spelling(column) for name, column in pupils.groups.items() if not column.is_blank.all()}
    numbers, firsts = combinations(groups.values(), len(pupils))
    ranks = [column.mapped(str.lower)[firsts].ranks() for column in reversed(groups.values())]
    order = np.lexsort([firsts, *ranks])
    cell_ids = np.argsort(order).astype(np.int32)[numbers]
    labels = np.array([column[firsts[order]].tolist() for column in groups.values()], object).T.ravel()
    starts = np.arange(len(order) + 1) * len(groups)
    kinds = {"took_part": roles == TOOK_PART, "exempt": roles == EXEMPT, "absent": roles == ABSENT}
    cells = {
        "cell_id": np.arange(len(order)),
        "group_columns": pa.repeat(pa.scalar(list(groups), pa.list_(pa.string())), len(order)),
        "labels": pa.ListArray.from_arrays(starts, pa.array(labels, pa.string(), mask=labels == "")),
    } | {kind: np.bincount(cell_ids[chosen], minlength=len(order)) for kind, chosen in kinds.items()}
    return cell_ids, cells


def _forms(pupils: Pupils, rows: Indices, assignment: str, blanks: str | None) -> list[tuple[str, Indices, bool]]:
    """The name and the rows of each form, and whether it is adaptive: stated ones by name, then others by size."""

    def adapts(members: Indices) -> bool:
        if assignment != "auto":
            return assignment == "adaptive"
        return is_adaptive(as_array(of_pupils(pupils.cells, some_of(members))) >= NOT_REACHED, blanks)

    stated = _one_spelling(pupils.named.get("form") or Column.constant("", len(pupils)))
    forms = []
    if len(named := rows[~stated.is_blank[rows]]):
        names = sorted(stated[named].compacted().texts.to_pylist())
        for name, members in zip(names, rows_by_number(stated[named].ranks(), len(names)), strict=True):
            forms.append((name, named[members], adapts(named[members])))
    if len(others := rows[stated.is_blank[rows]]):
        if adapts(others):
            return [*forms, ("inferred 1", others, True)]
        in_file_order = np.sort(others)
        cells = as_array(pupils.cells if len(others) == len(pupils) else of_pupils(pupils.cells, in_file_order))
        is_given, numbers = cells >= NOT_REACHED, np.zeros(len(pupils), np.int32)
        numbers[in_file_order] = merge_unfinished(infer_forms(is_given), is_given, np.maximum(cells, ZERO) - ZERO)
        by_number = rows_by_number(numbers[others], numbers.max() + 1)
        forms += [(f"inferred {number}", others[members], False) for number, members in enumerate(by_number, start=1)]
    return forms
