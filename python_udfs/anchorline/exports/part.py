"""A part is one cohort's pupils in one sheet, a row each. It is staged in work/ so that a file is read only once."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from anchorline.exports.sheet import Column, Indices

NO_ROW = "\0"  # the text of an item for which a long file has no row
_SECTIONS = ("named", "groups", "replicates", "items")


@dataclass(frozen=True)
class Answers:
    """A long file's rows, where each pupil has few of the items."""

    pupils: Indices
    items: Column
    texts: Column


@dataclass(frozen=True)
class Part:
    source: str
    is_long: bool
    lines: Indices  # (pupils,)
    named: dict[str, Column]  # pupil_id, form, exempt, weight and cluster, where the file has them
    groups: dict[str, Column]
    replicates: dict[str, Column]
    items: dict[str, Column]
    answers: Answers | None = None  # in place of `items`

    def write(self, path: Path) -> None:
        columns = {f"{section}:{name}": own for section in _SECTIONS for name, own in getattr(self, section).items()}
        _write(path, self.lines, columns, {"source": self.source, "layout": "long" if self.is_long else "wide"})
        if answers := self.answers:
            _write(path.with_suffix(".answers"), answers.pupils, {"items": answers.items, "texts": answers.texts}, {})

    @classmethod
    def read(cls, path: Path) -> Part:
        lines, columns, about = _read(path)
        sections: dict[str, Any] = {section: {} for section in _SECTIONS}
        for label, column in columns.items():
            section, _, name = label.partition(":")
            sections[section][name] = column
        if path.with_suffix(".answers").exists():
            pupils, columns, _ = _read(path.with_suffix(".answers"))
            sections["answers"] = Answers(pupils, **columns)
        return cls(about[b"source"].decode(), about[b"layout"] == b"long", lines, **sections)


def _write(path: Path, numbers: Indices, columns: dict[str, Column], about: dict[str, str]) -> None:
    arrays = {name: pa.DictionaryArray.from_arrays(own.codes, own.texts, safe=False) for name, own in columns.items()}
    batch = pa.record_batch({"number": numbers} | arrays, metadata=about)
    with pa.ipc.new_file(path, batch.schema) as writer:
        writer.write(batch)


def _read(path: Path) -> tuple[Indices, dict[str, Column], dict[bytes, bytes]]:
    with pa.OSFile(str(path)) as file:
        batch = pa.ipc.open_file(file).get_batch(0)
    arrays = zip(batch.schema.names[1:], batch.columns[1:], strict=True)
    columns = {name: Column(array.dictionary, array.indices.to_numpy()) for name, array in arrays}
    return batch.column(0).to_numpy(), columns, batch.schema.metadata
