"""Finds the header among title rows, and clears a sheet of its empty rows and columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from anchorline.exports import limits
from anchorline.exports.problems import Unreadable, shown
from anchorline.exports.sheet import BLANKS, Column, Sheet
from anchorline.settings.names import header_key, trimmed

SEARCHED_ROWS = 60
_SCORE = re.compile(r"\d([.,]0+)?")
# What R and pandas call a column of row numbers, once they have read it back in.
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")


def known_count(row: Sequence[str], known: Collection[str]) -> int:
    return len({header_key(cell) for cell in row} & set(known))


def filled_count(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def could_be_table(rows: Sequence[Sequence[str]], known: Collection[str]) -> bool:
    """Notes have neither a known header nor a row with several scores."""
    return any(known_count(row, known) or sum(bool(_SCORE.fullmatch(cell.strip())) for cell in row) > 2 for row in rows)


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """The wide row that has the most known headers; the first, if several have."""
    widest = max(map(filled_count, rows), default=0)
    if not widest:
        raise Unreadable(f" is empty, at least for {SEARCHED_ROWS} lines. Export it again, or remove it.")
    wide = [number for number, row in enumerate(rows) if filled_count(row) > widest / 2]
    header = max(wide, key=lambda number: known_count(rows[number], known))
    for number in wide:
        # Items may be named 1, 2, 3, but then no name comes twice.
        scores = [cell for cell in map(str.strip, rows[number]) if _SCORE.fullmatch(cell)]
        if number <= header and len(scores) > max(len(set(scores)), widest / 2):
            raise Unreadable(f", line {number + 1} holds scores, with no header above it. Put the header first.")
    return header


def check_width(column_count: int) -> None:
    if column_count > limits.COLUMNS:
        raise Unreadable(
            f" has {column_count:,} columns, and the limit is {limits.COLUMNS:,}. "
            "A wide file has a row for each pupil and a column for each item."
        )


def tidied(sheet: Sheet) -> Sheet:
    """Trimmed, without empty rows, empty unnamed columns or row numbers, and with distinct headers."""
    sheet = replace(sheet, headers=list(map(trimmed, sheet.headers)), columns=[c.trimmed() for c in sheet.columns])
    is_empty = np.ones(len(sheet.lines), bool)
    for column in sheet.columns:
        if not (is_empty := is_empty & column.is_in(BLANKS)).any():
            break
    else:
        sheet = sheet.rows(~is_empty)

    places: dict[str, int] = {}
    for place, (header, column) in enumerate(zip(sheet.headers, sheet.columns, strict=True)):
        if not _UNNAMED.fullmatch(header):
            if header in places:
                raise Unreadable(
                    f": columns {places[header] + 1} and {place + 1} have the same header, {shown(header)}. "
                    "Rename or remove one of the duplicates."
                )
            places[header] = place
        elif (is_filled := ~column.is_in(BLANKS)).any() and not _is_row_names(header, column, is_first=not places):
            row = is_filled.argmax()
            raise Unreadable(
                f", line {sheet.lines[row]}: column {place + 1} holds {shown(column.text(row))} but has no header. "
                "Give it one, or remove the column."
            )
    return replace(sheet, headers=list(places), columns=[sheet.columns[place] for place in places.values()])


def _is_row_names(header: str, column: Column, is_first: bool) -> bool:
    distinct = len(column.compacted().texts)
    return header.startswith("__index") or (is_first and (distinct == len(column.codes) or distinct > limits.SCORE))
