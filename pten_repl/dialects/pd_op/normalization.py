"""Layers that scale a tensor by its own statistics."""

import functools
import math
from typing import Any

from pten_kernels.arrays import Array, ArrayModule, along, in_float32, is_narrow, spread
from pten_kernels.normalization import rescale, standardized
from pten_kernels.windows import padded

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Double, Layout, Longs, channels_last
from pten_repl.dialects.pd_op.images import image_dims, on_channels_first
from pten_repl.dialects.pd_op.samples import between, case
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    divided,
    like,
    product,
    replaced,
    require,
    same_dim,
    same_dims,
    same_floats,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN, Dims

_with_wide_statistics = functools.partial(in_float32, rounded=1)


def _statistic(x: Tensor, *dims: int) -> Meta:
    return like(x, dims, "float32" if is_narrow(x.dtype) else None)


def _check_vectors(size: int, *vectors: Tensor | None) -> None:
    for vector in vectors:
        if vector is not None:
            same_dim(vector.numel, size, "a parameter's size and the size that it scales")


_STATISTICS = (3,), between(0.5, 2, 3), (3,), (3,)


@pd_op.op(
    Pure,
    SharesLoD,
    inplace=True,
    overwrites=None,
    results=["out", "mean_out", "variance_out", "saved_mean", "saved_variance", "reserve_space"],
    samples=[
        case((2, 3, 2, 2), *_STATISTICS),
        case((2, 2, 2, 3), *_STATISTICS, data_format="NHWC", epsilon=0.1),
        case((4, 3), *_STATISTICS[:2]),
        case((4, 3, 2), *_STATISTICS, is_test=False, momentum=0.7),
        case((4, 3, 2), *_STATISTICS, is_test=False, use_global_stats=True),
        case((4, 3, 2), *_STATISTICS, trainable_statistics=True),
    ],
)
def batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    is_test: bool = True,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: Layout = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> tuple[Meta, Meta, Meta, Meta, Meta, Meta]:
    """`(x - mean) / sqrt(variance + epsilon) * scale + bias`, for each channel.

    In training, and with `trainable_statistics`, the batch's own mean and variance are used unless
    `use_global_stats` is set. `mean_out` and `variance_out` then move towards them, keeping the
    share `momentum` of the old values.
    """
    channels = image_dims(x, data_format, 0, 1, 2, 3)[1]
    _check_vectors(channels, mean, variance, scale, bias)
    each = _statistic(x, *mean.shape)
    return same_floats(x), each, each, each, each, Meta("uint8", [UNKNOWN])


@batch_norm.kernel
@_with_wide_statistics
def _(
    xp: ArrayModule,
    x: Array,
    mean: Array,
    variance: Array,
    scale: Array | None,
    bias: Array | None,
    *,
    is_test: bool,
    momentum: float,
    epsilon: float,
    data_format: str,
    use_global_stats: bool,
    trainable_statistics: bool,
) -> tuple[Array, ...]:
    axis = x.ndim - 1 if channels_last(data_format) else 1
    if use_global_stats or (is_test and not trainable_statistics):
        # In Paddle's order, since deep networks magnify a difference in rounding here.
        inverse, gain = 1 / xp.sqrt(variance + epsilon), 1 if scale is None else scale
        factor, shift = inverse * gain, (0 if bias is None else bias) - mean * inverse * gain
        out = rescale(x * spread(factor, axis, x.ndim), None, shift, axis)
        return out, mean, variance, None, None, None
    out, own_mean, own_variance = standardized(xp, x, replaced(range(x.ndim), axis), epsilon)
    own_mean, own_variance = own_mean.ravel(), own_variance.ravel()
    mean = momentum * mean + (1 - momentum) * own_mean
    variance = momentum * variance + (1 - momentum) * own_variance
    inverse_deviation = 1 / xp.sqrt(own_variance + epsilon)
    return rescale(out, scale, bias, axis), mean, variance, own_mean, inverse_deviation, None


pd_op.alias("sync_batch_norm_", batch_norm, "`batch_norm`, which Paddle runs across devices.")


@pd_op.op(
    Pure,
    SharesLoD,
    results=["out", "mean", "variance"],
    samples=[
        case((2, 3, 4), (4,), (4,), begin_norm_axis=2),
        case((2, 3, 4), (12,), epsilon=0.001),
        case((2, 5), None, (5,)),
    ],
)
def layer_norm(
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> tuple[Meta, Meta, Meta]:
    """`x` with mean 0 and variance 1 over the axes from `begin_norm_axis`, scaled and shifted."""
    first = axis_of(begin_norm_axis, x.ndim)
    _check_vectors(product(*x.shape[first:]), scale, bias)
    each = _statistic(x, *x.shape[:first])
    return same_floats(x), each, each


@layer_norm.kernel
@_with_wide_statistics
def _(
    xp: ArrayModule,
    x: Array,
    scale: Array | None,
    bias: Array | None,
    *,
    epsilon: float,
    begin_norm_axis: int,
) -> tuple[Array, Array, Array]:
    rows = x.reshape(*x.shape[:begin_norm_axis], math.prod(x.shape[begin_norm_axis:]))
    out, mean, variance = standardized(xp, rows, (-1,), epsilon)
    return rescale(out, scale, bias, -1).reshape(x.shape), mean[..., 0], variance[..., 0]


@pd_op.op(Pure, SharesLoD, results=["y", "invvar"])
def rms_norm(
    x: Tensor, scale: Tensor | None = None, *, normalized_shape: Longs, epsilon: Double = 1e-5
) -> tuple[Meta, Meta]:
    """`x` over the root of its mean square along the last axes, `normalized_shape`, scaled."""
    first = x.ndim - len(normalized_shape)
    same_dims(x.shape[first:], normalized_shape, "the last dims and normalized_shape")
    return same_floats(x), _statistic(x, *x.shape[:first])


@rms_norm.kernel
@_with_wide_statistics
def _(
    xp: ArrayModule, x: Array, scale: Array | None, *, normalized_shape: Dims, epsilon: float
) -> tuple[Array, Array]:
    axes = tuple(range(-len(normalized_shape), 0))
    inverse = 1 / xp.sqrt((x * x).mean(axes, keepdims=True) + epsilon)
    out = x * inverse if scale is None else x * inverse * scale.reshape(normalized_shape)
    return out, inverse.squeeze(axes)


@pd_op.op(
    Pure,
    results=["y", "mean", "variance"],
    samples=[
        case((2, 4, 3, 2), (4,), (4,), groups=2),
        case((2, 3, 2, 6), (6,), (6,), groups=3, data_format="NHWC", epsilon=0.1),
        case((2, 4, 3), groups=1),
    ],
)
def group_norm(
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    epsilon: Double = 1e-5,
    groups: int,
    data_format: Layout = "NCHW",
) -> tuple[Meta, Meta, Meta]:
    """Each sample's groups of channels with mean 0 and variance 1; each channel scaled, shifted."""
    batch, channels, _ = image_dims(x, data_format, 0, 1, 2, 3)
    divided(channels, groups)
    _check_vectors(channels, scale, bias)
    return same_floats(x), _statistic(x, batch, groups), _statistic(x, batch, groups)


@group_norm.kernel
@_with_wide_statistics
def _group_norm(
    xp: ArrayModule,
    x: Array,
    scale: Array | None,
    bias: Array | None,
    *,
    epsilon: float,
    groups: int,
    data_format: str,
) -> tuple[Array, Array, Array]:
    axis = -1 if channels_last(data_format) else 1
    first = xp.moveaxis(x, axis, 1)
    rows = first.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)
    out, mean, variance = standardized(xp, rows, (2,), epsilon)
    out = rescale(out.reshape(first.shape), scale, bias, 1)
    return xp.moveaxis(out, 1, axis), mean[..., 0], variance[..., 0]


@pd_op.op(
    Pure,
    results=["y", "saved_mean", "saved_variance"],
    samples=[case((2, 3, 2, 3), (3,), (3,)), case((2, 2, 5), epsilon=0.1)],
)
def instance_norm(
    x: Tensor, scale: Tensor | None = None, bias: Tensor | None = None, *, epsilon: float = 1e-5
) -> tuple[Meta, Meta, Meta]:
    """`group_norm` with one channel to a group. `saved_variance` is 1 over the deviation."""
    batch, channels, _ = image_dims(x, "NCHW", 0, 1, 2, 3)
    _check_vectors(channels, scale, bias)
    each = _statistic(x, product(batch, channels))
    return same_floats(x), each, each


@instance_norm.kernel
def _(
    xp: ArrayModule, x: Array, scale: Array | None, bias: Array | None, *, epsilon: float
) -> tuple[Array, Array, Array]:
    attrs = {"epsilon": epsilon, "groups": x.shape[1], "data_format": "NCHW"}
    out, mean, variance = _group_norm(xp, x, scale, bias, **attrs)
    return out, mean.ravel(), 1 / xp.sqrt(variance.ravel() + epsilon)


@pd_op.op(
    Pure,
    samples=[case((2, 3, 2, 2), (3,), (3,)), case((1, 2, 2, 3), (3,), (3,), data_layout="NHWC")],
)
def affine_channel(x: Tensor, scale: Tensor, bias: Tensor, *, data_layout: Layout = "NCHW") -> Meta:
    """`x * scale + bias`, for each channel."""
    _check_vectors(image_dims(x, data_layout, 0, 2)[1], scale, bias)
    return same_floats(x)


@affine_channel.kernel
def _(xp: ArrayModule, x: Array, scale: Array, bias: Array, *, data_layout: str) -> Array:
    return rescale(x.copy(), scale, bias, -1 if channels_last(data_layout) else 1)


@pd_op.op(
    Pure,
    results=["out", "mid_out"],
    samples=[case((1, 6, 2, 2), n=3, alpha=0.1), case((1, 2, 2, 6), k=1.0, data_format="NHWC")],
)
def lrn(
    x: Tensor,
    *,
    n: int = 5,
    k: float = 2.0,
    alpha: float = 1e-4,
    beta: float = 0.75,
    data_format: Layout = "NCHW",
) -> tuple[Meta, Meta]:
    """`x / (k + alpha * s) ** beta`, where `s` sums the squares of `n` neighbouring channels."""
    image_dims(x, data_format, 2)
    require(n > 0, f"n must be positive, not {n}")
    return same_floats(x), like(x)


@on_channels_first
def _neighbouring_squares(xp: ArrayModule, x: Array, n: int) -> Array:
    squares = padded(xp, x * x, [((n - 1) // 2, n // 2)], first=1)
    return sum(squares[along(1, slice(start, start + x.shape[1]))] for start in range(n))


@lrn.kernel
@in_float32
def _(
    xp: ArrayModule, x: Array, *, n: int, k: float, alpha: float, beta: float, data_format: str
) -> tuple[Array, Array]:
    base = k + alpha * _neighbouring_squares(xp, x, n, data_format=data_format)
    return x * base**-beta, base


@pd_op.op(Pure, results=["out", "norm"], samples=[case((2, 3, 2), axis=1, epsilon=0.1)])
def norm(
    x: Tensor, *, axis: int, epsilon: float = 1e-10, is_test: bool = False
) -> tuple[Meta, Meta]:
    """`x` over its Euclidean length along `axis`; `epsilon` is added under the root."""
    return same_floats(x), like(x, replaced(x.shape, axis, 1))


@norm.kernel
@in_float32
def _(xp: ArrayModule, x: Array, *, axis: int, epsilon: float, is_test: bool) -> tuple[Array, ...]:
    length = xp.sqrt((x * x).sum(axis, keepdims=True) + epsilon)
    return x / length, length


def _spectral(weight: Tensor, u: Tensor, v: Tensor, *, dim: int, **attrs: Any) -> Meta:
    _check_vectors(product(*replaced(weight.shape, dim)), v)
    _check_vectors(weight.shape[dim], u)
    return same_floats(weight)


@pd_op.shaped(_spectral, Pure, samples=[case((2, 3, 2), (3,), (4,), dim=1, power_iters=2)])
@in_float32
def spectral_norm(
    xp: ArrayModule,
    weight: Array,
    u: Array,
    v: Array,
    *,
    dim: int = 0,
    power_iters: int = 1,
    eps: float = 1e-12,
) -> Array:
    """`weight` over its largest singular value, as power iteration from `u` and `v` finds it."""
    matrix = xp.moveaxis(weight, dim, 0).reshape(u.size, v.size)
    for _ in range(power_iters):
        v = matrix.T @ u
        v = v / (xp.linalg.norm(v) + eps)
        u = matrix @ v
        u = u / (xp.linalg.norm(u) + eps)
    return weight / (u @ matrix @ v)


@pd_op.shaped(
    same_floats, Pure, inplace=True, samples=[case((2, 3, 2), p=3.0, axis=1, max_norm=4.0)]
)
@in_float32
def renorm(xp: ArrayModule, x: Array, *, p: float, axis: int, max_norm: float) -> Array:
    """`x`, with each slice along `axis` scaled down until its `p`-norm is at most `max_norm`."""
    norms = (xp.abs(x) ** p).sum(replaced(range(x.ndim), axis), keepdims=True) ** (1 / p)
    return x * xp.where(norms > max_norm, max_norm / norms, 1)
