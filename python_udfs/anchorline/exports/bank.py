"""Reads item parameters from elsewhere into slopes and intercepts with D = 1, as `Items` holds them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from anchorline.exports import formats, limits
from anchorline.exports.problems import Problem, Unreadable
from anchorline.exports.sheet import BLANKS
from anchorline.exports.side_table import LABEL, REAL, YEAR, Row, one_of, read_rows, whole
from anchorline.numerics.item_models import BY_NAME, GRADED, GUESSING, PARTIAL_CREDIT, RASCH
from anchorline.settings.names import header_key, trimmed
from anchorline.settings.schema import ItemBank, SeriesSettings

_MODEL = one_of({name: name for name in BY_NAME} | {"grm": "graded", "sgrm": "graded", "1pl": "rasch"})
_LETTER = {"difficulty": "b", "intercept": "d"}
_OTHER_FORM = {"difficulty": "intercept", "intercept": "difficulty"}
_STEPS = range(1, limits.SCORE + 1)
# mirt's parameters that change nothing at these values.
_NEUTRAL = {"u": 1, "d0": 0} | {f"a{n}": 0 for n in range(2, 10)} | {f"ak{score}": score for score in (0, *_STEPS)}
_NAMES: dict[str, list[str]] = {
    "item": ["item_id", "question"],
    "discrimination": ["a", "a1", "slope"],
    "difficulty": ["b"],
    "intercept": ["d"],
    "guessing": ["c", "g", "guess"],
    **{name: [] for name in ("subject", "grade", "base_year", "method", "first_year", "step", "lowest_score", "model")},
    **{name: [] for name in (*_NEUTRAL, *(f"{letter}{step}" for letter in "bd" for step in _STEPS))},
}
_OURS = {header_key(spelling): name for name, others in _NAMES.items() for spelling in (*others, name)}

# The words of other columns' headers.
_ASIDE = re.compile(r"\b(se[a-dg]?|[a-dg]se|(modl|real)se|(std)?err(or)?s?|ci|notes?|comments?)\b")
_PARAMETER = re.compile(
    r"\b([a-dgu]|ak|[tf] \d+|alpha|beta|gamma|delta|lambda|tau|a?xs?i|loc|location|measure|estimate|est|par|param\w*"
    r"|(thr|step|slope|disc|diff|guess|pseudo|asym|logit|load|intercept|scaling)\w*|lower|upper|weight|dim|dimension)\b"
)
_ONE_IS_NEUTRAL = re.compile(r"upper( asymptote)?|weight|dim|dimension")
_STATISTIC = re.compile(
    r"\b([nmprtz]|count|score|mean|sd|pval\w*|prop\w*|percent\w*|pct|correct|facility|r[ip]\w?|\w*bis\w*|cor|corr\w*"
    r"|pt\w+|\w*fit|\w*ms|\w*mn?sq|\w*zstd?|chi\w*|[xg] 2|df|rms\w+|resid\w*|displ\w*|\w*match|obs|exp|info\w*"
    r"|time|seconds|minutes|exposure|version|id|code|standard|objective)\b"
)
_NUMBERS = re.compile(r"[\W\d]*\d([eE][+-]?\d)?[\W\d]*")  # one or several, perhaps starred or in brackets
_FRACTION = re.compile(r"(?<![\d.])\d*[.,]\d*[1-9]\d*(?![\d.])|%")
_MODEL_WORD = re.compile(r"graded|s?grm|g?pcm?|g?rsm|nominal|nrm|sequential|[34]pl", re.IGNORECASE)


@dataclass
class _Item:
    row: Row
    slope: float
    guessing: float
    model: str | None
    lowest_score: int
    steps: dict[int, float] = field(default_factory=dict)  # by the score reached


def read_bank(
    path: Path, settings: SeriesSettings, subject: str, grade: str, problems: list[Problem], encoding: str | None = None
) -> list[dict[str, Any]]:
    bank = settings.item_bank
    assert bank
    _check_columns(path, bank, encoding)
    earlier_problems = len(problems)
    items: dict[tuple[str, int | None, int | None], _Item] = {}
    # A Rasch bank is in logits unless it says otherwise.
    needs_slope = settings.item_model != "rasch"
    for row in read_rows(path, bank.file, _NAMES, ["item", *["discrimination"] * needs_slope], problems, encoding):
        wanted = {"subject": subject, "grade": grade, "method": "fcip"}
        if any((row.get(name, LABEL) or value).lower() != value.lower() for name, value in wanted.items()):
            continue
        steps = _steps(row, bank.form)
        if not steps and not row.get("discrimination"):
            continue
        slope = row.get("discrimination", REAL, required=True) if needs_slope or row.get("discrimination") else 1.0
        if not steps:
            row.report(bank.form, f"is not a number. Fill it in, or check that `form: {bank.form}` fits this file.")
        _check_model(row, slope)
        if (name := row.get("item", required=True)) and slope and steps:
            _check_repeats(row, bank, slope, steps)
            model = row.get("model", _MODEL) or ("gpcm" if row.get("d0") else None)
            fresh = _Item(row, slope, row.get("guessing", REAL) or 0.0, model, row.get("lowest_score", whole(0)) or 0)
            item = items.setdefault((name, row.get("base_year", YEAR), row.get("first_year", YEAR)), fresh)
            if set(steps) & set(item.steps) or (item.slope, item.guessing) != (slope, fresh.guessing):
                row.report(
                    "item",
                    f"has other parameters on line {item.row.line}. Give one discrimination, and each step once.",
                )
            item.steps |= steps
    if not items and len(problems) == earlier_problems:
        raise Unreadable(
            f" has no item for subject {subject}, grade {grade}. Correct the file, "
            "or set `item_bank` under `series` for only the series that have a bank."
        )
    _check_common_slope(items, settings)
    _check_model_is_stated(list(items.values()), settings, bank)
    return [
        {"subject": subject, "grade": grade, "item": name, "base_year": base_year, "first_year": first_year}
        | _parameters(item, bank, settings)
        for (name, base_year, first_year), item in items.items()
    ]


def _check_columns(path: Path, bank: ItemBank, encoding: str | None) -> None:
    sheet = formats.read_sheets(path, bank.file, _OURS, encoding)[0][0]
    ours = {_OURS[key]: header for header in reversed(sheet.headers) if (key := header_key(header)) in _OURS}
    unread = []
    for header, column in zip(sheet.headers, sheet.columns, strict=True):
        texts = [text for text in map(trimmed, column.tolist()) if text not in BLANKS]
        if header_key(header) and header_key(header) not in _OURS:
            if "model" not in ours and texts and 2 * sum(map(bool, map(_MODEL_WORD.fullmatch, texts))) > len(texts):
                raise Unreadable(f" has a column {header}, which names item models but is not read. Rename it model.")
            unread += [header] * _could_be_parameter(header, texts)
    if unread:
        raise Unreadable(
            f" has what could be item parameters in columns that are not read: {', '.join(unread)}. Give each item as "
            f"a, c and {_LETTER[bank.form]}, or {_LETTER[bank.form]}1, {_LETTER[bank.form]}2 and so on with any "
            "location added in. If a column is no parameter, remove it or put `note_` before its name."
        )
    other = _OTHER_FORM[bank.form]
    own, others = ([ours[n] for n in (form, f"{_LETTER[form]}1") if n in ours] for form in (bank.form, other))
    if others and not own:
        raise Unreadable(
            f" has a column {others[0]}, but `form: {bank.form}` reads each {bank.form} from {_LETTER[bank.form]}, or "
            f"{_LETTER[bank.form]}1, {_LETTER[bank.form]}2 and so on. If {others[0]} holds the {bank.form}, rename it. "
            f"If it holds the {other}, set `form: {other}`."
        )


def _could_be_parameter(header: str, texts: list[str]) -> bool:
    """Programs have too many names for parameters to list, so fractions must be known to be harmless."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"(?i)\bs\.e\b", "se", header))
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))
    numbers = list(filter(_NUMBERS.fullmatch, texts))
    neutral = 1 if _ONE_IS_NEUTRAL.fullmatch(words) else 0
    if _ASIDE.search(words) or all(REAL.read(text) == neutral for text in numbers):
        return False
    if _PARAMETER.search(words):
        return True
    return not _STATISTIC.search(words) and 2 * len(numbers) > len(texts) and any(map(_FRACTION.search, numbers))


def _steps(row: Row, form: str) -> dict[int, float]:
    numbered = {step: value for step in _STEPS if (value := row.get(f"{_LETTER[form]}{step}", REAL)) is not None}
    single = row.get(form, REAL)
    if single is None or numbered:
        return numbered
    return {row.get("step", whole(1)) or 1: single}


def _check_repeats(row: Row, bank: ItemBank, slope: float, steps: dict[int, float]) -> None:
    """Parameters beside the steps may only say the same again, to two decimals."""
    letter, other = _LETTER[bank.form], _OTHER_FORM[bank.form]
    values, location = np.array(list(steps.values())), row.get(bank.form, REAL)
    if location is not None and abs(location - values.mean()) > 0.011:
        remedy = f"Give each step's whole {bank.form} as {letter}1, {letter}2 and so on, and leave {letter} blank."
        row.report(bank.form, f"is a location ({letter}) beside the steps, and is not their mean. {remedy}")
    others = _steps(row, other)
    # A lone d may also be the constant D, or an upper asymptote of 1.
    if not others or (other == "intercept" and np.isclose(row.get(other, REAL) or 0, bank.d, atol=0.01)):
        return
    repeated = np.array(list(others.values()))
    b, d = (values, repeated) if other == "intercept" else (repeated, values)
    rounding = 0.006 * (1 + slope * len(b) + np.abs(b).sum())
    if len(b) != len(d) or min(np.abs(d + slope * each).max() for each in (b, b.cumsum())) > rounding:
        row.report(
            other if row.get(other) else f"{_LETTER[other]}{min(others)}",
            f"is not read under `form: {bank.form}`, and does not follow from a and {letter}. Give each step's whole "
            f"{bank.form} as {letter}, or {letter}1, {letter}2 and so on, and remove the columns {_LETTER[other]}.",
        )


def _check_model(row: Row, slope: float | None) -> None:
    if slope is not None and slope <= 0:
        row.report("discrimination", "is not above zero. Remove the item from the bank.")
    if not 0 <= (row.get("guessing", REAL) or 0) < 1:
        remedy = "Give the chance itself, not its logit or per cent. If c is a location, work it into the steps."
        row.report("guessing", f"is not a chance from 0 to under 1. {remedy}")
    if row.cells.get("model", "").lower() == "3pl" and not row.get("guessing"):
        row.report("model", "needs a chance of guessing. Give it in a column `guessing`.")
    for name, neutral in _NEUTRAL.items():
        if row.get(name, REAL) not in (None, neutral):
            kinds = "An item that is nominal, has a second dimension or an upper asymptote cannot be held"
            row.report(name, f"is not {neutral}. {kinds}. Remove it from the bank, and it is calibrated anew.")


def _check_model_is_stated(items: list[_Item], settings: SeriesSettings, bank: ItemBank) -> None:
    """Graded and partial credit items are written alike. Only steps out of order rule one out."""
    if settings.item_model == "rasch" or settings.polytomous_model == "graded":
        return
    for item in items:
        rises = np.diff([item.steps[score] for score in sorted(item.steps)]) * (-1 if bank.form == "intercept" else 1)
        if item.model in (None, "2pl", "3pl") and len(rises) and (rises > 0).all():
            remedy = "Add a column `model` that says gpcm or graded for each item with several steps."
            item.row.report("item", f"could be graded or partial credit, which give different figures. {remedy}")
            return


def _check_common_slope(items: dict[tuple[str, int | None, int | None], _Item], settings: SeriesSettings) -> None:
    slopes: dict[int | None, _Item] = {}
    for (_, base_year, _), item in items.items():
        if settings.item_model == "rasch" or BY_NAME.get(item.model or "") is RASCH:
            first = slopes.setdefault(base_year, item)
            if not np.isclose(item.slope, first.slope, rtol=1e-9):
                remedy = "Rasch items share one. Correct it, or choose another model."
                item.row.report("discrimination", f"differs from that on line {first.row.line}, but {remedy}")


def _parameters(item: _Item, bank: ItemBank, settings: SeriesSettings) -> dict[str, Any]:
    scores = [item.lowest_score, *sorted(item.steps)]
    values = np.array([item.steps[score] for score in scores[1:]])
    slope = bank.d * item.slope
    name = settings.polytomous_model if len(values) > 1 and item.model in (None, "2pl") else item.model
    model = GRADED if name == "graded" else PARTIAL_CREDIT
    if settings.item_model == "rasch" or BY_NAME.get(item.model or "") is RASCH:
        if item.guessing or item.model == "graded":
            item.row.report("item", "has guessing or is graded, which no Rasch item can. Choose another model.")
        model = RASCH
    elif item.guessing:
        if scores != [0, 1]:
            item.row.report("guessing", "is not 0, but only an item scored 0 or 1 can be guessed. Correct it.")
        model = GUESSING
    if bank.form == "intercept":
        intercepts = bank.d * values
    else:
        intercepts = -slope * (values if model is GRADED else np.cumsum(np.diff(scores) * values))

    is_falling = all(later < earlier for earlier, later in pairwise(intercepts))
    if scores[0] >= scores[1]:
        item.row.report("lowest_score", "is not below the first step. Correct it.")
    elif model is GRADED and not is_falling:
        item.row.report("item", "is graded, but its steps are not in order of difficulty. Check `form` and its model.")
    return {"model": model.names[scores[-1] > 1], "slope": slope, "scores": scores} | {
        "intercepts": intercepts.tolist(),
        "guessing": item.guessing,
    }
