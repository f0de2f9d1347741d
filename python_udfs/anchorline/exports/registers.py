"""Files that add background columns. Each year's rows are staged apart, and joined as a cohort is packed."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports import formats
from anchorline.exports.cohorts import occasion_of, year_of
from anchorline.exports.formulas import check_formulas
from anchorline.exports.header import tidied
from anchorline.exports.layout import Layout, find_layout, known_headers
from anchorline.exports.part import Part
from anchorline.exports.pivot import background_of
from anchorline.exports.problems import Unreadable, cell_problem
from anchorline.exports.pupils import Pupils
from anchorline.exports.read import Contents
from anchorline.exports.sheet import Column, Sheet, combinations, rows_by_number
from anchorline.settings.names import header_key, series_label
from anchorline.settings.schema import COHORT_COLUMNS, Register, SeriesSettings, Settings


def read_register(path: Path, register: Register, settings: Settings, staged: Path) -> Contents:
    contents = Contents()
    try:
        contents.fingerprint = formats.fingerprint(path)
        known = known_headers(settings) | set(map(header_key, register.by))
        (sheet, *others), contents.passed_over = formats.read_sheets(path, register.file, known, settings.encoding)
        if others:
            raise Unreadable(" has several tables. Put all of the register's rows on one sheet.")
        contents.headers = (sheet := tidied(sheet)).headers
        _stage(sheet, settings.join_columns(register), settings, staged, contents)
    except Unreadable as unreadable:
        contents.problems.append(unreadable.problem(register.file))
    return contents


def _stage(sheet: Sheet, by: list[str], settings: Settings, staged: Path, contents: Contents) -> None:
    layouts = [find_layout(sheet.headers, variant) for variant in settings.variants]
    named, groups, replicates = (
        {name: place for layout in layouts for name, place in getattr(layout, section).items()}
        for section in ("named", "groups", "replicates")
    )
    if lacking := [name for name in by if name not in named]:
        raise Unreadable(f" has no column {lacking[0]} to be joined by. Add it, or correct `registers`.")
    check_formulas(sheet, layout := Layout(named, groups, replicates, []))
    whole = background_of(sheet, layout)
    for name in set(by) & set(COHORT_COLUMNS):
        whole[0][name] = sheet.labels(named[name], keeps_numbers=True).mapped(
            year_of if name == "year" else series_label
        )
    if "occasion" in by:
        occasions = whole[0]["occasion"].mapped(occasion_of)
        words = dict(zip("01" if occasions.is_in(["0"]).any() else "12", ("pre", "post"), strict=True))
        whole[0]["occasion"] = occasions.mapped(lambda text: words.get(text, text))
    years = whole[0].pop("year", Column.constant("", len(sheet.lines))).compacted()
    if "year" in by and years.is_blank.any():
        raise Unreadable(f", line {sheet.lines[years.is_blank.argmax()]} has no year. Write it as 2014 or 2014/15.")

    for year, rows in zip(years.texts.to_pylist(), rows_by_number(years.codes, len(years.texts)), strict=False):
        sections = [{name: column[rows].compacted() for name, column in section.items()} for section in whole]
        part = Part(sheet.source, False, sheet.lines[rows], sections[0], sections[1], sections[2], {})
        _check_repeats(part, [name for name in by if name != "year"], contents)
        part.write(path := staged / f"year{year}.arrow")
        own = {"year": int(year) if year else None, "staged": str(path), "fingerprint": formats.fingerprint(path)}
        contents.slices.append(own)


def _check_repeats(part: Part, by: list[str], contents: Contents) -> None:
    keys = [_key((part.groups | part.named)[name], name) for name in by]
    numbers, firsts = combinations(keys, len(part.lines))
    is_again = (firsts[numbers] != np.arange(len(numbers))) & ~np.any([key.is_blank for key in keys], axis=0)
    if not is_again.any():
        return
    contents.passed_over.append(f"{part.source}, line {part.lines[is_again.argmax()]} and any other repeat of a row")
    for name, column in (part.named | part.groups | part.replicates).items():
        folded = _key(column, name)
        if (differs := is_again & (folded.codes != folded.codes[firsts[numbers]])).any():
            row = differs.argmax()
            remedy = (
                f"differs from line {part.lines[firsts[numbers[row]]]}, which is a duplicate in {' and '.join(by)}. "
                "Keep one row, or add the column that tells them apart to `by`."
            )
            place = part.source, part.lines[row], name, column.text(row), differs.sum()
            contents.problems.append(cell_problem("register", *place, remedy))
            return


def _key(column: Column, name: str) -> Column:
    return column if name == "pupil_id" else column.with_texts(pc.utf8_lower(column.texts))


def join_registers(
    pupils: Pupils, cohort: Mapping[str, str], staged: Mapping[str, str], settings: SeriesSettings
) -> tuple[Pupils, list[dict[str, Any]]]:
    """`staged` is the cohort's slice of each file that has one. Also says how many pupils each register lacks."""
    matches = []
    for register in settings.registers:
        by, rows = [name for name in settings.join_columns(register) if name != "year"], np.full(len(pupils), -1)
        known = (
            pupils.groups | pupils.named | {name: Column.constant(text, len(pupils)) for name, text in cohort.items()}
        )
        own = _joined([_key(known.get(name) or Column.constant("", len(pupils)), name) for name in by], len(pupils))
        if register.file in staged:
            part = Part.read(Path(staged[register.file]))
            theirs = _joined([_key((part.groups | part.named)[name], name) for name in by], len(part.lines))
            places = pc.index_in(theirs.texts, own.texts).fill_null(-1).to_numpy()[theirs.codes]
            found = np.full(len(own.texts) + 1, -1)
            found[places] = np.arange(len(places))
            rows = np.where(own.is_blank, -1, found[own.codes])
            pupils = _with_columns(pupils, part, rows, by, settings)
        example = own.text(rows.argmin()).strip().replace("\t", ", ") if len(rows) else ""
        lacking = {"unmatched_count": np.count_nonzero(rows < 0), "example": example, "is_partial": register.partial}
        matches.append({"file": register.file, "columns": ", ".join(register.by)} | lacking)
    return pupils, matches


def _joined(columns: list[Column], row_count: int) -> Column:
    """Blank where any is."""
    if len(columns) == 1:
        return columns[0]
    numbers, firsts = combinations(columns, row_count)
    texts = [pc.if_else(own[firsts].is_blank, None, own.texts.take(own.codes[firsts])) for own in columns]
    return Column.of(pc.binary_join_element_wise(*texts, pa.repeat(" ", len(firsts)), "\t").fill_null(""))[numbers]


def _with_columns(pupils: Pupils, part: Part, rows: np.ndarray, by: list[str], settings: SeriesSettings) -> Pupils:
    def added(own: dict[str, Column], theirs: dict[str, Column]) -> dict[str, Column]:
        columns = dict(own)
        for name in sorted(theirs.keys() - {*COHORT_COLUMNS, "pupil_id"} - (set(by) & set(own))):
            new = Column.joined([theirs[name], Column.constant("", 1)])[rows].compacted()
            if name in own:
                owners = np.tile(np.arange(len(rows)), 2)
                new, differs = Column.joined([own[name], new]).one_for_each(owners, owners[: len(rows)])
                remedy = f"differs from this pupil's value in {part.source}. Correct one, or remove one of the columns."
                pupils.report("conflict", name, own[name], differs[len(rows) :], remedy)
            columns[name] = new
        return dict(sorted(columns.items()))

    groups = {name: column for name, column in part.groups.items() if name in ("gender", *settings.group_columns)}
    named, replicates = added(pupils.named, part.named), added(pupils.replicates, part.replicates)
    return replace(pupils, named=named, groups=added(pupils.groups, groups), replicates=replicates)
