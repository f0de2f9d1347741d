"""Takes out what a test platform adds to its pupils' responses, and names it. A sheet's ends tell what there is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from anchorline.exports import platforms
from anchorline.exports.layout import known_headers
from anchorline.exports.platforms import Row
from anchorline.exports.problems import Unreadable
from anchorline.exports.sheet import BLANKS, Sheet, combinations
from anchorline.settings.names import header_key
from anchorline.settings.schema import COHORT_COLUMNS, Settings

_END_ROWS = 8
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_TRIALS = ("preview", "test", "Survey Preview", "Survey Test")


def pupils_only(sheet: Sheet, settings: Settings, passed_over: list[str]) -> Sheet:
    """Of a trimmed sheet with no empty rows. `passed_over` gets lines and headers, never a cell's text."""
    passed_over += [f"{sheet.source}, line {line} (above the header)" for line in sheet.lines_above]
    headers, count = list(sheet.headers), len(sheet.lines)
    listed = _listed(settings)
    used = listed | known_headers(settings)
    items = [place for place, name in enumerate(headers) if name and header_key(name) not in used]
    ends = sorted({*range(count)[:_END_ROWS], *range(count)[-_END_ROWS:]})
    cells = zip(*(column[np.array(ends, int)].tolist() for column in sheet.columns), strict=True)
    rows: dict[int, Row] = dict(zip(ends, cells, strict=True))

    extra = _header_rows(headers, rows, items, settings)
    own = platforms.qualtrics_columns(headers, [rows[number] for number in extra])
    for number in extra:
        for place, name in platforms.qualtrics_names(headers, rows[number]).items():
            headers[place] = name if place in items else headers[place]
            own.add(place)
    for place in own:
        if platforms.bare(headers[place]) in ("status", "distributionchannel"):
            extra |= dict.fromkeys(np.flatnonzero(sheet.columns[place].is_in(_TRIALS)).tolist(), "a preview or test")

    ids = _places(headers, settings, ["pupil_id"])
    moodle = platforms.moodle_columns(headers)
    summaries = _summary_rows(sheet, headers, {n: row for n, row in rows.items() if n not in extra}, ids, items, moodle)
    if platforms.is_canvas_gradebook(headers) or any(
        "pointspossible" in map(platforms.bare, rows[n]) for n in summaries
    ):
        own |= platforms.gradebook_columns(headers, [rows[number] for number in summaries])
    extra |= summaries
    passed_over += [f"{sheet.source}, line {sheet.lines[number]} ({extra[number]})" for number in sorted(extra)]
    if extra:
        sheet = sheet.rows(np.delete(np.arange(count), list(extra)))
    if moodle and not ids:
        _check_attempts(sheet, moodle, _places(headers, settings, COHORT_COLUMNS))

    if questions := platforms.canvas_questions(headers):
        own |= set(range(len(headers))) - set(questions)
        # Its total is not the score of a long file.
        used = used - {"score"} | listed
        ignored = {header_key(name) for name in settings.ignore}
        for place, question in questions.items():
            if header_key(headers[place - 1]) in ignored or not headers[place].strip("0.,"):
                own.add(place)
            # Headers are published, and a question's text may be secret.
            headers[place] = question
            if header_key(headers[place - 1]) not in listed:
                headers[place - 1] = f"{question} (answers)"
    dropped = {place for place in own | moodle if headers[place] and header_key(headers[place]) not in used}
    if dropped:
        passed_over.append(f"{sheet.source}, columns {', '.join(headers[place] for place in sorted(dropped))}")
    kept = [place for place in range(len(headers)) if place not in dropped]
    return replace(sheet, headers=[headers[place] for place in kept], columns=[sheet.columns[place] for place in kept])


def _listed(settings: Settings) -> set[str]:
    """The headers that the settings name, which stay whoever wrote them."""
    names = [name for register in settings.registers for name in register.by]
    for own in settings.variants:
        names += [name for some in (*own.columns.values(), *own.groups, own.ignore) for name in some]
        names += [own.replicates.zone or "", own.replicates.half or ""] if own.replicates else []
    return set(map(header_key, names))


def _places(headers: Row, settings: Settings, ours: Sequence[str]) -> list[int]:
    theirs = [name for own in settings.variants for our in ours for name in own.columns.get(our, [])]
    keys = set(map(header_key, [*ours, *theirs, *["id"] * ("pupil_id" in ours)]))
    return [place for place, name in enumerate(headers) if header_key(name) in keys]


def _header_rows(headers: Row, rows: dict[int, Row], items: list[int], settings: Settings) -> dict[int, str]:
    """The rows that continue the header: the questions' texts, and Qualtrics' ids."""
    numbers = list(rows)
    found = {number: "import ids" for number in numbers[:2] if platforms.is_import_ids(rows[number])}
    if not rows or numbers[0] in found:
        return found
    first, *below = (rows[number] for number in numbers if number not in found)
    texts = [first[place] for place in items]
    codes = {code for own in settings.variants for code, _ in own.codes.meanings}
    worded = [text for text in texts if _is_words(text) and text.lower() not in codes]
    is_pupil = any(re.search(r"\d", first[place]) for place in _places(headers, settings, ["pupil_id", "year"]))
    are_new = len(worded) == len(texts) > 2 and not any(row[place] == first[place] for row in below for place in items)
    # A pupil's answers can be words too, but not beside a header's own name or words for a year,
    # nor a different one for each item where the other pupils have numbers.
    over_numbers = [place for place in items if any(_NUMBER.fullmatch(row[place]) for row in below)]
    is_header = (
        any(name and header_key(name) == header_key(cell) for name, cell in zip(headers, first, strict=True))
        or any(_is_words(first[place]) for place in _places(headers, settings, ["year"]))
        or (len(set(texts)) == len(texts) and len(over_numbers) > len(items) / 2)
    )
    are_questions = are_new and is_header and not is_pupil
    if platforms.has_qualtrics_names(first) or are_questions or (found and len(worded) > len(texts) / 2):
        found[numbers[0]] = "the questions' texts"
    return found


def _is_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and text not in BLANKS


def _summary_rows(
    sheet: Sheet, headers: Row, rows: dict[int, Row], ids: list[int], items: list[int], moodle: Collection[int]
) -> dict[int, str]:
    """Points and averages, by their label or, in another language, by what they hold."""
    found, numbers = {}, list(rows)
    is_gradebook = platforms.is_canvas_gradebook(headers)
    canvas_ids = [place for place, name in enumerate(headers) if name in ("ID", "Section") or "SIS" in name]
    # The points, and any row of posting policies, come before the first pupil.
    above_pupils = list(takewhile(lambda number: not any(rows[number][place] for place in canvas_ids), numbers[:2]))
    others = [rows[number] for number in numbers[:-3] or numbers[:1]]
    for number, row in rows.items():
        label = next(filter(None, [*(row[place] for place in ids), *row]))
        # Moodle's averages have a label and a total, but none of the names, states and times that every attempt has.
        is_bare = number in numbers[-3:] and sum(bool(row[place]) for place in moodle if place in items) <= 2
        lacking = is_bare * sum(not row[place] and all(other[place] for other in others) for place in moodle)
        if platforms.is_summary_label(label) or (is_gradebook and number in above_pupils):
            found[number] = "points or averages"
        elif is_gradebook and {"Student, Test", "Test Student"} & set(row):
            found[number] = "Canvas' test student"
        elif lacking > 2 or (number in numbers[-3:] and _are_means(sheet, number, label, row, items)):
            found[number] = "points or averages"
        elif lacking and not ids:
            raise Unreadable(
                f", line {sheet.lines[number]} may be Moodle's row of averages, since it lacks a name or an address. "
                "Remove it or, if it is a pupil's, fill in its blanks."
            )
    return found


def _are_means(sheet: Sheet, number: int, label: str, row: Row, items: list[int]) -> bool:
    """Whether a row with a word for a label holds its columns' means, most of them values that no pupil has."""
    scores = {place: _number(row[place]) for place in items if _NUMBER.fullmatch(row[place])}
    if re.search(r"\d", label) or sum(score % 1 > 0 for score in scores.values()) <= max(2, len(scores) / 2):
        return False
    unique = 0
    for place, score in scores.items():
        column = sheet.columns[place][:number].compacted()
        values = np.array([_number(text) for text in column.texts.to_pylist()]).take(column.codes)
        values = values[~np.isnan(values)]
        unique += len(values) > 0 and score not in values and abs(values.mean() - score) <= 0.051
    return unique > max(2, len(scores) / 2)


def _number(text: str) -> float:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else np.nan


def _check_attempts(sheet: Sheet, moodle: Collection[int], cohort: list[int]) -> None:
    """With no id column, nothing else would tell that a pupil's second attempt is not another pupil."""
    for place in moodle:
        column = sheet.columns[place]
        rows = np.flatnonzero(column.is_in([text for text in column.texts.to_pylist() if "@" in text]))
        keys = [sheet.columns[key][rows] for key in (place, *cohort)]
        owners, firsts = combinations(keys, len(rows))
        if len(again := np.flatnonzero(firsts[owners] != np.arange(len(rows)))):
            raise Unreadable(
                f", line {sheet.lines[rows[again[0]]]} has the e-mail address of line "
                f"{sheet.lines[rows[firsts[owners[again[0]]]]]}. Export one attempt for each pupil or, "
                "if pupils share an address, name their id column under `columns`."
            )
