"""Opens a file of any supported format as sheets of text."""

import csv
import hashlib
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports import header, limits
from anchorline.exports.delimited import NOT_TEXT, read_delimited
from anchorline.exports.problems import Unreadable
from anchorline.exports.sheet import Column, Sheet

DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_STATISTICS_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
READABLE = (*DELIMITED, *WORKBOOKS, *PARQUET, *_STATISTICS_READERS)
# As Arrow and ReadStat put it.
_BAD_ENCODING = re.compile("invalid UTF8|byte sequence|unsupported character set")


def format_of(path: Path) -> str:
    inner = Path(path.stem).suffix.lower()
    return inner if path.suffix.lower() == ".gz" and inner in DELIMITED else path.suffix.lower()


def fingerprint(path: Path) -> str:
    with _damage_as_unreadable(), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_sheets(
    path: Path, source: str, known: Collection[str], encoding: str | None = None
) -> tuple[list[Sheet], list[str]]:
    """The file's tables, and the names of any sheets that are passed over. `known` helps to find the header."""
    kind = format_of(path)
    passed_over: list[str] = []
    with _damage_as_unreadable():
        if not path.stat().st_size:
            raise Unreadable(" is empty (0 bytes). Export it again, or remove it.")
        if kind in WORKBOOKS:
            sheets, passed_over = _read_workbook(path, source, known)
        elif kind in PARQUET:
            sheets = [_read_parquet(path, source)]
        elif kind in _STATISTICS_READERS:
            sheets = [_read_statistics_file(path, source, _STATISTICS_READERS[kind], encoding)]
        else:
            sheets = [read_delimited(path, source, known, encoding)]
    return sheets, passed_over


@contextmanager
def _damage_as_unreadable(*library_errors: type[Exception]) -> Iterator[None]:
    damage = (OSError, EOFError, UnicodeError, csv.Error, zlib.error, zipfile.BadZipFile, pa.ArrowException)
    try:
        yield
    except (PermissionError, FileNotFoundError) as error:
        raise Unreadable(f" cannot be opened: {error.strerror}. Make it readable, or remove it.") from None
    except BaseException as error:
        # The workbook library panics on some damage, with an exception that cannot be imported.
        if not isinstance(error, (*damage, *library_errors)) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, UnicodeError) or _BAD_ENCODING.search(str(error)):
            raise Unreadable(NOT_TEXT) from None
        cause = str(error).partition("\n")[0][:200]
        raise Unreadable(
            f" is truncated, damaged or not of the format that its name says ({cause}). Export it again."
        ) from None


def sheet_of(source: str, names: list[str], batches: Iterable[pa.RecordBatch]) -> Sheet:
    """Typed rows as the text that a file would hold. Rows count as lines."""
    header.check_width(len(names))
    pieces = [[Column.constant("", 0)] for _ in names]
    for batch in batches:
        for so_far, values in zip(pieces, batch.columns, strict=True):
            so_far.append(as_text(values))
    columns = [Column.joined(column[1:] or column) for column in pieces]
    return Sheet(source, names, columns, np.arange(1, len(columns[0].codes) + 1 if columns else 1, dtype=np.int32))


def rows_at_a_time(column_count: int) -> int:
    return max(1000, 2**23 // max(1, column_count))


def as_text(values: pa.Array) -> Column:
    if pa.types.is_dictionary(values.type):
        if not values.null_count:
            return as_text(values.dictionary)[values.indices.to_numpy()]
        values = values.dictionary_decode()
    if pa.types.is_boolean(values.type) or pa.types.is_null(values.type):
        values = values.cast(pa.int8())
    if pa.types.is_nested(values.type):
        values = pa.array([None if value is None else str(value) for value in values.to_pylist()], pa.string())
    coded = values.dictionary_encode(null_encoding="encode")
    texts = coded.dictionary.cast(pa.string())
    if pa.types.is_floating(values.type):
        # Long ids that are stored as numbers would come out as 1.2e+10.
        numbers = coded.dictionary.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 2.0**53))
        texts = pc.if_else(is_whole, numbers.cast(pa.int64(), safe=False).cast(pa.string()), texts)
    merged = Column.of(texts.fill_null(""))
    return Column(merged.texts, merged.codes.take(coded.indices.to_numpy()))


def _read_parquet(path: Path, source: str) -> Sheet:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        # Sparse scores pack far better in Parquet than as text, so a cell counts as an eighth of a byte.
        limits.check_unpacked_size(path, file.metadata.num_rows * len(names) // 8)
        return sheet_of(source, names, file.iter_batches(rows_at_a_time(len(names)), use_threads=False))


def _read_workbook(path: Path, source: str, known: Collection[str]) -> tuple[list[Sheet], list[str]]:
    from anchorline.exports import workbook

    with _damage_as_unreadable(*workbook.DAMAGE):
        return workbook.read_workbook(path, source, known)


def _read_statistics_file(path: Path, source: str, reader: str, encoding: str | None) -> Sheet:
    from anchorline.exports import statistics_file

    with _damage_as_unreadable(*statistics_file.DAMAGE):
        return statistics_file.read_statistics_file(path, source, reader, encoding)
