"""The other end of a `SideProcess`. It ends when its input closes, so it cannot outlive a killed build."""

import gc
import os
import pickle
import pkgutil
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Generator
from typing import Any


def _listen(requests: queue.Queue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def answer(value: Any) -> None:
        pickle.dump(value, answers)
        answers.flush()

    # The import makes millions of objects, and nearly all of them stay.
    gc.disable()
    function = pkgutil.resolve_name(sys.argv[1])
    gc.freeze()
    gc.enable()

    while True:
        if (request := requests.get()) is None:
            answer(None)
            continue
        try:
            result = function(*request)
            value = next(result) if isinstance(result, Generator) else result
        except Exception:
            answer((None, traceback.format_exc()))
        else:
            answer((value, None))
            if isinstance(result, Generator):
                next(result, None)


if __name__ == "__main__":
    main()
