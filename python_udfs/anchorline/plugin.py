"""The dbt-duckdb plugin that profiles.yml loads."""

from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from anchorline.study import Study
from anchorline.udfs import register_all


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        Study.from_environment().work.mkdir(exist_ok=True)

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        # A study can hand one UDF call more than the 2 GiB that Arrow's ordinary strings hold.
        conn.execute("set global arrow_large_buffer_size = true")
        register_all(conn)
