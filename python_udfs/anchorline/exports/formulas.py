"""Refuses what a spreadsheet's formulas leave where they give no value."""

import re

import pyarrow.compute as pc

from anchorline.exports.layout import Layout
from anchorline.exports.problems import Unreadable, shown
from anchorline.exports.sheet import NOT_CALCULATED, Sheet

RECALCULATE = "Open the file in a spreadsheet, recalculate, and save it."
# In any language, as in #REF! and #NAVN?, and LibreOffice's own.
FAILED = rf"^(#[^\s\d]\S+[!?]|Err:\d\d\d|{re.escape(NOT_CALCULATED)})$"
_LABELS = ("subject", "grade", "form", "cluster", "item")


def check_formulas(sheet: Sheet, layout: Layout) -> None:
    """An error value would pass for a label or an item's name. As a score it is judged like any other text."""
    labels = {*layout.groups.values(), *(place for name, place in layout.named.items() if name in _LABELS)}
    for place in sorted({*labels, *layout.named.values(), *layout.others}):
        name, column = sheet.headers[place], sheet.columns[place]
        if re.match(FAILED, name):
            raise _failed("the header", name)
        if place in labels:
            texts = column.texts.filter(pc.match_substring_regex(column.texts, FAILED)).to_pylist()
        else:
            texts = [NOT_CALCULATED] * sheet.has_formulas_to_calculate
        if texts and (is_failed := column.is_in(texts)).any():
            row = is_failed.argmax()
            raise _failed(f"line {sheet.lines[row]}, column {name}", column.text(row))


def _failed(place: str, text: str) -> Unreadable:
    if text == NOT_CALCULATED:
        return Unreadable(f", {place}: this formula has no saved result. {RECALCULATE}")
    return Unreadable(f", {place}: {shown(text)} is a spreadsheet's error value. Correct the formula.")
