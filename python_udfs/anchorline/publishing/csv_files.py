"""<table>.csv, and <table>.sdmx.csv in SDMX-CSV 2.0."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from anchorline.publishing.tables import Table, identifier, literal

# Where a spreadsheet could start a cell, whichever separator its locale expects, and then a sign that starts a formula.
_FORMULA = r"(^|[;\t\r\n])([ \x22]*[=+@-])"

# From the SDMX code lists: Q is suppressed, O missing, P provisional, A normal; C is confidential, F free.
_OBS_STATUS = (
    "case when status = 'suppressed' then 'Q' when {} is null then 'O' when is_provisional then 'P' else 'A' end"
)
_CONF_STATUS = "case when status = 'suppressed' then 'C' else 'F' end"


def write_csv(connection: DuckDBPyConnection, table: Table, folder: Path) -> None:
    values = _harmless_values(connection, table)
    _copy(connection, table, values, folder / f"{table.name}.csv")
    if table.dimensions:
        _copy(connection, table, _sdmx_values(table, values), folder / f"{table.name}.sdmx.csv")


def _harmless_values(connection: DuckDBPyConnection, table: Table) -> dict[str, str]:
    """An expression for each column, with an apostrophe before any text that would be taken for a formula."""
    values = {column.name: column.sql for column in table.columns}
    for column in table.columns:
        if column.data_type in ("varchar", "text"):
            # Few columns need it, and their distinct labels are few.
            query = f"from (select distinct {column.sql} as label from {table.sql}) where regexp_matches(label, ?)"
            if connection.execute(query, [_FORMULA]).fetchall():
                values[column.name] = rf"regexp_replace({column.sql}, '{_FORMULA}', '\1''\2', 'g')"
    return values


def _sdmx_values(table: Table, values: dict[str, str]) -> dict[str, str]:
    time = "year" if "year" in table.dimensions else "to_year"
    observed = "estimate" if "estimate" in values else "pupil_count"
    others = [name for name in values if name not in (time, observed)]
    return {
        "STRUCTURE": "'dataflow'",
        "STRUCTURE_ID": literal(f"ANCHORLINE:{table.name.upper()}(1.0)"),
        "ACTION": "'I'",
        **{name.upper(): values[name] for name in others if name in table.dimensions},
        "TIME_PERIOD": values[time],
        "OBS_VALUE": values[observed],
        "OBS_STATUS": _OBS_STATUS.format(observed),
        "CONF_STATUS": _CONF_STATUS,
        **{name.upper(): values[name] for name in others if name not in table.dimensions},
    }


def _copy(connection: DuckDBPyConnection, table: Table, values: dict[str, str], target: Path) -> None:
    columns = ", ".join(f"{value} as {identifier(name)}" for name, value in values.items())
    connection.execute(f"copy (select {columns} from {table.sql}) to {literal(target)} (format csv, header)")
