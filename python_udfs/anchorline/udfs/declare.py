"""Turns a Python function into the DuckDB Arrow UDF `anchorline_<name>`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import signature
from typing import Any, TypeVar

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from anchorline.udfs.convert import from_arrow, to_arrow
from anchorline.udfs.workers import run_rows

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _empty_database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


@dataclass(frozen=True)
class Udf:
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    returns: str
    is_vectorised: bool
    scheduler: Callable[[], str | None]

    @cached_property
    def _arrow_type(self) -> pa.DataType:
        with _empty_database().cursor() as cursor:
            return cursor.sql(f"select null::{self.returns}").to_arrow_table().schema[0].type

    def _call(self, *columns: pa.ChunkedArray) -> pa.Array:
        if self.is_vectorised:
            return pa.array(self.function(*columns), self._arrow_type, from_pandas=True)
        rows = [[from_arrow(cell) for cell in row] for row in zip(*columns, strict=True)] if columns else [[]]
        results = run_rows(self.function, rows, self.scheduler())
        return pa.concat_arrays([to_arrow(result, self._arrow_type) for result in results])

    def register(self, connection: duckdb.DuckDBPyConnection) -> None:
        def call(*columns: pa.ChunkedArray) -> pa.Array:
            return self._call(*columns)

        call.__signature__ = signature(self.function)  # type: ignore[attr-defined]
        connection.create_function(
            f"anchorline_{self.function.__name__}",
            call,
            [duckdb.sqltype(argument) for argument in self.arguments],
            duckdb.sqltype(self.returns),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
            # Otherwise DuckDB may repeat a call for each use of its result, or make it while planning.
            side_effects=True,
        )


DECLARED: list[Udf] = []


def udf(
    *arguments: str, returns: str, vectorised: bool = False, scheduler: Callable[[], str | None] = lambda: None
) -> Callable[[Function], Function]:
    """Declare a SQL function by its DuckDB types.

    The function is called once a row, rows in parallel, with values as `convert` describes: on the Dask
    cluster whose address `scheduler` gives, if any.
    A vectorised function gets and returns whole columns instead. One without arguments serves a single row only.
    """

    def declare(function: Function) -> Function:
        DECLARED.append(Udf(function, arguments, returns, vectorised, scheduler))
        return function

    return declare


def rows(fields: str) -> str:
    """The SQL type of a table held in one value."""
    return f"struct({fields})[]"
