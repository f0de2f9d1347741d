"""The folders under published/. Each change that a reader can see is one rename, or two on Windows."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from anchorline.refusal import Refusal
from anchorline.study import RELEASE_NOTE, Study

IS_WINDOWS = os.name == "nt"


def releases(study: Study) -> Path:
    return study.published / "releases"


def numbered(parent: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder for folder in parent.glob("[0-9]*") if folder.name.isdigit()), key=lambda f: int(f.name))


def newest_release(study: Study) -> Path | None:
    """What `latest` points to, or would if the last command had not been killed just before it switched."""
    if study.latest.is_symlink() and not study.latest.exists():
        raise Refusal(
            f"{study.latest} points to {study.latest.readlink()}, which is gone, and final figures are carried forward "
            "from it. Restore that folder, or delete the link to go on from the releases that are left."
        )
    return next(reversed(numbered(releases(study))), study.latest if study.latest.exists() else None)


def open_staging(parent: Path) -> Path:
    """An empty folder in `parent`, because a rename cannot cross file systems."""
    discard_staging(parent)
    staging(parent).mkdir(parents=True)
    return staging(parent)


def discard_staging(parent: Path) -> None:
    if IS_WINDOWS:  # which does not delete a read-only file
        for path in filter(Path.is_file, staging(parent).rglob("*")):
            path.chmod(0o600)
    shutil.rmtree(staging(parent), ignore_errors=True)


def commit(staged: Path, target: Path) -> None:
    _flush(*staged.rglob("*"), staged)
    target.parent.mkdir(exist_ok=True)
    staged.rename(target)
    _flush(target.parent)


def remove(folder: Path, parent: Path) -> None:
    """Whole or not at all."""
    if folder.exists():
        folder.rename(open_staging(parent) / "removed")
        discard_staging(parent)


def share(path: Path, folder: Path) -> None:
    """Makes a file read-only, and puts it in the folder too. A release can run to gigabytes."""
    if (mode := path.stat().st_mode) & 0o222:
        path.chmod(mode & ~0o222)
    # On Windows, deleting one link would make the others writable.
    if not IS_WINDOWS:
        with suppress(OSError):  # as between file systems
            return (folder / path.name).hardlink_to(path)
    shutil.copy(path, folder)


def add_release(study: Study, files: Path, release_id: str) -> None:
    staged = open_staging(study.published)
    try:
        for path in files.iterdir():
            share(path, staged)
        commit(staged, releases(study) / release_id)
    finally:
        discard_staging(study.published)


def point_latest_at_newest(study: Study) -> None:
    newest = newest_release(study)
    if newest and newest != study.latest and newest.name != study.latest_id:
        staged = open_staging(study.published) / "latest"
        if IS_WINDOWS:  # A symbolic link needs a privilege, and a junction would not move with the study.
            (shutil.copytree(newest, staged) / RELEASE_NOTE).write_text(newest.name)
            _flush(*staged.iterdir())
        else:
            staged.symlink_to(newest.relative_to(study.published))
        # A copy of the study that followed links has a real folder here too.
        if study.latest.is_dir() and (IS_WINDOWS or not study.latest.is_symlink()):
            study.latest.rename(staged.with_name("replaced"))
        staged.replace(study.latest)
        _flush(study.published)
    discard_staging(study.published)


def staging(parent: Path) -> Path:
    return parent / ".staging"


def _flush(*paths: Path) -> None:
    """Without this, a power cut could keep a rename and lose the bytes behind it."""
    for path in paths:
        if not IS_WINDOWS:
            _sync(path, os.O_RDONLY)
        elif path.is_file():  # Windows flushes only a file, and only one that is open for writing.
            mode = path.stat().st_mode
            path.chmod(0o600)
            _sync(path, os.O_RDWR)
            path.chmod(mode)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
