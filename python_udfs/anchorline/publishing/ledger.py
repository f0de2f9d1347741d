"""ledger/: a private folder for each release.

A release is committed by the one rename that adds its folder here, and only then copied to published/. So nothing is
ever public that the ledger does not know of, and whatever a kill leaves can be finished.
"""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from anchorline.publishing import folders
from anchorline.study import Study

OUTBOX = "release"  # an entry's public files, until they are in published/
_RECORD = "record.json"


@dataclass(frozen=True)
class Entry:
    release_id: str
    released_at: str
    input_key: str | None = None  # of the exports, settings and code
    data_key: str | None = None  # of the exports and settings
    work_key: str | None = None
    files: dict[str, str | None] = field(default_factory=dict)  # each input's SHA-256
    format_1_files: dict[str, dict[str, str]] = field(default_factory=dict)  # those of earlier releases
    tables: list[str] = field(default_factory=list)  # those of models/ledger; a withdrawal changes none
    withdraws: list[str] = field(default_factory=list)
    is_recorded: bool = True  # false for a withdrawal back to a release that was not in the ledger


def entries(study: Study) -> list[Entry]:
    """Oldest first, without any that cannot be read."""
    found = []
    for folder in folders.numbered(study.ledger):
        try:
            found.append(Entry(**json.loads((folder / _RECORD).read_bytes())))
        except (OSError, ValueError, TypeError):
            continue
    return found


def tables(study: Study) -> dict[str, Path] | None:
    """The newest, which hold all that earlier ones did. None if they are damaged."""
    newest = next((entry for entry in reversed(entries(study)) if entry.tables), None)
    paths = {name: study.ledger / newest.release_id / f"{name}.parquet" for name in newest.tables} if newest else {}
    try:
        for path in paths.values():
            row_count(path)
    except (OSError, pa.ArrowException):
        return None
    return paths


def row_count(path: Path) -> int:
    with path.open("rb") as file:
        return int(parquet.read_metadata(file).num_rows)


def open_entry(study: Study) -> Path:
    study.ledger.mkdir(mode=0o770, exist_ok=True)
    staged = folders.open_staging(study.ledger)
    (staged / OUTBOX).mkdir()
    return staged


def commit_entry(study: Study, staged: Path, entry: Entry) -> None:
    (staged / _RECORD).write_text(json.dumps(asdict(entry), indent=1), "utf-8")
    folders.commit(staged, study.ledger / entry.release_id)


def catch_up(study: Study) -> None:
    """Brings published/ up to the ledger."""
    known, releases = entries(study), folders.releases(study)
    for entry in known:
        outbox = study.ledger / entry.release_id / OUTBOX
        if outbox.exists() and not (releases / entry.release_id).exists():
            folders.add_release(study, outbox, entry.release_id)
        folders.remove(outbox, study.ledger)
    folders.point_latest_at_newest(study)

    for release_id in (each for entry in known for each in entry.withdraws if (releases / each).exists()):
        if not (kept := study.ledger / "withdrawn" / release_id).exists():
            staged = folders.open_staging(study.ledger)
            folders.commit(shutil.copytree(releases / release_id, staged, dirs_exist_ok=True), kept)
        folders.remove(releases / release_id, study.published)
    for entry in [entry for entry in known if entry.tables][:-1]:
        for name in entry.tables:
            (study.ledger / entry.release_id / f"{name}.parquet").unlink(missing_ok=True)
    folders.discard_staging(study.ledger)
