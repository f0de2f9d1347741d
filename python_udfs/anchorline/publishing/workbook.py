"""trends.xlsx: a sheet for each table, after one that says what each holds."""

import io
import math
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from duckdb import DuckDBPyConnection
from xlsxwriter.utility import xl_col_to_name, xl_range

from anchorline.language import Language
from anchorline.publishing.tables import Table, literal

# Far below Excel's limit: the workbook is for reading.
SHEET_ROWS = 10_000
_LONGEST_TEXT = 32_767
# What XML cannot hold, and what a reader would take for such a character's escape.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write_workbook(connection: DuckDBPyConnection, tables: list[Table], folder: Path) -> None:
    """XlsxWriter makes all but the rows under the headers, which it would write ten times more slowly."""
    frame, language = io.BytesIO(), Language.of_release(connection)
    say = language.say
    with xlsxwriter.Workbook(frame, {"in_memory": True}) as workbook:
        parts = [_part_that_fits(connection, table, language) for table in tables]
        contents = [(table.name, say(table.description), note) for table, (_, note) in zip(tables, parts, strict=True)]
        sheets = [_table([say("table"), say("description"), say("left out")], contents)]
        _add_sheet(workbook, say("Contents"), sheets[-1], widths=[28, 100, 70])
        for table, (condition, _) in zip(tables, parts, strict=True):
            sheets.append(connection.sql(f"from {table.sql} where {condition}").to_arrow_table())
            _add_sheet(workbook, table.name, sheets[-1])
        columns = [(t.name, c.name, c.data_type, say(c.description)) for t in tables for c in t.columns]
        sheets.append(_table([say("table"), say("column"), say("type"), say("description")], columns))
        _add_sheet(workbook, say("Dictionary"), sheets[-1], widths=[28, 24, 12, 120])
    rows = {f"xl/worksheets/sheet{number}.xml": own for number, own in enumerate(sheets, start=1)}
    with zipfile.ZipFile(frame) as source, zipfile.ZipFile(folder / "trends.xlsx", "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            content = _filled(content, rows[entry.filename]) if entry.filename in rows else content
            target.writestr(entry, content, compresslevel=2)


def _table(header: list[str], rows: Sequence[Sequence[str | None]]) -> pa.Table:
    return pa.table([pa.array(column, pa.string()) for column in zip(*rows, strict=True)], header)


def _part_that_fits(connection: DuckDBPyConnection, table: Table, language: Language) -> tuple[str, str | None]:
    """A condition that takes whole groupings, coarsest first, and a note on what it leaves out."""
    has_groups = any(column.name == "group_type" for column in table.columns)
    grouping = "coalesce(group_type, 'all')" if has_groups else "'all'"
    running_totals = connection.execute(
        f"select name, sum(size) over (order by name <> 'all', size, name) "
        f"from (select {grouping} as name, count(*) as size from {table.sql} group by all) order by 2"
    ).fetchall()
    left_out = [name for name, total in running_totals if total > SHEET_ROWS]
    if not left_out:
        return "true", None
    say = language.say
    what = say("All rows") if "all" in left_out else say("The rows by {groupings}", groupings=", ".join(left_out))
    note = say("{rows}: too many for a sheet. They are in {file}.", rows=what, file=table.name + ".csv")
    return f"{grouping} not in ({', '.join(map(literal, left_out))})", note


def _add_sheet(workbook: xlsxwriter.Workbook, name: str, rows: pa.Table, widths: list[int] | None = None) -> None:
    # A study's own catalogue may give a name that Excel does not take.
    name = re.sub(r"[][:*?/\\']", " ", name)[:31]
    sheet = (
        workbook.add_worksheet(name)
        if name.lower() not in map(str.lower, workbook.sheetnames)
        else workbook.add_worksheet()
    )
    header, bold = rows.column_names, workbook.add_format({"bold": True})
    for place, title in enumerate(header):
        sheet.write_string(0, place, title, bold)
    sheet.freeze_panes(1, 0)
    for place, width in enumerate(widths or [max(12, len(title) + 3) for title in header]):
        sheet.set_column(place, place, width)
    sheet.autofilter(0, 0, len(rows), len(header) - 1)


def _filled(sheet: bytes, rows: pa.Table) -> bytes:
    """A sheet's XML, with these rows after its header."""
    if not len(rows):
        return sheet
    numbers = pa.array(range(2, len(rows) + 2)).cast(pa.string())
    pieces = ['<row r="', numbers, '">']
    for place, column in enumerate(rows.columns):
        coded = column.combine_chunks().dictionary_encode()
        cells = pa.array(map(_cell, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
        pieces.append(pc.binary_join_element_wise(f'<c r="{xl_col_to_name(place)}', numbers, cells, ""))
    lines = pc.binary_join_element_wise(*pieces, "</row>", "", null_handling="replace")
    extent = f'<dimension ref="{xl_range(0, 0, len(rows), rows.num_columns - 1)}"/>'
    start, end = re.sub(b"<dimension [^>]*>", extent.encode(), sheet).split(b"</sheetData>")
    return b"".join([start, *lines.cast(pa.binary()).to_pylist(), b"</sheetData>", end])


def _cell(value: Any) -> str:
    """All that follows its address. A text is never a formula or a link."""
    if isinstance(value, bool):
        return f'" t="b"><v>{value:d}</v></c>'
    if isinstance(value, (float, int)) and math.isfinite(value):
        return f'"><v>{value:.16G}</v></c>'
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)[:_LONGEST_TEXT])
    return f'" t="inlineStr"><is><t xml:space="preserve">{escape(text)}</t></is></c>'
