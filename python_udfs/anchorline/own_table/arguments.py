"""What the macros take. A setting has the type and default that it has in anchorline.yml."""

import json
from typing import Any

from pydantic import Field, ValidationError

from anchorline.numerics.linking.inputs import MODEL_SETTINGS
from anchorline.settings.names import suggestion
from anchorline.settings.schema import OneOrMore, Section, SeriesSettings


class BadInput(Exception):
    """Names the cause and the remedy."""


class Columns(Section):
    pupil_id: str = "pupil_id"
    year: str = "year"
    item: str = "item"
    score: str = "score"
    max_score: str | None = None
    weight: str | None = None
    cluster: str | None = None
    by: OneOrMore[str] = Field(default=[])


_LINKING = ("blanks", *MODEL_SETTINGS, "scale")
SETTINGS = {
    "calibrate": _LINKING,
    "percentiles": (*_LINKING, "percentiles"),
    "probability_trend": ("blanks", "form_assignment", "anchor_min_years", "anchor_min_items"),
}


def argument_names(macro: str) -> list[str]:
    return [*Columns.model_fields, *SETTINGS[macro]]


def read_arguments(macro: str, text: str) -> tuple[Columns, SeriesSettings]:
    """From a JSON object, in which null stands for the default."""
    given: dict[str, Any] = {name: value for name, value in json.loads(text).items() if value is not None}
    for name in given.keys() - argument_names(macro):
        raise BadInput(f"`{name}` is not an argument. {suggestion(name, argument_names(macro))}")
    settings = {name: given.pop(name) for name in SETTINGS[macro] if name in given}
    try:
        return Columns.model_validate(given), SeriesSettings.model_validate(settings)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise BadInput(f"`{error['loc'][0]}` is {error['input']!r}. {error['msg']}.") from None
