"""The dbt-duckdb plugin that profiles.yml loads."""

import gc
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from anchorline.gates.gate import validate
from anchorline.publishing import warehouse
from anchorline.publishing.lock import lock_study
from anchorline.refusal import Refusal
from anchorline.study import STUDY_VARIABLE, Study

_SECONDS_TO_STOP = 0.5


class Plugin(BasePlugin):
    _warehouse: Path | None = None

    def initialize(self, plugin_config: dict[str, Any]) -> None:
        if folder := plugin_config.get("study"):
            os.environ[STUDY_VARIABLE] = str(Path(folder).absolute())
        # A project that only calls the SQL functions needs no study.
        if STUDY_VARIABLE not in os.environ and not plugin_config.get("opens_warehouse"):
            return
        try:
            study = Study.from_environment()
            self._lock = lock_study(study)
        except Refusal as refusal:
            raise DbtRuntimeError(str(refusal)) from None  # Any other error gets a traceback from dbt.
        # Another project's database is not ours to repair.
        if self.creds and plugin_config.get("opens_warehouse"):
            self._warehouse = warehouse.place(study.warehouse)
            self.creds.path = str(self._warehouse)
            if not study.warehouse.exists():
                validate.start()
            warehouse.make_usable(self._warehouse)
            # The whole process is then this build, and need not search dbt's millions of objects for garbage.
            gc.freeze()

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        from anchorline.udfs import register_all  # Slow, so not before the gates' process has been started.

        if self._warehouse:
            # Trying these on each pupil's scores costs more time than the room is worth.
            conn.execute("set global disabled_compression_methods = 'zstd,alp,alprd'")
        register_all(conn, lambda: _settings().scheduler)

    def modify_cursor(self, cursor: Any) -> Any:
        return _WatchedCursor(cursor, self._warehouse)


def _settings() -> Any:
    """The defaults where they cannot be read: the first model will say why."""
    from anchorline.exports.side_files import read_settings
    from anchorline.settings.schema import Settings

    try:
        return read_settings(Study.from_environment())
    except Refusal:
        return Settings()


class _WatchedCursor:
    """Stops promptly on Ctrl-C, and notices damage that opening the warehouse did not show."""

    def __init__(self, cursor: Any, own_warehouse: Path | None) -> None:
        self._cursor = cursor
        self._warehouse = own_warehouse
        self._is_running = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)

    def execute(self, *arguments: Any) -> Any:
        self._is_running = True
        try:
            return self._cursor.execute(*arguments)
        except duckdb.Error as error:
            if isinstance(error, duckdb.OutOfMemoryException) and _settings().memory_limit:
                reason = "The study does not fit in `memory_limit`. Raise it, or split the series between studies."
                raise DbtRuntimeError(str(Refusal(reason))) from error
            if self._warehouse and "Corrupt database file" in str(error):
                warehouse.discard(self._warehouse)
                raise DbtRuntimeError(f"{self._warehouse} was damaged and has been removed. Build again.") from error
            raise
        finally:
            self._is_running = False

    def interrupt(self) -> None:
        self._cursor.interrupt()
        # dbt also interrupts for --fail-fast, which should end in its usual report.
        if isinstance(sys.exception(), KeyboardInterrupt):
            timer = threading.Timer(_SECONDS_TO_STOP, self._exit_if_running)
            timer.daemon = True
            timer.start()

    def _exit_if_running(self) -> None:
        # DuckDB cannot interrupt a UDF, and a build is safe to kill at any moment.
        if self._is_running:
            os._exit(128 + signal.SIGINT)
