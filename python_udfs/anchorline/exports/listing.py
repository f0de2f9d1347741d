"""Which files there are under exports/, and where each is staged once read."""

import hashlib
import os
import re
import secrets
import shutil
from pathlib import Path
from typing import Any

from anchorline.settings.schema import Settings
from anchorline.study import Study

_HIDDEN_OR_LOCK = re.compile(r"\..*|~\$.*|.*~|#.*#|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
TABLE_COPY = "anchorline_responses"
_READING_SETTINGS = {"columns", "path_pattern", "groups", "ignore", "codes", "replicates", "series"}


def staging_folder(study: Study) -> Path:
    return study.work / "staged"


def place_for_table_copy(study: Study, contents_key: str) -> Path | None:
    """Where another dbt project's response table is to be copied, or None if these contents are there already."""
    path = study.work / TABLE_COPY / f"{contents_key}.parquet"
    if path.exists():
        return None
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir()
    return path


def list_exports(study: Study, settings: Settings, with_table: bool = False) -> list[dict[str, Any]]:
    """Each file's `input_key` names its folder of staged parts, and stands while the file and that folder do."""
    staging = staging_folder(study)
    staging.mkdir(parents=True, exist_ok=True)
    unclaimed = {folder.name.partition("-")[0]: folder for folder in staging.iterdir()}
    reading = settings.model_dump_json(include=_READING_SETTINGS)
    listing = []
    for file, path in export_files(study, with_table).items():
        status = path.stat() if path.exists() else path.lstat()
        place = os.fsencode(path.relative_to(study.folder))
        state = repr((place, status.st_size, status.st_mtime_ns, status.st_ctime_ns, reading))
        key = hashlib.sha256(state.encode()).hexdigest()[:24]
        folder = unclaimed.pop(key, None) or staging / f"{key}-{secrets.token_hex(4)}"
        folder.mkdir(exist_ok=True)
        listing.append({"file": file, "path": place, "bytes": status.st_size, "input_key": folder.name})
    for folder in unclaimed.values():
        shutil.rmtree(folder, ignore_errors=True)
    return listing


def export_files(study: Study, with_table: bool) -> dict[str, Path]:
    """By the names that messages give them."""
    names = {path: os.fsencode(path.relative_to(study.folder).as_posix()) for path in _files(study.exports)}
    files = {name.decode(errors="backslashreplace"): path for path, name in names.items()}
    if with_table:
        (files[TABLE_COPY],) = (study.work / TABLE_COPY).iterdir()
    return files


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
