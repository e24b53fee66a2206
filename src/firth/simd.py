"""Vectors of float32 as a Numba type. LLVM lowers them to AVX-512, AVX2 or NEON.

A vector takes `+ - * /` and `abs`, with another of its size or with a number. Memory is reached by address.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
REGISTER = 16 if "+avx512f" in _FEATURES else 8  # floats in one register

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_Emit = Callable[..., Any]


class Vec(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vec{lanes}")


@register_model(Vec)
class _VecModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vec: Vec) -> None:
        super().__init__(manager, vec, ir.VectorType(_FLOAT, vec.lanes))


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes))


def _folded(builder: Any, vector: Any, lanes: int) -> Any:
    """Add a vector's halves until it has so many lanes."""
    while (half := vector.type.count // 2) >= lanes:
        halves = list(range(half)), list(range(half, 2 * half))
        vector = builder.fadd(*(_shuffle(builder, vector, vector, part) for part in halves))
    return vector


def _widened(context: Any, builder: Any, value: Any, kind: Any, lanes: int) -> Any:
    """A vector as it is, and a number in every lane."""
    if isinstance(kind, Vec):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(ir.VectorType(_FLOAT, lanes), None), number, _INT(0))
    return _shuffle(builder, first, first, [0] * lanes)


def _lanewise(function: Any, arity: int, emit: _Emit) -> Any:
    """Let kernels call `function` on any mix of vectors and numbers."""

    def result(*kinds: Any) -> Vec | None:
        return next((kind for kind in kinds if isinstance(kind, Vec)), None)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = signature.return_type.lanes
        return emit(builder, *(_widened(context, builder, *arg, lanes) for arg in zip(args, signature.args)))

    typers = (lambda x: result(x), lambda x, y: result(x, y), lambda x, y, z: result(x, y, z))
    type_callable(function)(lambda _: typers[arity - 1])
    for last in range(arity):  # one rule for each place at which the last vector can stand
        lower_builtin(function, *[types.Any] * last, Vec, *[types.Number] * (arity - last - 1))(lower)
    return function


def _llvm(name: str) -> _Emit:
    return lambda builder, x, *rest: _call(builder, f"llvm.{name}.v{x.type.count}f32", x.type, x, *rest)


def _pick(order: str) -> _Emit:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(order, x, y), x, y)


_lanewise(operator.add, 2, ir.IRBuilder.fadd)
_lanewise(operator.sub, 2, ir.IRBuilder.fsub)
_lanewise(operator.mul, 2, ir.IRBuilder.fmul)
_lanewise(operator.truediv, 2, ir.IRBuilder.fdiv)
_lanewise(abs, 1, _llvm("fabs"))
fma = _lanewise(lambda x, y, z: x * y + z, 3, _llvm("fmuladd"))
copysign = _lanewise(lambda size, sign: None, 2, _llvm("copysign"))
least = _lanewise(lambda x, y: None, 2, _pick("<"))
most = _lanewise(lambda x, y: None, 2, _pick(">"))


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _widened(context, builder, args[0], types.float32, lanes.literal_value)

    return Vec(lanes.literal_value)(types.float32, lanes), emit


@intrinsic(prefer_literal=True)
def load(_: Any, address: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_FLOAT, lanes.literal_value)
        return builder.load(builder.inttoptr(args[0], vector.as_pointer()), align=4)

    return Vec(lanes.literal_value)(types.int64, lanes), emit


@intrinsic
def store(_: Any, address: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], args[1].type.as_pointer()), align=4)

    return types.void(types.int64, vector), emit


@intrinsic
def address(_: Any, array: Any, index: Any) -> Any:
    """Where `array[index]` starts."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        start = builder.ptrtoint(view.data, args[1].type)
        return builder.add(start, builder.mul(args[1], builder.extract_value(view.strides, 0)))

    return types.int64(array, types.int64), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to fetch a cache line that will be written. Any address is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        line = builder.inttoptr(args[0], ir.IntType(8).as_pointer())
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), line, _INT(1), _INT(3), _INT(1))

    return types.void(types.int64), emit


@intrinsic
def keep_rolled(_: Any) -> Any:
    """Keep LLVM from unrolling the loops around this call. A short one only gets more branches to guess."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), emit


@intrinsic
def choose(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` for integers, with no branch for the processor to guess."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def sums(_: Any, vectors: Any) -> Any:
    """Lane i of the result is the sum of `vectors[i]`: one tree of shuffles serves all of them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        level, lanes = cgutils.unpack_tuple(builder, args[0]), range(vectors.dtype.lanes)
        while half := len(level) // 2:
            own = [i + len(lanes) * bool(i & half) for i in lanes]
            partner = [i ^ half for i in own]
            level = [
                builder.fadd(_shuffle(builder, a, b, own), _shuffle(builder, a, b, partner))
                for a, b in zip(level[:half], level[half:])
            ]
        return _folded(builder, level[0], len(vectors))

    return Vec(len(vectors))(vectors), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector's lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(_folded(builder, args[0], 1), _INT(0))

    return types.float32(vector), emit


@intrinsic
def peek(_: Any, address: Any) -> Any:
    """Read a 64-bit counter that threads share. What was written before it last advanced is then visible."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(builder.inttoptr(args[0], args[0].type.as_pointer()), "acquire", 8)

    return types.int64(types.int64), emit


@intrinsic
def advance(_: Any, address: Any, expected: Any) -> Any:
    """Add 1 to a shared counter if it stands at `expected`, and say whether it did."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counter, one = builder.inttoptr(args[0], args[0].type.as_pointer()), args[1].type(1)
        swap = builder.cmpxchg(counter, args[1], builder.add(args[1], one), "acq_rel", "acquire")
        return builder.extract_value(swap, 1)

    return types.boolean(types.int64, types.int64), emit
