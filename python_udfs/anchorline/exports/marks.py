"""How pupils without an id are recognised from one release to the next."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports.sheet import Column


def marks_without_ids(places: Column, labels: pa.Array, forms: Sequence[dict[str, Any]]) -> pa.Array:
    """Three texts for each pupil, one way after another. Each way outlasts one kind of change to a file:
    moved rows, corrected scores, or recoded groups. Those who took no part come last, and have no answers.
    """
    answers = [text for form in forms for text in _answers(form)]
    answered = pa.array(answers + [""] * (len(labels) - len(answers)), pa.string())
    placed = places.texts.take(places.codes).cast(pa.string())
    filled = pa.ListArray.from_arrays(labels.offsets, pc.utf8_lower(labels.values.fill_null("")))
    grouped = pc.binary_join(filled, "\t")
    ways = (answered, grouped), (placed, grouped), (placed, answered)
    return pa.concat_arrays([pc.binary_join_element_wise(*way, "\n") for way in ways])


def _answers(form: dict[str, Any]) -> list[str]:
    """With the weight, or two pupils who differ only in that could be taken for each other."""
    scores, places, width = form["scores"].decode(), form["places"] or "", form["width"]
    starts = range(0, len(scores), width)
    weights = [""] * len(starts) if form["weights"] is None else form["weights"].tolist()
    return [
        f"{scores[start : start + width]}{places[start : start + width]}{weight}"
        for start, weight in zip(starts, weights, strict=True)
    ]
