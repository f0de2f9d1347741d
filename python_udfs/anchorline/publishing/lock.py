"""One command on a study at a time."""

from filelock import BaseFileLock, FileLock, Timeout

from anchorline.refusal import Refusal
from anchorline.study import STUDY_VARIABLE, Study


class StudyBusy(Refusal):
    exit_code, outcome = 75, "busy"  # EX_TEMPFAIL: a scheduler may simply try again.


def lock_study(study: Study) -> BaseFileLock:
    """Held while the result is referenced, and never beyond the life of the process, which may take it repeatedly."""
    if not study.folder.is_dir():
        raise Refusal(
            f"There is no folder {study.folder}. Correct the name or {STUDY_VARIABLE}, or run `anchorline init`."
        )
    lock = FileLock(study.work.resolve() / "build.lock", thread_local=False, is_singleton=True)
    try:
        study.work.mkdir(exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise StudyBusy(f"Another command is already running on {study.folder}. Try again when it has ended.") from None
    except PermissionError as error:
        raise Refusal(f"{error.filename} cannot be written. Build as a user who may write to {study.folder}.") from None
    return lock
