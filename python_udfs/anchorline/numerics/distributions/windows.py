"""A cohort's likelihoods, each kept on only the nodes where it counts. A pass over them is bound by memory."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from anchorline.numerics.arrays import Floats, Integers, kernel
from anchorline.numerics.calibration.lanes import LANES, padded
from anchorline.numerics.calibration.stand_ins import stand_ins
from anchorline.numerics.design.responses import Responses
from anchorline.numerics.item_models.items import Items
from anchorline.numerics.scores.own_items import form_likelihoods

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
        for form, stratum, own_places in zip(responses.forms, strata, responses.by_form(places), strict=True):
            for batch in stand_ins(form, items):
                size = batch.shares.shape[1]
                own_places[batch.pupils], spans[count : count + size, 3] = (
                    count + batch.shares @ np.arange(size),
                    stratum,
                )
                filled = _keep(padded(form_likelihoods(batch.form, items, nodes)), filled, likelihoods, spans[count:])
                count += size
        return cls(likelihoods[:filled], spans[:count], places)


@intrinsic
def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        arguments = [builder.bitcast(address, ir.IntType(8).as_pointer()), *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [own.type for own in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return types.void(array, types.intp), write


# prefetch(array, place), in a kernel: a group's rows lie scattered, so the processor cannot foresee them.
prefetch: Any = _prefetch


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
