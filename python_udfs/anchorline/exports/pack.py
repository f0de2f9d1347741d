"""Packs a cohort: who took part, on which form, with which scores and background."""

from collections.abc import Collection
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anchorline.exports import sampling
from anchorline.exports.forms import infer_forms, merge_unfinished
from anchorline.exports.pupils import BLANK, NOT_ADMINISTERED, NOT_REACHED, ZERO, Pupils
from anchorline.exports.sheet import Column, Indices, Mask, combinations, rows_by_number
from anchorline.settings.schema import SeriesSettings

UNDECIDED = ord("-")
_YES = ("1", "true", "t", "yes", "y", "ja", "j", "x", "exempt", "sann")
_NO = ("", "0", "false", "f", "no", "n", "nei", "usann", "not exempt")


def pack(everyone: Pupils, settings: SeriesSettings, has_ids: bool, unused_items: Collection[str]) -> dict[str, Any]:
    is_exempt = _is_exempt(everyone)
    is_used = np.array([item not in unused_items for item in everyone.items], bool)
    used_cells = everyone.cells if is_used.all() else everyone.cells[is_used]
    took_part = (used_cells.max(axis=0, initial=0) >= ZERO) & ~is_exempt
    cell_ids, cells = _background_cells(everyone, took_part, is_exempt)

    rows = np.flatnonzero(took_part)
    rows = rows[_canonical_order(everyone, rows, cell_ids, has_ids)]
    form_numbers, form_names = _forms(everyone, took_part)
    by_form = [rows[members] for members in rows_by_number(form_numbers[rows], len(form_names))]
    rows = np.concatenate(by_form)
    pupils = everyone[rows]

    weights = sampling.read_weights(pupils)
    replicates = sampling.read_replicates(pupils, settings.replicates, weights) if len(pupils) else None
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, by_form), initial=0))][: len(form_names)]
    forms = [_packed_form(*each, pupils, weights, settings.blanks) for each in zip(form_names, spans, strict=True)]
    ids = pupils.named["pupil_id"]
    return {
        "pupil_count": len(pupils),
        "forms": [form for form, _ in forms],
        "form_sizes": [
            {"form": form["form"], "form_number": number, "items": form["items"]}
            | {"first_position": span.start, "pupil_count": span.stop - span.start}
            for number, ((form, _), span) in enumerate(zip(forms, spans, strict=True), start=1)
        ],
        "form_items": [item for _, items in forms for item in items],
        "pupils": {"pupil_id": ids.texts.take(ids.codes)},
        "cell_ids": cell_ids[rows],
        "cells": cells,
        "clusters": sampling.read_clusters(pupils),
        "replicate_weights": replicates[0].ravel() if replicates else None,
        "replicate_factor": replicates[1] if replicates else None,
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
    return np.lexsort([*design, cell_ids[rows], *pupils.cells[:, rows]])


def _one_spelling(column: Column) -> Column:
    """Labels that differ only in letter case take the commonest spelling."""
    texts, counts = column.texts.to_pylist(), np.bincount(column.codes, minlength=len(column.texts))
    spellings = {text.lower(): text for _, text in sorted(zip(counts.tolist(), texts, strict=True))}
    return column.mapped(lambda text: spellings[text.lower()])


def _background_cells(pupils: Pupils, took_part: Mask, is_exempt: Mask) -> tuple[Indices, dict[str, Any]]:
    """Pupils with the same value in every group column share a cell."""
    # A column that is blank throughout belongs to another year of the file.
    groups = {name: _one_spelling(column) for name, column in pupils.groups.items() if not column.is_blank.all()}
    for name, column in groups.items():
        # A suppressed group still has its label published.
        if len(column.compacted().texts) > max(20, 0.95 * len(pupils)):
            remedy = "is the label of hardly more than one pupil, like the rest of this column. Move it to `ignore`."
            pupils.report("group", name, column, np.arange(len(pupils)) == 0, remedy)
    numbers, firsts = combinations(groups.values(), len(pupils))
    ranks = [column.mapped(str.lower)[firsts].ranks() for column in reversed(groups.values())]
    order = np.lexsort([firsts, *ranks])
    cell_ids = np.argsort(order).astype(np.int32)[numbers]
    labels = np.array([column[firsts[order]].tolist() for column in groups.values()], object).T.ravel()
    starts = np.arange(len(order) + 1) * len(groups)
    kinds = {"took_part": took_part, "exempt": is_exempt, "absent": ~took_part & ~is_exempt}
    cells = {
        "cell_id": np.arange(len(order)),
        "group_columns": pa.repeat(pa.scalar(list(groups), pa.list_(pa.string())), len(order)),
        "labels": pa.ListArray.from_arrays(starts, pa.array(labels, pa.string(), mask=labels == "")),
    } | {kind: np.bincount(cell_ids[chosen], minlength=len(order)) for kind, chosen in kinds.items()}
    return cell_ids, cells


def _forms(pupils: Pupils, took_part: Mask) -> tuple[Indices, list[str]]:
    """Each pupil's form: the stated ones by name, then the inferred ones by size."""
    stated = _one_spelling(pupils.named.get("form") or Column.constant("", len(pupils)))
    numbers = np.zeros(len(pupils), np.int32)
    names = []
    if (has_form := took_part & ~stated.is_blank).any():
        numbers[has_form] = stated[has_form].ranks()
        names = sorted(stated[has_form].compacted().texts.to_pylist())
    if (lacks_form := took_part & stated.is_blank).any():
        cells = pupils.cells if lacks_form.all() else pupils.cells.compress(lacks_form, axis=1)
        is_given = cells >= NOT_REACHED
        inferred = merge_unfinished(infer_forms(is_given), is_given, np.maximum(cells, ZERO) - ZERO)
        numbers[lacks_form] = len(names) + inferred
        names += [f"inferred {number + 1}" for number in range(inferred.max() + 1)]
    return numbers, names


def _packed_form(
    name: str, span: slice, pupils: Pupils, weights: NDArray[np.float64] | None, blanks: str | None
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The form as `packed_cohorts` holds it, and the totals of each of its items."""
    in_form = np.flatnonzero(pupils.cells[:, span].max(axis=1) >= ZERO)
    cells = pupils.cells[in_form, span]
    blank_counts = [0] * len(cells)
    if cells.min() < NOT_REACHED:
        blank_counts = np.count_nonzero(cells == BLANK, axis=1).tolist()
        characters = np.arange(256, dtype=np.uint8)
        characters[NOT_ADMINISTERED] = NOT_REACHED
        characters[BLANK] = {"missing": NOT_REACHED, "wrong": ZERO, None: UNDECIDED}[blanks]
        cells = np.frombuffer(cells.tobytes().translate(characters.tobytes()), np.uint8).reshape(cells.shape)

    items = [pupils.items[number] for number in in_form]
    own_weights = None if weights is None else weights[span]
    totals = []
    for item, row, blank_count in zip(items, cells, blank_counts, strict=True):
        is_scored, scores = row >= ZERO, np.maximum(row, ZERO) - ZERO
        count = np.count_nonzero(is_scored)
        totals.append(
            {
                "item": item,
                "pupil_count": count,
                "blank_count": blank_count if blanks is None else 0,
                "weight": float(count if own_weights is None else own_weights @ is_scored),
                "weighted_score": float(scores.sum(dtype=np.uint32) if own_weights is None else own_weights @ scores),
            }
        )
    return {"form": name, "items": items, "scores": cells.T.tobytes(), "weights": own_weights}, totals
