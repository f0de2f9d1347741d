"""How users' headers and labels are matched."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches


def header_key(header: str) -> str:
    """The same for headers that differ only in case, spacing or underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFC", header)).lower()


def series_label(text: str) -> str:
    """A subject or grade, with 5, 05 and 5.0 as one."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", unicodedata.normalize("NFC", text.strip()))


def suggestion(name: str, known: Iterable[str]) -> str:
    known = list(known)
    nearest = get_close_matches(name.lower(), known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"The choices are {', '.join(known)}."
