"""Ops on LoD sequences of word ids, and a look ahead along a sequence."""

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, checked_indices, to_host, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.samples import Drawn, case, normal
from pten_repl.dialects.pd_op.sequences import offsets_of, row_places
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    check_size,
    like,
    product,
    require,
    require_indices,
    require_one_dtype,
    require_rank,
    same_dim,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor

_LOD = [[0, 3, 4, 6]]
_IDS = Drawn(lambda rng: [[1], [3], [1], [0], [2], [3]], "int64", _LOD)


def _ahead(xp: ArrayModule, x: Array, offsets: Array, count: int, filler: float) -> Array:
    """For each row, itself and those after it, with `filler` past the end of its sequence."""
    check_size(xp, (len(x), count, *x.shape[1:]), np.int64)
    rows = np.arange(len(x))[:, None] + np.arange(count)
    ends = offsets[row_places(offsets)[0] + 1, None]
    filled = xp.concatenate([x, xp.full((1, *x.shape[1:]), filler, x.dtype)])
    return filled[xp.asarray(np.where(rows < ends, rows, len(x)))]


@pd_op.op(Pure, in_paddle3=False, samples=[case(_IDS, win_size=3, pad_value=7)])
def sequence_enumerate(x: Tensor, *, win_size: int, pad_value: int = 0) -> Meta:
    """For each id, the `win_size` ids from it on, with `pad_value` past its sequence's end."""
    require_indices(x)
    require(win_size > 0, f"win_size cannot be {win_size}")
    same_dim(product(*x.shape[1:]), 1, "a row's size and 1")
    return like(x, (x.shape[0], win_size))


@sequence_enumerate.kernel
def _(xp: ArrayModule, x: DenseTensor, *, win_size: int, pad_value: int) -> DenseTensor:
    return DenseTensor.wrap(_ahead(xp, x.array.ravel(), offsets_of(x), win_size, pad_value), x.lod)


@pd_op.op(Pure, in_paddle3=False, samples=[case((3, 4), _IDS, normal(6, 1, lod=_LOD))])
def sequence_scatter(x: Tensor, ids: Tensor, updates: Tensor) -> Meta:
    """`x`, with sequence `i` of `updates` added to row `i` at the columns that `ids` name."""
    require_rank(x, 2)
    require_one_dtype(x, updates)
    same_dim(product(*ids.shape), product(*updates.shape), "the numbers of ids and of updates")
    return like(x)


@sequence_scatter.kernel
def _(xp: ArrayModule, x: Array, ids: DenseTensor, updates: Array) -> Array:
    offsets, out = offsets_of(ids), np.array(widened(to_host(x)))
    same_dim(len(x), len(offsets) - 1, "the numbers of rows and of sequences")
    columns = checked_indices(np, ids.numpy().ravel(), x.shape[1], negative=False, what="id")
    np.add.at(out, (row_places(offsets)[0], columns), widened(to_host(updates)).ravel())
    return xp.asarray(out.astype(x.dtype))


@pd_op.op(Pure, samples=[case(normal(6, 2, lod=_LOD), (2, 2)), case((2, 4, 3), (3, 3))])
def row_conv(x: Tensor, filter: Tensor) -> Meta:
    """For each step, a sum of it and the next ones, weighted by the rows of `filter`.

    `x` is sequences under a LoD, or [batch, steps, width].
    """
    require_rank(x, 2, 3)
    require_rank(filter, 2, name="the filter")
    require_one_dtype(x, filter)
    same_dim(x.shape[-1], filter.shape[1], "the widths of the input and of the filter")
    return like(x)


@row_conv.kernel
def _(xp: ArrayModule, x: DenseTensor, filter: Array) -> DenseTensor:
    offsets = np.arange(len(x) + 1) * x.shape[1] if x.ndim == 3 else offsets_of(x)
    rows = widened(x.array).reshape(offsets[-1], x.shape[-1])
    out = (_ahead(xp, rows, offsets, len(filter), 0) * widened(filter)).sum(1)
    return DenseTensor.wrap(out.astype(x.dtype).reshape(x.shape), x.lod)
