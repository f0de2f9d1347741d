"""Runs independent calls side by side: on this machine's threads, or on a Dask cluster."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from typing import Any

import pyarrow as pa
from numba.core import event
from threadpoolctl import threadpool_limits

from anchorline.refusal import Refusal

_SECONDS_TO_CONNECT = 10


class _CompilationNotice(event.Listener):
    is_due = True

    def on_start(self, _: event.Event) -> None:
        if self.is_due:
            self.is_due = False
            print("Compiling the numerical code. This happens once for an installation ...", flush=True)

    def on_end(self, _: event.Event) -> None:
        pass


@cache
def local_executor() -> Executor:
    # The kernels release the GIL, so threads fill the cores, and BLAS threads on top would only fight them.
    threadpool_limits(1, user_api="blas")
    event.register("numba:compile", _CompilationNotice())
    return ThreadPoolExecutor(os.cpu_count())


def run_rows(function: Callable[..., Any], rows: Sequence[Sequence[Any]], scheduler: str | None = None) -> list[Any]:
    if scheduler is None:
        return _gather(local_executor(), function, rows)
    try:
        from distributed import Client

        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except ImportError:
        raise Refusal("A scheduler needs Dask. Install it with `pip install anchorline[dask]`.") from None
    except (OSError, ValueError) as error:
        raise Refusal(f"No Dask scheduler answers at {scheduler} ({error}). Start it, or leave it out.") from None
    with client:
        return _gather(client.get_executor(pure=False), function, [[_own_copy(v) for v in row] for row in rows])


def _gather(executor: Executor, function: Callable[..., Any], rows: Sequence[Sequence[Any]]) -> list[Any]:
    futures = [executor.submit(function, *row) for row in rows]
    return [future.result() for future in futures]


def _own_copy(value: Any) -> Any:
    """A slice of an Arrow table would travel with the buffers of all the other rows."""
    return value.take(pa.array(range(len(value)), pa.int64())) if isinstance(value, pa.Table) else value
