"""trends.duckdb"""

import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from anchorline.publishing.tables import Table, literal

DATABASE = "trends.duckdb"


def read_parquet(folder: Path, table: str) -> str:
    return f"read_parquet({literal(glob.escape(str(folder / f'{table}.parquet')))}, hive_partitioning = false)"


@contextmanager
def writable(database: Path) -> Iterator[Path]:
    """Where to open it. DuckDB misplaces its log under a folder with ? in its name, so it is away for the while."""
    if "?" not in str(database.parent.resolve()):
        yield database
        return
    # The link lets the next build fetch what a killed one left.
    if not (database.is_symlink() and database.exists()):
        away = Path(tempfile.mkdtemp(prefix="anchorline-"), database.name)
        shutil.move(database, away) if database.exists() else database.unlink(missing_ok=True)
        database.symlink_to(away)
    away = database.resolve()
    try:
        yield away
    finally:
        database.unlink()
        if away.exists():
            shutil.move(away, database)
        Path(f"{away}.wal").unlink(missing_ok=True)
        with suppress(OSError):
            away.parent.rmdir()


def write_database(tables: list[Table], folder: Path) -> None:
    """From the tables' Parquet files in the same folder."""
    with writable(folder / DATABASE) as database, duckdb.connect() as connection:
        # DuckDB 1.x, which BI drivers embed, cannot open a later storage version.
        connection.execute(f"attach {literal(database)} as trends (storage_version 'v1.0.0'); use trends; begin")
        for table in tables:
            statements = [
                f"create table {table.sql} as from {read_parquet(folder, table.name)}",
                f"comment on table {table.sql} is {literal(table.description)}",
                *(f"comment on column {table.sql}.{c.sql} is {literal(c.description)}" for c in table.columns),
            ]
            connection.execute(";".join(statements))
        # Closing would checkpoint too, but would say nothing of a full disk.
        connection.execute("commit; checkpoint trends")
