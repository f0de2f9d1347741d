"""One cohort's pupils, gathered from its parts, with each cell recoded as SQL has classified its text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports.cells import Cells, Recoding, merged, of_pupils, recode
from anchorline.exports.part import Part
from anchorline.exports.problems import Problem, cell_problem
from anchorline.exports.sheet import Column, Indices, Mask, first_rows


@dataclass(frozen=True)
class Pupils:
    sources: Column
    lines: Indices
    named: dict[str, Column]
    groups: dict[str, Column]
    replicates: dict[str, Column]
    items: list[str]
    cells: Cells
    problems: list[Problem] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Indices) -> Pupils:
        def chosen(columns: dict[str, Column]) -> dict[str, Column]:
            return {name: column[rows] for name, column in columns.items()}

        named, groups, replicates = map(chosen, (self.named, self.groups, self.replicates))
        cells = of_pupils(self.cells, rows)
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
    problems: list[Problem] = []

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
        recode(parts, recodings, items, problems),
        problems,
    )
    return _one_row_each(pupils, np.repeat([part.is_long for part in parts], sizes))


def _row_ids(part: Part) -> Column:
    lines = pa.array(part.lines).cast(pa.string())
    return Column(pc.binary_join_element_wise(part.source, lines, ":"), np.arange(len(lines), dtype=np.int32))


def _one_row_each(pupils: Pupils, is_long: Mask) -> Pupils:
    """A pupil's responses may be spread over long files. Any other pupil who comes twice is a problem."""
    ids = pupils.named["pupil_id"]
    remedy = "is not an id. Give every pupil one, and remove rows that are not pupils."
    pupils.report("pupil_id", "pupil_id", ids, ids.is_blank, remedy)
    if len(ids.texts) == len(pupils):
        return pupils
    first = first_rows(ids.codes, len(ids.texts))[ids.codes]
    is_first = (first == np.arange(len(pupils))) | ids.is_blank
    cells, has_item_twice = merged(pupils.cells, np.where(is_first, np.arange(len(pupils)), first))
    is_twice = ~is_first & (~(is_long & is_long[first]) | has_item_twice[first])
    for source in np.unique(pupils.sources.codes[is_twice]):
        in_source = is_twice & (pupils.sources.codes == source)
        earlier = first[in_source.argmax()]
        remedy = (
            f"is also on line {pupils.lines[earlier]} of {pupils.sources.text(earlier)}. "
            "A pupil may be in a series and year only once: remove the duplicate rows or file."
        )
        pupils.report("duplicate", "pupil_id", ids, in_source, remedy)

    def agreed(columns: dict[str, Column]) -> dict[str, Column]:
        filled_in = {}
        for name, column in columns.items():
            filled_in[name], differs = column.one_for_each(first, np.arange(len(pupils)))
            remedy = "differs from this pupil's value in another file. Give each pupil one value."
            pupils.report("conflict", name, column, differs & ~is_twice, remedy)
        return filled_in

    named, groups, replicates = map(agreed, (pupils.named, pupils.groups, pupils.replicates))
    whole = replace(pupils, named=named, groups=groups, replicates=replicates, cells=cells)
    return whole[np.flatnonzero(is_first)]
