"""A cohort's likelihoods, each kept on only the nodes where it counts. A pass over them is bound by memory."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from anchorline.numerics.arrays import Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, padded
from anchorline.numerics.calibration.stand_ins import stand_in_likelihoods
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.item_models.items import Items

_NEGLIGIBLE = 1e-14  # of a likelihood that sums to 1


@dataclass(frozen=True)
class Windows:
    likelihoods: Floats  # each stand-in's in turn, in whole lanes
    spans: Integers  # (stand-ins, 4): where it starts in `likelihoods`, its first node, its length, and its stratum
    places: Floats  # (pupils,) a stand-in, or a point between two

    @classmethod
    def of(cls, responses: Responses, items: Items, nodes: Floats, strata: list[int]) -> Self:
        """`strata` are those of the forms."""
        # What is never written takes no memory.
        room = responses.pupil_count + len(responses.forms)
        likelihoods, spans = np.empty(room * len(padded(nodes))), np.empty((room, 4), np.int64)
        places, count, filled = np.empty(responses.pupil_count), 0, 0
        for number, own in stand_in_likelihoods(responses, items, nodes, places):
            spans[count : count + len(own), 3] = strata[number]
            filled, count = _keep(padded(own), filled, likelihoods, spans[count:]), count + len(own)
        return cls(likelihoods[:filled], spans[:count], places)


@kernel
def _keep(table: Floats, filled: int, likelihoods: Floats, spans: Integers) -> int:
    width = table.shape[1]
    for row in range(len(table)):
        first, last = 0, width - 1
        while first < last and table[row, np.uint64(first)] < _NEGLIGIBLE:
            first += 1
        while first < last and table[row, np.uint64(last)] < _NEGLIGIBLE:
            last -= 1
        first -= first % (LANES // 2)
        length = (last - first) // LANES * LANES + LANES
        first = first if first + length < width else width - length
        spans[row, 0], spans[row, 1], spans[row, 2] = filled, first, length
        for node in range(length):
            likelihoods[np.uint64(filled + node)] = table[row, np.uint64(first + node)]
        filled += length
    return filled
