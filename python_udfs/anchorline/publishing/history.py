"""Where a study's releases stand. They are read from Parquet, because a reader can lock trends.duckdb."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from anchorline import project
from anchorline.publishing import folders, ledger, record
from anchorline.publishing.draft import Draft
from anchorline.publishing.tables import DICTIONARY, FORMAT_VERSION, read_dictionary
from anchorline.refusal import Refusal
from anchorline.study import REVISE_VARIABLE, Study


@dataclass(frozen=True)
class History:
    records: list[record.Row]  # the last release's table `releases`
    entries: list[ledger.Entry]
    entry: ledger.Entry | None  # the last release's
    next_id: str

    @classmethod
    def of(cls, study: Study) -> "History":
        path = released_file(study, "releases")
        records, entries = record.read(path) if path else [], ledger.entries(study)
        if records and (version := records[-1]["format_version"]) > FORMAT_VERSION:
            raise Refusal(
                f"Release {records[-1]['release_id']} has format version {version}, and this installation knows only "
                f"up to {FORMAT_VERSION}. Upgrade Anchorline."
            )
        last = [(row["release_id"], row["released_at"].isoformat()) for row in records[-1:]]
        entry = next((each for each in entries if (each.release_id, each.released_at) in last), None)
        taken = [row["release_id"] for row in records] + [folder.name for folder in folders.numbered(study.ledger)]
        next_id = f"{max(map(int, taken), default=0) + 1:05}"
        return cls(records, entries, entry if ledger.tables(study) is not None else None, next_id)

    @property
    def base(self) -> str:
        """What a draft is made on. Every release changes it."""
        return " ".join([self.next_id, *(row["released_at"].isoformat() for row in self.records[-1:])])

    @property
    def is_unrecorded(self) -> bool:
        return bool(self.records) and not (self.entry and self.entry.is_recorded)

    @property
    def format_1_files(self) -> dict[str, dict[str, str]]:
        return {row["release_id"]: json.loads(row["input_files"]) for row in self.records if row.get("input_files")}

    def require_ledger(self, study: Study) -> None:
        if self.records and self.records[-1]["format_version"] > 1 and not self.entry:
            raise Refusal(
                f"{study.ledger} is missing, damaged or older than release {self.records[-1]['release_id']}. "
                "Without it, a new release could give single pupils away. Restore it from a backup. If there is "
                "none, put the exports back as they were for that release, and start a new ledger: build with "
                f'--revise "the reason" (under plain dbt, set {REVISE_VARIABLE}).'
            )


@dataclass(frozen=True)
class Plan:
    release_id: str  # the release of these inputs, whether it is due or already out
    is_due: bool
    base: str
    work_key: str  # the same before and after that release is written
    reason: str | None
    format_version: int
    versions: str
    is_unrecorded: bool
    unrecorded_files: list[dict[str, object]]  # those that format 1 read last, and the first release to read each
    is_behind: bool  # published/ lacks the ledger's newest release


def plan_release(study: Study, input_key: str) -> Plan:
    history, draft = History.of(study), Draft.read(study.draft)
    reason = os.environ.get(REVISE_VARIABLE, "").strip() or None
    if draft and (draft.input_key, draft.base) == (input_key, history.base):
        reason = reason or draft.reason  # A revision may wait several nights for its signature.
    if not reason:
        history.require_ledger(study)

    entry, standing = history.entry, (ledger.tables(study) or {}).get("ledger_standing")
    is_behind = bool(history.entries) and entry != history.entries[-1] and not history.is_unrecorded
    work_key = hashlib.sha256(repr((input_key, reason, history.base)).encode()).hexdigest()[:16]
    release_id = history.next_id
    ends_standing = reason and standing and ledger.row_count(standing)
    if entry and entry.input_key == input_key and not is_behind and not ends_standing:
        release_id, work_key = entry.release_id, entry.work_key or work_key
    read = history.format_1_files
    first = {file: int(number) for number in reversed(read) for file in read[number]}
    files = [{"file": file, "first_release": first[file]} for file in next(reversed(read.values()), {})]
    is_due, versions = release_id == history.next_id, json.dumps(project.versions())
    return Plan(
        release_id,
        is_due,
        history.base,
        work_key,
        reason,
        FORMAT_VERSION,
        versions,
        history.is_unrecorded,
        files,
        is_behind,
    )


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
        ledger.row_count(path)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise Refusal(
            f"{path} is missing or damaged, and figures are carried forward from it. Restore it from a backup."
        ) from error
    return path
