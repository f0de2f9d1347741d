"""Runs the rows of a UDF call side by side."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits


@cache
def local_executor() -> Executor:
    # The kernels release the GIL, so threads fill the cores, and BLAS threads on top would only fight them.
    threadpool_limits(1, user_api="blas")
    return ThreadPoolExecutor(os.cpu_count())


def run_rows(function: Callable[..., Any], rows: Sequence[Sequence[Any]]) -> list[Any]:
    futures = [local_executor().submit(function, *row) for row in rows]
    return [future.result() for future in futures]
