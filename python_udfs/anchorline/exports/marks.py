"""How pupils without an id are recognised from one release to the next."""

import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports.packed_forms import Weights
from anchorline.exports.sheet import Column


def marks_without_ids(
    lines: Column, labels: pa.Array, scores: pa.Array, places: pa.Array, weights: Weights
) -> pa.Array:
    """Three texts for each pupil, one way after another. Each way outlasts one kind of change to a file:
    moved rows, corrected scores, or recoded groups. Those who took no part come last, and have no answers.
    """
    # With the weight, or two pupils who differ only in that could be taken for each other.
    written = [] if weights is None else list(map(str, weights.tolist()))
    weighted = pa.array(written + [""] * (len(labels) - len(written)), pa.string())
    answered = pc.binary_join_element_wise(scores, places, weighted, "", null_handling="replace")
    placed = lines.texts.take(lines.codes).cast(pa.string())
    filled = pa.ListArray.from_arrays(labels.offsets, pc.utf8_lower(labels.values.fill_null("")))
    grouped = pc.binary_join(filled, "\t")
    ways = (answered, grouped), (placed, grouped), (placed, answered)
    return pa.concat_arrays([pc.binary_join_element_wise(*way, "\n") for way in ways])
