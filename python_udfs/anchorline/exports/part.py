"""A part is one cohort's pupils in one sheet, a row each. It is staged in work/ so that a file is read only once."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from anchorline.exports.sheet import Column, Indices

_SECTIONS = ("named", "groups", "replicates", "items")


@dataclass(frozen=True)
class Part:
    source: str
    is_long: bool
    lines: Indices  # (pupils,)
    named: dict[str, Column]  # pupil_id, form, exempt, weight and cluster, where the file has them
    groups: dict[str, Column]
    replicates: dict[str, Column]
    items: dict[str, Column]

    def write(self, path: Path) -> None:
        arrays = {
            f"{section}:{name}": pa.DictionaryArray.from_arrays(column.codes, column.texts, safe=False)
            for section in _SECTIONS
            for name, column in getattr(self, section).items()
        }
        about = {"source": self.source, "layout": "long" if self.is_long else "wide"}
        batch = pa.record_batch({"line": self.lines} | arrays, metadata=about)
        with pa.ipc.new_file(path, batch.schema) as writer:
            writer.write(batch)

    @classmethod
    def read(cls, path: Path) -> Part:
        with pa.OSFile(str(path)) as file:
            batch = pa.ipc.open_file(file).get_batch(0)
        sections: dict[str, dict[str, Column]] = {section: {} for section in _SECTIONS}
        for label, array in zip(batch.schema.names[1:], batch.columns[1:], strict=True):
            section, _, name = label.partition(":")
            sections[section][name] = Column(array.dictionary, array.indices.to_numpy())
        about = batch.schema.metadata
        return cls(about[b"source"].decode(), about[b"layout"] == b"long", batch["line"].to_numpy(), **sections)
