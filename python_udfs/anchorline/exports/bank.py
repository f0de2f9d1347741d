"""Reads item parameters from elsewhere into slopes and intercepts with D = 1, as `numerics.items` defines them."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from anchorline.exports import limits
from anchorline.exports.problems import Problem, Unreadable
from anchorline.exports.side_table import LABEL, REAL, YEAR, Row, one_of, read_rows, whole
from anchorline.settings.schema import ItemBank, SeriesSettings

_MODEL = one_of({"2pl": "2pl", "gpcm": "gpcm", "graded": "graded", "grm": "graded", "sgrm": "graded"})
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
    model: str | None
    lowest_score: int
    steps: dict[int, float] = field(default_factory=dict)  # by the score reached


def read_bank(
    path: Path, settings: SeriesSettings, subject: str, grade: str, problems: list[Problem]
) -> list[dict[str, Any]]:
    bank = settings.item_bank
    assert bank
    earlier_problems = len(problems)
    items: dict[tuple[str, int | None, int | None], _Item] = {}
    for row in read_rows(path, bank.file, _NAMES, ["item", "discrimination"], problems):
        wanted = {"subject": subject, "grade": grade, "method": "fcip"}
        if any((row.get(name, LABEL) or value).lower() != value.lower() for name, value in wanted.items()):
            continue
        steps = _steps(row, bank)
        if not steps and not row.get("discrimination"):
            continue
        slope = row.get("discrimination", REAL, required=True)
        if not steps:
            row.report(bank.form, f"is not a number. Fill it in, or check that `form: {bank.form}` fits this file.")
        _check_model(row, slope)
        if (name := row.get("item", required=True)) and slope and steps:
            model = row.get("model", _MODEL) or ("gpcm" if row.get("d0") else None)
            fresh = _Item(row, slope, model, row.get("lowest_score", whole(0)) or 0)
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
    return [
        {"subject": subject, "grade": grade, "item": name, "base_year": base_year, "first_year": first_year}
        | _parameters(item, bank, settings.polytomous_model)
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
    for name, neutral in {"guessing": 0, "u": 1, "a2": 0, "d0": 0}.items():
        if row.get(name, REAL) not in (None, neutral):
            row.report(
                name, f"is not {neutral}. Only one-dimensional 2PL, partial credit and graded items can be held."
            )


def _parameters(item: _Item, bank: ItemBank, default_model: str) -> dict[str, Any]:
    scores = [item.lowest_score, *sorted(item.steps)]
    values = np.array([item.steps[score] for score in scores[1:]])
    slope = bank.d * item.slope
    is_graded = item.model == "graded" or (item.model is None and len(values) > 1 and default_model == "graded")
    if bank.form == "intercept":
        intercepts = bank.d * values
    else:
        intercepts = -slope * (values if is_graded else np.cumsum(np.diff(scores) * values))

    is_falling = all(later < earlier for earlier, later in pairwise(intercepts))
    if scores[0] >= scores[1]:
        item.row.report("lowest_score", "is not below the first step. Correct it.")
    elif is_graded and not is_falling:
        item.row.report("item", "is graded, but its steps are not in order of difficulty. Check `form` and its model.")
    elif item.model is None and not is_graded and is_falling and bank.form == "intercept" and item.row.get("d2"):
        item.row.report(
            "item", "has d1 and d2 but no d0, as mirt's graded items do. Add a column `model`: gpcm or graded."
        )
    return {"is_graded": is_graded, "slope": slope, "scores": scores, "intercepts": intercepts.tolist()}
