"""Reads item parameters from elsewhere into slopes and intercepts with D = 1, as `Items` holds them."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from anchorline.exports import limits
from anchorline.exports.problems import Problem, Unreadable
from anchorline.exports.side_table import LABEL, REAL, YEAR, Row, one_of, read_rows, whole
from anchorline.numerics.item_models import BY_NAME, GRADED, GUESSING, PARTIAL_CREDIT, RASCH
from anchorline.settings.schema import ItemBank, SeriesSettings

_MODEL = one_of({name: name for name in BY_NAME} | {"grm": "graded", "sgrm": "graded", "1pl": "rasch"})
_LETTER = {"difficulty": "b", "intercept": "d"}
_STEPS = range(1, limits.SCORE + 1)
_NAMES: dict[str, list[str]] = {
    "item": ["item_id", "question"],
    "discrimination": ["a", "a1", "slope"],
    "difficulty": ["b"],
    "intercept": ["d"],
    "guessing": ["c", "g"],
    **{name: [] for name in ("subject", "grade", "base_year", "method", "first_year", "step", "lowest_score", "model")},
    **{name: [] for name in ("u", "a2", "d0", *(f"{letter}{step}" for letter in "bd" for step in _STEPS))},
}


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
    earlier_problems = len(problems)
    items: dict[tuple[str, int | None, int | None], _Item] = {}
    # A Rasch bank is in logits unless it says otherwise.
    needs_slope = settings.item_model != "rasch"
    for row in read_rows(path, bank.file, _NAMES, ["item", *["discrimination"] * needs_slope], problems, encoding):
        wanted = {"subject": subject, "grade": grade, "method": "fcip"}
        if any((row.get(name, LABEL) or value).lower() != value.lower() for name, value in wanted.items()):
            continue
        steps = _steps(row, bank)
        if not steps and not row.get("discrimination"):
            continue
        slope = row.get("discrimination", REAL, required=True) if needs_slope or row.get("discrimination") else 1.0
        if not steps:
            row.report(bank.form, f"is not a number. Fill it in, or check that `form: {bank.form}` fits this file.")
        _check_model(row, slope)
        if (name := row.get("item", required=True)) and slope and steps:
            model = row.get("model", _MODEL) or ("gpcm" if row.get("d0") else None)
            fresh = _Item(row, slope, row.get("guessing", REAL) or 0.0, model, row.get("lowest_score", whole(0)) or 0)
            item = items.setdefault((name, row.get("base_year", YEAR), row.get("first_year", YEAR)), fresh)
            if set(steps) & set(item.steps) or item.slope != slope:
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
    return [
        {"subject": subject, "grade": grade, "item": name, "base_year": base_year, "first_year": first_year}
        | _parameters(item, bank, settings)
        for (name, base_year, first_year), item in items.items()
    ]


def _steps(row: Row, bank: ItemBank) -> dict[int, float]:
    columns = {step: f"{_LETTER[bank.form]}{step}" for step in _STEPS}
    steps = {step: row.get(name, REAL) for step, name in columns.items() if row.get(name)}
    if not steps:
        steps = {row.get("step", whole(1)) or 1: row.get(bank.form, REAL)}
        if bank.form == "difficulty" and row.get("d1"):
            row.report(
                "d1", "is not read under `form: difficulty`. Give the difficulty of each step as b1, b2 and so on."
            )
    return {step: value for step, value in steps.items() if value is not None}


def _check_model(row: Row, slope: float | None) -> None:
    if slope is not None and slope <= 0:
        row.report("discrimination", "is not above zero. Remove the item from the bank.")
    if not 0 <= (row.get("guessing", REAL) or 0) < 1:
        row.report("guessing", "is not a chance from 0 to under 1. Give the chance itself, not its logit or per cent.")
    for name, neutral in {"u": 1, "a2": 0, "d0": 0}.items():
        if row.get(name, REAL) not in (None, neutral):
            row.report(
                name, f"is not {neutral}. Only one-dimensional items that able pupils all get right can be held."
            )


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
    name = item.model or (settings.polytomous_model if len(values) > 1 else "2pl")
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
    elif item.model is None and model is not GRADED and is_falling and bank.form == "intercept" and item.row.get("d2"):
        item.row.report(
            "item", "has d1 and d2 but no d0, as mirt's graded items do. Add a column `model`: gpcm or graded."
        )
    return {"model": model.names[scores[-1] > 1], "slope": slope, "scores": scores} | {
        "intercepts": intercepts.tolist(),
        "guessing": item.guessing,
    }
