"""Short vectors for Numba kernels.

Automatic vectorisation is all or nothing: it needs `fastmath`, which would also reorder the
arithmetic that has to match scikit-learn bit for bit. With these operations a kernel chooses what
is reordered. They use LLVM's portable vector types, so they run on any processor.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from boostbound.boosting.jit import CACHE_LINE

_I32 = ir.IntType(32)


class Vector(types.Type):
    """A cache line of floats: 8 doubles or 16 singles. LLVM splits it to fit the registers."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * CACHE_LINE // dtype.bitwidth
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: int) -> Any:
    """A pointer to `lanes` elements of a contiguous array (argument 0) at a flat offset (1)."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
    element = context.get_data_type(signature.args[0].dtype)
    pointer = builder.gep(array.data, [offset])
    return builder.bitcast(pointer, ir.VectorType(element, lanes).as_pointer())


def _convert(builder: Any, value: Any, source: Any, target: Any, result: Any) -> Any:
    if source == target:
        return value
    if isinstance(source, types.Integer):
        return builder.sitofp(value, result)
    return (builder.fpext if source.bitwidth < target.bitwidth else builder.fptrunc)(value, result)


def _shuffle(builder: Any, value: Any, lanes: Any) -> Any:
    mask = ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes))
    return builder.shuffle_vector(value, value, mask)


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A vector with `number` in every lane."""
    vector = Vector(number)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
        first = builder.insert_element(empty, arguments[0], _I32(0))
        return _shuffle(builder, first, [0] * vector.lanes)

    return vector(number), generate


@intrinsic
def load(_: Any, array: Any, offset: Any, like: Any) -> Any:
    """The elements from `offset` on, converted to the type of the vector `like`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments, like.lanes), align=1)
        return _convert(builder, value, array.dtype, like.dtype, context.get_value_type(like))

    return like(array, offset, like), generate


@intrinsic
def load_halves(_: Any, array: Any, offset: Any) -> Any:
    """32 int16 as two vectors of singles: the odd places, and 65,536 times the even places.

    Shifting within 32-bit lanes is about twice as fast as widening across them.
    """
    vector = Vector(types.float32)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = builder.load(_address(context, builder, signature, arguments, 32), align=1)
        pairs = builder.bitcast(pairs, ir.VectorType(_I32, 16))
        sixteen = ir.Constant(pairs.type, [16] * 16)
        halves = builder.ashr(pairs, sixteen), builder.shl(pairs, sixteen)
        floats = [builder.sitofp(half, context.get_value_type(vector)) for half in halves]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(vector, 2)(array, offset), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector from `offset` on, rounded to the array's type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _address(context, builder, signature, arguments, vector.lanes)
        stored = ir.VectorType(context.get_data_type(array.dtype), vector.lanes)
        value = _convert(builder, arguments[2], vector.dtype, array.dtype, stored)
        builder.store(value, pointer, align=1)

    return types.void(array, offset, vector), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the cache line at `offset`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _address(context, builder, signature, arguments, 1)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep, data = _I32(0), _I32(3), _I32(1)  # LLVM's codes: to read, keep close, as data
        builder.call(function, [builder.bitcast(pointer, cgutils.voidptr_t), read, keep, data])

    return types.void(array, offset), generate


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, fused where the processor can. The operators below are never fused."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[0], arguments[1], flags=["contract"])
        return builder.fadd(product, arguments[2], flags=["contract"])

    return a(a, b, c), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, half = arguments[0], vector.lanes // 2
        while half:
            low, high = range(half), range(half, 2 * half)
            value = builder.fadd(_shuffle(builder, value, low), _shuffle(builder, value, high))
            half //= 2
        return builder.extract_element(value, _I32(0))

    return vector.dtype(vector), generate


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, in each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return a(a, b, then, otherwise), generate


@intrinsic
def larger(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return a(a, b), generate


@intrinsic
def log(_: Any, vector: Any) -> Any:
    """The logarithms of positive, normal doubles, to a few units in the last place."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, integers = arguments[0].type, ir.VectorType(ir.IntType(64), vector.lanes)

        def each(value: Any) -> Any:
            return ir.Constant(floats if type(value) is float else integers, [value] * vector.lanes)

        # x is 2^exponent times a number m near 1, and ln m = 2 artanh((m - 1)/(m + 1)).
        bits, root_half = builder.bitcast(arguments[0], integers), np.sqrt(0.5).view(np.int64)
        exponent = builder.ashr(builder.sub(bits, each(int(root_half))), each(52))
        near_one = builder.bitcast(builder.sub(bits, builder.shl(exponent, each(52))), floats)
        z = builder.fdiv(builder.fsub(near_one, each(1.0)), builder.fadd(near_one, each(1.0)))
        square, series = builder.fmul(z, z), each(2 / 19)  # artanh's series, up to z^19
        for power in range(17, 0, -2):
            series = builder.fadd(builder.fmul(series, square), each(2 / power))
        whole = builder.fmul(builder.sitofp(exponent, floats), each(float(np.log(2))))
        return builder.fadd(whole, builder.fmul(series, z))

    return vector(vector), generate


@intrinsic
def if_not_positive(_: Any, test: Any, value: Any) -> Any:
    """`value` if `test <= 0`, or else 0.0. It masks, as a branch would often be mispredicted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = ir.VectorType(ir.DoubleType(), 2)
        zeros = ir.Constant(pair, [0.0, 0.0])
        tests, values = (builder.insert_element(zeros, each, _I32(0)) for each in arguments)
        kept = builder.select(builder.fcmp_ordered("<=", tests, zeros), values, zeros)
        return builder.extract_element(kept, _I32(0))

    return types.float64(types.float64, types.float64), generate


@intrinsic
def only_if(_: Any, flag: Any, value: Any) -> Any:
    """`value` if `flag`, or else 0.0. The optimiser would branch, so the mask is hidden from it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = _hidden(builder, builder.sext(arguments[0], ir.IntType(64)))
        kept = builder.and_(builder.bitcast(arguments[1], mask.type), mask)
        return builder.bitcast(kept, ir.DoubleType())

    return types.float64(types.boolean, types.float64), generate


def _hidden(builder: Any, integer: Any) -> Any:
    """Passes an integer through empty assembly code, which the optimiser cannot see into."""
    binding.initialize_native_asmparser()
    kind = ir.FunctionType(integer.type, [integer.type])
    return builder.asm(kind, "", "=r,0", [integer], side_effect=False)


@intrinsic
def opaque(_: Any, index: Any) -> Any:
    """`index`, hidden from the optimiser, which unrolls short loops until registers run out."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _hidden(builder, arguments[0])

    return types.intp(types.intp), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def resolve(_: Any) -> Any:
        return lambda a, b: a if isinstance(a, Vector) and a == b else None

    @lower_builtin(symbol, Vector, Vector)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
