"""Guesses which headers, and which parts of a file's path, stand for our own columns."""

import re
from collections.abc import Iterator

from anchorline.commands.proposal import words
from anchorline.commands.proposal.guess import Guess, listed
from anchorline.commands.proposal.sample import commonest, is_key, mostly
from anchorline.exports.cohorts import path_values, year_of
from anchorline.exports.sheet import Sheet
from anchorline.settings.names import header_key, plain_label
from anchorline.settings.schema import OTHER_NAMES

_LONG = ("item", "score")
_IN_PATH = {
    "year": r"(?<!\d)(?:19|20)\d\d(?:[-_](?:20)?\d\d)?(?![-_.]?\d\d)(?!\d)",
    "subject": rf"(?<![a-z])(?:{words.SUBJECTS})(?![a-z])",
    "grade": r"(?:(?<=grade|trinn)|(?<=grade.|trinn.)|(?<=\{subject\}.))\d\d?(?!\d)|(?<!\d)\d\d?(?=\W?_?trinn)",
    "occasion": r"(?<![a-z])(?:pre|post)(?:-?test)?(?![a-z])",
}


def guess_columns(exports: list[Sheet], registers: list[Sheet]) -> tuple[dict[str, list[str]], list[Guess]]:
    sheets = [*exports, *registers]
    keys = [{header_key(header): place for place, header in enumerate(sheet.headers)} for sheet in sheets]
    columns: dict[str, list[str]] = {}
    guesses, taken = [], set[str]()
    for name, (headers, pattern) in words.HEADERS.items():
        found: dict[str, str] = {}
        for key in headers:
            holders = [(sheet, own) for sheet, own in zip(sheets, keys, strict=True) if key in own]
            if name in ("item", "score", "max_score"):  # In a wide file, Points is a total.
                holders = [(s, own) for s, own in holders if all(own.keys() & words.HEADERS[n][0] for n in _LONG)]
            is_free = key not in taken and not any(own.keys() & found for _, own in holders)
            values = [commonest(sheet.columns[own[key]]) for sheet, own in holders]
            if holders and is_free and all(mostly(each, pattern) for each in values if each):
                found[key] = holders[0][0].headers[holders[0][1][key]]
        reason, is_safe = "from the header.", True
        if not found and (header := next(_by_values(name, exports, taken), None)):
            found, reason, is_safe = {header_key(header): header}, "from the values alone.", name != "year"
        if name == "weight":
            reason, is_safe = "the header suggests a sampling weight. If it is none, list it under `ignore`.", False
        if found:
            columns[name] = list(found.values())
            taken |= set(found)
        if set(found) - {header_key(own) for own in (name, *OTHER_NAMES) if OTHER_NAMES.get(own, own) == name}:
            guesses.append(Guess("columns", f"  {name}: {listed(found.values())}", reason, is_safe))
    return columns, guesses


def _by_values(name: str, exports: list[Sheet], taken: set[str]) -> Iterator[str]:
    for sheet in exports[:1] if name in (*words.TELLING_VALUES, "pupil_id") else []:
        for place, (header, column) in enumerate(zip(sheet.headers, sheet.columns, strict=True)):
            if header_key(header) in taken or words.says(header, words.PERSONAL):
                continue
            if name != "pupil_id":
                if mostly(commonest(column), words.TELLING_VALUES[name]):
                    yield header
            elif mostly(commonest(column), r"[a-z][\w-]*\d[\w-]*|\d{5,}") and is_key(sheet, [place]):
                yield header


def guess_paths(files: list[str], lacking: set[str]) -> Iterator[Guess]:
    patterns = {}
    for file in files:
        pattern = re.sub(r"(?i)^exports/|\.\w+(\.gz)?$", "", re.sub("[{}]", "*", plain_label(file)))
        for name, expression in _IN_PATH.items():
            pattern = re.sub(expression, f"{{{name}}}", pattern, flags=re.I)
        if any(f"{{{name}}}" in pattern for name in lacking):
            patterns[file] = pattern
    cohorts = [path_values(file, [pattern]) for file, pattern in patterns.items()]
    shapes, reason = sorted(set(patterns.values())), "the files' paths say this, and their columns do not."
    is_safe = all(year_of(cohort.get("year", "2000")) for cohort in cohorts)
    if len({tuple(sorted(cohort.items())) for cohort in cohorts}) < len(cohorts):
        # Files that differ in a word that is not known may be two regions, or two subjects.
        shapes = sorted({re.sub(r"(\{\w+\})|[^\W_]+", lambda part: part[1] or "*", shape) for shape in shapes})
        reason, is_safe = "this pools files that differ only at a *. Write {subject} or {grade} where one is.", False
    if shapes:
        yield Guess("path_pattern", f"path_pattern: {listed(shapes)}", reason, is_safe)
