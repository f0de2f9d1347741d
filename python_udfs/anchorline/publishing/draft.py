"""What a draft was made from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

_RECORD = "draft.json"


@dataclass(frozen=True)
class Draft:
    """The row of the model `release`. Signing adds the last two."""

    release_id: str
    is_due: bool
    base: str
    input_key: str
    data_key: str
    work_key: str
    reason: str | None
    format_version: int
    settings: str
    files: dict[str, str | None]  # each input's SHA-256, or None for a file that is passed over
    incomplete_years: list[str]
    is_automatic: bool
    signed_by: str | None = None
    embargo_ends: str | None = None

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls(**json.loads((folder / _RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, folder: Path) -> None:
        (folder / _RECORD).write_text(json.dumps(asdict(self), indent=1), "utf-8")
