"""Reads the packed forms and fitted items that models hand to UDFs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from anchorline.numerics.items import Items
from anchorline.numerics.responses import Form, Responses
from anchorline.udfs.declare import rows

FORMS = rows("form varchar, items varchar[], scores varchar, weights double[]")
ITEMS = rows("item varchar, is_graded boolean, slope double, scores integer[], intercepts double[]")


def item_names(forms: pa.Table) -> list[str]:
    return sorted({name for names in forms["items"].to_pylist() for name in names})


def read_responses(forms: pa.Table, names: Sequence[str]) -> Responses:
    """The forms in the table's order, with items numbered as in `names` and any others dropped."""
    numbers = {name: number for number, name in enumerate(names)}
    unpacked = []
    for items, text, weights in zip(forms["items"].to_pylist(), forms["scores"], forms["weights"], strict=True):
        scores = np.maximum(np.frombuffer(text.as_buffer(), np.uint8), ord("0") - 1).reshape(-1, len(items))
        scores -= ord("0")  # which wraps any lower character round to MISSING
        form = Form(
            np.array([numbers.get(item, -1) for item in items]),
            scores,
            weights.values.to_numpy() if weights.is_valid else np.ones(len(scores)),
        )
        unpacked.append(form.keeping(form.items >= 0))
    return Responses.with_unit_mean_weight(unpacked)


def read_fitted(forms: pa.Table, items: pa.Table) -> tuple[Responses, Items]:
    """A cohort's responses to the items that it was scaled on, numbered as the rows of `items`."""
    return read_responses(forms, items["item"].to_pylist()), read_items(items)


def write_items(names: Sequence[str], items: Items) -> list[dict[str, Any]]:
    """Rows of the type ITEMS."""
    return [
        {
            "item": name,
            "is_graded": bool(items.is_graded[place]),
            "slope": items.slopes[place],
            "scores": np.flatnonzero(items.uses_score[place]).tolist(),
            "intercepts": items.parameters[place, items.has_parameter[place]][1:].tolist(),
        }
        for place, name in enumerate(names)
    ]


def read_items(items: pa.Table) -> Items:
    return Items.from_lists(*(items[name].to_pylist() for name in ("slope", "scores", "intercepts", "is_graded")))
