"""A guess, and how it is written in YAML."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import yaml


class Guess(NamedTuple):
    setting: str
    text: str  # an entry of the setting if it is indented, else the whole line
    reason: str  # never with a pupil's value
    is_safe: bool = True  # else it could move figures, and is commented out


def quoted(text: str) -> str:
    """On one line, so that it is safe in a comment too."""
    if re.fullmatch(r"\w[\w.]*", text):
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**31).strip()


def listed(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, texts))}]"


def written(guesses: list[Guess]) -> dict[str, str]:
    """Each setting's lines."""
    blocks: dict[str, list[str]] = {}
    last = None
    for setting, text, reason, is_safe in guesses:
        indent = "  " * text.startswith(" ")
        lines = blocks.setdefault(setting, [f"{setting}:"] if indent else [])
        if last != (last := (setting, reason)):
            lines.append(f"{indent}# {'Guessed' if is_safe else 'To decide'}: {reason}")
        lines.append(text if is_safe else f"{indent}#{text.lstrip()}")
    return {setting: "\n".join(lines) for setting, lines in blocks.items()}
