"""One cohort's pupils, gathered from its parts, with each cell recoded as SQL has classified its text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anchorline.exports.part import Part
from anchorline.exports.pivot import check_size
from anchorline.exports.problems import Problem, cell_problem
from anchorline.exports.sheet import Column, Indices, Mask, first_rows

# The characters of cells. A score is ZERO + score.
BLANK, NOT_ADMINISTERED, NOT_REACHED, ZERO = b" #.0"

Recoding = Mapping[str, tuple[str, Mapping[str, str]]]  # a part's own name: the item, and each text's character


@dataclass(frozen=True)
class Pupils:
    sources: Column
    lines: Indices
    named: dict[str, Column]
    groups: dict[str, Column]
    replicates: dict[str, Column]
    items: list[str]
    cells: NDArray[np.uint8]  # (items, pupils)
    problems: list[Problem] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Indices) -> Pupils:
        def chosen(columns: dict[str, Column]) -> dict[str, Column]:
            return {name: column[rows] for name, column in columns.items()}

        named, groups, replicates = map(chosen, (self.named, self.groups, self.replicates))
        cells = self.cells.take(rows, axis=1)
        return Pupils(self.sources[rows], self.lines[rows], named, groups, replicates, self.items, cells, self.problems)

    def report(self, kind: str, header: str, column: Column, is_bad: Mask, remedy: str) -> None:
        if is_bad.any():
            row = is_bad.argmax()
            source, line = self.sources.text(row), self.lines[row]
            self.problems.append(cell_problem(kind, source, line, header, column.text(row), is_bad.sum(), remedy))


def gather(parts: Sequence[Part], recodings: Sequence[Recoding]) -> Pupils:
    """A row for each pupil, with a pupil_id whether or not the files have one."""
    sizes = [len(part.lines) for part in parts]
    items = sorted({item for recoding in recodings for item, _ in recoding.values()})
    check_size(sum(sizes), len(items))

    def joined(sections: Sequence[dict[str, Column]]) -> dict[str, Column]:
        return {
            name: Column.joined([s.get(name) or Column.constant("", n) for s, n in zip(sections, sizes, strict=True)])
            for name in sorted({name for section in sections for name in section})
        }

    pupils = Pupils(
        Column.joined([Column.constant(part.source, len(part.lines)) for part in parts]),
        np.concatenate([part.lines for part in parts]),
        joined([part.named | {"pupil_id": part.named.get("pupil_id") or _row_ids(part)} for part in parts]),
        joined([part.groups for part in parts]),
        joined([part.replicates for part in parts]),
        items,
        np.full((len(items), sum(sizes)), BLANK, np.uint8),
    )
    blocks = np.split(pupils.cells, np.cumsum(sizes)[:-1], axis=1)
    for part, recoding, block in zip(parts, recodings, blocks, strict=True):
        _recode(part, recoding, dict(zip(items, block, strict=True)), pupils.problems)
    return _one_row_each(pupils, np.repeat([part.is_long for part in parts], sizes))


def _row_ids(part: Part) -> Column:
    lines = pa.array(part.lines).cast(pa.string())
    return Column(pc.binary_join_element_wise(part.source, lines, ":"), np.arange(len(lines), dtype=np.int32))


def _recode(part: Part, recoding: Recoding, cells: Mapping[str, NDArray[np.uint8]], problems: list[Problem]) -> None:
    written: dict[str, str] = {}
    for own_name, (item, characters) in sorted(recoding.items()):
        column = part.items[own_name]
        table = "".join(characters.get(text, chr(BLANK)) for text in column.texts.to_pylist()).ljust(256)
        recoded = np.frombuffer(column.codes.tobytes().translate(table.encode()), np.uint8)
        if item in written and (is_twice := (recoded >= ZERO) & (cells[item] >= ZERO)).any():
            row = is_twice.argmax()
            remedy = f"is a second score, since items.csv makes this the same item as {written[item]}. Check `same_as`."
            problems.append(
                cell_problem(
                    "same_as", part.source, part.lines[row], own_name, column.text(row), is_twice.sum(), remedy
                )
            )
        np.maximum(cells[item], recoded, out=cells[item])
        written[item] = own_name


def _one_row_each(pupils: Pupils, is_long: Mask) -> Pupils:
    """A pupil's responses may be spread over long files. Any other pupil who comes twice is a problem."""
    ids = pupils.named["pupil_id"]
    remedy = "is not an id. Give every pupil one, and remove rows that are not pupils."
    pupils.report("pupil_id", "pupil_id", ids, ids.is_blank, remedy)
    if len(ids.texts) == len(pupils):
        return pupils
    first = first_rows(ids.codes, len(ids.texts))[ids.codes]
    is_first = (first == np.arange(len(pupils))) | ids.is_blank
    again = np.flatnonzero(~is_first)
    is_twice = ~is_first & ~(is_long & is_long[first])
    for row in pupils.cells:
        filled = np.flatnonzero(row != BLANK)
        is_twice |= ~is_first & (np.bincount(first[filled], minlength=len(row))[first] > 1)
        np.maximum.at(row, first[again], row[again])
    for source in np.unique(pupils.sources.codes[is_twice]):
        in_source = is_twice & (pupils.sources.codes == source)
        earlier = first[in_source.argmax()]
        remedy = (
            f"is also on line {pupils.lines[earlier]} of {pupils.sources.text(earlier)}. "
            "A pupil may be in a series and year only once: remove the duplicate rows or file."
        )
        pupils.report("duplicate", "pupil_id", ids, in_source, remedy)

    def merged(columns: dict[str, Column]) -> dict[str, Column]:
        filled_in = {}
        for name, column in columns.items():
            filled_in[name], differs = column.one_for_each(first, np.arange(len(pupils)))
            remedy = "differs from this pupil's value in another file. Give each pupil one value."
            pupils.report("conflict", name, column, differs & ~is_twice, remedy)
        return filled_in

    whole = replace(
        pupils, named=merged(pupils.named), groups=merged(pupils.groups), replicates=merged(pupils.replicates)
    )
    return whole[np.flatnonzero(is_first)]
