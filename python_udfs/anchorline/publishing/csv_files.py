"""<table>.csv"""

import re
from pathlib import Path

from duckdb import DuckDBPyConnection

from anchorline.publishing.tables import Table
from anchorline.publishing.text import csv_line, write_text

# Where a spreadsheet could start a cell, whichever separator its locale expects, and then a sign that starts a formula.
_FORMULA = r"(^|[;\t\r\n])([ \x22]*[=+@-])"
_NEEDS_QUOTES = r"^$|[\x22,#\r\n]"
_NEEDS_CARE = re.compile(f"{_FORMULA}|{_NEEDS_QUOTES}")


def write_csv(connection: DuckDBPyConnection, table: Table, folder: Path) -> None:
    fields = {column: column.sql for column in table.columns}
    if texts := [column for column in table.columns if column.data_type in ("varchar", "text")]:
        # Few columns need the care, and their distinct labels are few.
        lists = ", ".join(f"list(distinct {column.sql})" for column in texts)
        (found,) = connection.execute(f"select {lists} from {table.sql}").fetchall()
        for column, labels in zip(texts, found, strict=True):
            if any(_NEEDS_CARE.search(label) for label in labels or () if label is not None):
                fields[column] = csv_text(column.sql)
    with (folder / f"{table.name}.csv").open("wb") as file:
        file.write(",".join(column.name for column in table.columns).encode() + b"\n")
        write_text(connection, f"select {csv_line(fields.values())} from {table.sql}", file)


def csv_text(text: str) -> str:
    """An expression for the field, with an apostrophe before whatever would be taken for a formula."""
    harmless = rf"regexp_replace({text}, '{_FORMULA}', '\1''\2', 'g')"
    return (
        f"""if(regexp_matches({text}, '{_NEEDS_QUOTES}'), '"' || replace({harmless}, '"', '""') || '"', {harmless})"""
    )
