"""The small tables beside the exports, read row by row with every bad cell reported."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from math import isfinite
from pathlib import Path
from typing import Any

from anchorline.exports import formats, limits
from anchorline.exports.cohorts import year_of
from anchorline.exports.formulas import FAILED
from anchorline.exports.header import known_count, tidied
from anchorline.exports.problems import Problem, Unreadable, cell_problem
from anchorline.exports.sampling import NUMBER
from anchorline.exports.sheet import BLANKS
from anchorline.settings.names import header_key, plain_label, series_label


@dataclass(frozen=True)
class Kind:
    """How a cell is read: `read` gives None for a text that is not valid."""

    read: Callable[[str], Any]
    remedy: str


def _number(text: str) -> float | None:
    text = text.replace("\u2212", "-")
    return number if re.match(NUMBER, text) and isfinite(number := float(text.replace(",", "."))) else None


def whole(lowest: int, highest: int = limits.SCORE) -> Kind:
    def read(text: str) -> int | None:
        number = _number(text)
        return int(number) if number is not None and number.is_integer() and lowest <= number <= highest else None

    return Kind(read, f"is not a whole number from {lowest} to {highest}. Correct it.")


def one_of(words: Mapping[str, Any]) -> Kind:
    return Kind(
        lambda text: words.get(text.lower()), f"is not known. Write one of {', '.join(dict.fromkeys(words.values()))}."
    )


TEXT = Kind(str, "is not allowed. Fill it in.")
GROUP = Kind(plain_label, TEXT.remedy)
LABEL = Kind(series_label, TEXT.remedy)
REAL = Kind(_number, "is not a number. Correct it.")
POINTS = Kind(
    lambda text: number if 0 < (number := _number(text) or 0) <= limits.POINTS and number % 0.25 == 0 else None,
    f"is not a number of whole, half or quarter points up to {limits.POINTS}. Correct it.",
)
YEAR = Kind(lambda text: int(year_of(series_label(text)) or 0) or None, "is not a year. Write it as 2014 or 2014/15.")


@dataclass(frozen=True)
class Row:
    source: str
    line: int
    cells: dict[str, str]  # by our name
    problems: list[Problem]

    def get(self, name: str, kind: Kind = TEXT, required: bool = False) -> Any:
        text = self.cells.get(name, "")
        if text in BLANKS and not required:
            return None
        if re.match(FAILED, text):
            self.report(name, "is what a formula left in place of a value. Correct it.")
            return None
        value = None if text in BLANKS else kind.read(text)
        if value is None:
            self.report(name, kind.remedy)
        return value

    def report(self, name: str, remedy: str) -> None:
        self.problems.append(
            cell_problem(self.source, self.source, self.line, name, self.cells.get(name, ""), 1, remedy)
        )


def read_rows(
    path: Path,
    source: str,
    names: Mapping[str, Collection[str]],
    required: Collection[str],
    problems: list[Problem],
    encoding: str | None = None,
) -> Iterator[Row]:
    """`names` gives the other spellings of each column. Further columns are the user's own notes."""
    ours = {header_key(spelling): name for name, others in names.items() for spelling in (*others, name)}
    sheet = formats.read_sheets(path, source, ours, encoding)[0][0]
    # R writes the names of items as row names.
    if (
        "item" in required
        and not known_count(sheet.headers, {k for k in ours if ours[k] == "item"})
        and not sheet.headers[0]
    ):
        sheet = replace(sheet, headers=["item", *sheet.headers[1:]])
    sheet = tidied(sheet)
    columns: dict[str, list[str]] = {}
    for header, column in zip(sheet.headers, sheet.columns, strict=True):
        if (name := ours.get(header_key(header))) in columns:
            raise Unreadable(f" has two columns for {name}. Remove one of the duplicates.")
        if name:
            columns[name] = column.tolist()
    for header in sheet.headers:
        absent = [key for key, name in ours.items() if name not in columns and len(key) > 2]
        if header_key(header) not in ours and (near := get_close_matches(header_key(header), absent, 1, cutoff=0.8)):
            raise Unreadable(f" has a column {header}, which is not read. Did you mean {ours[near[0]]}? Rename it.")
    if lacking := [name for name in required if name not in columns]:
        raise Unreadable(f" has no column {lacking[0]}. Add it.")
    for number, line in enumerate(sheet.lines.tolist()):
        yield Row(source, line, {name: cells[number] for name, cells in columns.items()}, problems)
