"""A second Python process for a library that is slow to start, so that its start overlaps the build.

A process pool would outlive a killed build, and would import dbt again.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from anchorline.refusal import Failure

_ENVIRONMENT = {"GX_ANALYTICS_ENABLED": "false", "OPENBLAS_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"}
_SECONDS_TO_FINISH = 60


class SideProcess:
    """Calls one function, named as `module:function`. Importing that module is the slow start.

    If the function is a generator, its first value is the answer, and it is finished before this process ends.
    """

    def __init__(self, function: str) -> None:
        self._function = function
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._was_called = False

    def start(self) -> None:
        with self._turn:
            if self._process is None:
                command = [sys.executable, "-P", "-m", f"{__name__}.worker", self._function]
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _ENVIRONMENT)
                atexit.register(self._stop, self._process)

    def __call__(self, *arguments: Any) -> Any:
        self.start()
        with self._turn:
            assert self._process and self._process.stdin and self._process.stdout
            self._was_called = True
            try:
                pickle.dump(arguments, self._process.stdin)
                self._process.stdin.flush()
                answer, error = pickle.load(self._process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                raise Failure(f"The process for {self._function} has died, perhaps for lack of memory.") from None
        if error:
            raise RuntimeError(f"{self._function} failed:\n{error}")
        return answer

    def _stop(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_SECONDS_TO_FINISH if self._was_called else 0)
        process.kill()
        process.wait()
