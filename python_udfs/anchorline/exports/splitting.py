"""Splits delimited text into dictionary-coded columns.

Most cells of an export are empty or one character, and cost a look-up here. A general reader hashes each of them.
"""

from collections.abc import Callable
from typing import IO

import numpy as np
import pyarrow as pa

from anchorline.exports import limits
from anchorline.exports.problems import Unreadable
from anchorline.exports.sheet import Column, Indices, narrow
from anchorline.numerics.arrays import Bytes, kernel

OPEN_QUOTE = "a quotation mark is not closed, so the lines after it would be lost. Close or remove it."
_BLOCK = 2**20  # characters
_BLOCK_A_COLUMN = 2**11  # since each block costs a little for every column
_REMEMBERED = 2**14  # longer texts; one that is forgotten gets a second code, until the columns are put together
_QUOTE, _RETURN, _NEWLINE = b'"\r\n'


def split_columns(
    text: IO[str], delimiter: str, width: int, line: int, on_other_width: Callable[[int, int, str], None]
) -> list[Column]:
    """A row that has not `width` cells becomes an empty one, and is reported with its line, width and text."""
    size = max(_BLOCK, _BLOCK_A_COLUMN * width)
    height = size // width | 1  # Odd, so that the columns do not compete for the same place in the cache.
    codes, rows = np.empty((width, height), np.int32), np.zeros((2, height + 1), np.int32)
    entries = np.zeros((codes.size + 1, 3), np.int32)
    # Code 0 is for the empty text.
    counts, short_codes = np.ones(width, np.int32), np.full((width, 256), -1, np.int32)
    short_codes[:, ord(delimiter)] = 0
    texts, owners = [pa.array([""] * width)], [np.arange(width, dtype=np.int32)]
    pieces: list[list[Indices]] = [[np.zeros(0, np.uint8)] for _ in range(width)]
    rest, is_full = b"", False
    while True:
        if not (is_full and rest):
            if len(rest) > limits.LINE_BYTES:
                raise Unreadable(f", line {line}: {OPEN_QUOTE}")
            # A block ends with a line, so a row is unfinished only within quotes, which the file's end closes.
            rest += (text.read(size) + text.readline()).encode() or b'"' * bool(rest)
            rest += b"\n" * (rest[-1:] not in b"\r\n")
        if not rest:
            break
        characters = np.empty(len(rest), np.uint8)
        known = short_codes, counts, np.zeros(_REMEMBERED, np.int32)
        content = np.frombuffer(rest, np.uint8)
        count, last = map(int, _split(content, ord(delimiter), *known, characters, entries, codes, rows))
        ends = entries[: last + 1, 0].copy()
        texts.append(pa.StringArray.from_buffers(last, pa.py_buffer(ends), pa.py_buffer(characters[: ends[-1]].copy())))
        owners.append(entries[1 : last + 1, 1].copy())
        starts, widths = rows
        others = np.flatnonzero(widths[:count] != width)
        codes[:, others] = 0
        for row in others.tolist():
            written = rest[starts[row] : starts[row + 1]].decode().removesuffix('\n"\n').rstrip("\r\n")
            on_other_width(line + row, widths[row], written)
        for own, new, text_count in zip(pieces, codes[:, :count], counts.tolist(), strict=True):
            own.append(narrow(new, text_count).copy())
        rest, line, is_full = rest[starts[count] :], line + count, count == height
    found = pa.chunked_array(texts).cast(pa.large_string()).combine_chunks()
    found = found.take(np.argsort(narrow(np.concatenate(owners), width), kind="stable"))
    # A piece is let go as soon as it has been joined.
    return [
        Column.merging(found.slice(end - count, count).cast(pa.string()), np.concatenate(pieces.pop(0)))
        for end, count in zip(counts.cumsum().tolist(), counts.tolist(), strict=True)
    ]


@kernel
def _split(
    text: Bytes,
    delimiter: int,
    short_codes: Indices,
    counts: Indices,
    remembered: Indices,
    characters: Bytes,
    entries: Indices,
    codes: Indices,
    rows: Indices,
) -> tuple[np.int64, np.int64]:
    """Fills `codes` (columns, rows), and `rows` with each one's start and width. Each new text gets an entry, from 1:
    its end in `characters`, its column and its code. Returns the numbers of whole rows and of entries."""
    # Unsigned indices need no check for being negative.
    one, size, width = np.uint64(1), np.uint64(len(text)), np.uint64(len(codes))
    at = row = column = last = filled = np.uint64(0)
    while at < size and row < np.uint64(codes.shape[1]):
        while column < width and at + one < size:
            is_empty, code = text[at] == delimiter, short_codes[column, text[at]]
            if (code < 0) | ((text[at + one] != delimiter) & (not is_empty)):
                break
            codes[column, row] = code
            at, column = at + one + np.uint64(not is_empty), column + one

        end, key, is_quoted = filled, column, text[at] == _QUOTE
        is_plain = not is_quoted
        at += np.uint64(is_quoted)
        while True:
            if at == size:
                return np.int64(row), np.int64(last)
            byte = text[at]
            at += one
            if is_quoted and byte == _QUOTE:
                is_quoted = text[at] == _QUOTE
                if not is_quoted:
                    continue
                at += one
            elif not is_quoted and ((byte == delimiter) | (byte == _NEWLINE) | (byte == _RETURN)):
                break
            characters[end], end, key = byte, end + one, key * np.uint64(8191) + byte

        if column < width:
            slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40) & np.uint64(_REMEMBERED - 1)
            is_short, code = is_plain and end == filled + one, 0
            if end > filled:
                code = short_codes[column, characters[filled]] if is_short else -1
                entry = np.uint64(remembered[slot])
                if code < 0 and entry > 0 and entries[entry, 1] == np.int64(column):
                    own, own_end, place = np.uint64(entries[entry - one, 0]), np.uint64(entries[entry, 0]), filled
                    while own < own_end and place < end and characters[own] == characters[place]:
                        own, place = own + one, place + one
                    if own == own_end and place == end:
                        code = entries[entry, 2]
                if code < 0:
                    last, code = last + one, counts[column]
                    entries[last, 0], entries[last, 1], entries[last, 2] = end, column, code
                    counts[column], remembered[slot], filled = code + 1, last, end
                if is_short:
                    short_codes[column, characters[end - one]] = code
            codes[column, row] = code
        column += one
        if byte != delimiter:
            if byte == _RETURN and at < size and text[at] == _NEWLINE:
                at += one
            rows[1, row], rows[0, row + one] = column, at
            row, column = row + one, np.uint64(0)
    return np.int64(row), np.int64(last)
