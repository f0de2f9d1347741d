"""Sets up a DuckDB connection that dbt does not manage."""

from duckdb import DuckDBPyConnection

from anchorline.own_table.arguments import SETTINGS, argument_names
from anchorline.udfs import register_all


def prepare(connection: DuckDBPyConnection) -> None:
    # One call can be handed more than the 2 GiB that Arrow's ordinary strings hold.
    connection.execute("set global arrow_large_buffer_size = true")
    # A notebook cell is often run twice, and a cursor shares its connection's functions but not its macros.
    if not connection.execute("from duckdb_functions() where function_name = 'anchorline_macro_query'").fetchall():
        register_all(connection)
    for macro in SETTINGS:
        parameters = ", ".join(f'"{name}" := null' for name in argument_names(macro))
        arguments = ", ".join(f"'{name}', \"{name}\"" for name in argument_names(macro))
        connection.execute(f"""
            create or replace temporary macro anchorline_{macro}(responses, {parameters}) as table
            from query(anchorline_macro_query('{macro}', responses, json_object({arguments})))
        """)
