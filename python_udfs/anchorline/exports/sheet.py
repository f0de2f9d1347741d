"""A table of text, whatever file it came from. Columns are dictionary-coded, so work is done once per distinct text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from anchorline.settings.names import plain_label, trimmed

Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

BLANKS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", ".", "-")
# Marks a value that an SPSS, Stata or SAS file declares missing, so that it cannot pass as a score.
USER_MISSING = " (user-missing)"
# Stands for a workbook's formula that has no result saved with it.
NOT_CALCULATED = "=(not calculated)"


def narrow(codes: Indices, text_count: int) -> Indices:
    return codes.astype(np.uint8 if text_count <= 256 else np.int32, copy=False)


@dataclass(frozen=True)
class Column:
    texts: pa.Array  # distinct, but not all in use
    codes: Indices  # (rows,)

    @classmethod
    def of(cls, texts: pa.Array) -> Column:
        coded = texts.dictionary_encode()
        return cls(coded.dictionary, narrow(coded.indices.to_numpy(), len(coded.dictionary)))

    @classmethod
    def constant(cls, text: str, rows: int) -> Column:
        return cls(pa.array([text], pa.string()), np.zeros(rows, np.uint8))

    @classmethod
    def joined(cls, pieces: Sequence[Column]) -> Column:
        if len(pieces) == 1:
            return pieces[0]
        merged = cls.of(pa.concat_arrays([piece.texts for piece in pieces]))
        recodes = np.split(merged.codes, np.cumsum([len(piece.texts) for piece in pieces])[:-1])
        return cls(merged.texts, np.concatenate([r.take(p.codes) for r, p in zip(recodes, pieces, strict=True)]))

    def __getitem__(self, rows: Indices | Mask | slice) -> Column:
        return Column(self.texts, self.codes[rows])

    def text(self, row: int | np.integer[Any]) -> str:
        return self.texts[self.codes[row]].as_py()

    def tolist(self) -> list[str]:
        return self.texts.take(self.codes).to_pylist()

    def with_texts(self, texts: pa.Array) -> Column:
        """Each text replaced by the one in its place; texts that become equal are merged."""
        if texts.equals(self.texts):
            return self
        merged = Column.of(texts)
        return Column(merged.texts, merged.codes.take(self.codes))

    def mapped(self, function: Callable[[str], str]) -> Column:
        return self.with_texts(pa.array(map(function, self.texts.to_pylist()), pa.string()))

    def trimmed(self) -> Column:
        if len(self.texts) > 50 and pc.all(pc.string_is_ascii(self.texts)).as_py():
            return self.with_texts(pc.ascii_trim_whitespace(self.texts))
        return self.mapped(trimmed)

    def as_labels(self) -> Column:
        """With every spelling of a missing value blank, and 301.0 as 301. Leading zeros stay."""
        if not pc.all(pc.string_is_ascii(self.texts), min_count=0).as_py():
            self = self.compacted().mapped(plain_label)
        is_blank = pc.or_(pc.is_in(self.texts, pa.array(BLANKS)), pc.ends_with(self.texts, USER_MISSING))
        texts = pc.if_else(is_blank, "", self.texts)
        if pc.any(pc.or_(pc.match_substring(texts, ".0"), pc.match_substring(texts, ",0"))).as_py():
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)[.,]0{1,2}$", r"\1")
        return self.with_texts(texts)

    def compacted(self) -> Column:
        """Without the texts that are not in use."""
        is_used = np.zeros(len(self.texts), bool)
        is_used[self.codes] = True
        if is_used.all():
            return self
        return Column(self.texts.filter(is_used), narrow(is_used.cumsum() - 1, is_used.sum()).take(self.codes))

    def one_for_each(self, owners: Indices, firsts: Indices) -> tuple[Column, Mask]:
        """Each owner's text, which need not be on all its rows, and the rows that give another."""
        chosen = self[firsts]
        if (differs := chosen.codes.take(owners) != self.codes).any():
            filled = np.flatnonzero(~self.is_blank)[::-1]
            chosen.codes[owners[filled]] = self.codes[filled]
            differs = (chosen.mapped(str.lower).codes.take(owners) != self.mapped(str.lower).codes) & ~self.is_blank
        return chosen, differs

    def ranks(self) -> Indices:
        """Each row's place, from 0, among the sorted texts that are in use."""
        used = self.compacted()
        return np.argsort(pc.sort_indices(used.texts).to_numpy()).astype(np.int32).take(used.codes)

    def is_in(self, texts: Iterable[str]) -> Mask:
        return pc.is_in(self.texts, pa.array(texts, pa.string())).to_numpy(zero_copy_only=False).take(self.codes)

    @cached_property
    def is_blank(self) -> Mask:
        code = self.texts.index("").as_py()
        return self.codes == code if code >= 0 else np.zeros(len(self.codes), bool)


@dataclass(frozen=True)
class Sheet:
    source: str  # the file, and the sheet of a workbook, as messages name it
    headers: list[str]
    columns: list[Column]
    lines: Indices  # (rows,) where each row is in the file
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # of SPSS and Stata files, by header
    has_formulas_to_calculate: bool = False
    lines_above: Sequence[int] = ()  # rows above the header that are too wide for titles

    def rows(self, chosen: Indices | Mask | slice) -> Sheet:
        return replace(self, columns=[column[chosen] for column in self.columns], lines=self.lines[chosen])

    def labels(self, place: int, keeps_numbers: bool = False) -> Column:
        """With `keeps_numbers`, a 5 that is labelled "Grade 5" stays 5, as the study's other files will have it."""
        column = self.columns[place]
        if labels := self.value_labels.get(self.headers[place]):
            if keeps_numbers:
                labels = {text: label for text, label in labels.items() if text not in re.findall(r"\d+", label)}
            column = column.mapped(lambda text: labels.get(text, text))
        return column.compacted().mapped(plain_label).as_labels()


def first_rows(codes: Indices, code_count: int) -> Indices:
    """The first row that has each code, or the number of rows for a code that none has."""
    first = np.full(code_count, len(codes), np.int64)
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def combinations(columns: Iterable[Column], rows: int) -> tuple[Indices, Indices]:
    """Each row's number among the distinct combinations of texts, and the first row of each combination."""
    numbers: Indices = np.zeros(rows, np.uint8)
    count = 1
    for column in columns:
        if len(column.texts) > 1:
            keys = numbers.astype(np.int64) * len(column.texts) + column.codes if count > 1 else column.codes
            coded = pa.array(keys).dictionary_encode()
            numbers, count = coded.indices.to_numpy(), len(coded.dictionary)
    return numbers, first_rows(numbers, count) if count > 1 else np.zeros(min(rows, 1), np.int64)


def rows_by_number(numbers: Indices, count: int) -> list[Indices]:
    order = np.argsort(narrow(numbers, count), kind="stable")
    return np.split(order, np.bincount(numbers, minlength=count).cumsum()[:-1])
