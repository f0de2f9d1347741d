"""One SQL value to Python and back.

A list of structs is a table: it arrives as a `pyarrow.Table`, and may be returned as one, as a dict of
columns or as a list of dicts. A struct is a dict. NaN is returned as NULL.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa


@cache
def empty_database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


@cache
def arrow_type(sql_type: str) -> pa.DataType:
    with empty_database().cursor() as cursor:
        return cursor.sql(f"select null::{sql_type}").to_arrow_table().schema[0].type


def is_table(kind: pa.DataType) -> bool:
    return (pa.types.is_list(kind) or pa.types.is_large_list(kind)) and pa.types.is_struct(kind.value_type)


def from_arrow(value: pa.Scalar) -> Any:
    if is_table(value.type):
        return pa.Table.from_struct_array(value.values if value.is_valid else pa.array([], value.type.value_type))
    if pa.types.is_struct(value.type) and value.is_valid:
        return {name: from_arrow(field) for name, field in value.items()}
    return value.as_py()


def to_arrow(value: Any, kind: pa.DataType) -> pa.Array:
    """An array that holds just this value."""
    if value is not None and pa.types.is_struct(kind):
        _check_fields(value, kind)
        return pa.StructArray.from_arrays([to_arrow(value[f.name], f.type) for f in kind], fields=list(kind))
    if value is not None and is_table(kind):
        table = _table_to_structs(value, kind.value_type)
        return pa.ListArray.from_arrays([0, len(table)], table, type=kind)
    if isinstance(value, np.ndarray):
        return pa.ListArray.from_arrays([0, len(value)], pa.array(value, kind.value_type, from_pandas=True), type=kind)
    return pa.array([value], kind, from_pandas=True)


def lists(table: np.ndarray) -> pa.Array:
    """A list for each row."""
    offsets = np.arange(len(table) + 1) * table.shape[1]
    return pa.ListArray.from_arrays(offsets, pa.array(table.ravel(), from_pandas=True))


def _table_to_structs(table: Any, kind: pa.StructType) -> pa.StructArray:
    if isinstance(table, list):
        for names in set(map(tuple, table)):
            _check_fields(names, kind)
        # Arrow would go through nested tables and arrays value by value.
        if table and any(is_table(field.type) or isinstance(table[0][field.name], dict | np.ndarray) for field in kind):
            return pa.concat_arrays([to_arrow(row, kind) for row in table])
        return pa.array(table, kind, from_pandas=True)
    if isinstance(table, pa.Table):
        table = {name: table[name].combine_chunks() for name in table.column_names}
    _check_fields(table, kind)
    columns = [pa.array(table[field.name], field.type, from_pandas=True) for field in kind]
    return pa.StructArray.from_arrays(columns, fields=list(kind))


def _check_fields(names: Iterable[str], kind: pa.StructType) -> None:
    # DuckDB would turn a misspelt field into NULL without a word.
    if unmatched := set(names) ^ set(kind.names):
        raise TypeError(f"The result and its declared type differ in the fields {sorted(unmatched)}")
