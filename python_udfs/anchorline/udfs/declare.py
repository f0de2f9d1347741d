"""Turns a Python function into the DuckDB Arrow UDF `anchorline_<name>`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from inspect import Parameter, Signature
from typing import Any, TypeVar

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from anchorline.udfs.convert import arrow_type, to_arrow
from anchorline.udfs.store import Store
from anchorline.udfs.workers import run_rows

Function = TypeVar("Function", bound=Callable[..., Any])

Scheduler = Callable[[], str | None]  # gives a Dask cluster's address

ANY = "any"
STEP = "struct(message varchar, has_failed boolean)"  # for the macro `run_step`


_sql_type = cache(duckdb.sqltype)


@dataclass(frozen=True)
class Host:
    """What the functions of one connection share."""

    connection: Callable[[], duckdb.DuckDBPyConnection | None]  # weak: its own functions must not keep it open
    store: Store
    scheduler: Scheduler


@dataclass(frozen=True)
class Udf:
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    returns: str
    is_vectorised: bool
    is_portable: bool
    with_host: bool

    def register(self, connection: duckdb.DuckDBPyConnection, host: Host) -> None:
        function = partial(self.function, host) if self.with_host else self.function

        def as_value(result: Any) -> pa.Array:
            return to_arrow(host.store.stowed(result, arrow_type(self.returns)), arrow_type(self.returns))

        def call(*columns: pa.ChunkedArray) -> pa.Array:
            if self.is_vectorised:
                return pa.array(function(*columns), arrow_type(self.returns), from_pandas=True)
            rows, fetched = list(zip(*columns, strict=True)) or [()], host.store.fetched
            if scheduler := self.is_portable and host.scheduler():
                results = run_rows(function, [list(map(fetched, row)) for row in rows], scheduler)
                return pa.concat_arrays(list(map(as_value, results)))
            return pa.concat_arrays(run_rows(lambda *row: as_value(function(*map(fetched, row))), rows))

        parameters = [Parameter(f"_{number}", Parameter.POSITIONAL_ONLY) for number in range(len(self.arguments))]
        call.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        connection.create_function(
            f"anchorline_{self.function.__name__}",
            call,
            None if ANY in self.arguments else list(map(_sql_type, self.arguments)),
            _sql_type(self.returns),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
            # Otherwise DuckDB may repeat a call for each use of its result, or make it while planning.
            side_effects=True,
        )


DECLARED: list[Udf] = []


def udf(
    *arguments: str,
    returns: str,
    vectorised: bool = False,
    portable: bool = False,
    with_host: bool = False,
) -> Callable[[Function], Function]:
    """Declare a SQL function by its DuckDB types.

    The function is called once a row, rows in parallel, with values as `convert` and `store` describe. If it is
    `portable`, it needs nothing of this machine, and runs on the study's Dask cluster if there is one.
    A vectorised function gets and returns whole columns instead. One without arguments serves a single row only.
    """

    def declare(function: Function) -> Function:
        DECLARED.append(Udf(function, arguments, returns, vectorised, portable, with_host))
        return function

    return declare


def rows(fields: str) -> str:
    """The SQL type of a table held in one value."""
    return f"struct({fields})[]"
