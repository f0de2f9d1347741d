"""The process that runs Great Expectations. It ends when its input closes, so it cannot outlive a killed build."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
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
    from anchorline.gates.validation import Validation

    gc.freeze()
    gc.enable()

    while True:
        if (request := requests.get()) is None:
            answer(None)
            continue
        checks, profiles, docs = request
        try:
            validation = Validation(docs)
            failing = validation.failing_rows(checks, profiles)
        except Exception:
            answer(traceback.format_exc())
        else:
            answer(failing)
            try:
                validation.write_docs()
            except Exception as error:
                # The verdict stands, and the next gate still needs this process.
                print(f"The Data Docs in {docs} could not be written: {error}")


if __name__ == "__main__":
    main()
