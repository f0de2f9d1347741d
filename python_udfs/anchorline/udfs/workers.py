"""Runs independent calls side by side: on this machine's threads, or on a Dask cluster."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any
from uuid import uuid4

import pyarrow as pa
from numba.core import event
from threadpoolctl import threadpool_limits

from anchorline.project import code_fingerprint
from anchorline.refusal import Refusal

_call_count = _CORES = os.cpu_count() or 1
_executor = cache(ThreadPoolExecutor)
_SECONDS_TO_ANSWER = 30
_OTHER_CODE = (
    "A Dask worker lacks Anchorline, or has another version of it or of its libraries. "
    "Install the same there as here, and restart the workers."
)


class _CompilationNotice(event.Listener):
    is_due = True

    def on_start(self, _: event.Event) -> None:
        if self.is_due:
            self.is_due = False
            print("Compiling the numerical code, which later runs reuse if it can be stored ...", flush=True)

    def on_end(self, _: event.Event) -> None:
        pass


def limit_calls(count: int | None) -> None:
    """To this many at once, and to the cores."""
    global _call_count
    _call_count = min(count or _CORES, _CORES)


def local_executor() -> Executor:
    _prepare_threads()
    return _executor(_call_count)


@cache
def _prepare_threads() -> None:
    # The kernels release the GIL, so threads fill the cores, and BLAS threads on top would only fight them.
    threadpool_limits(1, user_api="blas")
    event.register("numba:compile", _CompilationNotice())


def run_rows(function: Callable[..., Any], rows: Sequence[Sequence[Any]], scheduler: str | None = None) -> list[Any]:
    if scheduler is None:
        futures = [local_executor().submit(function, *row) for row in rows]
        return [future.result() for future in futures]
    # Dask's own timeout misses a peer that connects and says nothing. A notebook's thread has a loop already.
    return local_executor().submit(asyncio.run, _on_cluster(function, rows, scheduler)).result()


async def _on_cluster(function: Callable[..., Any], rows: Sequence[Sequence[Any]], scheduler: str) -> list[Any]:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise Refusal("A scheduler needs Dask. Install it with `pip install anchorline[dask]`.") from None

    # Its advice is to scatter the responses first, but they would then be lost with a worker.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})

    async def in_time(step: Awaitable[Any], lacking: str) -> Any:
        try:
            return await asyncio.wait_for(step, _SECONDS_TO_ANSWER)
        except (OSError, ValueError) as error:
            cause = str(error) or f"waited {_SECONDS_TO_ANSWER} s"
            raise Refusal(f"No Dask {lacking} answers at {scheduler} ({cause}). Start one, or leave it out.") from None

    client: Any = Client(scheduler, asynchronous=True, set_as_default=False, timeout=_SECONDS_TO_ANSWER)
    try:
        await in_time(client, "scheduler")
        await in_time(client.wait_for_workers(1), "worker")
        # Before any responses are sent. A worker that has just died gets none.
        found = await in_time(client.run(code_fingerprint, on_error="return"), "worker")
        if any(own != code_fingerprint() and not isinstance(own, OSError) for own in found.values()):
            raise Refusal(_OTHER_CODE)
        call, name = partial(_checked, code_fingerprint(), function), function.__name__
        futures = [client.submit(call, *map(_own_copy, row), key=f"{name}-{uuid4()}") for row in rows]
        while not all(future.done() for future in futures):
            await in_time(client.wait_for_workers(1), "worker")
            await asyncio.sleep(0.05)
        return await client.gather(futures)
    except CancelledError:
        raise Refusal(f"The Dask scheduler at {scheduler} went away. Start it again, or leave it out.") from None
    finally:
        with suppress(OSError):
            await asyncio.wait_for(client.close(), 2)


def _checked(fingerprint: str, function: Callable[..., Any], *row: Any) -> Any:
    """A worker may join at any time."""
    if fingerprint != code_fingerprint():
        raise Refusal(_OTHER_CODE)
    return function(*row)


def _own_copy(value: Any) -> Any:
    """A slice of an Arrow table would travel with the buffers of all the other rows."""
    return value.take(pa.array(range(len(value)), pa.int64())) if isinstance(value, pa.Table) else value
