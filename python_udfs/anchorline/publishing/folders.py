"""The folders under published/. Each change that a reader can see is one rename."""

import os
import shutil
from pathlib import Path

from anchorline.refusal import Refusal
from anchorline.study import Study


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
    shutil.rmtree(staging(parent), ignore_errors=True)


def commit(staged: Path, target: Path) -> None:
    for path in [*staged.rglob("*"), staged]:
        _flush(path)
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
    try:
        (folder / path.name).hardlink_to(path)
    except OSError:  # as between file systems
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
    if newest is not None and newest.resolve() != study.latest.resolve():
        link = open_staging(study.published) / "latest"
        link.symlink_to(newest.relative_to(study.published), target_is_directory=True)
        if study.latest.is_dir() and not study.latest.is_symlink():
            # A copy of the study that followed links has a real folder here.
            study.latest.rename(link.with_name("copied"))
        link.replace(study.latest)
        _flush(study.published)
    discard_staging(study.published)


def staging(parent: Path) -> Path:
    return parent / ".staging"


def _flush(path: Path) -> None:
    """Without this, a power cut could keep a rename and lose the bytes behind it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
