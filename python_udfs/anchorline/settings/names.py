"""How users' headers and labels are matched."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

# Fillers, joiners and variation selectors that Unicode does not class as format characters.
_ALSO_INVISIBLE = re.compile("[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_KEPT_FORMS = ("<super>", "<sub>", "<fraction>", "<compat> 0020")


def _is_invisible(character: str) -> bool:
    is_control = unicodedata.category(character) in ("Cc", "Cf") and not character.isspace()
    return is_control or bool(_ALSO_INVISIBLE.match(character))


def _ordinary(character: str) -> str:
    # Labels are published, and NFKC would spell symbols out, lower a raised 2 and make a space of an accent.
    is_kept = unicodedata.category(character) == "So" or unicodedata.decomposition(character).startswith(_KEPT_FORMS)
    return character if is_kept else unicodedata.normalize("NFKC", character)


def trimmed(text: str) -> str:
    """Without what cannot be seen at its ends."""
    text = text.strip()
    if not text.isprintable():
        text = text.strip("".join(each for each in text if each.isspace() or _is_invisible(each)))
    return unicodedata.normalize("NFC", text)


def plain_label(text: str) -> str:
    """Without invisible characters, with single spaces, and with full-width letters and ligatures as ordinary ones."""
    if not (text.isascii() and text.isprintable()):
        text = "".join(_ordinary(each) for each in text if not _is_invisible(each))
    return unicodedata.normalize("NFC", " ".join(text.split()))


@lru_cache(maxsize=2**15)
def header_key(header: str) -> str:
    """The same for headers that differ only in case, spacing or underscores."""
    return re.sub(r"[ _]+", "", plain_label(header)).lower()


def series_label(text: str) -> str:
    """A subject or grade, with 5, 05 and 5.0 as one."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", plain_label(text))


def suggestion(name: str, known: Iterable[str]) -> str:
    known = list(known)
    nearest = get_close_matches(name.lower(), known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"The choices are {', '.join(known)}."
