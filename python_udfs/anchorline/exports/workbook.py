"""A workbook's sheets as text, with the cells that the library gives as empty or changed put right."""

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
import pyarrow.compute as pc

from anchorline.exports import header, limits, number_formats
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
    corrections = _corrections(path)
    found = {}
    for name in workbook.sheet_names:
        place = f"{source}, sheet {name}" if len(workbook.sheet_names) > 1 else source
        cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        header.check_width(cells.width)
        texts = corrections.get(name, {})
        if columns := _columns(workbook, cells, texts):
            top = list(map(list, zip(*(column[: header.SEARCHED_ROWS].tolist() for column in columns), strict=True)))
            found[place] = columns, top * (cells.visible == "visible"), NOT_CALCULATED in texts.values()
    tables = [place for place, (_, top, _) in found.items() if header.could_be_table(top, known)]
    # Notes come beside a table, so a sheet is not taken for notes if that leaves none.
    tables = tables or [place for place, (_, top, _) in found.items() if any(header.filled_count(r) > 1 for r in top)]
    if not tables:
        raise NotATable(" is empty, or has no visible sheet with more than one column. Export it again, or remove it.")
    sheets = []
    for place in tables:
        columns, top, has_formulas = found.pop(place)
        row, above = header.find_header(top, known)
        lines = np.arange(row + 1, len(columns[0].codes)) + 1
        body = [column[row + 1 :].compacted() for column in columns]
        sheets.append(Sheet(place, top[row], body, lines, {}, has_formulas, [number + 1 for number in above]))
    return sheets, list(found)


def _with_all_decimals(texts: pa.Array, values: pa.Array) -> pa.Array:
    """The library's text of a number is rounded to nine decimals. A spreadsheet keeps 15 digits."""
    numbers = values.to_numpy(zero_copy_only=False)
    is_cut = (np.floor(numbers) < numbers) & (np.round(np.clip(numbers, -1e15, 1e15), 9) != numbers)
    if not is_cut.any():
        return texts
    # A cell of text is as it was typed.
    is_cut &= pc.match_substring_regex(texts, r"^-?\d+(\.\d{1,9})?$").fill_null(False).to_numpy(zero_copy_only=False)
    distinct, rows = np.unique(numbers[is_cut], return_inverse=True)
    whole = [np.format_float_positional(number, 15, fractional=False, trim="-") for number in distinct]
    return pc.replace_with_mask(texts, is_cut, pa.array(whole, pa.string()).take(rows))


def _columns(
    workbook: fastexcel.ExcelReader, cells: fastexcel.ExcelSheet, corrections: dict[_Place, str]
) -> list[Column]:
    """From A1 to the furthest cell, as in the sheet's CSV."""
    grid, errors = cells.to_arrow_with_errors()
    numbers = [about.absolute_index for about in cells.selected_columns]
    lost: dict[int, dict[int, str]] = defaultdict(dict)
    for error in errors.errors if errors else []:
        row, place = error.position
        kind = error.detail.rpartition("(")[2].rstrip(")'")
        lost[numbers[place]][row] = _ERROR_VALUES.get(kind, "#ERROR!")
    for (row, number), text in corrections.items():
        lost[number][row] = text

    height = max([len(grid), *(max(rows) + 1 for rows in lost.values())])
    values = workbook.load_sheet(cells.name, header_row=None, skip_rows=0, dtypes="float").to_arrow()
    found = dict(zip(numbers, map(_with_all_decimals, grid.columns, values.columns), strict=True))
    columns = []
    for number in range(max([*numbers, *lost], default=-1) + 1 if height else 0):
        texts = found.get(number, pa.nulls(0)).cast(pa.string())
        column = Column.of(pa.concat_arrays([texts, pa.nulls(height - len(texts), pa.string())]).fill_null(""))
        if rows := lost.get(number):
            column = Column.joined([column, Column.of(pa.array(rows.values(), pa.string()))])
            column.codes[list(rows)] = column.codes[height:]
        columns.append(column[:height])
    return columns


def _corrections(path: Path) -> dict[str, dict[_Place, str]]:
    """By sheet, the numbers that are shown with leading zeros, and the formulas that nothing has worked out yet."""
    if not zipfile.is_zipfile(path):
        number_formats.refuse_leading_zeros(path.read_bytes(), ".xls")
        return {}
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(name).name: name for name in archive.namelist()}
        if not {"workbook.xml", "workbook.xml.rels"} <= set(members):
            for name in archive.namelist():
                if name in ("content.xml", "styles.xml", "xl/styles.bin"):
                    number_formats.refuse_leading_zeros(archive.read(name), ".ods" if "xml" in name else ".xlsb")
            return {}
        styles = number_formats.padding_styles(archive.read(members["styles.xml"])) if "styles.xml" in members else {}
        book, links = (ElementTree.XML(archive.read(members[name])) for name in ("workbook.xml", "workbook.xml.rels"))
        files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
        asks_for_results = any(about.get("fullCalcOnLoad") in ("1", "true") for about in book.iterfind("{*}calcPr"))

        def of_sheet(sheet: bytes) -> dict[_Place, str]:
            texts = {_place(*cell): text for cell, text in number_formats.padded_cells(sheet, styles)}
            return texts | dict.fromkeys(_without_result(sheet, asks_for_results), NOT_CALCULATED)

        return {
            sheet.get("name", ""): of_sheet(archive.read(members[files[link]]))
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
