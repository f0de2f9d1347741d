"""One cohort's rows, wide or long, to a part and a count of each text in each item."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from anchorline.exports import limits
from anchorline.exports.layout import Layout
from anchorline.exports.part import NO_ROW, Answers, Part
from anchorline.exports.problems import Problem, Unreadable, cell_problem, shown
from anchorline.exports.sheet import BLANKS, Column, Indices, Sheet, first_rows
from anchorline.settings.schema import COHORT_COLUMNS, RESPONSE_COLUMNS

Tally = dict[str, Any]  # item, text, max_score, response_count, first_line
_SPARSE = 8  # cells for each row of a long file, beyond which its rows are kept as they are
_NOT_AN_ITEM = "If it is not an item, list it under `groups` or `ignore` in anchorline.yml."


def check_size(pupil_count: int, item_count: int) -> None:
    if item_count > limits.ITEMS or pupil_count * item_count > limits.CELLS_IN_COHORT:
        raise Unreadable(
            f" has {pupil_count:,} pupils and {item_count:,} items in one cohort. The limit is {limits.ITEMS:,} items, "
            f"and {limits.CELLS_IN_COHORT:,} for pupils times items. Check which column is which."
        )


def wide_part(
    sheet: Sheet, layout: Layout, codes: Collection[str], problems: list[Problem]
) -> tuple[Part, list[Tally]]:
    if stray := [name for name in ("item", "score", "max_score") if name in layout.named]:
        raise Unreadable(
            f" has the column {sheet.headers[layout.named[stray[0]]]}, but a long file needs both `item` and `score`. "
            "Name yours under `columns` in anchorline.yml or, if the file is wide, list that column under `ignore`."
        )
    items: dict[str, Column] = {}
    tallies: list[Tally] = []
    for place in layout.others:
        name, column = sheet.headers[place], _with_blanks(sheet.columns[place], codes)
        column = column.compacted() if len(column.texts) > limits.DISTINCT_SCORE_TEXTS else column
        if (count := len(column.texts)) > limits.DISTINCT_SCORE_TEXTS:
            row, remedy = (~column.is_blank).argmax(), f"is one of {count:,} different values. {_NOT_AN_ITEM}"
            problems.append(cell_problem("column", sheet.source, sheet.lines[row], name, column.text(row), 1, remedy))
            continue
        found = [
            _tally(name, text, "", count, sheet.lines[has_text.argmax()])
            for code, text in enumerate(column.texts.to_pylist())
            if text and (count := int(np.count_nonzero(has_text := column.codes == code)))
        ]
        # A column that is empty in this cohort belongs to another year of the file.
        if found:
            items[name] = column
            tallies += found
    check_size(len(sheet.lines), len(items))
    return Part(sheet.source, False, sheet.lines, *background_of(sheet, layout), items), tallies


def long_part(
    sheet: Sheet, layout: Layout, codes: Collection[str], problems: list[Problem]
) -> tuple[Part, list[Tally]]:
    def report(kind: str, place: int, rows: Indices, remedy: str) -> None:
        header, text = sheet.headers[place], sheet.columns[place].text(rows[0])
        problems.append(cell_problem(kind, sheet.source, sheet.lines[rows[0]], header, text, len(rows), remedy))

    if "pupil_id" not in layout.named:
        raise Unreadable(" has a row for each response, but no pupil_id column. Name yours under `columns`.")
    for place in layout.others:
        if len(filled := np.flatnonzero(~sheet.columns[place].is_in(BLANKS))):
            report("column", place, filled[:1], "is in a column that is not known. List it under `groups` or `ignore`.")
    pupils = sheet.columns[layout.named["pupil_id"]].as_labels().compacted()
    items = _item_names(sheet, layout.named["item"])
    scores = _with_blanks(sheet.columns[layout.named["score"]], codes).compacted()
    pupil_count, names = len(pupils.texts), items.texts.to_pylist()
    # A grid has a byte for each text, and a test's options can be many more than its scores.
    is_sparse = pupil_count * len(names) > _SPARSE * len(sheet.lines) or len(scores.texts) > limits.DISTINCT_SCORE_TEXTS
    check_size(0 if is_sparse else pupil_count, len(names))
    if len(scores.texts) > limits.DISTINCT_ANSWERS:
        raise Unreadable(
            f" has {len(scores.texts):,} different scores or answers, and the limit is {limits.DISTINCT_ANSWERS:,}. "
            "Check which column is which, and score any written answers first."
        )
    if "" in names and len(nameless := np.flatnonzero(items.is_blank & ~scores.is_blank)):
        report("item", layout.named["item"], nameless, "is not the name of an item. Fill it in.")

    cells = items.codes * (np.int64 if is_sparse else np.int32)(pupil_count) + pupils.codes
    if is_sparse:
        has_repeats = not np.diff(np.sort(cells)).all()
    else:
        grid = np.full((len(names), pupil_count), len(scores.texts), np.uint8)
        grid.ravel()[cells] = scores.codes
        has_repeats = int(np.count_nonzero(grid != len(scores.texts))) < len(cells)
    if has_repeats and not pupils.is_blank.any():
        order = np.argsort(cells, kind="stable")
        again = np.sort(order[1:][np.diff(cells[order]) == 0])
        earlier = sheet.lines[(cells == cells[again[0]]).argmax()]
        remedy = f"has item {items.text(again[0])} twice, here and on line {earlier}. Remove the duplicate rows."
        report("duplicate", layout.named["pupil_id"], again, remedy)

    firsts = first_rows(pupils.codes, pupil_count)
    background = background_of(sheet, layout)
    for section, places in zip(background, (layout.named, layout.groups, layout.replicates), strict=True):
        for name, column in section.items():
            section[name], differs = column.one_for_each(pupils.codes, firsts)
            if len(rows := np.flatnonzero(differs & ~pupils.is_blank)):
                remedy = f"differs from another row of pupil {shown(pupils.text(rows[0]))}. Give each pupil one value."
                report("conflict", places[name], rows, remedy)

    tallies = _long_tallies(sheet, layout, items, scores)
    if is_sparse:
        answers = Answers(pupils.codes, items, scores)
        return Part(sheet.source, True, sheet.lines[firsts], *background, {}, answers), tallies
    answered = {tally["item"] for tally in tallies}
    texts = pa.concat_arrays([scores.texts, pa.array([NO_ROW])])
    columns = {name: Column(texts, row) for name, row in zip(names, grid, strict=True) if name in answered}
    return Part(sheet.source, True, sheet.lines[firsts], *background, columns), tallies


def _item_names(sheet: Sheet, place: int) -> Column:
    """Not as other labels are read: items 1.0 and 1 differ."""
    names = sheet.value_labels.get(sheet.headers[place], {})
    return sheet.columns[place].mapped(lambda name: "" if name in BLANKS else names.get(name, name)).compacted()


def _long_tallies(sheet: Sheet, layout: Layout, items: Column, scores: Column) -> list[Tally]:
    maxima = Column.constant("", len(sheet.lines))
    if "max_score" in layout.named:
        maxima = sheet.columns[layout.named["max_score"]].as_labels().compacted()
        if len(maxima.texts) > limits.DISTINCT_SCORE_TEXTS:
            raise Unreadable(f" has {len(maxima.texts):,} different maximum scores. The limit is {limits.SCORE}.")
    keys = (items.codes.astype(np.int64) * len(scores.texts) + scores.codes) * len(maxima.texts) + maxima.codes
    coded = pa.array(keys).dictionary_encode()
    numbers = coded.indices.to_numpy()
    return [
        _tally(items.text(row), scores.text(row), maxima.text(row), count, sheet.lines[row])
        for row, count in zip(first_rows(numbers, len(coded.dictionary)), np.bincount(numbers), strict=True)
        if items.text(row) and scores.text(row)
    ]


def _tally(item: str, text: str, max_score: str, count: int, line: int) -> Tally:
    return {"item": item, "text": text, "max_score": max_score or None, "response_count": count, "first_line": line}


def _with_blanks(column: Column, codes: Collection[str]) -> Column:
    return column.mapped(lambda text: "" if text in BLANKS and text.lower() not in codes else text)


def background_of(sheet: Sheet, layout: Layout) -> tuple[dict[str, Column], dict[str, Column], dict[str, Column]]:
    named = {
        name: sheet.labels(place) if name in ("form", "exempt") else sheet.columns[place].as_labels()
        for name, place in layout.named.items()
        if name not in (*COHORT_COLUMNS, *RESPONSE_COLUMNS, "gender")
    }
    groups = {name: sheet.labels(place) for name, place in layout.groups.items()}
    replicates = {name: sheet.columns[place].as_labels() for name, place in layout.replicates.items()}
    return _compacted(named), _compacted(groups), _compacted(replicates)


def _compacted(columns: dict[str, Column]) -> dict[str, Column]:
    return {name: column.compacted() for name, column in columns.items()}
