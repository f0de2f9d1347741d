"""The private warehouse holds nothing that cannot be made again, so it is never a reason for a build to fail."""

import atexit
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

import duckdb

from anchorline.publishing.database import writable


def place(warehouse: Path) -> Path:
    """Where dbt can write it until this process ends."""
    atexit.register((stack := ExitStack()).close)
    path = stack.enter_context(writable(warehouse))
    if path != warehouse:
        stack.callback(_checkpoint, path)  # dbt closes it only later.
    return path


def _checkpoint(warehouse: Path) -> None:
    with suppress(duckdb.Error), duckdb.connect(warehouse) as connection:
        connection.execute("checkpoint")


def make_usable(warehouse: Path) -> None:
    """Call this only under the study's lock: whoever else has the file open is then no build."""
    if _error_on_opening(warehouse) and warehouse.is_file():
        # If someone is reading it, they keep the file that they opened, and its lock.
        copy = warehouse.with_suffix(".copy")
        with suppress(OSError):
            for path in filter(Path.exists, _files(warehouse)):
                Path(shutil.copyfile(path, copy)).replace(path)
        copy.unlink(missing_ok=True)
        if _error_on_opening(warehouse):
            discard(warehouse)


def discard(warehouse: Path) -> None:
    # Windows keeps a file that is open. DuckDB then says which program has it.
    with suppress(PermissionError):
        for path in _files(warehouse):
            path.unlink(missing_ok=True)


def _files(warehouse: Path) -> list[Path]:
    return [Path(f"{warehouse}.wal"), warehouse]


def _error_on_opening(warehouse: Path) -> bool:
    try:
        duckdb.connect(warehouse).close()
    except duckdb.ConnectionException:
        return False  # This process has it open already, with other options.
    except (duckdb.Error, UnicodeDecodeError):
        return True
    return False
