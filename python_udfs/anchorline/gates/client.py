"""One worker process serves all gates: Great Expectations takes seconds to import, which then overlap the build."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_turn = threading.Lock()


@cache
def _worker() -> subprocess.Popen[bytes]:
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "anchorline.gates.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"GX_ANALYTICS_ENABLED": "false"},
    )
    atexit.register(_stop, worker)
    return worker


def start() -> None:
    with _turn:
        _worker()


def validate(checks: list[dict[str, Any]], profiles: dict[str, Any], docs: Path) -> list[list[int]]:
    """The numbers of the rows that fail each check. Data Docs are written to `docs` before this process ends."""
    with _turn:
        answer = _ask(_worker(), (checks, profiles, docs))
        atexit.unregister(_await_docs)
        atexit.register(_await_docs)
    if isinstance(answer, str):
        raise RuntimeError(f"Great Expectations failed:\n{answer}")
    return answer


def _ask(worker: subprocess.Popen[bytes], request: Any) -> Any:
    assert worker.stdin and worker.stdout
    pickle.dump(request, worker.stdin)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


def _await_docs() -> None:
    with suppress(OSError, EOFError):
        _ask(_worker(), None)


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.communicate()
