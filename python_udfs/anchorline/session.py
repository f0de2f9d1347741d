"""Sets up a DuckDB connection that dbt does not manage."""

from duckdb import DuckDBPyConnection

from anchorline.models import macro
from anchorline.udfs import register_all
from anchorline.udfs.table_macros import ARGUMENTS, MACROS


def prepare(connection: DuckDBPyConnection) -> None:
    # A notebook cell is often run twice, and a cursor shares its connection's functions but not its macros.
    if not connection.execute("from duckdb_functions() where function_name = 'anchorline_macro_query'").fetchall():
        register_all(connection)
    for name in MACROS:
        connection.execute(macro("create_table_macro")(name, list(ARGUMENTS)))
