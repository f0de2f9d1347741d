"""Linked trend tables from pupil-by-item test exports, with dbt and DuckDB."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def register(connection: DuckDBPyConnection) -> None:
    """Give a DuckDB connection the `anchorline_*` SQL functions and table macros. Its database is not changed."""
    from anchorline.session import prepare  # Slow to import, and `anchorline --help` does not need it.

    prepare(connection)
