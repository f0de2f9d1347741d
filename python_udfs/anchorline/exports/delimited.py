"""CSV and its kin, read as text: a reader that guesses types would round a late 0.5 without a word."""

import csv
import gzip
import io
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, cast

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from anchorline.exports import header, limits
from anchorline.exports.problems import NotATable, Unreadable, shown
from anchorline.exports.sheet import Column, Indices, Sheet, narrow

_DELIMITERS = ",;\t|"
_UNICODE = ["utf_8", "utf_16"]
USUAL_ENCODING = "cp1252"
NOT_TEXT = (
    " is not text in UTF-8, UTF-16 with a byte order mark, or the encoding that the setting `encoding` names "
    "(Windows-1252 without it). Save it as UTF-8, or name its encoding in anchorline.yml, as in `encoding: cp1250`."
)
_BLOCK_BYTES = 16 * 2**20
_BLOCK_BYTES_A_COLUMN = 2**13
_RAGGED_LINES_SHOWN = 5


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    headers: list[str]
    header_lines: int  # the header's own, and all above it
    lines_above: list[int]


def encoding_of(content: bytes, encoding: str | None = None) -> str:
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=[*_UNICODE, encoding or USUAL_ENCODING], threshold=np.inf, preemptive_behaviour=False
    )
    if not matches:
        raise Unreadable(NOT_TEXT)
    return min((match.encoding for match in matches), key=lambda name: name not in _UNICODE)


def read_delimited(path: Path, source: str, known: Collection[str], encoding: str | None = None) -> Sheet:
    encoding = encoding_of(_telling_block(path), encoding)
    with io.TextIOWrapper(_open(path), encoding, newline="") as text:
        lines = _first_lines(text)
    dialect = _find_dialect(lines, known, may_be_notes=path.suffix.lower() == ".txt")
    if len(lines) == dialect.header_lines:
        return Sheet(source, dialect.headers, [Column.constant("", 0) for _ in dialect.headers], np.zeros(0, int))
    columns, skipped = _read_columns(path, encoding, dialect)
    if any(f'{dialect.delimiter} "' in line for line in lines):
        # Arrow takes a quotation mark after a space for part of the text.
        columns = [c.with_texts(pc.replace_substring_regex(c.texts, r'^ +"(.*)" *$', r"\1")) for c in columns]
    numbers = _line_numbers(columns, skipped, dialect)
    return Sheet(source, dialect.headers, columns, numbers, lines_above=dialect.lines_above)


def _first_lines(text: Iterable[str]) -> list[str]:
    """Those that may hold the header. Quoted texts of questions can spread it over many."""
    lines: list[str] = []
    rows = quotes = size = 0
    for line in text:
        size, quotes = size + len(line), quotes + line.count('"')
        if rows == header.SEARCHED_ROWS or (len(lines) >= header.SEARCHED_ROWS and size > csv.field_size_limit()):
            break
        lines.append(line.removeprefix("\ufeff"))
        rows += quotes % 2 == 0
    return lines


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _telling_block(path: Path) -> bytes:
    """The first block that is not plain ASCII, from a pass that holds the whole file to the limits."""
    most_bytes = limits.unpacked_bytes(path.stat().st_size)
    telling, line_bytes = b"", 0
    with _open(path) as stream:
        while block := stream.read(2**16):
            # End on a whole character.
            while not block[-2:].isascii() and len(block) < 2**17 and (more := stream.read(2)):
                block += more
            if not telling and not block.isascii():
                telling = block
            line_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            line_bytes = line_bytes + len(block) if line_end < 0 else len(block) - line_end
            if line_bytes > limits.LINE_BYTES:
                raise Unreadable(f" has a line longer than the limit of {limits.LINE_BYTES:,} bytes. Export it again.")
            if stream.tell() > most_bytes:
                raise Unreadable(f" unpacks to more than the limit of {most_bytes:,} bytes. Unpack or split it.")
    return telling


def _find_dialect(lines: list[str], known: Collection[str], may_be_notes: bool) -> _Dialect:
    if any("\0" in line for line in lines):
        raise Unreadable(NOT_TEXT)
    delimiters = _DELIMITERS
    if lines and (stated := lines[0].lstrip('"')).lower().startswith("sep=") and stated[4:5] in tuple(_DELIMITERS):
        delimiters, lines = stated[4], ["\n", *lines[1:]]

    @cache
    def parsed(delimiter: str) -> list[tuple[list[str], int]]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return [(row, reader.line_num) for row in islice(reader, header.SEARCHED_ROWS)]

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = [row for row, _ in parsed(delimiter)]
        header.check_width(max(map(len, rows), default=0))
        names = max((header.known_count(row, known) for row in rows if len(row) > 1), default=0)
        # Decimal commas can outnumber the delimiters, but do not divide the header.
        alike = max(Counter(len(row) for row in rows if len(row) > 2).values(), default=0)
        return names, alike, sum(len(row) - 1 for row in rows if row)

    delimiter = max(delimiters, key=fit)
    rows, ends = [row for row, _ in parsed(delimiter)], [end for _, end in parsed(delimiter)]
    place, above = header.find_header(rows, known)
    headers, body = rows[place], [row for row in rows[place + 1 :] if header.filled_count(row)]
    if not header.could_be_table(rows, known):
        if len(headers) == 1:
            raise NotATable(" has only one column. Save it as CSV, with commas, semicolons or tabs between columns.")
        if may_be_notes and (min(len(headers), len(body)) < 3 or any(len(row) != len(headers) for row in body)):
            raise NotATable(" looks like notes, not a table. If it holds responses, save it as CSV.")
    if body and all(len(row) == len(headers) + 1 for row in body):
        if not any(row[-1].strip() for row in body):
            headers = [*headers, ""]
        elif all(row[0].isdigit() for row in body) and len({row[0] for row in body}) == len(body):
            # R's write.table gives its row numbers no header at all.
            headers = ["", *headers]
    elif body and not headers[-1].strip() and all(len(row) == len(headers) - 1 for row in body):
        headers = headers[:-1]
    return _Dialect(delimiter, headers, ends[place], [ends[number] for number in above])


def _read_columns(path: Path, encoding: str, dialect: _Dialect) -> tuple[list[Column], list[int]]:
    """The columns, and the numbers of the empty rows that were left out of them."""
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f' \t"\x1a{dialect.delimiter}'):
            ragged.append(row)
        else:
            skipped.append(row.number)
        return "skip" if len(ragged) <= _RAGGED_LINES_SHOWN else "error"

    names = [str(place) for place in range(len(dialect.headers))]
    try:
        with _open(path) as stream:
            # Not open_csv: its thread can outlive the read, and aborts the process if Python exits meanwhile.
            table = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    # Small blocks stay in the cache, but each costs a little for every column.
                    block_size=min(max(len(names) * _BLOCK_BYTES_A_COLUMN, 2 * limits.LINE_BYTES), _BLOCK_BYTES),
                    skip_rows=dialect.header_lines,
                    column_names=names,
                    encoding=encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_other_width,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())),
                    # Booklets are mostly empty cells, which as nulls need not be looked up.
                    strings_can_be_null=True,
                    null_values=[""],
                ),
            )
    except pa.ArrowInvalid:
        if not ragged:
            raise
    if ragged:
        first, *others = ragged
        also = f" (see also line {', '.join(str(row.number) for row in others)})" if others else ""
        raise Unreadable(
            f", line {first.number} has {first.actual_columns} cells where the header has {first.expected_columns}: "
            f"{shown(first.text)}{also}. The file is truncated or ragged. Export it again, or mend the line."
        )
    return [_as_column(column.combine_chunks()) for column in table.columns], skipped


def _as_column(cells: pa.DictionaryArray) -> Column:
    texts = pa.concat_arrays([cells.dictionary, pa.array([""])])
    return Column(texts, narrow(cells.indices.fill_null(len(texts) - 1).to_numpy(), len(texts)))


def _line_numbers(columns: list[Column], skipped: list[int], dialect: _Dialect) -> Indices:
    first = dialect.header_lines + 1
    lines = np.arange(first, first + len(columns[0].codes) + len(skipped), dtype=np.int32)
    if skipped:
        lines = np.delete(lines, np.array(skipped) - first)
    for name, column in zip(dialect.headers, columns, strict=True):
        characters = column.texts.buffers()[2].to_pybytes()
        if b"\n" in characters or b"\r" in characters:
            breaks = pc.count_substring_regex(column.texts, r"\r\n?|\n").to_numpy()[column.codes]
            lines = lines + breaks.cumsum() - breaks
            delimiters = pc.count_substring(column.texts, dialect.delimiter).to_numpy()[column.codes]
            if (holds_rows := (breaks > 0) & (delimiters >= len(columns) - 1)).any():
                raise Unreadable(
                    f", line {lines[holds_rows.argmax()]}, column {name}: a quotation mark is not closed, "
                    "so the lines after it would be lost. Close or remove it."
                )
    return lines
