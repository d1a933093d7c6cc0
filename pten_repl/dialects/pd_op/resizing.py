"""Ops that read images between their pixels."""

import functools
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32
from pten_kernels.resampling import Taps, resize, resize_taps, sample, smoothing_taps

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Doubles, channels_last
from pten_repl.dialects.pd_op.images import image_dims, image_meta
from pten_repl.dialects.pd_op.operands import FloatArray, Foreseen, IntArray
from pten_repl.dialects.pd_op.samples import Sample, between, case, given
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    as_shape,
    check_size,
    like,
    require,
    require_floats,
    require_rank,
    same_dim,
)
from pten_repl.dialects.pd_op.spec import PaddleOp, pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims


def _target(
    dims: Dims, sizes: Foreseen | None, factors: Foreseen, stated: Dims
) -> tuple[Dims, Sequence[float]]:
    """The resized dims, and for each the factor that positions go by, or 0."""
    rank = len(dims)
    if sizes:
        require(len(sizes) == rank, f"it needs {rank} sizes, not {len(sizes)}")
        return as_shape(sizes), (0,) * rank
    if not factors:
        require(min(stated[-rank:]) > 0, "it needs a size or a scale")
        return stated[-rank:], (0,) * rank
    factors = factors * rank if len(factors) == 1 else factors[:rank]
    require(all(each is None or each > 0 for each in factors), "a scale must be positive")
    pairs = zip(dims, factors, strict=True)
    return tuple(
        UNKNOWN if dim == UNKNOWN or not by else int(dim * by) for dim, by in pairs
    ), factors


def _interpolation(
    method: str, rank: int, summary: str, samples: list[Sample], *, smooths: bool = False
) -> PaddleOp:
    methods = ("bilinear", "bicubic") if smooths else (method,)

    def infer(
        x: Tensor,
        out_size: IntArray | None = None,
        size_tensor: IntArray | None = None,
        scale_tensor: FloatArray | None = None,
        *,
        data_format: Literal["NCHW", "NHWC"] = "NCHW",
        out_d: int = -1,
        out_h: int = -1,
        out_w: int = -1,
        scale: Doubles = (),
        interp_method: str = method,
        align_corners: bool = False,
        align_mode: int = 0,
    ) -> Meta:
        if smooths or method == "linear":  # Paddle rounds integers in a way of its own in these.
            require_floats(x)
        require(interp_method in methods, f"its interp_method cannot be {interp_method!r}")
        batch, channels, dims = image_dims(
            x, data_format, *([2, 3] if method == "nearest" else [rank])
        )
        stated = out_d, out_h, out_w
        sizes, _ = _target(dims, size_tensor or out_size, scale_tensor or tuple(scale), stated)
        return image_meta(x, data_format, batch, channels, sizes)

    infer.__doc__ = f"""{summary}

        The size comes from the first that is given of `size_tensor`, `out_size`, `scale_tensor`,
        `scale` and the `out_` attributes. `align_corners` lines up the centres of the end pixels.
        Without it, `align_mode` 0 lines up the edges of the images, and 1 their first pixels.
        """
    name = "interp_antialias" if smooths else f"{method}_interp"
    op = pd_op.op(Pure, name=name, samples=samples)(infer)
    op.kernel(functools.partial(_interpolate, smoothing_taps if smooths else resize_taps))
    return op


def _interpolate(
    make_taps: Callable[..., Taps],
    xp: ArrayModule,
    x: Array,
    out_size: Dims | None,
    size_tensor: Dims | None,
    scale_tensor: Foreseen | None,
    *,
    data_format: str,
    scale: Foreseen,
    interp_method: str,
    align_corners: bool,
    align_mode: int,
    **stated: int,
) -> Array:
    first = 1 if channels_last(data_format) else 2
    dims = x.shape[first : first + x.ndim - 2]
    defaults = stated["out_d"], stated["out_h"], stated["out_w"]
    sizes, factors = _target(dims, size_tensor or out_size, scale_tensor or scale, defaults)
    if sizes == dims:
        return x
    require(min(sizes + dims) > 0, f"cannot resize {list(dims)} to {list(sizes)}")
    check_size(xp, (*x.shape[:first], *sizes, *x.shape[first + len(dims) :]), x.dtype)
    centres = align_mode == 0 or interp_method == "bicubic"
    real = np.float64 if x.dtype == np.float64 and interp_method != "nearest" else np.float32
    axes = zip(dims, sizes, factors, strict=True)
    taps = [make_taps(interp_method, *axis, align_corners, centres, real) for axis in axes]
    return resize(xp, x, taps, first)


_IMAGE = (1, 2, 3, 4)
_RESIZES = [
    case(_IMAGE, scale=[2.0, 2.0]),
    case(_IMAGE, scale=[1.7, 0.6]),
    case(_IMAGE, out_h=5, out_w=3, align_corners=True),
    case(_IMAGE, out_h=7, out_w=1),
    case(_IMAGE, out_h=4, out_w=7, align_mode=1),
    case((1, 3, 4, 2), given([2, 6], "int32"), data_format="NHWC"),
    case(_IMAGE, None, [given([5], "int32"), given([2], "int32")]),
    case(_IMAGE, None, None, given([1.5], "single")),
]
_VOLUMES = [
    case((1, 1, 2, 3, 2), scale=[1.5, 2.0, 2.0]),
    case((1, 2, 3, 2, 2), out_d=3, out_h=2, out_w=4, align_corners=True, data_format="NHWC"),
]
_LINES = [case((1, 2, 5), out_w=8), case((1, 5, 2), scale=[0.7], align_mode=1, data_format="NHWC")]

nearest_interp = _interpolation(
    "nearest", 2, "Resize images or volumes by repeating or dropping pixels.", _RESIZES + _VOLUMES
)
linear_interp = _interpolation("linear", 1, "Resize lines, mixing 2 neighbours.", _LINES)
bilinear_interp = _interpolation("bilinear", 2, "Resize images, mixing 4 neighbours.", _RESIZES)
bicubic_interp = _interpolation("bicubic", 2, "Resize images, mixing 16 neighbours.", _RESIZES)
trilinear_interp = _interpolation("trilinear", 3, "Resize volumes, mixing 8 neighbours.", _VOLUMES)
interp_antialias = _interpolation(
    "bilinear",
    2,
    "Resize images by `interp_method`, with a filter that widens as they shrink.",
    [
        case((1, 1, 7, 6), out_h=3, out_w=8),
        case((1, 1, 7, 6), scale=[0.6, 0.4], interp_method="bicubic"),
        case((1, 7, 6, 2), out_h=3, out_w=4, align_corners=True, data_format="NHWC"),
    ],
    smooths=True,
)

_GRID = between(-1.6, 1.6, 1, 3, 3, 2)


@pd_op.op(
    Pure,
    samples=[
        *(
            case(_IMAGE, _GRID, padding_mode=padding, align_corners=corners)
            for padding in ("zeros", "border", "reflection")
            for corners in (True, False)
        ),
        case(_IMAGE, _GRID, mode="nearest"),
        case((1, 2, 2, 3, 2), between(-1.2, 1.2, 1, 2, 1, 3, 3), align_corners=False),
    ],
)
def grid_sample(
    x: Tensor,
    grid: Tensor,
    *,
    mode: Literal["bilinear", "nearest"] = "bilinear",
    padding_mode: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool = True,
) -> Meta:
    """Images or volumes read at the points of `grid`: (x, y[, z]), from -1 to 1 across."""
    batch, channels, dims = image_dims(x, "NCHW", 2, 3)
    require_rank(grid, x.ndim, name="the grid")
    same_dim(grid.shape[-1], len(dims), "the grid's coordinates and the spatial axes")
    return like(x, (same_dim(batch, grid.shape[0], "the batch sizes"), channels, *grid.shape[1:-1]))


@grid_sample.kernel
@in_float32
def _(
    xp: ArrayModule, x: Array, grid: Array, *, mode: str, padding_mode: str, align_corners: bool
) -> Array:
    points = []
    for axis, size in enumerate(x.shape[2:], 1):
        start, span = (0, size - 1) if align_corners else (-0.5, size)
        along_span = (grid[..., -axis] + 1) * (span / 2)
        if padding_mode == "reflection" and span:
            along_span = span - xp.abs(xp.abs(along_span) % (2 * span) - span)
        point = along_span + start
        points.append(point if padding_mode == "zeros" else xp.clip(point, 0, size - 1))
    return sample(xp, x, points, nearest=mode == "nearest")


@pd_op.op(
    Pure,
    samples=[case((2, 2, 3), [2, 1, 2, 3]), case((1, 3, 4), [1, 1, 2, 2, 3], align_corners=False)],
)
def affine_grid(input: Tensor, output_shape: IntArray, *, align_corners: bool = True) -> Meta:
    """The grid on which `grid_sample` applies each affine matrix, for images of `output_shape`."""
    require_rank(input, 3)
    rank = same_dim(input.shape[1], len(output_shape) - 2, "the matrix's rows and the spatial axes")
    return like(input, (input.shape[0], *as_shape(output_shape[2:]), rank))


@affine_grid.kernel
@in_float32
def _(xp: ArrayModule, input: Array, output_shape: Dims, *, align_corners: bool) -> Array:
    dims = output_shape[2:]
    check_size(xp, (len(input), *dims, len(dims) + 1), input.dtype)
    axes = [xp.linspace(-1, 1, size) * (1 if align_corners else 1 - 1 / size) for size in dims]
    points = xp.stack([*xp.meshgrid(*axes, indexing="ij")[::-1], xp.ones(dims)], -1)
    points = points.reshape(-1, len(dims) + 1).astype(input.dtype)
    return (points @ input.swapaxes(1, 2)).reshape(len(input), *dims, len(dims))
