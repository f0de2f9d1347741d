"""Which cohort each row of an export belongs to, by its columns or its file's path."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from anchorline.exports import limits
from anchorline.exports.problems import Problem, Unreadable, cell_problem
from anchorline.exports.sheet import Column, Sheet, combinations, rows_by_number
from anchorline.settings.names import header_key, plain_label, series_label
from anchorline.settings.schema import COHORT_COLUMNS

_YEAR = r"(?:19|2[01])\d\d"
_SCHOOL_YEAR = rf"{_YEAR}(?:\s*[-/_\u2013]\s*(?:\d\d)?\d\d)?"


class Cohort(NamedTuple):
    subject: str
    grade: str
    year: int | None
    occasion: str | None


def year_of(text: str) -> str:
    """The year in which a school year starts, or blank if the text is neither."""
    if not re.fullmatch(_SCHOOL_YEAR, text) or (len(text) > 4 and int(text[-2:]) != (int(text[:4]) + 1) % 100):
        return ""
    return text[:4]


def occasion_of(text: str) -> str:
    """A number is left for SQL to place, since the other occasion may be in another file."""
    found = re.fullmatch(r"(pre|post)(?:-?test)?|t?([012])(?:[.,]0+)?", header_key(text))
    return found[1] or found[2] if found else ""


_READERS: dict[str, tuple[Callable[[str], str], str]] = {
    "subject": (series_label, "is not a subject. Fill it in."),
    "grade": (series_label, "is not a grade. Fill it in."),
    "year": (year_of, "is not a year. Write it as 2014 or 2014/15, and remove rows that are not pupils."),
    "occasion": (occasion_of, "is not an occasion. Write pre and post, 0 and 1, or 1 and 2."),
}


def path_values(file: str, patterns: Sequence[str]) -> dict[str, str]:
    """What the first matching pattern reads from the end of a file's path."""
    path = plain_label(file).removeprefix("exports/")
    bare = str(PurePosixPath(re.sub(r"(?i)\.gz$", "", path)).with_suffix(""))
    for pattern in patterns:
        expression = _path_expression(pattern)
        if found := expression.search(bare) or expression.search(path):
            return found.groupdict()
    return {}


def _path_expression(pattern: str) -> re.Pattern[str]:
    expression = ""
    for piece in re.split(r"(\{.*?\}|\*)", plain_label(pattern).replace("\\", "/").removeprefix("exports/")):
        name = piece[1:-1]
        if not re.fullmatch(r"\{.*\}|\*", piece):
            expression += re.escape(piece)
        elif name in COHORT_COLUMNS and f"<{name}>" not in expression:
            expression += f"(?P<{name}>{_SCHOOL_YEAR if name == 'year' else '[^/]+'})"
        else:
            expression += "[^/]*"
    return re.compile(f"(?:^|/){expression}$", re.IGNORECASE)


def split_by_cohort(
    sheet: Sheet, named: dict[str, int], file: str, patterns: Sequence[str], problems: list[Problem]
) -> Iterator[tuple[Cohort, Sheet]]:
    from_path = path_values(file, patterns)
    row_count = len(sheet.lines)
    given = {name: Column.constant(text, row_count) for name, text in from_path.items()}
    for name in set(COHORT_COLUMNS) & set(named):
        given[name] = sheet.labels(named[name], keeps_numbers=name in ("year", "grade"))
    _check_named(given, patterns if not from_path else [])

    blank = Column.constant("", row_count)
    has_occasion = ~given.get("occasion", blank).is_blank
    applies = {"year": ~has_occasion, "occasion": has_occasion | ("year" not in given)}
    columns = {"subject": Column.constant("all", row_count), "grade": Column.constant("all", row_count)}
    is_placed = np.ones(row_count, bool)
    for name, raw in sorted(given.items()):
        read, remedy = _READERS[name]
        columns[name] = raw.mapped(read)
        if (is_bad := columns[name].is_blank & applies.get(name, True)).any():
            row, header = is_bad.argmax(), sheet.headers[named[name]] if name in named else f"{name} (from the path)"
            problems.append(
                cell_problem(name, sheet.source, sheet.lines[row], header, raw.text(row), is_bad.sum(), remedy)
            )
            is_placed &= ~is_bad

    keys = [columns.get(name, blank) for name in COHORT_COLUMNS]
    numbers, firsts = combinations([key.mapped(str.lower) for key in keys], row_count)
    if len(firsts) > limits.COHORTS_IN_FILE:
        raise Unreadable(
            f" has {len(firsts):,} combinations of subject, grade and year, and the limit is "
            f"{limits.COHORTS_IN_FILE:,}. Check those columns."
        )
    is_in_order = (numbers[1:] >= numbers[:-1]).all()  # as most files are, whose cohorts then need no copying
    spans = map(slice, firsts, [*firsts[1:], None])
    parts = map(sheet.rows, spans if is_in_order else rows_by_number(numbers, len(firsts)))
    for first, part in zip(firsts, parts, strict=True):
        if is_placed[first]:
            subject, grade, year, occasion = (key.text(first) for key in keys)
            yield Cohort(subject, grade, int(year) if year else None, occasion or None), part


def _check_named(given: dict[str, Column], unmatched_patterns: Sequence[str]) -> None:
    for pattern in unmatched_patterns:
        wanted = {name for name in COHORT_COLUMNS if f"{{{name}}}" in pattern} - set(given)
        if lacking := sorted(wanted - {"year", "occasion"} if {"year", "occasion"} & set(given) else wanted):
            raise Unreadable(
                f" has no {lacking[0]} column, and its path does not match `path_pattern` ({pattern}). "
                "Rename the file, or put `*` in the pattern for the part that varies."
            )
    if "year" not in given and "occasion" not in given:
        raise Unreadable(
            " has no year column. Name yours in anchorline.yml, as in `columns: {year: Your header}`, "
            "or set `path_pattern` if the file's name gives the year."
        )
