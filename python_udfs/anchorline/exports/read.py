"""Reads one export, stages its parts, and says what is in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anchorline.exports import formats
from anchorline.exports.cohorts import path_values, split_by_cohort
from anchorline.exports.extras import pupils_only
from anchorline.exports.formulas import check_formulas
from anchorline.exports.header import with_sound_headers, without_empty_rows
from anchorline.exports.layout import find_layout, known_headers
from anchorline.exports.pivot import Tally, long_part, wide_part
from anchorline.exports.problems import NotATable, Problem, Unreadable
from anchorline.exports.sheet import Sheet
from anchorline.settings.schema import Settings

# These could well hold a year's responses, so passing over one would lose pupils.
_ARCHIVES = (".zip", ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".tar", ".tgz")
_OTHER_DATA = (*_ARCHIVES, ".rds", ".rdata", ".rda", ".por", ".feather", ".arrow", ".jsonl", ".numbers")


@dataclass
class Contents:
    fingerprint: str | None = None
    headers: list[str] = field(default_factory=list)
    parts: list[dict[str, Any]] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    slices: list[dict[str, Any]] = field(default_factory=list)  # of a register
    problems: list[Problem] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def read_export(path: Path, file: str, settings: Settings, staged: Path) -> Contents:
    contents = Contents()
    kind = formats.format_of(path)
    if kind not in formats.READABLE and kind not in _OTHER_DATA and not path.is_dir() and path.exists():
        return Contents(passed_over=[file])
    known = known_headers(settings)
    try:
        if kind in _OTHER_DATA:
            raise Unreadable(
                " is in a format that is not read. Unpack it or save it as CSV, or move it out of exports."
            )
        contents.fingerprint = formats.fingerprint(path)
        sheets, contents.passed_over = formats.read_sheets(path, file, known, settings.encoding)
    except Unreadable as unreadable:
        if kind == ".txt" and isinstance(unreadable, NotATable) and not path_values(file, settings.path_pattern):
            return Contents(passed_over=[file])
        contents.problems.append(unreadable.problem(file))
        return contents
    return stage_sheets(sheets, file, settings, staged, contents)


def stage_sheets(sheets: Iterable[Sheet], file: str, settings: Settings, staged: Path, contents: Contents) -> Contents:
    """Where every way in meets: a file, a warehouse table and a table macro's rows."""
    for sheet in sheets:
        try:
            pupils = pupils_only(without_empty_rows(sheet), settings, contents.passed_over)
            _stage(with_sound_headers(pupils), file, settings, staged, contents)
        except Unreadable as unreadable:
            contents.problems.append(unreadable.problem(sheet.source))
    return contents


def _stage(sheet: Sheet, file: str, settings: Settings, staged: Path, contents: Contents) -> None:
    contents.headers += sheet.headers
    if not len(sheet.lines):
        raise Unreadable(" is empty: it has a header but no pupils. Export it again, or remove it.")
    study_groups = [name for variant in settings.variants for name in variant.group_columns]
    named = find_layout(sheet.headers, settings).named
    for cohort, rows in split_by_cohort(sheet, named, file, settings.path_pattern, contents.problems):
        series = settings.for_series(cohort.subject, cohort.grade)
        layout = find_layout(sheet.headers, series, study_groups)
        check_formulas(rows, layout)
        codes = {code for code, _ in series.codes.meanings}
        part, tallies = (long_part if layout.is_long else wide_part)(rows, layout, codes, contents.problems)
        number = len(contents.parts)
        part.write(staged / f"{number}.arrow")
        contents.tallies += [tally | {"part": number} for tally in tallies]
        contents.parts.append(
            cohort._asdict()
            | {"part": number, "source": sheet.source, "pupil_count": len(part.lines)}
            | {"has_ids": "pupil_id" in part.named}
        )
