"""Arithmetic, comparisons and logic, element by element, on tensors that broadcast."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, is_narrow, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import Scalar, Tensors
from pten_repl.dialects.pd_op.promotion import promoted
from pten_repl.dialects.pd_op.samples import Sample, between, bools, case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    broadcast,
    like,
    on_floats,
    require,
    require_one_dtype,
    same_dims,
)
from pten_repl.dialects.pd_op.spec import Function, PaddleOp, pd_op
from pten_repl.dialects.pd_op.unary import Pointwise
from pten_repl.ir.definitions import Trait
from pten_repl.ir.traits import Commutative, Pure
from pten_repl.tensors.dtypes import is_integer
from pten_repl.tensors.kernels import SharesLoD

_FLOATS = (case((2, 1, 3), (4, 1)), case((3,), ()))
_WHOLE = case(given([7, -7, 7, -7, 0, 6]), given([2, 2, -2, -2, 3, 6]))
_NANS = case(given([math.nan, 1, math.inf], "float32"), given([1, math.nan, math.inf], "float32"))
_BOOLS = case(bools(2, 4), bools(4))
_BITS = (case(ints(-99, 99, 2, 3, dtype="int32"), ints(0, 99, 3, dtype="int32")), _BOOLS)


def _arithmetic(x: Tensor, y: Tensor, **attrs: Any) -> Meta:
    return Meta(promoted(x.dtype, y.dtype), broadcast(x.shape, y.shape))


def _verdicts(x: Tensor, y: Tensor) -> Meta:
    return Meta("bool", broadcast(x.shape, y.shape))


def _bits(x: Tensor, y: Tensor, **attrs: Any) -> Meta:
    for each in (x, y):
        require(each.dtype.kind in "biu", f"it works on integers and bools, not on {each.dtype}")
    return _arithmetic(x, y)


def _binary(
    name: str,
    summary: str,
    source: Callable[..., Array] | str = "",
    *traits: Trait,
    rule: Function = _arithmetic,
    samples: Sequence[Sample] = (*_FLOATS, _WHOLE),
    inplace: bool = True,
) -> PaddleOp:
    """`source` is the function, or the array module's name for it."""

    def kernel(xp: ArrayModule, x: Array, y: Array) -> Array:
        if x.dtype != y.dtype:
            dtype = promoted(x.dtype, y.dtype)
            x, y = x.astype(dtype), y.astype(dtype)
        if is_narrow(x.dtype):
            out = kernel(xp, widened(x), widened(y))
            return out if out.dtype == bool else out.astype(x.dtype)
        return source(xp, x, y) if callable(source) else getattr(xp, source or name)(x, y)

    kernel.__name__, kernel.__doc__ = name, summary
    return pd_op.shaped(rule, Pointwise, *traits, inplace=inplace, samples=samples)(kernel)


def _divisor(y: Array) -> Array:
    require(not is_integer(y.dtype) or y.all(), "an integer is divided by zero")
    return y


def _truncated(xp: ArrayModule, x: Array, y: Array) -> Array:
    return (x - xp.fmod(x, _divisor(y))) // y if is_integer(x.dtype) else xp.trunc(x / y)


def _power(xp: ArrayModule, x: Array, y: Array) -> Array:
    if not is_integer(x.dtype):
        return xp.power(x, y)
    # A negative power of an integer rounds to 0, unless the integer is 1 or -1.
    return xp.power(x, xp.abs(y)) * ((y >= 0) | (xp.abs(x) == 1))


add = _binary("add", "`x + y`.", "", Commutative)
subtract = _binary("subtract", "`x - y`.")
multiply = _binary("multiply", "`x * y`.", "", Commutative, samples=(*_FLOATS, _WHOLE, _BOOLS))
divide = _binary(
    "divide",
    "`x / y`. Integers give an integer, rounded towards 0.",
    lambda xp, x, y: _truncated(xp, x, y) if is_integer(x.dtype) else x / y,
)
floor_divide = _binary("floor_divide", "`x / y`, rounded down.", lambda xp, x, y: x // _divisor(y))
trunc_divide = _binary("trunc_divide", "`x / y`, rounded towards 0.", _truncated)
remainder = _binary(
    "remainder",
    "What `floor_divide` leaves; it has the sign of `y`.",
    lambda xp, x, y: x % _divisor(y),
)
elementwise_pow = _binary(
    "elementwise_pow",
    "`x` to the power `y`.",
    _power,
    samples=[case(between(0.2, 3, 2, 3), (3,)), case(ints(-3, 4, 6), ints(0, 4, 6))],
    inplace=False,
)

_EXTREMES: dict[str, Any] = {"samples": (*_FLOATS, _WHOLE, _NANS), "inplace": False}
maximum = _binary("maximum", "The larger of `x` and `y`; NaN if either is.", **_EXTREMES)
minimum = _binary("minimum", "The smaller of `x` and `y`; NaN if either is.", **_EXTREMES)
fmax = _binary("fmax", "The larger of `x` and `y`; NaN only if both are.", **_EXTREMES)
fmin = _binary("fmin", "The smaller of `x` and `y`; NaN only if both are.", **_EXTREMES)

atan2 = _binary(
    "atan2",
    "The angle whose tangent is `x / y`, in radians.",
    "arctan2",
    rule=on_floats(_arithmetic),
    samples=[case((2, 3), (2, 3))],
    inplace=False,
)
copysign = _binary(
    "copysign",
    "The size of `x` with the sign of `y`.",
    rule=on_floats(_arithmetic),
    samples=_FLOATS,
)
nextafter = _binary(
    "nextafter",
    "The float next to `x` in the direction of `y`.",
    rule=on_floats(_arithmetic),
    samples=[case((2, 3), (2, 3))],
    inplace=False,
)
heaviside = _binary(
    "heaviside",
    "1 where `x` is positive, 0 where it is negative, and `y` where it is 0.",
    lambda xp, x, y: xp.where(x == 0, y, (x > 0).astype(x.dtype)),
    samples=(*_FLOATS, _WHOLE),
    inplace=False,
)

_TESTS: dict[str, Any] = {"rule": _verdicts, "samples": (_FLOATS[0], _WHOLE, _NANS)}
equal = _binary("equal", "Whether `x == y`.", "", Commutative, **_TESTS)
not_equal = _binary("not_equal", "Whether `x != y`.", "", Commutative, **_TESTS)
less_than = _binary("less_than", "Whether `x < y`.", "less", **_TESTS)
less_equal = _binary("less_equal", "Whether `x <= y`.", **_TESTS)
greater_than = _binary("greater_than", "Whether `x > y`.", "greater", **_TESTS)
greater_equal = _binary("greater_equal", "Whether `x >= y`.", **_TESTS)

_LOGIC: dict[str, Any] = {"rule": _verdicts, "samples": (_BOOLS, _WHOLE)}
logical_and = _binary("logical_and", "Whether both are nonzero.", "", Commutative, **_LOGIC)
logical_or = _binary("logical_or", "Whether either is nonzero.", "", Commutative, **_LOGIC)
logical_xor = _binary("logical_xor", "Whether just one is nonzero.", "", Commutative, **_LOGIC)

bitwise_and = _binary("bitwise_and", "`x & y`.", "", Commutative, rule=_bits, samples=_BITS)
bitwise_or = _binary("bitwise_or", "`x | y`.", "", Commutative, rule=_bits, samples=_BITS)
bitwise_xor = _binary("bitwise_xor", "`x ^ y`.", "", Commutative, rule=_bits, samples=_BITS)

_SHIFTED = given([5, -5, -128, 9], "int32"), given([1, 2, 3, 40], "int32")
_SHIFTS = [case(*_SHIFTED), case(*_SHIFTED, is_arithmetic=False)]


@pd_op.shaped(_bits, Pointwise, inplace=True, samples=_SHIFTS)
def bitwise_left_shift(xp: ArrayModule, x: Array, y: Array, *, is_arithmetic: bool = True) -> Array:
    """`x << y`. A shift past the width gives 0."""
    return xp.where((y < 0) | (y >= 8 * x.itemsize), 0, x << y)


@pd_op.shaped(_bits, Pointwise, inplace=True, samples=_SHIFTS)
def bitwise_right_shift(
    xp: ArrayModule, x: Array, y: Array, *, is_arithmetic: bool = True
) -> Array:
    """`x >> y`, which fills with the sign if `is_arithmetic`, and else with zeros."""
    bits = x if is_arithmetic else x.astype(f"u{x.itemsize}")
    beyond = (y < 0) | (y >= 8 * x.itemsize)
    emptied = bits >> (8 * x.itemsize - 1) >> 1
    return xp.where(beyond, emptied, bits >> y.astype(bits.dtype)).astype(x.dtype)


def _paired(real: Tensor, imag: Tensor) -> Meta:
    return Meta(promoted(real.dtype, np.dtype(np.complex64)), broadcast(real.shape, imag.shape))


@pd_op.shaped(_paired, Pointwise, name="complex", samples=_FLOATS)
def complex_(xp: ArrayModule, real: Array, imag: Array) -> Array:
    """The complex numbers with these parts."""
    dtype = promoted(real.dtype, np.dtype(np.complex64))
    out = xp.empty(np.broadcast_shapes(real.shape, imag.shape), dtype)
    out.real, out.imag = real, imag
    return out


def _chosen(condition: Tensor, x: Tensor, y: Tensor) -> Meta:
    require(condition.dtype == bool, f"the condition must be bool, not {condition.dtype}")
    return Meta(promoted(x.dtype, y.dtype), broadcast(condition.shape, x.shape, y.shape))


@pd_op.shaped(_chosen, Pointwise, inplace=True, samples=[case(bools(2, 3), (2, 3), (2, 3))])
def where(xp: ArrayModule, condition: Array, x: Array, y: Array) -> Array:
    """`x` where `condition` is true, and `y` elsewhere."""
    dtype = promoted(x.dtype, y.dtype)
    return xp.where(condition, x.astype(dtype, copy=False), y.astype(dtype, copy=False))


pd_op.ops["where_"].overwrites = 1


def _like_first(x: Tensor, *others: Tensor) -> Meta:
    return like(x, broadcast(x.shape, *(other.shape for other in others)))


@pd_op.shaped(_like_first, Pointwise, inplace=True, samples=[case((2, 3), bools(3), ())])
def masked_fill(xp: ArrayModule, x: Array, mask: Array, value: Array) -> Array:
    """`x`, with `value` where `mask` is true."""
    if value.size == 1:
        value = value.reshape(())
    return xp.where(mask, value.astype(x.dtype), x)


@pd_op.shaped(_like_first, Pointwise, inplace=True, samples=[case((2, 3), (3,), (1,))])
@in_float32
def lerp(xp: ArrayModule, x: Array, y: Array, weight: Array) -> Array:
    """`x + weight * (y - x)`."""
    return x + weight * (y - x)


@pd_op.op(Pure, SharesLoD, inplace=True, overwrites=None, samples=[case([(2, 3), (2, 3), (2, 3)])])
def add_n(inputs: Tensors) -> Meta:
    """The sum of tensors of one shape."""
    require(inputs, "it needs at least one tensor")
    require_one_dtype(*inputs)
    dims = inputs[0].shape
    for each in inputs:
        dims = same_dims(dims, each.shape)
    return like(inputs[0], dims)


@add_n.kernel
def _(xp: ArrayModule, inputs: list[Array]) -> Array:
    return sum(inputs[1:], inputs[0])


_CLOSE = [
    case(given([1, 1.1, 5], "float32"), given([1, 1.0, 2], "float32"), 0.2, 1e-8),
    case(*[given([math.nan, 1], "float32")] * 2, 1e-5, 1e-8, equal_nan=True),
]


@pd_op.shaped(lambda x, y, *_, **__: _verdicts(x, y), Pure, samples=_CLOSE)
def isclose(
    xp: ArrayModule,
    x: Array,
    y: Array,
    rtol: Scalar = 1e-5,
    atol: Scalar = 1e-8,
    *,
    equal_nan: bool = False,
) -> Array:
    """Whether `|x - y| <= atol + rtol * |y|`."""
    return xp.isclose(widened(x), widened(y), rtol, atol, equal_nan)


def _one_verdict(*operands: Any, **attrs: Any) -> Meta:
    return Meta("bool", ())


@pd_op.shaped(_one_verdict, Pure, samples=_CLOSE)
def allclose(
    xp: ArrayModule,
    x: Array,
    y: Array,
    rtol: Scalar = 1e-5,
    atol: Scalar = 1e-8,
    *,
    equal_nan: bool = False,
) -> Array:
    """Whether `isclose` holds everywhere."""
    return xp.isclose(widened(x), widened(y), rtol, atol, equal_nan).all()


@pd_op.shaped(_one_verdict, Pure, samples=[_WHOLE, case(given([1, 2]), given([1, 2]))])
def equal_all(xp: ArrayModule, x: Array, y: Array) -> Array:
    """Whether `x` and `y` have the same shape and the same elements."""
    return xp.asarray(xp.array_equal(x, y))
