"""Finds the header among title rows, and clears a sheet of its empty rows and columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from anchorline.exports import limits, platforms
from anchorline.exports.problems import Unreadable, shown
from anchorline.exports.sheet import BLANKS, Column, Sheet
from anchorline.settings.names import header_key, trimmed

SEARCHED_ROWS = 60
# A score, or the letter of an option. Other fractions are as likely to be a summary's.
_RESPONSE = re.compile(r"(\d|10)([.,][05]0*)?(/\d+)?|[A-Ea-e]")
# What R and pandas call a column of row numbers, once they have read it back in.
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")


def known_count(row: Sequence[str], known: Collection[str]) -> int:
    return len({header_key(cell) for cell in set(row)} & set(known))


def filled_count(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _responses(row: Sequence[str]) -> list[str]:
    return [cell for cell in map(str.strip, row) if _RESPONSE.fullmatch(cell)]


def could_be_table(rows: Sequence[Sequence[str]], known: Collection[str]) -> bool:
    """Notes have neither a known header nor a row with several responses."""
    if any(known_count(row, known) for row in rows):
        return True
    filled = [cells for cells in map(_responses, rows) if len(cells) > 2]
    # A key has one row of letters, and a list of options no letter twice.
    has_letters = sum(len(set(cells)) < len(cells) for cells in filled) > 2
    has_scores = any(sum(cell[0].isdigit() for cell in cells) > 2 for cells in filled)
    return has_letters or has_scores


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[int, list[int]]:
    """The first wide row that has the most known headers, and the wide rows above it."""
    widths = list(map(filled_count, rows))
    if not any(widths):
        extent = f", at least for {SEARCHED_ROWS} lines" * (len(rows) >= SEARCHED_ROWS)
        raise Unreadable(f" is empty{extent}. Export it again, or remove it.")
    wide = [number for number, width in enumerate(widths) if width > max(widths) / 2]

    def name_count(number: int) -> int:
        """A pupil may answer "weight" or "form", but shares most answers with the pupils nearby."""
        if (count := known_count(rows[number], known)) != 1 or number == wide[0]:
            return count
        others = {cell for other in wide if other != number for cell in enumerate(rows[other]) if cell[1].strip()}
        return int(len(others & set(enumerate(rows[number]))) < widths[number] / 2)

    def holds_scores(number: int) -> bool:
        """Items may be named 1, 2, 3, but then no name comes twice."""
        row, scores = rows[number], _responses(rows[number])
        has_repeats = len(scores) > max(len(set(scores)), widths[number] / 2)
        return has_repeats and not known_count(row, known) and not platforms.canvas_questions(row)

    header = max(wide, key=name_count)
    if header and widths[header - 1] >= widths[header] and platforms.has_question_texts(rows[header : header + 2]):
        header -= 1
    if holds_scores(header):
        # Names may be missing from a header, or a line below it far too long.
        names = [n for n in range(header) if widths[n] > 1 and not any(cell.strip().isdigit() for cell in rows[n])]
        if not names or not (known_count(rows[names[-1]], known) or widths[names[-1]] > 2):
            raise Unreadable(
                f", line {header + 1} holds scores, with no header above it. Put the header first or, "
                "if this is the header, give each column a name of its own."
            )
        header = names[-1]
    above = [number for number in wide if number < header]
    for number in filter(holds_scores, above):
        # Each item's points may stand above its name, with no id or year beside them.
        cells = [cell for name, cell in zip(rows[header], rows[number], strict=False) if header_key(name) in known]
        if filled_count(cells) and not any(map(platforms.is_summary_label, cells)):
            raise Unreadable(
                f", line {number + 1} holds scores, above the header on line {header + 1}. "
                "Put the header first, or remove the line if it is not a pupil's."
            )
    return header, above


def check_width(column_count: int) -> None:
    if column_count > limits.COLUMNS:
        raise Unreadable(
            f" has {column_count:,} columns, and the limit is {limits.COLUMNS:,}. "
            "A wide file has a row for each pupil and a column for each item."
        )


def tidied(sheet: Sheet) -> Sheet:
    """Trimmed, without empty rows, empty unnamed columns or row numbers, and with distinct headers."""
    return with_sound_headers(without_empty_rows(sheet))


def without_empty_rows(sheet: Sheet) -> Sheet:
    sheet = replace(sheet, headers=list(map(trimmed, sheet.headers)), columns=[c.trimmed() for c in sheet.columns])
    is_empty = np.ones(len(sheet.lines), bool)
    for column in sheet.columns:
        # A row of dashes is a pupil's, who may have omitted every item.
        if not (is_empty := is_empty & column.is_in([text for text in BLANKS if text != "-"])).any():
            return sheet
    return sheet.rows(~is_empty)


def with_sound_headers(sheet: Sheet) -> Sheet:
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
