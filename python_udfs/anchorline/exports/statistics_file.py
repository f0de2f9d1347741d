"""SPSS, Stata and SAS files as text, with their value labels."""

import mmap
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from anchorline.exports import header, limits
from anchorline.exports.delimited import USUAL_ENCODING
from anchorline.exports.sheet import BLANKS, USER_MISSING, Column, Sheet
from anchorline.settings.names import series_label

DAMAGE = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError)
_ICONV_NAMES = {"mac-roman": "macintosh", "mac-latin2": "mac-centraleurope", "utf-8-sig": "utf-8"}


def read_statistics_file(path: Path, source: str, reader: str, encoding: str | None) -> Sheet:
    # A transport file states no encoding.
    encoding = encoding or (USUAL_ENCODING if reader == "read_xport" else None)
    try:
        values, about = _read(path, reader, None)
        is_read = not encoding or _is_unicode(path, reader, about)
    except (UnicodeDecodeError, pyreadstat.ReadstatError):
        if not encoding:
            raise
        is_read = False
    if encoding and not is_read:
        values, about = _read(path, reader, _ICONV_NAMES.get(encoding, encoding).upper())
    if reader == "read_xport":
        _check_transport_end(path, sum(about.variable_storage_width.values()))
    columns, value_labels = [], {}
    for name, cells in values.items():
        given = about.variable_value_labels.get(name, {})
        labels = {_value_text(value): label.strip() for value, label in given.items()}
        # A factor from R or pandas stores the scores 0 and 2 as its first and second level, labelled 0 and 2.
        are_numbers = all(map(str.isdecimal, labels.values()))
        labels = labels and _kept_apart(labels, map(_value_text, set(cells)))
        if not are_numbers:
            value_labels[name] = labels
        missing = about.missing_ranges.get(name, []), about.missing_user_values.get(name, [])
        columns.append(_column(cells, *missing, labels if are_numbers else {}))
    row_count = len(columns[0].codes) if columns else 0
    return Sheet(source, list(values), columns, np.arange(1, row_count + 1), value_labels)


def _read(path: Path, reader: str, encoding: str | None) -> tuple[dict[str, list[Any]], Any]:
    read, options = getattr(pyreadstat, reader), {} if reader == "read_xport" else {"user_missing": True}
    _, about = read(str(path), metadataonly=True, output_format="dict", encoding=encoding)
    header.check_width(about.number_columns)
    limits.check_unpacked_size(path, (about.number_rows or 0) * about.number_columns)
    return read(str(path), output_format="dict", encoding=encoding, **options)


def _is_unicode(path: Path, reader: str, about: Any) -> bool:
    """Whether the library has just read it as UTF-8 or UTF-16. Stata's files are UTF-8 from format 118 on."""
    if reader == "read_dta":
        with path.open("rb") as file:
            return bool(re.search(rb"<release>1(1[89]|[2-9])", file.read(40)))
    return (about.file_encoding or "UTF").upper().startswith("UTF")


def _kept_apart(labels: dict[str, str], codes: Iterable[str]) -> dict[str, str]:
    """A label that would pass for another, or for a code that has none, is followed by its own code."""
    keys = {code: series_label(labels.get(code, code)).casefold() for code in {*codes, *labels}}
    counts = Counter(keys.values())
    return {
        code: f"{label} ({code})" if counts[keys[code]] > 1 and label not in BLANKS else label
        for code, label in labels.items()
    }


def _check_transport_end(path: Path, row_bytes: int) -> None:
    """A SAS transport file states no number of rows. A whole one is padded with spaces to a record of 80 bytes."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        left_over = (len(content) - content.find(b"HEADER RECORD*******OBS") - 80) % max(row_bytes, 1)
        if len(content) % 80 or content[len(content) - left_over :].strip(b" "):
            raise EOFError("its last record is not whole")


def _column(
    cells: list[Any], missing_ranges: list[dict[str, Any]], missing_letters: list[str], numbers: dict[str, str]
) -> Column:
    def text(value: Any) -> str:
        is_in_range = value is not None and any(span["lo"] <= value <= span["hi"] for span in missing_ranges)
        is_missing = is_in_range or value in missing_letters
        return numbers.get(_value_text(value), _value_text(value)) + USER_MISSING * is_missing

    texts = {value: text(value) for value in set(cells)}
    return Column.of(pa.array([texts[value] for value in cells], pa.string()))


def _value_text(value: Any) -> str:
    if value is None:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
