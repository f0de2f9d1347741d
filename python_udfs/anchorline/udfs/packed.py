"""Reads the packed forms and fitted items that models hand to UDFs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports.packed_forms import FIRST_PLACE
from anchorline.numerics.calibration.populations import Population
from anchorline.numerics.design.responses import Form, Responses
from anchorline.numerics.item_models import BY_NAME
from anchorline.numerics.item_models.items import Items
from anchorline.udfs.declare import rows
from anchorline.udfs.store import stored

FORMS = stored(
    "forms", rows("form varchar, items varchar[], width integer, scores varchar, places varchar, weights double[]")
)
# Everyone in a cohort: those who took part in the forms' order, then the others. `row` counts through its files.
ROLL = stored(
    "roll",
    rows("""row integer, role tinyint, cell_id integer, form_number integer, source integer, weight double,
    pupil_id varchar, scores varchar, places varchar"""),
)
MARKS = stored("marks", rows("mark varchar"))
WAITING = rows("row integer, role tinyint")  # the role in which each is counted meanwhile, or -1
PARAMETERS = "model varchar, slope double, scores integer[], intercepts double[], guessing double"
ITEMS = rows(f"item varchar, {PARAMETERS}")
POPULATION = "struct(mean double, sd double, offsets double[], shape double[], strata integer[], shares double[])"


def with_blanks_wrong(forms: pa.Table) -> pa.Table:
    return forms.drop_columns("scores").append_column("scores", pc.replace_substring(forms["scores"], "-", "0"))


def item_names(forms: pa.Table) -> list[str]:
    return sorted({name for names in forms["items"].to_pylist() for name in names})


def read_responses(forms: pa.Table, names: Sequence[str | None]) -> Responses:
    """The forms in the table's order, with items numbered as in `names` and any others dropped."""
    numbers = {name: number for number, name in enumerate(names)}
    unpacked = []
    columns = (forms[name] for name in ("items", "width", "scores", "places", "weights"))
    for items, width, text, places, weights in zip(*columns, strict=True):
        scores = np.maximum(np.frombuffer(text.as_buffer(), np.uint8), ord("0") - 1).reshape(-1, width.as_py())
        scores -= ord("0")  # which wraps any lower character round to MISSING
        form = Form(
            np.array([numbers.get(item, -1) for item in items.as_py()]),
            scores,
            weights.values.to_numpy() if weights.is_valid else np.ones(len(scores)),
            _read_places(places.as_py()).reshape(scores.shape) if places.is_valid else None,
        )
        unpacked.append(form.keeping(form.items >= 0))
    return Responses.with_unit_mean_weight(unpacked)


def _read_places(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-16-le"), "<u2") - FIRST_PLACE


def read_fitted(forms: pa.Table, items: pa.Table) -> tuple[Responses, Items]:
    """A cohort's responses to the items that it was scaled on, numbered as the rows of `items`."""
    return read_responses(forms, items["item"].to_pylist()), read_items(items)


def write_items(names: Sequence[str], items: Items) -> list[dict[str, Any]]:
    """Rows of the type ITEMS."""
    return [
        {
            "item": name,
            "model": model,
            "slope": items.slopes[place],
            "scores": np.flatnonzero(items.uses_score[place]).tolist(),
            "intercepts": items.parameters[place, items.is_intercept[place]].tolist(),
            "guessing": guessing,
        }
        for place, (name, model, guessing) in enumerate(zip(names, items.model_names, items.guessing, strict=True))
    ]


def read_items(items: pa.Table) -> Items:
    own = items.to_pydict()
    models = [BY_NAME[name] for name in own["model"]]
    return Items.from_lists(own["slope"], own["scores"], own["intercepts"], models, own["guessing"])


def read_population(fields: dict[str, Any]) -> Population:
    return Population(fields["mean"], fields["sd"], *(tuple(values) for values in list(fields.values())[2:]))
