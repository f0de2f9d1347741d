"""Numbers that a workbook shows with leading zeros, as the format 0000 shows the code 301."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from xml.etree import ElementTree

from anchorline.exports.problems import Unreadable

# How each kind of workbook defines such a format. The library does not tell which of their cells have it.
_DEFINITIONS = {
    ".xls": rb"\x1e\x04.\0..[\x02-\x40]\0(\x0000|\x010\x000\0)",
    ".xlsb": rb",...[\x02-\x40]\0\0\x000\x000\0",
    ".ods": rb'<number:number [^>]*min-integer-digits="([2-9]|\d\d)"',
}
_PADDED = (
    " has a cell format that adds leading zeros, such as 0000, and they would be lost. "
    "Save it from a spreadsheet as .xlsx or CSV."
)


def refuse_leading_zeros(content: bytes, kind: str) -> None:
    if re.search(_DEFINITIONS[kind], content, re.DOTALL):
        raise Unreadable(_PADDED)


def padding_styles(styles: bytes) -> dict[bytes, list[str]]:
    """By the number of an .xlsx style, the digits and the texts of its format, up to any decimals."""
    root, padding = ElementTree.XML(styles), {}
    for about in root.iterfind("{*}numFmts/{*}numFmt"):
        every = re.findall(r'\[.*?\]|[_*].|#|("[^"]*"|\\.|.)', about.get("formatCode", ""))
        pieces = list(takewhile(lambda piece: piece not in (".", ";"), every))
        # Letters, commas and the like belong to dates, thousands, percentages and fractions.
        if pieces.count("0") > 1 and not any(re.fullmatch(r"[a-zA-Z,%/?]", piece) for piece in pieces):
            padding[about.get("numFmtId")] = pieces
    formats = [style.get("numFmtId") for style in root.iterfind("{*}cellXfs/{*}xf")]
    return {b"%d" % number: padding[name] for number, name in enumerate(formats) if name in padding}


def padded_cells(sheet: bytes, styles: Mapping[bytes, list[str]]) -> Iterator[tuple[tuple[bytes, bytes], str]]:
    """The column's letters and the row of each whole number in such a style, and what the sheet shows."""
    value = rb"[^>]*(?<!/)>\s*(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</[\w:]+>)?\s*)?<(?:\w+:)?v>(\d+)(?:\.0+)?<"
    for cell in re.finditer(rb' s="(%b)"%b' % (b"|".join(styles), value), sheet) if styles else ():
        tag = sheet[sheet.rfind(b"<", 0, cell.start()) : sheet.find(b">", cell.start())]
        if re.search(rb' t="(?!n")', tag):
            continue  # not a number
        if not (place := re.search(rb' r="([A-Z]+)(\d+)"', tag)):
            raise Unreadable(_PADDED)
        yield (place[1], place[2]), _shown(cell[2].decode(), styles[cell[1]])


def _shown(number: str, pieces: list[str]) -> str:
    digits = number.zfill(pieces.count("0"))
    spare = len(digits) - pieces.count("0") + 1
    each = iter([digits[:spare], *digits[spare:]])
    return "".join(next(each) if piece == "0" else piece.removeprefix("\\").strip('"') for piece in pieces)
