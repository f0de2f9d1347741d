import time

from threadpoolctl import threadpool_limits


def quickest(function, *arguments):
    """(CPU-seconds, result) of the quickest of three calls, so that compiling is not counted."""
    times = []
    with threadpool_limits(1):
        for _ in range(3):
            start = time.process_time()
            result = function(*arguments)
            times.append(time.process_time() - start)
    return min(times), result
