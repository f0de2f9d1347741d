"""trends.xlsx: a sheet for each table, after one that says what each holds."""

import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter
from duckdb import DuckDBPyConnection

from anchorline.language import Language
from anchorline.publishing.tables import Table, literal

# Far below Excel's limit: the workbook is for reading, and is much the slowest format to write.
SHEET_ROWS = 10_000


def write_workbook(connection: DuckDBPyConnection, tables: list[Table], folder: Path) -> None:
    content, language = io.BytesIO(), Language.of_release(connection)
    say = language.say
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        parts = [_part_that_fits(connection, table, language) for table in tables]
        contents = [(table.name, say(table.description), note) for table, (_, note) in zip(tables, parts, strict=True)]
        header = [say("table"), say("description"), say("left out")]
        _add_sheet(workbook, say("Contents"), header, contents, widths=[28, 100, 70])
        for table, (condition, _) in zip(tables, parts, strict=True):
            rows = connection.execute(f"from {table.sql} where {condition}").fetchall()
            _add_sheet(workbook, table.name, [column.name for column in table.columns], rows)
        columns = [(t.name, c.name, c.data_type, say(c.description)) for t in tables for c in t.columns]
        header = [say("table"), say("column"), say("type"), say("description")]
        _add_sheet(workbook, say("Dictionary"), header, columns, widths=[28, 24, 12, 120])
    (folder / "trends.xlsx").write_bytes(content.getvalue())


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


def _add_sheet(
    workbook: xlsxwriter.Workbook,
    name: str,
    header: list[str],
    rows: Iterable[Sequence[Any]],
    widths: list[int] | None = None,
) -> None:
    # A study's own catalogue may give a name that Excel does not take.
    name = re.sub(r"[][:*?/\\']", " ", name)[:31]
    sheet = (
        workbook.add_worksheet(name)
        if name.lower() not in map(str.lower, workbook.sheetnames)
        else workbook.add_worksheet()
    )
    bold = workbook.add_format({"bold": True})
    for place, title in enumerate(header):
        sheet.write_string(0, place, title, bold)
    sheet.freeze_panes(1, 0)
    for place, width in enumerate(widths or [max(12, len(title) + 3) for title in header]):
        sheet.set_column(place, place, width)
    number = 0
    for number, row in enumerate(rows, start=1):
        for place, value in enumerate(row):
            # The general `write` would turn text into formulas and links.
            if isinstance(value, bool):
                sheet.write_boolean(number, place, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(number, place, value)
            elif value is not None:
                sheet.write_string(number, place, str(value))
    sheet.autofilter(0, 0, number, len(header) - 1)
