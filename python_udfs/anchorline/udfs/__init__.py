"""The SQL functions. Each module here declares its own with `@udf`."""

import importlib
import pkgutil
import weakref
from pathlib import Path

from duckdb import DuckDBPyConnection

from anchorline.study import Study
from anchorline.udfs.declare import DECLARED, Host, Scheduler
from anchorline.udfs.store import Store


def register_all(
    connection: DuckDBPyConnection, scheduler: Scheduler = lambda: None, folder: Path | None = None
) -> None:
    """`folder` holds the stored values, in place of the study's."""
    # One call can be handed more than the 2 GiB that Arrow's ordinary strings hold.
    connection.execute("set global arrow_large_buffer_size = true")
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    store = Store(lambda: folder or Study.from_environment().work / "stored")
    host = Host(weakref.ref(connection), store, scheduler)
    for function in DECLARED:
        function.register(connection, host)
