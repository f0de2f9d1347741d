"""Eight numbers at a time, for kernels whose loops over nodes are too short for the compiler's own vectorising to pay.

A place counts from the start of a C-ordered array, whatever its shape, and is not checked. Kernels that use these
are cached by their own file, so a change here needs their cache cleared.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8


def padded(values: np.ndarray) -> np.ndarray:
    """With zeros that fill the last axis up to whole lanes."""
    spare = -values.shape[-1] % LANES
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, spare)]) if spare else np.ascontiguousarray(values)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    start = context.make_array(array)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(start, [values[1]]), context.get_value_type(_Lanes(array.dtype)).as_pointer())


@intrinsic
def _load(_: Any, array: Any, place: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return (_Lanes(array.dtype)(array, types.intp), write) if array.layout == "C" else None


@intrinsic
def _store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        is_narrower = array.dtype != lanes.dtype
        builder.store(builder.fptrunc(values[2], address.type.pointee) if is_narrower else values[2], address, align=1)

    return (types.void(array, types.intp, lanes), write) if array.layout == "C" else None


@intrinsic
def _repeated(_: Any, number: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        empty = context.get_value_type(signature.return_type)(None)
        first = builder.insert_element(empty, values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))

    return _Lanes(number)(number), write


@intrinsic
def _summed(_: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number, name = values[0].type.element, f"llvm.vector.reduce.fadd.v{LANES}f{lanes.dtype.bitwidth}"
        add = get_or_insert_function(builder.module, ir.FunctionType(number, [number, values[0].type]), name)
        return builder.call(add, [number(-0.0), values[0]], fastmath=["reassoc"])

    return lanes.dtype(lanes), write


@intrinsic
def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        arguments = [builder.bitcast(address, ir.IntType(8).as_pointer()), *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [own.type for own in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return types.void(array, types.intp), write


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, _Lanes) and a == b else None)
    lower_builtin(operation, _Lanes, _Lanes)(lambda _, builder, __, values: getattr(builder, instruction)(*values))


for _operation in operator.add, operator.iadd:
    _define(_operation, "fadd")
for _operation in operator.mul, operator.imul:
    _define(_operation, "fmul")

# As kernels call them: load(array, place), store(array, place, lanes), repeated(number), summed(lanes),
# and prefetch(array, place) for what lies too scattered for the processor to foresee.
load: Any = _load
store: Any = _store
repeated: Any = _repeated
summed: Any = _summed
prefetch: Any = _prefetch
