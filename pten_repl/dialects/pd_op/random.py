"""Ops that draw random numbers.

They draw on the host, so a seed gives the same numbers on both backends, though not Paddle's. A
seed of 0 means a fresh one each time.
"""

from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, spread, to_host
from pten_kernels.normalization import softmax

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Place
from pten_repl.dialects.pd_op.operands import IntArray, Scalar
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    as_shape,
    check_size,
    like,
    replaced,
    require,
    same_floats,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.definitions import Trait
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import Dims

Random = Trait("Random", summary="may give another result each time that it runs")


def _generator(shape: Dims, seed: int = 0) -> Any:
    check_size(np, shape, np.float64)
    return np.random.default_rng(abs(seed) or None)


@pd_op.op(
    Random,
    SharesLoD,
    inplace=True,
    results=["out", "mask"],
    samples=[
        case((2, 3), None, 0.3, is_test=True),
        case((2, 3), None, 0.3, is_test=True, mode="upscale_in_train"),
        case((2, 3), None, 0.0, mode="upscale_in_train"),
        case((2, 3), None, 1.0, mode="upscale_in_train"),
    ],
)
def dropout(
    x: Tensor,
    seed_tensor: Scalar | None = None,
    p: Scalar = 0.5,
    *,
    is_test: bool = False,
    mode: Literal["downgrade_in_infer", "downscale_in_infer", "upscale_in_train"] = (
        "downgrade_in_infer"
    ),
    seed: int = 0,
    fix_seed: bool = False,
) -> tuple[Meta, Meta]:
    """In training, zero each element with probability `p`; `mask` marks those that are kept.

    To keep the mean, "upscale_in_train" divides by `1 - p` in training, and the other modes
    multiply by it in a test.
    """
    require(p is None or 0 <= p <= 1, f"the probability cannot be {p}")
    return same_floats(x), like(x, dtype="uint8")


@dropout.kernel
@in_float32
def _(
    xp: ArrayModule,
    x: Array,
    seed_tensor: int | None,
    p: float,
    *,
    is_test: bool,
    mode: str,
    seed: int,
    fix_seed: bool,
) -> tuple[Array, Array | None]:
    upscales = mode == "upscale_in_train"
    if is_test:
        return x if upscales else x * (1 - p), None
    fixed = seed_tensor if seed_tensor is not None else seed if fix_seed else None
    kept = xp.asarray(np.random.default_rng(fixed and abs(fixed)).random(x.shape) >= p)
    return xp.where(kept, x / (1 - p) if upscales and p < 1 else x, 0), kept.astype(np.uint8)


@pd_op.op(Random, results=["out", "noise"], samples=[case((2, 3), is_test=True)])
def rrelu(
    x: Tensor, *, lower: float = 1 / 8, upper: float = 1 / 3, is_test: bool = False
) -> tuple[Meta, Meta]:
    """`leaky_relu` with slopes drawn from `lower` to `upper`; in a test, with their mean."""
    return same_floats(x), like(x)


@rrelu.kernel
def _(xp: ArrayModule, x: Array, *, lower: float, upper: float, is_test: bool) -> tuple[Array, ...]:
    slopes = (lower + upper) / 2 if is_test else _generator(x.shape).uniform(lower, upper, x.shape)
    noise = xp.where(x < 0, xp.asarray(slopes), 1).astype(x.dtype)
    return x * noise, noise


@pd_op.op(Random)
def uniform(
    shape: IntArray,
    min: Scalar = -1.0,
    max: Scalar = 1.0,
    *,
    dtype: DTypeName = "float32",
    seed: int = 0,
    place: Place = "undefined",
) -> Meta:
    """Numbers drawn evenly from `min` to `max`."""
    return Meta(dtype, as_shape(shape))


@uniform.kernel
def _(
    xp: ArrayModule, shape: Dims, min: float, max: float, *, dtype: str, seed: int, place: str
) -> Array:
    return xp.asarray(_generator(shape, seed).uniform(min, max, shape).astype(dtype))


@pd_op.op(Random)
def gaussian(
    shape: IntArray,
    *,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeName = "float32",
    place: Place = "undefined",
) -> Meta:
    """Numbers drawn from a normal distribution."""
    return Meta(dtype, as_shape(shape))


@gaussian.kernel
def _(
    xp: ArrayModule, shape: Dims, *, mean: float, std: float, seed: int, dtype: str, place: str
) -> Array:
    return xp.asarray(_generator(shape, seed).normal(mean, std, shape).astype(dtype))


@pd_op.op(Random)
def randint(
    shape: IntArray, *, low: int, high: int, dtype: DTypeName = "int64", place: Place = "undefined"
) -> Meta:
    """Integers drawn evenly from `low` up to but not including `high`."""
    require(low < high, f"there is no integer from {low} up to {high}")
    return Meta(dtype, as_shape(shape))


@randint.kernel
def _(xp: ArrayModule, shape: Dims, *, low: int, high: int, dtype: str, place: str) -> Array:
    return xp.asarray(_generator(shape).integers(low, high, shape).astype(dtype))


@pd_op.op(Random)
def randperm(*, n: int, dtype: DTypeName = "int64", place: Place = "undefined") -> Meta:
    """The integers below `n`, shuffled."""
    return Meta(dtype, as_shape((n,)))


@randperm.kernel
def _(xp: ArrayModule, *, n: int, dtype: str, place: str) -> Array:
    return xp.asarray(_generator((n,)).permutation(n).astype(dtype))


@pd_op.shaped(same_floats, Random)
def bernoulli(xp: ArrayModule, x: Array) -> Array:
    """1 with the probability that `x` holds, and else 0."""
    require(((x >= 0) & (x <= 1)).all(), "a probability must be from 0 to 1")
    return (xp.asarray(_generator(x.shape).random(x.shape)) < x).astype(x.dtype)


@pd_op.op(Random)
def multinomial(x: Tensor, num_samples: Scalar = 1, *, replacement: bool = False) -> Meta:
    """Indices drawn from each row of `x`, which holds their relative chances."""
    return Meta("int64", replaced(x.shape, -1, *as_shape((num_samples,))))


@multinomial.kernel
def _(xp: ArrayModule, x: Array, num_samples: int, *, replacement: bool) -> Array:
    dims = replaced(x.shape, -1, num_samples)
    generator, rows = _generator(dims), to_host(x).astype(np.float64).reshape(-1, x.shape[-1])
    drawn = [generator.choice(len(row), num_samples, replacement, row / row.sum()) for row in rows]
    return xp.asarray(np.array(drawn, np.int64).reshape(dims))


@pd_op.shaped(same_floats, Random)
@in_float32
def gumbel_softmax(
    xp: ArrayModule, x: Array, *, temperature: float = 1.0, hard: bool = False, axis: int = -1
) -> Array:
    """The softmax of `x` plus Gumbel noise, over `temperature`; if `hard`, one-hot."""
    noisy = x + xp.asarray(_generator(x.shape).gumbel(size=x.shape), x.dtype)
    if hard:
        winners = noisy.argmax(axis, keepdims=True)
        return (winners == spread(xp.arange(x.shape[axis]), axis, x.ndim)).astype(x.dtype)
    return softmax(xp, noisy / temperature, axis=axis)
