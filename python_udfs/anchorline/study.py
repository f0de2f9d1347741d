"""Where things are in a study folder."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from anchorline.refusal import Refusal

STUDY_VARIABLE = "ANCHORLINE_STUDY"
REVISE_VARIABLE = "ANCHORLINE_REVISE"
RELEASE_NOTE = "release.txt"  # names the release, where `latest` is a copy and not a link


@dataclass(frozen=True)
class Study:
    folder: Path

    @classmethod
    def from_environment(cls) -> Study:
        if STUDY_VARIABLE not in os.environ:
            raise Refusal(f"No study is named. Give its folder as the plugin's `study`, or in {STUDY_VARIABLE}.")
        return cls(Path(os.environ[STUDY_VARIABLE]).absolute())

    @property
    def exports(self) -> Path:
        return self.folder / "exports"

    @property
    def settings(self) -> Path:
        return self.folder / "anchorline.yml"

    @property
    def work(self) -> Path:
        return self.folder / "work"

    @property
    def warehouse(self) -> Path:
        return self.work / "warehouse.duckdb"

    @property
    def outcome(self) -> Path:
        """Where the last model of a build leaves what it did, for the command."""
        return self.work / "outcome.json"

    @property
    def draft(self) -> Path:
        return self.folder / "draft"

    @property
    def ledger(self) -> Path:
        return self.folder / "ledger"

    @property
    def published(self) -> Path:
        return self.folder / "published"

    @property
    def latest(self) -> Path:
        return self.published / "latest"

    @property
    def latest_id(self) -> str | None:
        if self.latest.is_symlink():
            return self.latest.resolve().name
        return (self.latest / RELEASE_NOTE).read_text() if (self.latest / RELEASE_NOTE).exists() else None
