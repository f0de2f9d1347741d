"""The other end of a `SideProcess`. It ends when it finds its input closed, as after a killed build."""

import gc
import os
import pickle
import pkgutil
import signal
import sys
import traceback
from collections.abc import Generator
from contextlib import suppress


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # What a library prints, even from C, must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    # The import makes millions of objects, and nearly all of them stay.
    gc.disable()
    try:
        function = pkgutil.resolve_name(sys.argv[1])
    except Exception as error:
        sys.exit(f"{sys.argv[1]} could not be loaded: {error!r}")
    gc.freeze()
    gc.enable()

    answer: tuple[object, str | None]
    # On this thread: on Windows, one that waited for input meanwhile would block the loading of DLLs.
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            request, result = pickle.load(sys.stdin.buffer), None
            try:
                result = function(*request)
                answer = next(result) if isinstance(result, Generator) else result, None
            except Exception:
                answer = None, traceback.format_exc()
            pickle.dump(answer, answers)
            answers.flush()
            if isinstance(result, Generator):
                next(result, None)
    os._exit(0)


if __name__ == "__main__":
    main()
