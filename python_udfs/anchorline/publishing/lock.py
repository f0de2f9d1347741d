"""One build of a study at a time."""

from filelock import BaseFileLock, FileLock, Timeout

from anchorline.refusal import Refusal
from anchorline.study import Study


class StudyBusy(Refusal):
    pass


def lock_study(study: Study) -> BaseFileLock:
    """Held while the result is referenced, and never beyond the life of the process, which may take it repeatedly."""
    study.work.mkdir(exist_ok=True)
    lock = FileLock(study.work.resolve() / "build.lock", thread_local=False, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StudyBusy(f"Another build of {study.folder} is already running. Try again when it has ended.") from None
    return lock
