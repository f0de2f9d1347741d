"""Turns the pupils of one `by` group into cohorts, and refuses rows that would be misread."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from anchorline.exports import limits
from anchorline.exports.forms import infer_forms, is_adaptive, some_of
from anchorline.numerics.arrays import Bytes, Flags, Floats, Integers
from anchorline.numerics.design.responses import MISSING, Form, Responses
from anchorline.own_table.arguments import BadInput
from anchorline.own_table.query import FIELD_SEPARATOR, RESPONSE_SEPARATOR

_NO_ROW = MISSING - 1
_HIGHEST_UNSTATED_SCORE = 20
_CODE_REMEDY = "Turn a missing code into 0 if the item was skipped, and drop the row if it was never seen."


@dataclass(frozen=True)
class Year:
    year: int
    responses: Responses  # with the weights as given
    clusters: Integers | None


@dataclass(frozen=True)
class Series:
    names: list[str]
    max_scores: Floats
    years: list[Year]  # rising


def read_series(pupils: pa.Table, blanks: str | None, form_assignment: str) -> Series:
    _check_pupils(pupils)
    years = _whole_years(pupils["year"])
    pupils = pupils.append_column("number", pa.array(years)).sort_by(
        [("number", "ascending"), ("pupil_id", "ascending")]
    )
    responses = pc.split_pattern(pupils["responses"].combine_chunks(), RESPONSE_SEPARATOR)
    distinct = responses.flatten().dictionary_encode()
    names, max_scores, items, scores = _read_responses(distinct.dictionary.to_pylist(), blanks)
    offsets, kinds = responses.offsets.to_numpy(), distinct.indices.to_numpy()

    found = []
    for year, start, count in zip(*np.unique(np.sort(years), return_index=True, return_counts=True), strict=True):
        own, bounds = pupils.slice(start, count), offsets[start : start + count + 1]
        own_kinds = kinds[bounds[0] : bounds[-1]]
        numbers, grid = _fill_grid(own, names, items, scores, own_kinds, np.diff(bounds))
        took_part = grid.min(axis=0) < _NO_ROW
        if took_part.any():
            grid = grid[:, took_part] if not took_part.all() else grid
            if blanks == "wrong":
                grid[grid == MISSING] = 0
            found.append(_split_into_forms(int(year), own.filter(took_part), numbers, grid, form_assignment))
    return Series(names, max_scores, found)


def _check_pupils(pupils: pa.Table) -> None:
    for name in ("year", "pupil_id"):
        if pupils[name].null_count:
            raise BadInput(f"some rows have no {name}. Fill it in, or drop them.")
    if len(conflicts := pupils.filter(pupils["has_conflict"])):
        raise BadInput(f"{_pupil(conflicts, 0)} has more than one weight or cluster. Give each pupil one.")


def _pupil(pupils: pa.Table, row: int) -> str:
    return f"pupil {pupils['pupil_id'][row].as_py()!r} in {pupils['year'][row]}"


def _number(text: str) -> float:
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return math.nan


def _whole_years(texts: pa.ChunkedArray) -> Integers:
    distinct = texts.combine_chunks().dictionary_encode()
    years: dict[int, str] = {}
    for text in distinct.dictionary.to_pylist():
        if not _number(text).is_integer() or not 0 <= _number(text) < 2**31:
            raise BadInput(f"the year {text!r} is not a whole number. Write 2014/15 as 2014.")
        if (other := years.setdefault(int(_number(text)), text)) != text:
            raise BadInput(f"one year is written both {other!r} and {text!r}. Cast the column to an integer.")
    return np.array(list(years))[distinct.indices.to_numpy()]


def _read_responses(texts: list[str], blanks: str | None) -> tuple[list[str], Floats, Integers, Bytes]:
    """The items' names and maxima, and the item and score of each distinct response."""
    used: dict[str, set[int]] = {}
    stated: dict[str, set[str]] = {}
    items, scores = [], []
    for text in texts:
        score, maximum, item = (field.strip() for field in [*text.split(FIELD_SEPARATOR, 2), "", ""][:3])
        if not item:
            raise BadInput("some rows have no item. Fill it in, or drop them.")
        if not score and blanks is None:
            raise BadInput(
                f"item {item!r} has null scores. Set `blanks` to 'wrong' if pupils saw the item and skipped it, "
                "or to 'missing' if they never saw it."
            )
        if score and _number(score) not in range(limits.SCORE + 1):
            raise BadInput(
                f"item {item!r} has the score {score!r}. Scores are whole numbers from 0 to {limits.SCORE}. "
                f"Double any half points. {_CODE_REMEDY}"
            )
        items.append(item)
        scores.append(int(_number(score)) if score else MISSING)
        used.setdefault(item, set()).update({scores[-1]} - {MISSING})
        stated.setdefault(item, set()).update({maximum} - {""})
    names = sorted(used)
    maxima = np.array([_max_score(name, sorted(used[name]), stated[name]) for name in names], float)
    numbers = {name: number for number, name in enumerate(names)}
    return names, maxima, np.array([numbers[item] for item in items]), np.array(scores, np.uint8)


def _max_score(item: str, used: list[int], stated: set[str]) -> float:
    highest = max([1, *used])
    if stated:
        maximum, *others = {_number(text) for text in stated}
        if others or maximum not in range(1, limits.SCORE + 1):
            raise BadInput(
                f"item {item!r} has the max_score {' and '.join(sorted(stated))}. "
                f"Give it one whole number from 1 to {limits.SCORE}."
            )
        if highest > maximum:
            raise BadInput(f"item {item!r} has the score {highest}, above its max_score. {_CODE_REMEDY}")
        return maximum
    # An item that everyone gets right has no lower scores at all, which is no sign of a code.
    for below, score in zip([min([3, *used]) - 1, *used], used, strict=False):
        if score - below > 2 or score > _HIGHEST_UNSTATED_SCORE:
            raise BadInput(
                f"the score {score} of item {item!r} looks like a missing code. {_CODE_REMEDY} "
                "If it is a score, pass a `max_score` column."
            )
    return highest


def _fill_grid(
    pupils: pa.Table, names: list[str], items: Integers, scores: Bytes, kinds: Integers, counts: Integers
) -> tuple[Integers, Bytes]:
    """One year's items, and its (items, pupils) scores. `kinds` are its responses, `counts` to each pupil."""
    numbers = np.unique(items[np.bincount(kinds, minlength=len(items)) > 0])
    if len(numbers) > limits.ITEMS or len(numbers) * len(pupils) > limits.CELLS_IN_COHORT:
        raise BadInput(f"one year has {len(pupils):,} pupils and {len(numbers):,} items. Check which column is which.")
    cells = (np.searchsorted(numbers, items) * len(pupils))[kinds] + np.repeat(np.arange(len(pupils)), counts)
    grid = np.full((len(numbers), len(pupils)), _NO_ROW, np.uint8)
    grid.ravel()[cells] = scores[kinds]
    if np.count_nonzero(grid != _NO_ROW) < len(cells):
        distinct, repeats = np.unique(cells, return_counts=True)
        place, row = divmod(int(distinct[repeats.argmax()]), len(pupils))
        raise BadInput(
            f"{_pupil(pupils, row)} has item {names[numbers[place]]!r} more than once. Remove the duplicate rows, "
            "or list under `by` the columns that tell the tests apart."
        )
    return numbers, grid


def _split_into_forms(year: int, pupils: pa.Table, numbers: Integers, grid: Bytes, form_assignment: str) -> Year:
    weights, clusters = _weights(pupils), _clusters(pupils)
    is_scored: Flags = grid < _NO_ROW
    sample = is_scored[:, some_of(np.arange(len(pupils)))]
    if form_assignment == "adaptive" or (form_assignment == "auto" and is_adaptive(sample)):
        cells = sparse.csc_array((grid + np.uint8(1)) * is_scored)
        return Year(year, Responses((Form.adaptive(numbers, cells, cells.data - np.uint8(1), weights),)), clusters)
    form_numbers = infer_forms(is_scored)
    forms = []
    for form in range(form_numbers.max() + 1):
        members = form_numbers == form
        own = grid.compress(members, axis=1)
        in_form = own.min(axis=1) < _NO_ROW
        scores = np.ascontiguousarray(own[in_form].T)
        scores[scores == _NO_ROW] = MISSING
        forms.append(Form(numbers[in_form], scores, weights[members]))
    order = np.argsort(form_numbers, kind="stable")
    return Year(year, Responses(tuple(forms)), None if clusters is None else clusters[order])


def _weights(pupils: pa.Table) -> Floats:
    # A census year beside sampled years has no weights at all.
    if pupils["weight"].null_count == len(pupils):
        return np.ones(len(pupils))
    weights = np.array([_number(text or "") for text in pupils["weight"].to_pylist()])
    for row in np.flatnonzero(~((weights > 0) & np.isfinite(weights))).tolist():
        raise BadInput(f"{_pupil(pupils, row)} has the weight {pupils['weight'][row]}. Give a number above zero.")
    return weights


def _clusters(pupils: pa.Table) -> Integers | None:
    clusters = pupils["cluster"].combine_chunks()
    if clusters.null_count == len(pupils):
        return None
    if clusters.null_count:
        raise BadInput(f"{_pupil(pupils.filter(clusters.is_null()), 0)} has no cluster. Give every pupil one.")
    return clusters.dictionary_encode().indices.to_numpy().astype(np.int64)
