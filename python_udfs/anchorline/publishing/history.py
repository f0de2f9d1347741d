"""What earlier builds released. It is read from Parquet, because a reader can lock trends.duckdb."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from anchorline import project
from anchorline.publishing import folders
from anchorline.publishing.tables import DICTIONARY, read_dictionary
from anchorline.refusal import Refusal
from anchorline.study import REVISE_VARIABLE, Study

# Rises when a table or column is removed or changes its meaning.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Plan:
    release_id: str  # the release of these inputs, whether it is due or already out
    is_due: bool
    work_key: str  # the same before and after that release is written
    reason: str | None
    format_version: int
    versions: str


def plan_release(study: Study, input_key: str) -> Plan:
    earlier = _records(study)
    is_due = not earlier or earlier[-1]["input_key"] != input_key
    if not is_due:
        earlier.pop()
    release_id = f"{len(earlier) + 1:05}"
    reason = os.environ.get(REVISE_VARIABLE, "").strip() or None
    work_key = hashlib.sha256(repr((input_key, reason, earlier[-1:])).encode()).hexdigest()[:16]
    return Plan(release_id, is_due, work_key, reason, FORMAT_VERSION, json.dumps(project.versions()))


def released_file(study: Study, table: str) -> Path | None:
    folder = folders.newest_release(study)
    if folder is None:
        return None
    path = folder / DICTIONARY
    try:
        # A table that is newer than the release has no file, and is not listed either.
        if table not in [listed.name for listed in read_dictionary(folder)]:
            return None
        path = folder / f"{table}.parquet"
        with path.open("rb") as file:
            parquet.read_metadata(file)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise Refusal(
            f"{path} is missing or damaged, and figures are carried forward from it. Restore it from a backup."
        ) from error
    return path


def _records(study: Study) -> list[dict[str, Any]]:
    path = released_file(study, "releases")
    if path is None:
        return []
    with parquet.ParquetFile(path) as file:
        table = file.read(["release_id", "input_key", "format_version", "released_at"])
    records = sorted(table.to_pylist(), key=lambda record: int(record["release_id"]))
    if (version := records[-1]["format_version"]) > FORMAT_VERSION:
        raise Refusal(
            f"{path.parent} has format version {version}, and this installation knows only up to {FORMAT_VERSION}. "
            "Upgrade Anchorline."
        )
    return records
