"""Which files there are under exports/, and where each is staged once read."""

import hashlib
import os
import re
import secrets
import shutil
from pathlib import Path

from anchorline.settings.schema import Settings
from anchorline.study import Study

_HIDDEN_OR_LOCK = re.compile(r"\..*|~\$.*|.*~|#.*#|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
TABLE = "anchorline_responses"  # what messages call a dbt project's response table
_READING_SETTINGS = {
    "codes",
    "columns",
    "encoding",
    "groups",
    "ignore",
    "path_pattern",
    "registers",
    "replicates",
    "series",
}


def export_files(study: Study) -> dict[str, Path]:
    """By the names that messages give them."""
    names = {path: os.fsencode(path.relative_to(study.folder).as_posix()) for path in _files(study.exports)}
    return {name.decode(errors="backslashreplace"): path for path, name in names.items()}


def state_of(path: Path) -> str:
    if not os.path.lexists(path):
        return repr(os.fsencode(path))
    status = path.stat() if path.exists() else path.lstat()
    return repr((os.fsencode(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def claim_staging(study: Study, settings: Settings, states: list[str]) -> dict[str, str]:
    """A folder for the parts of each export, which stands while its state and the settings that shape reading do.

    A folder that was deleted comes back under another name, so that its export is read again.
    """
    staging = study.work / "staged"
    staging.mkdir(parents=True, exist_ok=True)
    unclaimed = {folder.name.partition("-")[0]: folder for folder in staging.iterdir()}
    reading = settings.model_dump_json(include=_READING_SETTINGS)
    claimed = {}
    for state in states:
        key = hashlib.sha256((state + reading).encode()).hexdigest()[:24]
        claimed[state] = unclaimed.pop(key, staging / f"{key}-{secrets.token_hex(4)}")
        claimed[state].mkdir(exist_ok=True)
    for folder in unclaimed.values():
        shutil.rmtree(folder, ignore_errors=True)
    return {state: str(folder) for state, folder in claimed.items()}


def _files(exports: Path) -> list[Path]:
    files: list[Path] = []
    seen = set()

    def list_for_refusal(unlistable: OSError) -> None:
        files.append(Path(unlistable.filename))

    for folder, folders, names in os.walk(exports, onerror=list_for_refusal, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _HIDDEN_OR_LOCK.fullmatch(name))
        files += [Path(folder, name) for name in names if not _HIDDEN_OR_LOCK.fullmatch(name)]
    return sorted(files) if exports.is_dir() else []
