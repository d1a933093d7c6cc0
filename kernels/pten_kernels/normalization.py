"""Softmax, and the norms that scale by a mean and a variance."""

import math

from pten_kernels.arrays import Array, ArrayModule, in_float32, spread

# Paddle's CPU kernels raise every logit to within 64 of the largest, so no probability is 0.
_FLOOR = -64


def _shifted(xp: ArrayModule, x: Array, axis: int) -> Array:
    return xp.maximum(x - x.max(axis=axis, keepdims=True), _FLOOR)


@in_float32
def softmax(xp: ArrayModule, x: Array, *, axis: int) -> Array:
    if not x.size or not x.ndim:
        return xp.exp(x - x)
    weights = xp.exp(_shifted(xp, x, axis))
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights


@in_float32
def log_softmax(xp: ArrayModule, x: Array, *, axis: int) -> Array:
    if not x.size or not x.ndim:
        return x - x
    shifted = _shifted(xp, x, axis)
    return shifted - xp.log(xp.exp(shifted).sum(axis=axis, keepdims=True))


def standardized(
    xp: ArrayModule, x: Array, axes: tuple[int, ...], epsilon: float
) -> tuple[Array, Array, Array]:
    """`x` with mean 0 and variance 1 over `axes`, in new memory; and its mean and variance."""
    count = math.prod(x.shape[axis] for axis in axes)
    mean = x.sum(axis=axes, keepdims=True) / count
    centred = x - mean
    variance = (centred * centred).sum(axis=axes, keepdims=True) / count
    centred *= 1 / xp.sqrt(variance + epsilon)
    return centred, mean, variance


def rescale(fresh: Array, scale: Array | None, bias: Array | None, axis: int) -> Array:
    """Multiply and shift each channel of `fresh`, in place."""
    if scale is not None:
        fresh *= spread(scale, axis, fresh.ndim)
    if bias is not None:
        fresh += spread(bias, axis, fresh.ndim)
    return fresh
