"""Linked trend tables from pupil-by-item test exports, with dbt and DuckDB."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def register(connection: DuckDBPyConnection) -> None:
    """Give a DuckDB connection the `anchorline_*` SQL functions."""
    from anchorline.udfs import register_all  # Slow to import, and `anchorline --help` does not need it.

    register_all(connection)
