"""What is wrong with a file. Problems become rows for the input gate, so that all are listed at once."""

from typing import TypedDict


class Problem(TypedDict):
    kind: str
    message: str


class Unreadable(Exception):
    """Nothing more can be learnt from this file. The text follows the file's name in the message."""

    def problem(self, source: str) -> Problem:
        return Problem(kind="unreadable", message=f"{source}{self}")


class NotATable(Unreadable):
    """Perhaps notes, kept beside the exports."""


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def cell_problem(kind: str, source: str, line: int, header: str, text: str, count: int, remedy: str) -> Problem:
    more = f" (and {count - 1:,} more)" if count > 1 else ""
    value = shown(text) if text else "a blank"
    return Problem(kind=kind, message=f"{source}, line {line}, column {header}: {value}{more} {remedy}")
