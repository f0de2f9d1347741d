"""Turns the staged Parquet files into a release in every format."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

from anchorline.publishing import folders
from anchorline.publishing.csv_files import write_csv
from anchorline.publishing.database import DATABASE, write_database
from anchorline.publishing.jsonstat import write_jsonstat
from anchorline.publishing.tables import Table, write_dictionary
from anchorline.publishing.workbook import write_workbook
from anchorline.report import write_report
from anchorline.study import Study


def publish(study: Study, release_id: str, tables: list[Table]) -> None:
    """Raises `OSError` when the files cannot be written."""
    try:
        _write_formats(tables, folders.staging(study))
        folders.commit_staging(study, release_id)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(error) from error
    finally:
        folders.discard_staging(study)
    folders.point_latest_at_newest(study)


def _write_formats(tables: list[Table], folder: Path) -> None:
    write_dictionary(tables, folder)
    write_database(tables, folder)
    with duckdb.connect(folder / DATABASE, read_only=True) as connection, ThreadPoolExecutor(2) as pool:

        def write(writer: Callable[..., None], subject: Any) -> None:
            with connection.cursor() as cursor:
                writer(cursor, subject, folder)

        # The workbook holds the GIL while DuckDB writes the rest.
        jobs = [pool.submit(write, write_workbook, tables)]
        jobs += [pool.submit(write_report, folder / DATABASE, folder / "report.html")]
        jobs += [pool.submit(write, write_csv, table) for table in tables]
        jobs += [pool.submit(write, write_jsonstat, table) for table in tables if table.dimensions]
        for job in jobs:
            job.result()
