"""A form as `tidy_packed_cohorts` holds it, and the totals of each of its items."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from anchorline.exports.cells import BLANK, EMPTY, NOT_ADMINISTERED, NOT_REACHED, ZERO, Cells, as_array, has_score
from anchorline.numerics.checks.misreadings import turns, twin_columns
from anchorline.numerics.design.responses import MISSING, Form, Places
from anchorline.numerics.design.rough_scale import rough_scale

UNDECIDED = ord("-")
FIRST_PLACE = 256  # the character that stands for an adaptive form's first item
_SAMPLE = 3000  # pupils, at most, in the search for columns that are no scores
Weights = NDArray[np.float64] | None
Packed = tuple[dict[str, Any], list[dict[str, Any]]]


def pack_fixed_form(cells: Cells, items: list[str], weights: Weights, blanks: str | None, has_all_rows: bool) -> Packed:
    in_form = np.flatnonzero(has_score(cells, axis=1))
    cells = as_array(cells[in_form])
    blank_counts = np.zeros(len(cells), int)
    if cells.min() < NOT_REACHED:
        cells = np.where(cells == EMPTY, NOT_ADMINISTERED, cells) if has_all_rows else cells
        blank_counts = np.count_nonzero(cells <= BLANK, axis=1)
        cells = _decided(cells, blanks)
    totals = []
    for row in cells:
        is_scored, scores = row >= ZERO, np.maximum(row, ZERO) - ZERO
        count = np.count_nonzero(is_scored)
        sums = (count, scores.sum(dtype=np.uint32)) if weights is None else (weights @ is_scored, weights @ scores)
        totals.append((count, *map(float, sums), scores.max(), None))
    return _packed([items[number] for number in in_form], cells.T, None, None, totals, blank_counts * (blanks is None))


def pack_adaptive_form(cells: Cells, items: list[str], weights: Weights, blanks: str | None) -> Packed:
    """An item without a cell was not given. Each pupil's scores come first, then dots up to the longest test."""
    in_form = np.flatnonzero(has_score(cells, axis=1))
    cells = sparse.csc_array(cells[in_form])
    cells.data[cells.data == NOT_ADMINISTERED] = EMPTY
    cells.eliminate_zeros()
    cells.sort_indices()
    symbols = Form.adaptive(in_form, cells, _decided(cells.data, blanks), np.ones(cells.shape[1]))
    characters, places = np.where(symbols.scores == MISSING, NOT_REACHED, symbols.scores), symbols.layout
    scores = np.where(characters >= ZERO, characters - ZERO, MISSING)
    form = Form(in_form, scores, symbols.weights if weights is None else weights, places)
    counts, by_score = np.moveaxis(form.score_totals, 2, 0)
    sums = by_score.sum(axis=1), by_score @ np.arange(by_score.shape[1])
    highest = ((counts > 0) * np.arange(counts.shape[1])).max(axis=1)
    totals = list(zip(counts.sum(axis=1).astype(int), *sums, highest, rough_scale(form)[0], strict=True))
    blank_counts = np.bincount(places[characters == UNDECIDED], minlength=len(in_form))
    text = (places + FIRST_PLACE).astype("<u2").tobytes().decode("utf-16-le")
    return _packed([items[number] for number in in_form], characters, places, text, totals, blank_counts)


def by_pupil(forms: list[dict[str, Any]], others: int) -> tuple[pa.Array, pa.Array]:
    """Each pupil's scores and places, and then nulls for the others."""
    scores, places = [], []
    for form in forms:
        width, text, count = form["width"], form["places"], len(form["scores"]) // form["width"]
        starts = np.arange(count + 1, dtype=np.int32) * width
        scores.append(pa.StringArray.from_buffers(count, pa.py_buffer(starts), pa.py_buffer(form["scores"])))
        own = [text[start : start + width] for start in starts[:-1].tolist()] if text else None
        places.append(pa.array(own) if own else pa.nulls(count, pa.string()))
    rest = pa.nulls(others, pa.string())
    return pa.concat_arrays([*scores, rest]), pa.concat_arrays([*places, rest])


def _decided(cells: NDArray[np.uint8], blanks: str | None) -> NDArray[np.uint8]:
    characters = np.arange(256, dtype=np.uint8)
    characters[NOT_ADMINISTERED] = NOT_REACHED
    characters[[EMPTY, BLANK]] = {"missing": NOT_REACHED, "wrong": ZERO, None: UNDECIDED}[blanks]
    return np.frombuffer(cells.tobytes().translate(characters.tobytes()), np.uint8).reshape(cells.shape)


def _packed(
    items: list[str],
    table: NDArray[np.uint8],
    layout: Places | None,
    places: str | None,
    totals: list[Any],
    blank_counts: np.ndarray,
) -> Packed:
    some = slice(None, None, -(-len(table) // _SAMPLE))
    scores = np.ascontiguousarray(np.where(table[some] >= ZERO, table[some] - ZERO, MISSING))
    sample = Form(np.arange(len(items)), scores, np.ones(len(scores)), None if layout is None else layout[some].copy())
    twins = [items[twin] if twin >= 0 else None for twin in twin_columns(sample)]
    fields = "pupil_count", "weight", "weighted_score", "highest_score", "rough_difficulty"
    rows = [
        {"item": item, "blank_count": blank_count, "turn": turn, "twin": twin} | dict(zip(fields, own, strict=True))
        for item, own, blank_count, turn, twin in zip(items, totals, blank_counts, turns(sample), twins, strict=True)
    ]
    return {"items": items, "width": table.shape[1], "scores": table.tobytes(), "places": places}, rows
