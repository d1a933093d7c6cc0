"""Fourier transforms, and cutting signals into frames."""

from typing import Literal, TypeAlias

import numpy as np
from pten_kernels.arrays import Array, ArrayModule
from pten_kernels.windows import Window, gathered, overlap_added

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Long, Longs
from pten_repl.dialects.pd_op.images import window_of
from pten_repl.dialects.pd_op.samples import Drawn, case
from pten_repl.dialects.pd_op.shapes import Meta, axes_of, check_size, like, replaced, require
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dtypes import is_complex
from pten_repl.tensors.meta import UNKNOWN, Dims

Scaling: TypeAlias = Literal["backward", "forward", "ortho"]

_WAVES = Drawn(lambda rng: rng.standard_normal((3, 4, 2)) @ [1, 1j], "complex64")
_OPPOSITE = {"backward": "forward", "forward": "backward", "ortho": "ortho"}


@pd_op.op(
    Pure,
    samples=[
        case(_WAVES, axes=[0, 1]),
        case(_WAVES, axes=[0], normalization="ortho", forward=False),
    ],
)
def fft_c2c(
    x: Tensor, *, axes: Longs, normalization: Scaling = "backward", forward: bool = True
) -> Meta:
    """The Fourier transform, or its inverse. `normalization` names the one that divides."""
    require(is_complex(x.dtype), f"it works on complex numbers, not on {x.dtype}")
    axes_of(axes, x.ndim)
    return like(x)


@fft_c2c.kernel
def _(xp: ArrayModule, x: Array, *, axes: Dims, normalization: str, forward: bool) -> Array:
    return (xp.fft.fftn if forward else xp.fft.ifftn)(x, axes=axes, norm=normalization)


@pd_op.op(
    Pure,
    samples=[
        case((3, 5), axes=[0, 1]),
        case((3, 4), axes=[1], forward=False),
        case((3, 4), axes=[1], onesided=False),
    ],
)
def fft_r2c(
    x: Tensor,
    *,
    axes: Longs,
    normalization: Scaling = "backward",
    forward: bool = True,
    onesided: bool = True,
) -> Meta:
    """`fft_c2c` of real numbers. `onesided` leaves out the mirrored half of the last of `axes`."""
    last = axes_of(axes, x.ndim)[-1]
    size = x.shape[last] // 2 + 1 if onesided and x.shape[last] != UNKNOWN else x.shape[last]
    return Meta(np.result_type(x.dtype, np.complex64), replaced(x.shape, last, size))


@fft_r2c.kernel
def _(
    xp: ArrayModule, x: Array, *, axes: Dims, normalization: str, forward: bool, onesided: bool
) -> Array:
    scaling = normalization if forward else _OPPOSITE[normalization]
    out = (xp.fft.rfftn if onesided else xp.fft.fftn)(x, axes=axes, norm=scaling)
    return out if forward else out.conj()


def _length(dim: int, stated: int) -> int:
    return stated or (UNKNOWN if dim == UNKNOWN else 2 * (dim - 1))


@pd_op.op(
    Pure, samples=[case(_WAVES, axes=[0, 1], last_dim_size=7), case(_WAVES, axes=[1], forward=True)]
)
def fft_c2r(
    x: Tensor,
    *,
    axes: Longs,
    normalization: Scaling = "backward",
    forward: bool = False,
    last_dim_size: Long = 0,
) -> Meta:
    """The real transform of a one-sided spectrum, `last_dim_size` long, or else evenly long."""
    last = axes_of(axes, x.ndim)[-1]
    size = _length(x.shape[last], last_dim_size)
    return Meta(np.finfo(x.dtype).dtype, replaced(x.shape, last, size))


@fft_c2r.kernel
def _(
    xp: ArrayModule, x: Array, *, axes: Dims, normalization: str, forward: bool, last_dim_size: int
) -> Array:
    dims = replaced(x.shape, axes[-1], _length(x.shape[axes[-1]], last_dim_size))
    check_size(xp, dims, x.dtype)
    scaling = _OPPOSITE[normalization] if forward else normalization
    return xp.fft.irfftn(x.conj() if forward else x, [dims[axis] for axis in axes], axes, scaling)


def _hops(frame_length: int, hop_length: int) -> Window:
    return window_of([UNKNOWN], [frame_length], [hop_length], [0])


@pd_op.op(
    Pure,
    samples=[
        case((2, 9), frame_length=4, hop_length=2),
        case((7, 2), frame_length=3, hop_length=3, axis=0),
    ],
)
def frame(x: Tensor, *, frame_length: int, hop_length: int, axis: int = -1) -> Meta:
    """Overlapping frames: [..., frame_length, frames], or on axis 0 [frames, frame_length, ...]."""
    require(axis in (0, -1), "the axis must be 0 or -1")
    sizes = frame_length, *_hops(frame_length, hop_length).counts([x.shape[axis]])
    return like(x, replaced(x.shape, axis, *(sizes if axis else sizes[::-1])))


@frame.kernel
def _(xp: ArrayModule, x: Array, *, frame_length: int, hop_length: int, axis: int) -> Array:
    window, signals = _hops(frame_length, hop_length), x if axis else x.T
    frames = gathered(xp, signals, window, window.counts([x.shape[axis]]), first=x.ndim - 1)
    check_size(xp, frames.shape, x.dtype)
    return (frames if axis else frames.T).copy()


@pd_op.op(Pure, samples=[case((2, 4, 3), hop_length=2), case((2, 3, 2), hop_length=3, axis=0)])
def overlap_add(x: Tensor, *, hop_length: int, axis: int = -1) -> Meta:
    """The transpose of `frame`: frames summed into a signal."""
    require(axis in (0, -1) and x.ndim > 1, "it needs two dims, and the axis must be 0 or -1")
    *others, length, count = x.shape if axis else x.shape[::-1]
    dims = [*others, UNKNOWN if UNKNOWN in (length, count) else (count - 1) * hop_length + length]
    return like(x, dims if axis else dims[::-1])


@overlap_add.kernel
def _(xp: ArrayModule, x: Array, *, hop_length: int, axis: int) -> Array:
    frames = x if axis else x.T
    *others, length, count = frames.shape
    size = (count - 1) * hop_length + length
    check_size(xp, (*others, size), x.dtype)
    out = overlap_added(
        xp, frames.reshape(1, -1, length, count), _hops(length, hop_length), (size,)
    )
    return out.reshape(*others, size) if axis else out.reshape(*others, size).T
