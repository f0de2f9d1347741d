"""The folders under published/. Each change that a reader can see is one rename."""

import os
import shutil
from pathlib import Path

from anchorline.refusal import Refusal
from anchorline.study import Study


def releases(study: Study) -> Path:
    return study.published / "releases"


def staging(study: Study) -> Path:
    # Beside the releases, because a rename cannot cross file systems.
    return study.published / ".staging"


def newest_release(study: Study) -> Path | None:
    """What `latest` points to, or would if the last build had not been killed just before it switched."""
    folders = [folder for folder in releases(study).glob("[0-9]*") if folder.name.isdigit()]
    if study.latest.is_symlink() and not study.latest.exists():
        raise Refusal(
            f"{study.latest} points to {study.latest.readlink()}, which is gone, and final figures are carried forward "
            "from it. Restore that folder, or delete the link to go on from the releases that are left."
        )
    return max(folders, key=lambda folder: int(folder.name), default=study.latest if study.latest.exists() else None)


def open_staging(study: Study) -> Path:
    discard_staging(study)
    staging(study).mkdir(parents=True)
    return staging(study)


def discard_staging(study: Study) -> None:
    shutil.rmtree(staging(study), ignore_errors=True)


def commit_staging(study: Study, release_id: str) -> None:
    for path in staging(study).iterdir():
        _flush(path)
        path.chmod(path.stat().st_mode & ~0o222)
    _flush(staging(study))
    releases(study).mkdir(exist_ok=True)
    staging(study).rename(releases(study) / release_id)
    _flush(releases(study))


def point_latest_at_newest(study: Study) -> None:
    newest = newest_release(study)
    if newest is None or newest.resolve() == study.latest.resolve():
        return
    link = open_staging(study) / "latest"
    link.symlink_to(newest.relative_to(study.published), target_is_directory=True)
    if study.latest.is_dir() and not study.latest.is_symlink():
        # A copy of the study that followed links has a real folder here.
        study.latest.rename(link.with_name("copied"))
    link.replace(study.latest)
    _flush(study.published)
    discard_staging(study)


def _flush(path: Path) -> None:
    """Without this, a power cut could keep a rename and lose the bytes behind it."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
