"""Reads a few of a study's files, and sums up their columns."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from anchorline.exports import formats
from anchorline.exports.header import tidied
from anchorline.exports.problems import Unreadable
from anchorline.exports.sheet import BLANKS, Column, Sheet, combinations

MOST_FILES, MOST_BYTES, MOST_VALUES = 24, 2**27, 200


def commonest(column: Column) -> Counter[str]:
    counts, values = np.bincount(column.codes), Counter[str]()
    for code in np.argsort(-counts)[: np.count_nonzero(counts)][:MOST_VALUES]:
        values[column.texts[code].as_py().removesuffix(".0").removesuffix(",0")] += int(counts[code])
    return Counter({text: count for text, count in values.items() if text not in BLANKS})


def mostly(values: Counter[str], pattern: str) -> bool:
    return sum(count for text, count in values.items() if re.fullmatch(pattern, text, re.I)) > values.total() / 2


def is_key(sheet: Sheet, places: Iterable[int]) -> bool:
    return len(combinations([sheet.columns[place] for place in places], len(sheet.lines))[1]) == len(sheet.lines)


def read_some(files: dict[str, Path], known: Collection[str]) -> tuple[dict[str, list[Sheet]], list[str]]:
    """The tables of files from all over the list, and the files that cannot be read."""
    names, size = list(files), 0
    tables, unreadable = {}, []
    # Steps of the golden ratio are spread evenly wherever they stop.
    for place in sorted(range(len(names)), key=lambda place: place * 0.618034 % 1)[:MOST_FILES]:
        name = names[place]
        try:
            sheets = map(tidied, formats.read_sheets(files[name], name, known)[0])
            tables[name] = [sheet for sheet in sheets if len(sheet.lines)]
            if (size := size + files[name].stat().st_size) > MOST_BYTES:
                break
        except Unreadable:  # Its message may quote a pupil's value.
            unreadable.append(name)
    return dict(sorted(tables.items())), sorted(unreadable)
