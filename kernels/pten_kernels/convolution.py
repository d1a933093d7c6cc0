"""Convolutions in any number of dims, over [N, C, *spatial] arrays, as matrix products."""

import itertools
import math

from pten_kernels.arrays import Array, ArrayModule, in_float32
from pten_kernels.windows import Dims, Window, gathered, overlap_added, padded

_BAND_BYTES = {"numpy": 1 << 23, "cupy": 1 << 29}
_CACHED_ELEMENTS = 100_000
_WIDE = 20


@in_float32
def convolve(xp: ArrayModule, x: Array, weight: Array, window: Window, groups: int) -> Array:
    """`weight` is [out channels, in channels / groups, *window's]."""
    batch, channels, *dims = x.shape
    counts = window.counts(dims)
    if channels != weight.shape[1] * groups:
        raise ValueError(f"{channels} channels do not fit a filter of {list(weight.shape)}")
    if weight.shape[:2] == (groups, 1) and groups > 1:
        is_wide = counts[-1] >= _WIDE and len(dims) == 2 and x.size and xp.__name__ == "numpy"
        return (_depthwise_planes if is_wide else _depthwise)(xp, x, weight, window, counts)
    depth = math.prod(weight.shape[1:])
    rows = weight.reshape(groups, len(weight) // groups, depth)
    x, is_pointwise = padded(xp, x, window.pads), math.prod(window.sizes + window.strides) == 1
    patches = x if is_pointwise else gathered(xp, x, window, counts)

    def product(patches: Array) -> Array:
        positions = patches.shape[-len(dims) :]
        columns = patches.reshape(len(patches), groups, depth, math.prod(positions))
        return (rows @ columns).reshape(len(patches), len(weight), *positions)

    # Gathering copies each element once for each tap, so large inputs go in bands of rows.
    bands = -(-patches.size * x.itemsize // _BAND_BYTES[xp.__name__])
    if bands <= 1 or is_pointwise:
        return product(patches)
    out = xp.empty((batch, len(weight), *counts), x.dtype)
    images, height = max(1, batch // bands), -(-counts[0] // -(-bands // batch))
    for image in range(0, batch, images):
        for row in range(0, counts[0], height):
            band = (slice(image, image + images), ..., slice(row, row + height))
            band_of_rows = (*band, *[slice(None)] * (len(dims) - 1))
            out[band_of_rows] = product(patches[band_of_rows])
    return out


def _depthwise(xp: ArrayModule, x: Array, weight: Array, window: Window, counts: Dims) -> Array:
    """Each channel by itself. With channels last, the inner loops are long and contiguous."""
    rank = len(counts)
    last = xp.ascontiguousarray(padded(xp, xp.moveaxis(x, 1, -1), window.pads, first=1))
    patches = gathered(xp, last, window, counts, first=1)
    taps = xp.ascontiguousarray(xp.moveaxis(weight[:, 0], 0, -1))
    within, between = "ijk"[:rank], "xyz"[:rank]
    out = xp.einsum(f"n{within}{between}c,{within}c->n{between}c", patches, taps)
    return xp.ascontiguousarray(xp.moveaxis(out, -1, 1))


def _depthwise_planes(
    xp: ArrayModule, x: Array, weight: Array, window: Window, counts: Dims
) -> Array:
    """Each channel by itself, a few at a time so that their patches stay in a CPU's cache."""
    (top, bottom), sides = window.pads
    whole_rows = window.strides == (1, 1)
    x = padded(xp, x, [(top, bottom + whole_rows), sides])
    # Run over the padding as well, and a tap's patch is one contiguous copy. The spare row at the
    # bottom keeps the last windows inside the array.
    positions = (counts[0], x.shape[3]) if whole_rows else counts
    patches = gathered(xp, x, window, positions)
    rows = weight.reshape(len(weight), 1, -1)
    out = xp.empty((*x.shape[:2], 1, math.prod(positions)), x.dtype)
    step = max(1, _CACHED_ELEMENTS // patches[0, 0].size)
    for image, start in itertools.product(range(len(x)), range(0, len(weight), step)):
        some = slice(start, start + step)
        columns = patches[image, some].reshape(-1, rows.shape[2], out.shape[3])
        xp.matmul(rows[some], columns, out=out[image, some])
    return xp.ascontiguousarray(out.reshape(*x.shape[:2], *positions)[..., : counts[1]])


@in_float32
def convolve_transposed(
    xp: ArrayModule, x: Array, weight: Array, window: Window, groups: int, dims: Dims
) -> Array:
    """`weight` is [in channels, out channels / groups, *window's]; `dims` are the result's."""
    batch, channels, *counts = x.shape
    rows = weight.reshape(groups, channels // groups, math.prod(weight.shape[1:]))
    columns = x.reshape(batch, groups, channels // groups, math.prod(counts))
    patches = rows.swapaxes(1, 2) @ columns
    patches = patches.reshape(batch, groups * weight.shape[1], *window.sizes, *counts)
    return overlap_added(xp, patches, window, dims)
