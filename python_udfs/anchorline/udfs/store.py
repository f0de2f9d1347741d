"""Values with an entry for each pupil, kept in files so that SQL passes only their names.

DuckDB would hand a function all cohorts at once, in several copies. This way a call holds just its own cohort.
"""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from anchorline.udfs.convert import arrow_type, from_arrow, is_table, to_arrow

_CONTENTS: dict[str, str] = {}


def stored(name: str, sql_type: str) -> str:
    """The SQL type that stands for a stored value, which is null if that is empty. Functions see only the value."""
    _CONTENTS[f"stored_{name}"] = sql_type
    return f"struct(stored_{name} varchar)"


def contents_type(kind: pa.DataType) -> pa.DataType | None:
    """None unless the type stands for a stored value."""
    is_stored = pa.types.is_struct(kind) and kind.field(0).name in _CONTENTS
    return arrow_type(_CONTENTS[kind.field(0).name]) if is_stored else None


@dataclass(frozen=True)
class Store:
    """A file is named for its contents, so equal values have equal names."""

    folder: Callable[[], Path]

    def put(self, value: pa.Array) -> str | None:
        """`value` holds one list."""
        if not value[0].is_valid or not len(value[0]):
            return None
        batch, sink = pa.record_batch({"value": value}), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write(batch)
        contents = sink.getvalue()
        path = self.folder() / hashlib.sha256(contents).hexdigest()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_name(secrets.token_hex(8))
            unfinished.write_bytes(contents)
            unfinished.replace(path)
        return path.name

    def get(self, name: pa.StructScalar) -> pa.Array:
        if not name.is_valid:
            return pa.array([[]], contents_type(name.type))
        with pa.memory_map(os.fspath(self.folder() / name[0].as_py())) as file:
            return pa.ipc.open_stream(file).read_next_batch()["value"]

    def fetched(self, argument: pa.Scalar) -> Any:
        """As `from_arrow`, for an argument that is stored, or is a table with stored columns."""
        if contents_type(argument.type):
            return from_arrow(self.get(argument)[0])
        value = from_arrow(argument)
        return self.filled(value) if isinstance(value, pa.Table) else value

    def filled(self, table: pa.Table) -> pa.Table:
        for place, field in enumerate(table.schema):
            if kind := contents_type(field.type):
                table = table.set_column(place, field.name, pa.chunked_array(map(self.get, table[place]), kind))
        return table

    def stowed(self, result: Any, kind: pa.DataType) -> Any:
        """A function's result, with a name in place of each value that its type says is stored."""
        if contents := contents_type(kind):
            name = self.put(result.cast(contents) if isinstance(result, pa.ListArray) else to_arrow(result, contents))
            return name and {kind.field(0).name: name}
        if "stored_" in str(kind) and isinstance(result, dict):
            return {name: self.stowed(own, kind.field(name).type) for name, own in result.items()}
        if "stored_" in str(kind) and is_table(kind):
            return [self.stowed(row, kind.value_type) for row in result]
        return result

    def keep_only(self, names: Iterable[str]) -> None:
        for name in {path.name for path in self.folder().glob("*")} - set(names):
            with suppress(OSError):  # Windows keeps a file that is open.
                (self.folder() / name).unlink()

    def is_sound(self, name: str) -> bool:
        with suppress(OSError), (self.folder() / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == name
        return False
