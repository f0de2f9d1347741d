"""The CSV splitter against Python's own reader."""

import csv
import io
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.exports import splitting

CELLS = ["", "0", "1", "NA", "æ", " 1", "a long text", '""', '"1"', '"a,b"', '"a""b"', '"x\r\ny"', 'a"b', '"a"b']


@settings(deadline=None, derandomize=True, max_examples=300)
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4).map(",".join), max_size=30),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    last=st.sampled_from(["", "1,1,1", '1,1,"open']),
    block=st.sampled_from([1, 10, 100, 10_000]),
)
def test_cells_are_the_same_wherever_a_block_ends(rows, end, last, block):
    text, others = end.join([*rows, last]), []
    with mock.patch.multiple(splitting, _BLOCK=block, _BLOCK_A_COLUMN=1):
        columns = splitting.split_columns(io.StringIO(text, newline=""), ",", 3, 0, lambda *row: others.append(row[:2]))
    expected = list(csv.reader(io.StringIO(text + "\n" * bool(last), newline="")))
    found = list(map(list, zip(*(column.tolist() for column in columns), strict=True)))
    assert found == [row if len(row) == 3 else [""] * 3 for row in expected]
    assert others == [(line, len(row)) for line, row in enumerate(expected) if len(row) != 3]
    assert all(len(column.texts.unique()) == len(column.texts) for column in columns)
