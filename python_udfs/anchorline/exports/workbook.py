"""A workbook's sheets as text, with the cells that the library gives as empty although they are not."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import reduce
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import fastexcel
import numpy as np
import pyarrow as pa

from anchorline.exports import header, limits
from anchorline.exports.formulas import RECALCULATE
from anchorline.exports.problems import NotATable, Unreadable
from anchorline.exports.sheet import NOT_CALCULATED, Column, Sheet

DAMAGE = (fastexcel.FastExcelError, ElementTree.ParseError)
_ERROR_VALUES = {
    "Div0": "#DIV/0!",
    "NA": "#N/A",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Value": "#VALUE!",
}
_Place = tuple[int, int]  # row and column, from 0 at A1


def read_workbook(path: Path, source: str, known: Collection[str]) -> tuple[list[Sheet], list[str]]:
    if zipfile.is_zipfile(path):
        _check_size(path)
    workbook = fastexcel.read_excel(path)
    not_calculated = _not_calculated(path)
    sheets, passed_over = [], []
    for name in workbook.sheet_names:
        place = f"{source}, sheet {name}" if len(workbook.sheet_names) > 1 else source
        cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        header.check_width(cells.width)
        formulas = not_calculated.get(name, [])
        if not (columns := _columns(cells, formulas)):
            continue
        top = list(map(list, zip(*(column[: header.SEARCHED_ROWS].tolist() for column in columns), strict=True)))
        if cells.visible != "visible" or not header.could_be_table(top, known):
            passed_over.append(place)
            continue
        first = header.find_header(top, known) + 1
        lines = np.arange(first, len(columns[0].codes)) + 1
        body = [column[first:].compacted() for column in columns]
        sheets.append(Sheet(place, top[first - 1], body, lines, has_formulas_to_calculate=bool(formulas)))
    if not sheets:
        raise NotATable(" is empty, or has no visible sheet with a table. Export it again, or remove it.")
    return sheets, passed_over


def _columns(cells: fastexcel.ExcelSheet, not_calculated: list[_Place]) -> list[Column]:
    """From A1 to the furthest cell, as in the sheet's CSV."""
    grid, errors = cells.to_arrow_with_errors()
    numbers = [about.absolute_index for about in cells.selected_columns]
    lost: dict[int, dict[int, str]] = defaultdict(dict)
    for error in errors.errors if errors else []:
        row, place = error.position
        kind = error.detail.rpartition("(")[2].rstrip(")'")
        lost[numbers[place]][row] = _ERROR_VALUES.get(kind, "#ERROR!")
    for row, number in not_calculated:
        lost[number][row] = NOT_CALCULATED

    height = max([len(grid), *(max(rows) + 1 for rows in lost.values())])
    found = dict(zip(numbers, grid.columns, strict=True))
    columns = []
    for number in range(max([*numbers, *lost], default=-1) + 1 if height else 0):
        texts = found.get(number, pa.nulls(0)).cast(pa.string())
        column = Column.of(pa.concat_arrays([texts, pa.nulls(height - len(texts), pa.string())]).fill_null(""))
        if rows := lost.get(number):
            column = Column.joined([column, Column.of(pa.array(rows.values(), pa.string()))])
            column.codes[list(rows)] = column.codes[height:]
        columns.append(column[:height])
    return columns


def _not_calculated(path: Path) -> dict[str, list[_Place]]:
    """By sheet, the formulas that a program wrote and no spreadsheet has worked out yet."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(name).name: name for name in archive.namelist()}
        if not {"workbook.xml", "workbook.xml.rels"} <= set(members):
            return {}
        book, links = (ElementTree.XML(archive.read(members[name])) for name in ("workbook.xml", "workbook.xml.rels"))
        files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
        asks_for_results = any(about.get("fullCalcOnLoad") in ("1", "true") for about in book.iterfind("{*}calcPr"))
        return {
            sheet.get("name", ""): list(_without_result(archive.read(members[files[link]]), asks_for_results))
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and files.get(link) in members
        }


def _without_result(sheet: bytes, asks_for_results: bool) -> Iterator[_Place]:
    """Searches from each formula's end: an XML parser would take many times as long as the read itself."""
    # XlsxWriter gives every formula the result 0, and asks the spreadsheet to work out the true ones.
    stand_in = b"0?" if asks_for_results and not re.search(rb"f>\s*<(?:\w+:)?v>(?!0?<)", sheet) else b""
    for end in re.finditer(rb"f>\s*(<(?:\w+:)?v(?: ?/>|>%b</[\w:]+>))?\s*</(\w+:)?c>" % stand_in, sheet):
        start = sheet.rfind(b"<%bc" % (end[2] or b""), 0, end.start())
        tag = sheet[start : sheet.find(b">", start)]
        if end[1] and b't="str"' in tag:
            continue  # the result is an empty text
        if not (cell := re.search(rb' r="([A-Z]+)(\d+)"', tag)):
            raise Unreadable(f" has a formula with no saved result. {RECALCULATE}")
        yield _place(cell[1], cell[2])


def _place(letters: bytes, row: bytes) -> _Place:
    height, width = int(row), reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)
    # A sheet is loaded as a full grid, up to its furthest cell.
    if height * width > limits.CELLS_IN_SHEET:
        raise Unreadable(
            f" has a sheet that reaches to cell {(letters + row).decode()}, past the limit of "
            f"{limits.CELLS_IN_SHEET:,} cells. Delete the stray cells, or save it as CSV."
        )
    return height - 1, width - 1


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096)):
                    _place(corner[1], corner[2])
