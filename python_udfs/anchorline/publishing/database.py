"""trends.duckdb"""

import glob
from pathlib import Path

import duckdb

from anchorline.publishing.tables import Table, literal

DATABASE = "trends.duckdb"


def read_parquet(folder: Path, table: str) -> str:
    return f"read_parquet({literal(glob.escape(str(folder / f'{table}.parquet')))}, hive_partitioning = false)"


def write_database(tables: list[Table], folder: Path) -> None:
    """From the tables' Parquet files in the same folder."""
    with duckdb.connect() as connection:
        # DuckDB 1.x, which BI drivers embed, cannot open a later storage version.
        connection.execute(
            f"attach {literal(folder / DATABASE)} as trends (storage_version 'v1.0.0'); use trends; begin"
        )
        for table in tables:
            statements = [
                f"create table {table.sql} as from {read_parquet(folder, table.name)}",
                f"comment on table {table.sql} is {literal(table.description)}",
                *(f"comment on column {table.sql}.{c.sql} is {literal(c.description)}" for c in table.columns),
            ]
            connection.execute(";".join(statements))
        # Closing would checkpoint too, but would say nothing of a full disk.
        connection.execute("commit; checkpoint trends")
