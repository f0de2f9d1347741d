"""What marks the exports of Qualtrics, Moodle and Canvas, and which of their columns are the platform's own."""

import re
from collections.abc import Sequence

Row = Sequence[str]

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["'](\w*)""")
# Names without their spaces and punctuation. The first kind tells that a file is from Qualtrics.
_QUALTRICS_SIGNS = re.compile(
    "(start|end|recorded)date|ipaddress|response(id|set|type)|durationinseconds|recipient(lastname|firstname|email)"
    "|external(data)?reference|location(latitude|longitude|accuracy)|distributionchannel|userlanguage"
)
_QUALTRICS_OTHERS = re.compile(
    "status|progress|finished|duration|name|emailaddress|lastmodifieddate|sc0.?"
    "|q(recaptcha|relevantid|duplicate|ballotbox|totalduration|datapolicy|straightlining|unanswered|url|language).*"
    "|.+(firstclick|lastclick|pagesubmit|clickcount)"
)
_DISPLAY_ORDER = re.compile(r".+_DO(_.+)?|DO-[A-Z]+-.+")
_MOODLE_TOTAL = re.compile(r"[^\d/]*[^\s\d/]/\d+([.,]\d+)?")
_MOODLE_QUESTION = re.compile(r"\D+\d+ /\d+([.,]\d+)?")
_MOODLE_OWN = re.compile(
    "(sur|last|first|user)name|emailaddress|idnumber|institution|department|state|status|started(on)?|completed"
    r"|timetaken|duration|(question|rightanswer)\d+"
)
_CANVAS_ASSIGNMENT = re.compile(r".+ \(\d+\)", re.DOTALL)
_CANVAS_OWN = re.compile(
    "student|(last|first)name|sis(user|login)id|integrationid|rootaccount|section|notes"
    "|.*(current|final|override)(score|points|grade)"
)


def bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def is_summary_label(text: str) -> bool:
    return bare(text) in ("overallaverage", "groupaverage", "pointspossible")


def is_import_ids(row: Row) -> bool:
    return any(map(_IMPORT_ID.match, row))


def has_qualtrics_names(row: Row) -> bool:
    return sum(bool(_QUALTRICS_SIGNS.fullmatch(bare(cell))) for cell in row) > 1


def has_question_texts(rows: Sequence[Row]) -> bool:
    """Whether the first of these rows could be the second of Qualtrics' header."""
    return has_qualtrics_names(rows[0]) or any(map(is_import_ids, rows[1:2]))


def qualtrics_columns(headers: Row, extra_rows: Sequence[Row]) -> set[int]:
    if not any(has_qualtrics_names(row) or is_import_ids(row) for row in [headers, *extra_rows]):
        return set()
    totals = {place for row in extra_rows for place, cell in enumerate(row) if _IMPORT_ID.match(cell) and "SC_" in cell}
    names = map(bare, headers)
    own = {p for p, name in enumerate(names) if _QUALTRICS_SIGNS.fullmatch(name) or _QUALTRICS_OTHERS.fullmatch(name)}
    return totals | own | _matching(_DISPLAY_ORDER, headers)


def qualtrics_names(headers: Row, texts: Row) -> dict[int, str]:
    """The older form heads its own columns V1, V2, V3, and names them in the second row."""
    places = qualtrics_columns(texts, []) & _matching(re.compile(r"V\d+"), headers)
    return {place: texts[place] for place in places}


def moodle_columns(headers: Row) -> set[int]:
    """In any language, the pupil and the attempt come before the total, and the questions after it."""
    totals, questions = _matching(_MOODLE_TOTAL, headers), _matching(_MOODLE_QUESTION, headers)
    if len(totals) == 1 and not questions and re.search(r"[.,]\d\d$", headers[min(totals)]):
        questions = _matching(re.compile(r"\D+ 1"), headers)  # a report of answers, not of points
    if not questions:
        return set()
    before = range(min(questions)) if len(totals) == 1 and min(totals) < min(questions) else ()
    grades = {place for place in totals if headers[place].startswith("Grade/")}
    return {*before, *grades, *_matching(_MOODLE_OWN, list(map(bare, headers)))}


def canvas_questions(headers: Row) -> dict[int, str]:
    """By the place of its points, each question's id. Id and text head the answers, just before."""
    points = _matching(re.compile(r"\s*\d+([.,]+\d+)*\s*"), headers)
    ids = {place + 1: found[1] for place, name in enumerate(headers) if (found := re.match(r"\s*(\d+):(\s|$)", name))}
    return ids if set(ids) == points else {}


def is_canvas_gradebook(headers: Row) -> bool:
    has_ids = "ID" in headers and any(re.search(r"\bSIS\b", name) for name in headers)
    return has_ids and bool(_matching(_CANVAS_ASSIGNMENT, headers))


def gradebook_columns(headers: Row, extra_rows: Sequence[Row]) -> set[int]:
    """Canvas marks its totals "(read only)", in any language, in the row of points."""
    assignments = _matching(_CANVAS_ASSIGNMENT, headers)
    totals = {place for row in extra_rows for place in _matching(re.compile(r"\(\D+\)"), row)}
    before = range(min(assignments)) if is_canvas_gradebook(headers) else ()
    return {*before, *totals, *_matching(_CANVAS_OWN, list(map(bare, headers)))} - assignments


def _matching(pattern: re.Pattern[str], row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if pattern.fullmatch(cell)}
