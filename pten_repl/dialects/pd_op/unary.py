"""Mathematical functions of one tensor, element by element."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from pten_kernels import special
from pten_kernels.arrays import Array, ArrayModule, converted, in_float32, is_narrow, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Double, DTypeName, Number
from pten_repl.dialects.pd_op.operands import Scalar
from pten_repl.dialects.pd_op.samples import Drawn, between, bools, case, given, ints, normal
from pten_repl.dialects.pd_op.shapes import Meta, like, on_floats, require, same_floats, unchanged
from pten_repl.dialects.pd_op.spec import PaddleOp, pd_op
from pten_repl.ir.definitions import Trait
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dtypes import is_complex, is_integer
from pten_repl.tensors.kernels import SharesLoD

Pointwise = Trait(
    "Pointwise",
    summary="works element by element, on operands that broadcast",
    implies=(Pure, SharesLoD),
)

_ANY, _POSITIVE, _UNIT = normal(2, 5), between(0.1, 4, 2, 5), between(-0.99, 0.99, 2, 5)
_EDGES = given([0.0, -0.0, 0.5, 1.5, -2.5, math.inf, -math.inf, math.nan], "float32")
_WHOLE = ints(-5, 6, 2, 4)
_COMPLEX = given([1 + 2j, -0.5j, -3], "complex64")


def _as_floats(x: Tensor) -> Meta:
    return like(x, dtype="float32" if x.dtype.kind in "biu" else None)


def _function(
    name: str,
    summary: str,
    domain: Drawn = _ANY,
    source: Callable[..., Array] | str = "",
    *,
    edges: bool = True,
) -> PaddleOp:
    """A function of real numbers. `source` is it, or the array module's name for it.

    Without `edges`, Paddle departs from IEEE 754 at infinities or poles, and we do not follow it.
    """

    def kernel(xp: ArrayModule, x: Array) -> Array:
        wide = x.astype(np.float32) if x.dtype.kind in "biu" else widened(x)
        out = source(xp, wide) if callable(source) else getattr(xp, source or name)(wide)
        return out.astype(x.dtype) if is_narrow(x.dtype) else out

    kernel.__name__, kernel.__doc__ = name, f"{summary}\n\nIntegers give float32."
    samples = [case(domain), *([case(_EDGES)] if edges else [])]
    return pd_op.shaped(_as_floats, Pointwise, inplace=True, samples=samples)(kernel)


sin = _function("sin", "The sine of an angle in radians.")
cos = _function("cos", "The cosine of an angle in radians.")
tan = _function("tan", "The tangent of an angle in radians.")
asin = _function("asin", "The inverse sine, in radians.", _UNIT, "arcsin")
acos = _function("acos", "The inverse cosine, in radians.", _UNIT, "arccos")
atan = _function("atan", "The inverse tangent, in radians.", _ANY, "arctan")
sinh = _function("sinh", "The hyperbolic sine.")
cosh = _function("cosh", "The hyperbolic cosine.")
tanh = _function("tanh", "The hyperbolic tangent.")
asinh = _function("asinh", "The inverse hyperbolic sine.", _ANY, "arcsinh")
acosh = _function("acosh", "The inverse hyperbolic cosine.", between(1, 5, 6), "arccosh")
atanh = _function("atanh", "The inverse hyperbolic tangent.", _UNIT, "arctanh")
exp = _function("exp", "e to the power `x`.")
expm1 = _function("expm1", "`exp(x) - 1`, accurate near 0.")
log = _function("log", "The natural logarithm.", _POSITIVE)
log2 = _function("log2", "The logarithm to base 2.", _POSITIVE)
log10 = _function("log10", "The logarithm to base 10.", _POSITIVE)
log1p = _function("log1p", "`log(1 + x)`, accurate near 0.", _POSITIVE)
sqrt = _function("sqrt", "The square root.", _POSITIVE, edges=False)
rsqrt = _function("rsqrt", "`1 / sqrt(x)`.", _POSITIVE, lambda xp, x: 1 / xp.sqrt(x))
reciprocal = _function("reciprocal", "`1 / x`.", _POSITIVE, lambda xp, x: 1 / x)
erf = _function("erf", "The error function.", _ANY, special.erf)
erfinv = _function(
    "erfinv", "The inverse of the error function.", _UNIT, special.erfinv, edges=False
)
lgamma = _function("lgamma", "The logarithm of the gamma function's size.", _ANY, special.lgamma)
gammaln = pd_op.alias("gammaln", lgamma, "Another name for `lgamma`.", samples=lgamma.samples[:1])
digamma = _function(
    "digamma", "The derivative of `lgamma`.", _POSITIVE, special.digamma, edges=False
)
i0 = _function("i0", "The modified Bessel function of order 0.", edges=False)


def _rounding(name: str, summary: str) -> PaddleOp:
    @in_float32
    def kernel(xp: ArrayModule, x: Array) -> Array:
        return x if x.dtype.kind in "biu" else getattr(xp, name)(x)

    kernel.__name__, kernel.__doc__ = name, summary
    samples = [case(_ANY), case(_EDGES), case(_WHOLE)]
    return pd_op.shaped(unchanged, Pointwise, inplace=True, samples=samples)(kernel)


floor = _rounding("floor", "Round down.")
ceil = _rounding("ceil", "Round up.")
trunc = _rounding("trunc", "Round towards 0.")
rint = _rounding("rint", "Round to the nearest whole number, and halves to the even one.")


@pd_op.shaped(unchanged, Pointwise, inplace=True, samples=[case(_EDGES), case(_ANY, decimals=1)])
@in_float32
def round(xp: ArrayModule, x: Array, *, decimals: int = 0) -> Array:
    """Round to `decimals` places, and halves to the even digit."""
    return xp.around(x, decimals)


def _real_part(x: Tensor) -> Meta:
    return like(x, dtype=np.finfo(x.dtype).dtype if is_complex(x.dtype) else None)


@pd_op.shaped(
    _real_part, Pointwise, inplace=True, samples=[case(_ANY), case(_WHOLE), case(_COMPLEX)]
)
def abs(xp: ArrayModule, x: Array) -> Array:
    """The absolute value."""
    return xp.abs(x)


@pd_op.shaped(_real_part, Pointwise, samples=[case(_COMPLEX)])
def real(xp: ArrayModule, x: Array) -> Array:
    """The real part."""
    return xp.real(x)


@pd_op.shaped(_real_part, Pointwise, samples=[case(_COMPLEX)])
def imag(xp: ArrayModule, x: Array) -> Array:
    """The imaginary part."""
    return xp.imag(x)


@pd_op.shaped(on_floats(_real_part), Pointwise, samples=[case(_COMPLEX), case(_ANY)])
@in_float32
def angle(xp: ArrayModule, x: Array) -> Array:
    """The argument of a complex number, in radians."""
    return xp.angle(x)


@pd_op.shaped(unchanged, Pointwise, samples=[case(_COMPLEX), case(_ANY)])
def conj(xp: ArrayModule, x: Array) -> Array:
    """The complex conjugate."""
    return x.conj() if is_complex(x.dtype) else x


@pd_op.shaped(unchanged, Pointwise, samples=[case(_EDGES), case(_WHOLE)])
@in_float32
def sign(xp: ArrayModule, x: Array) -> Array:
    """1 for a positive number, -1 for a negative one, and 0 for zero."""
    return xp.sign(x)


@pd_op.shaped(unchanged, Pointwise, inplace=True, samples=[case(_ANY), case(_WHOLE)])
def square(xp: ArrayModule, x: Array) -> Array:
    """`x * x`."""
    return x * x


@pd_op.shaped(
    unchanged,
    Pointwise,
    inplace=True,
    samples=[case(_ANY, y=3.0), case(_POSITIVE, y=-0.5), case(_WHOLE, y=2.5)],
)
@in_float32
def pow(xp: ArrayModule, x: Array, *, y: Number = 1.0) -> Array:
    """`x` to the power `y`, in the dtype of `x`: for integers, `y` loses its fraction."""
    if is_integer(x.dtype):
        return x ** int(y) if y > -1 else converted(xp, x ** float(int(y)), x.dtype)
    # NumPy's general power is a hundred times slower, and tanh-GELU cubes every element.
    return x * x * x if y == 3 else x**y


@pd_op.shaped(same_floats, Pointwise, inplace=True, samples=[case(between(0, 1, 8), eps=0.2)])
@in_float32
def logit(xp: ArrayModule, x: Array, *, eps: Double = 1e-6) -> Array:
    """`log(x / (1 - x))`, with `x` first kept `eps` away from 0 and 1 unless `eps` is 0."""
    x = xp.clip(x, eps, 1 - eps) if eps else x
    return xp.log(x / (1 - x))


@pd_op.shaped(
    unchanged,
    Pointwise,
    inplace=True,
    samples=[
        case(_ANY, 2.5, bias=0.5),
        case(_ANY, -1.5, bias=2.0, bias_after_scale=False),
        case(_WHOLE, 3.0, bias=-1.0),
        case(_WHOLE, 2.5, bias=0.5),
        case(given([2**60 + 1]), 1.0, bias=1.0),
    ],
)
@in_float32
def scale(
    xp: ArrayModule,
    x: Array,
    scale: Scalar = 1.0,
    *,
    bias: Number = 0.0,
    bias_after_scale: bool = True,
) -> Array:
    """`scale * x + bias`, or else `scale * (x + bias)`.

    The result has the dtype of `x`: for integers, `scale` and `bias` first lose their fractions.
    """
    if x.dtype.kind in "biu":
        scale, bias = (converted(np, np.asarray(each), x.dtype)[()] for each in (scale, bias))
    if not bias:
        return x * scale
    return x * scale + bias if bias_after_scale else (x + bias) * scale


@pd_op.shaped(unchanged, Pointwise, inplace=True, samples=[case(given([4]), value=2.0)])
def increment(xp: ArrayModule, x: Array, *, value: float = 1.0) -> Array:
    """`x + value`, in the dtype of `x`."""
    return x + x.dtype.type(value)


@pd_op.shaped(
    unchanged,
    Pointwise,
    inplace=True,
    samples=[case(_ANY, -1.0, 0.5), case(_EDGES, 0.0, 1.0), case(_WHOLE, -2, 3)],
)
@in_float32
def clip(xp: ArrayModule, x: Array, min: Scalar, max: Scalar) -> Array:
    """`x`, raised to `min` and lowered to `max`."""
    require(not min > max, f"the lower bound {min} is above the upper bound {max}")
    if is_integer(x.dtype):
        limits = np.iinfo(x.dtype)
        min, max = (int(sorted([limits.min, bound, limits.max])[1]) for bound in (min, max))
    return xp.clip(x, min, max)


def _cast_to(x: Tensor, *, dtype: str) -> Meta:
    return like(x, dtype=dtype)


@pd_op.shaped(
    _cast_to,
    Pointwise,
    inplace=True,
    samples=[
        *(case(_ANY, dtype=name) for name in ("int64", "int8", "uint8", "float16", "complex64")),
        *(case(_EDGES, dtype=name) for name in ("int32", "int64", "bool")),
        case(bools(5), dtype="float32"),
        case(given([2**40 + 3, -1]), dtype="int32"),
    ],
)
def cast(xp: ArrayModule, x: Array, *, dtype: DTypeName) -> Array:
    """`x` in another dtype. Floats become integers by rounding towards 0."""
    return converted(xp, x, dtype)


def _verdicts(x: Tensor, **attrs: Any) -> Meta:
    return like(x, dtype="bool")


@pd_op.shaped(_verdicts, Pointwise, samples=[case(_EDGES), case(_WHOLE)])
def isnan(xp: ArrayModule, x: Array) -> Array:
    """Whether each element is NaN."""
    return xp.isnan(widened(x))


@pd_op.shaped(_verdicts, Pointwise, samples=[case(_EDGES)])
def isinf(xp: ArrayModule, x: Array) -> Array:
    """Whether each element is an infinity."""
    return xp.isinf(widened(x))


@pd_op.shaped(_verdicts, Pointwise, samples=[case(_EDGES)])
def isfinite(xp: ArrayModule, x: Array) -> Array:
    """Whether each element is neither NaN nor an infinity."""
    return xp.isfinite(widened(x))


@pd_op.shaped(_verdicts, Pointwise, inplace=True, samples=[case(bools(5)), case(_EDGES)])
def logical_not(xp: ArrayModule, x: Array) -> Array:
    """Whether each element is zero."""
    return xp.logical_not(x)


@pd_op.shaped(unchanged, Pointwise, inplace=True, samples=[case(bools(5)), case(_WHOLE)])
def bitwise_not(xp: ArrayModule, x: Array) -> Array:
    """Each bit flipped."""
    require(x.dtype.kind in "biu", f"it works on integers and bools, not on {x.dtype}")
    return ~x
