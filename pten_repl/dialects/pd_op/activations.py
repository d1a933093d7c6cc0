"""Activation functions."""

import math
from collections.abc import Callable
from typing import Any, Literal

from pten_kernels import normalization, special
from pten_kernels.arrays import Array, ArrayModule, in_float32, spread

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Double, Layout, channels_last
from pten_repl.dialects.pd_op.samples import Sample, case, given
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    divided,
    like,
    replaced,
    require_floats,
    same_dim,
    same_floats,
)
from pten_repl.dialects.pd_op.spec import Function, PaddleOp, pd_op
from pten_repl.dialects.pd_op.unary import Pointwise
from pten_repl.ir.traits import Pure
from pten_repl.tensors.kernels import SharesLoD

_X = (3, 6)
_FAR = given([-200.0, -30.0, -3.0, 0.0, 3.0, 30.0, 200.0], "float32")


def _activation(*samples: Sample, **options: Any) -> Callable[[Function], PaddleOp]:
    samples = (case(_X), case(_FAR), *samples)
    define = pd_op.shaped(same_floats, Pointwise, samples=samples, **options)
    return lambda kernel: define(in_float32(kernel))


def logistic(xp: ArrayModule, x: Array) -> Array:
    return 1 / (1 + xp.exp(-x))


def _softplus(xp: ArrayModule, x: Array, threshold: float) -> Array:
    return xp.where(x > threshold, x, xp.logaddexp(x, 0))


@_activation(case(given([math.nan, math.inf], "float32")), inplace=True)
def relu(xp: ArrayModule, x: Array) -> Array:
    """`max(x, 0)`. As in Paddle, NaN gives 0."""
    return xp.fmax(x, 0)


@_activation()
def relu6(xp: ArrayModule, x: Array) -> Array:
    """`x`, kept between 0 and 6."""
    return xp.clip(x, 0, 6)


@_activation(case(_X, negative_slope=1.5), inplace=True)
def leaky_relu(xp: ArrayModule, x: Array, *, negative_slope: Double = 0.02) -> Array:
    """`x` where it is positive, and `negative_slope * x` elsewhere."""
    if 0 < negative_slope <= 1:  # Choosing by sign is several times slower.
        return xp.maximum(x, x * negative_slope)
    return xp.where(x > 0, x, x * negative_slope)


@_activation(case(_X, alpha=0.3), inplace=True)
def elu(xp: ArrayModule, x: Array, *, alpha: float = 1.0) -> Array:
    """`x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""
    return xp.where(x > 0, x, alpha * xp.expm1(x))


@_activation(case(_X, alpha=0.3))
def celu(xp: ArrayModule, x: Array, *, alpha: float = 1.0) -> Array:
    """`x` where it is positive, and `alpha * (exp(x / alpha) - 1)` elsewhere."""
    return xp.where(x > 0, x, alpha * xp.expm1(x / alpha))


@_activation(case(_X, scale=2.0, alpha=0.5))
def selu(
    xp: ArrayModule,
    x: Array,
    *,
    scale: float = 1.0507009873554805,
    alpha: float = 1.6732632423543772,
) -> Array:
    """`scale` times `elu(x, alpha)`."""
    return scale * xp.where(x > 0, x, alpha * xp.expm1(x))


@_activation(case(_X, approximate=True))
def gelu(xp: ArrayModule, x: Array, *, approximate: bool = False) -> Array:
    """`x` times the normal distribution function of `x`; `approximate` uses tanh for that."""
    if not approximate:
        return special.gelu(xp, x)
    return 0.5 * x * (1 + xp.tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x)))


@_activation(inplace=True)
def sigmoid(xp: ArrayModule, x: Array) -> Array:
    """`1 / (1 + exp(-x))`."""
    return logistic(xp, x)


@_activation()
def logsigmoid(xp: ArrayModule, x: Array) -> Array:
    """The logarithm of `sigmoid(x)`, with no overflow."""
    return -xp.logaddexp(-x, 0)


@_activation(inplace=True)
def silu(xp: ArrayModule, x: Array) -> Array:
    """`x * sigmoid(x)`."""
    return x / (1 + xp.exp(-x))


swish = pd_op.alias("swish", silu, "`x * sigmoid(x)`, as `silu` is.", samples=silu.samples)


@_activation(case(_X, threshold=1.0), pir_names={"threshold": "lambda"})
def mish(xp: ArrayModule, x: Array, *, threshold: float = 20.0) -> Array:
    """`x * tanh(softplus(x))`. Paddle's files call the softplus's `threshold` `lambda`."""
    return x * xp.tanh(_softplus(xp, x, threshold))


@_activation(case(_X, beta=2.0, threshold=1.5))
def softplus(xp: ArrayModule, x: Array, *, beta: Double = 1.0, threshold: Double = 20.0) -> Array:
    """`log(1 + exp(beta * x)) / beta`, or `x` where `beta * x` is above `threshold`."""
    return _softplus(xp, beta * x, threshold) / beta


@_activation()
def softsign(xp: ArrayModule, x: Array) -> Array:
    """`x / (1 + |x|)`."""
    return x / (1 + xp.abs(x))


@_activation(case(_X, slope=0.4, offset=0.1))
def hardsigmoid(xp: ArrayModule, x: Array, *, slope: float = 0.2, offset: float = 0.5) -> Array:
    """`slope * x + offset`, kept between 0 and 1."""
    return xp.clip(x * slope + offset, 0, 1)


@_activation()
def hardswish(xp: ArrayModule, x: Array) -> Array:
    """`x * relu6(x + 3) / 6`."""
    gate = xp.clip(x, -3, 3)
    gate += 3
    gate *= x
    gate /= 6
    return gate


@_activation(case(_X, t_min=-1.0, t_max=0.5), inplace=True)
def hardtanh(xp: ArrayModule, x: Array, *, t_min: float = 0.0, t_max: float = 24.0) -> Array:
    """`x`, kept between `t_min` and `t_max`."""
    return xp.clip(x, t_min, t_max)


@_activation(case(_FAR, threshold=3.0))
def hardshrink(xp: ArrayModule, x: Array, *, threshold: float = 0.5) -> Array:
    """`x` where it is at least `threshold` from 0, and 0 elsewhere."""
    return xp.where(xp.abs(x) < threshold, 0, x)


@_activation(case(_X, threshold=1.5))
def softshrink(xp: ArrayModule, x: Array, *, threshold: float = 0.5) -> Array:
    """`x`, moved towards 0 by as much as `threshold`."""
    return x - xp.clip(x, -threshold, threshold)


@_activation()
def tanh_shrink(xp: ArrayModule, x: Array) -> Array:
    """`x - tanh(x)`."""
    return x - xp.tanh(x)


@_activation(case(_X, scale_a=0.5, scale_b=2.0))
def stanh(xp: ArrayModule, x: Array, *, scale_a: float = 0.67, scale_b: float = 1.7159) -> Array:
    """`scale_b * tanh(scale_a * x)`."""
    return scale_b * xp.tanh(scale_a * x)


@_activation(case(_X, threshold=0.5, value=-1.0), inplace=True)
def thresholded_relu(
    xp: ArrayModule, x: Array, *, threshold: float = 1.0, value: float = 0.0
) -> Array:
    """`x` where it is above `threshold`, and `value` elsewhere."""
    return xp.where(x > threshold, x, value)


@pd_op.op(
    Pure,
    SharesLoD,
    samples=[
        case((2, 3, 2), (1,)),
        case((2, 3, 2, 2), (3,), mode="channel"),
        case((2, 2, 2, 3), (3,), mode="channel", data_format="NHWC"),
        case((2, 3, 2), (1, 3, 2), mode="element"),
    ],
)
def prelu(
    x: Tensor,
    alpha: Tensor,
    *,
    data_format: Layout = "NCHW",
    mode: Literal["all", "channel", "element"] = "all",
) -> Meta:
    """`leaky_relu` with learnt slopes: one in all, one for each channel, or for each element."""
    if mode == "channel":
        channels = x.shape[axis_of(-1 if channels_last(data_format) else 1, x.ndim)]
        same_dim(alpha.numel, channels, "the numbers of slopes and of channels")
    return same_floats(x)


@prelu.kernel
@in_float32
def _(xp: ArrayModule, x: Array, alpha: Array, *, data_format: str, mode: str) -> Array:
    if mode == "channel":
        alpha = spread(alpha, -1 if channels_last(data_format) else 1, x.ndim)
    else:
        alpha = alpha.reshape(x.shape[1:] if mode == "element" else ())
    return xp.where(x > 0, x, alpha * x)


@pd_op.op(Pure, samples=[case((2, 6, 2, 2), groups=3), case((1, 2, 2, 4), groups=2, axis=-1)])
def maxout(x: Tensor, *, groups: int, axis: int = 1) -> Meta:
    """The largest of each run of `groups` channels along `axis`."""
    return like(x, replaced(x.shape, axis, divided(x.shape[axis_of(axis, x.ndim)], groups)))


@maxout.kernel
def _(xp: ArrayModule, x: Array, *, groups: int, axis: int) -> Array:
    axis = axis_of(axis, x.ndim)
    return x.reshape(replaced(x.shape, axis, x.shape[axis] // groups, groups)).max(axis + 1)


@pd_op.op(Pure, samples=[case((2, 4), (2, 4)), case((2, 6))])
def swiglu(x: Tensor, y: Tensor | None = None) -> Meta:
    """`silu(x) * y`. Without `y`, the two halves of the last axis of `x` stand for both."""
    require_floats(x)
    return like(x, None if y is not None else replaced(x.shape, -1, divided(x.shape[-1], 2)))


@swiglu.kernel
@in_float32
def _(xp: ArrayModule, x: Array, y: Array | None) -> Array:
    x, y = xp.split(x, 2, axis=-1) if y is None else (x, y)
    return x * logistic(xp, x) * y


_ALONG = [case(_X), case((2, 3, 4), axis=1), case(_FAR), case(())]


@pd_op.shaped(same_floats, Pure, SharesLoD, inplace=True, samples=_ALONG)
def softmax(xp: ArrayModule, x: Array, *, axis: int = -1) -> Array:
    """`exp(x)`, scaled to add up to 1 along `axis`.

    As in Paddle, an element more than 64 below the largest counts as 64 below it.
    """
    return normalization.softmax(xp, x, axis=axis)


@pd_op.shaped(same_floats, Pure, SharesLoD, samples=_ALONG[:3])
def log_softmax(xp: ArrayModule, x: Array, *, axis: int = -1) -> Array:
    """The logarithm of `softmax(x)`, with no overflow."""
    return normalization.log_softmax(xp, x, axis=axis)
