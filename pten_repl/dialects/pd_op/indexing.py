"""Ops that read or write elements at computed indices. Every index is checked."""

import math
from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import (
    Array,
    ArrayModule,
    along,
    checked_indices,
    in_float32,
    lowest,
    spread,
)

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Long
from pten_repl.dialects.pd_op.operands import Scalar, Tensors
from pten_repl.dialects.pd_op.samples import bools, case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    broadcast,
    check_size,
    known,
    like,
    replaced,
    require,
    require_indices,
    require_rank,
    same_dim,
    unchanged,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN

_X = (3, 4, 2)


def _taken(xp: ArrayModule, x: Array, index: Array, axis: int) -> Array:
    index = checked_indices(xp, index, x.shape[axis_of(axis, x.ndim)])
    check_size(xp, replaced(x.shape, axis, *index.shape), x.dtype)
    return xp.take(x, index, axis)


@pd_op.op(
    Pure,
    SharesLoD,
    samples=[
        case(ints(0, 5, 2, 4), (5, 3)),
        case(given([1, 2, 1], "int32"), (3, 2), padding_idx=1),
    ],
)
def embedding(x: Tensor, weight: Tensor, *, padding_idx: Long = -1, sparse: bool = False) -> Meta:
    """The row of `weight` for each id in `x`, and zeros for `padding_idx`.

    `sparse` concerns only Paddle's gradient.
    """
    require_indices(x)
    require_rank(weight, 2, name="the weight")
    return like(weight, (*x.shape, weight.shape[1]))


@embedding.kernel
def _(xp: ArrayModule, x: Array, weight: Array, *, padding_idx: int, sparse: bool) -> Array:
    is_padding = None if padding_idx == -1 else x == padding_idx
    ids = x if is_padding is None else xp.where(is_padding, 0, x)
    rows = xp.take(weight, checked_indices(xp, ids, len(weight), negative=False, what="id"), 0)
    if is_padding is not None:
        rows[is_padding] = 0
    return rows


@pd_op.op(
    Pure,
    samples=[
        case(_X, given([2, 0, 2])),
        case(_X, given([[1], [3]], "int32"), 1),
        case(_X, given(1), -1),
        case(_X, given([-1]), 1),
    ],
)
def gather(x: Tensor, index: Tensor, axis: Scalar = 0) -> Meta:
    """The slices along `axis` that `index` names. A 0-d index drops the axis."""
    require_indices(index)
    require(index.shape[1:] in ((), (1,), (UNKNOWN,)), "the index must be a vector or a column")
    if axis is None:
        return like(x, [UNKNOWN] * (x.ndim - (not index.ndim)))
    return like(x, replaced(x.shape, axis, *index.shape[:1]))


@gather.kernel
def _(xp: ArrayModule, x: Array, index: Array, axis: int) -> Array:
    return _taken(xp, x, index.reshape(index.shape[:1]), axis)


@pd_op.op(Pure, samples=[case(_X, given([3, 0, -1]), axis=1)])
def index_select(x: Tensor, index: Tensor, *, axis: int = 0) -> Meta:
    """The slices along `axis` that `index` names."""
    require_indices(index)
    return like(x, replaced(x.shape, axis, index.numel))


@index_select.kernel
def _(xp: ArrayModule, x: Array, index: Array, *, axis: int) -> Array:
    return _taken(xp, x, index.ravel(), axis)


def _coordinates(xp: ArrayModule, x: Array, index: Array) -> tuple[Array, ...]:
    require(index.shape[-1] <= x.ndim, f"{index.shape[-1]} coordinates for {x.ndim} dims")
    return tuple(checked_indices(xp, index[..., k], x.shape[k]) for k in range(index.shape[-1]))


@pd_op.op(
    Pure,
    samples=[
        case(_X, ints(0, 3, 2, 2, 2)),
        case(_X, given([2, -1, 0])),
        case(_X, ints(0, 1, 2, 0)),
    ],
)
def gather_nd(x: Tensor, index: Tensor) -> Meta:
    """The elements or slices whose leading coordinates lie along the last axis of `index`."""
    require_indices(index)
    require(index.ndim, "the index needs at least one dim")
    depth = known(index.shape[-1], "the last dim of the index")
    require(depth <= x.ndim, f"{depth} coordinates for {x.ndim} dims")
    return like(x, index.shape[:-1] + x.shape[depth:])


@gather_nd.kernel
def _(xp: ArrayModule, x: Array, index: Array) -> Array:
    if not index.shape[-1]:
        return xp.broadcast_to(x, index.shape[:-1] + x.shape).copy()
    return x[_coordinates(xp, x, index)]


def _along_axis(xp: ArrayModule, x: Array, indices: Array, axis: int) -> tuple[Array, ...]:
    """The index that takes `indices` along `axis`, and an element's own place along the others."""
    axis = axis_of(axis, x.ndim)
    pairs = zip(replaced(indices.shape, axis), replaced(x.shape, axis), strict=False)
    fits = indices.ndim == x.ndim and all(size <= dim for size, dim in pairs)
    require(fits, f"indices of {list(indices.shape)} do not fit {list(x.shape)}")
    index = [spread(xp.arange(size), at, x.ndim) for at, size in enumerate(indices.shape)]
    index[axis] = checked_indices(xp, indices, x.shape[axis])
    return tuple(index)


@pd_op.op(
    Pure, samples=[case(_X, ints(0, 4, 3, 5, 2), axis=1), case(_X, ints(-2, 2, 2, 2, 3), axis=2)]
)
def take_along_axis(arr: Tensor, indices: Tensor, *, axis: int) -> Meta:
    """For each index, the element at that place along `axis`, and at its own along the others."""
    require_indices(indices)
    require_rank(indices, arr.ndim, name="the indices")
    axis_of(axis, arr.ndim)
    return like(arr, indices.shape)


@take_along_axis.kernel
def _(xp: ArrayModule, arr: Array, indices: Array, *, axis: int) -> Array:
    return arr[_along_axis(xp, arr, indices, axis)]


@pd_op.op(Pure, samples=[case((2, 5), ints(0, 5, 2, 3))])
def index_sample(x: Tensor, index: Tensor) -> Meta:
    """From each row of `x`, the elements that the same row of `index` names."""
    require_indices(index)
    require_rank(x, 2)
    return like(x, [same_dim(x.shape[0], index.shape[0], "the rows"), index.shape[1]])


@index_sample.kernel
def _(xp: ArrayModule, x: Array, index: Array) -> Array:
    return x[_along_axis(xp, x, index, 1)]


@pd_op.op(Pure, samples=[case((2, 4), bools(2, 4)), case((2, 4), bools(4))])
def masked_select(x: Tensor, mask: Tensor) -> Meta:
    """The elements at which `mask` is true, as a vector."""
    require(mask.dtype == bool, f"the mask must be bool, not {mask.dtype}")
    broadcast(x.shape, mask.shape)
    return like(x, [UNKNOWN])


@masked_select.kernel
def _(xp: ArrayModule, x: Array, mask: Array) -> Array:
    x, mask = xp.broadcast_arrays(x, mask)
    return x[mask]


@pd_op.op(Pure, samples=[case([(3, 2), (3, 2)], given([[1], [0], [1]], "int32"))])
def multiplex(inputs: Tensors, index: Tensor) -> Meta:
    """Row `i` of the input that `index[i]` names, for each `i`."""
    require_indices(index)
    return like(inputs[0], (index.shape[0], *inputs[0].shape[1:]))


@multiplex.kernel
def _(xp: ArrayModule, inputs: list[Array], index: Array) -> Array:
    chosen = checked_indices(xp, index.ravel(), len(inputs), negative=False)
    require(len(chosen) <= len(inputs[0]), "there are more indices than rows")
    return xp.stack(inputs)[chosen, xp.arange(len(chosen))]


def _store(xp: ArrayModule, out: Array, index: Any, values: Array, how: str = "") -> Array:
    """Assign, or combine by the ufunc named `how`. Of equal indices, the last one's value stays."""
    # CuPy leaves the order open, and has `at` for few ufuncs and dtypes.
    if xp is not np and (how != "add" or out.dtype.kind != "f"):
        parts = tuple(part.get() if hasattr(part, "get") else part for part in index)
        return xp.asarray(_store(np, out.get(), parts, xp.asnumpy(values), how))
    if how:
        getattr(xp, how).at(out, index, values)
    else:
        out[index] = values
    return out


@pd_op.shaped(
    unchanged,
    Pure,
    inplace=True,
    samples=[
        case((4, 2), given([3, 0, 3]), (3, 2)),
        case((4, 2), given([[3], [0], [3]]), (3, 2), overwrite=False),
        case((4, 2), given(1), (2,)),
    ],
)
@in_float32
def scatter(
    xp: ArrayModule, x: Array, index: Array, updates: Array, *, overwrite: bool = True
) -> Array:
    """`x`, with the rows that `index` names replaced by their last update, or by their sum."""
    rows = checked_indices(xp, index.ravel(), len(x))
    updates = updates[: len(rows)] if index.ndim else updates.reshape(1, *x.shape[1:])
    out = x.copy()
    if overwrite:
        return _store(xp, out, (rows,), updates)
    out[rows] = 0
    return _store(xp, out, (rows,), updates, "add")


@pd_op.shaped(unchanged, Pure, samples=[case(_X, given([[0, 1], [2, 3], [0, 1]]), (3, 2))])
@in_float32
def scatter_nd_add(xp: ArrayModule, x: Array, index: Array, updates: Array) -> Array:
    """`x`, with `updates` added at the places that `gather_nd` would read."""
    if not index.shape[-1]:
        return x + updates.reshape(math.prod(index.shape[:-1]), *x.shape).sum(0, x.dtype)
    return _store(xp, x.copy(), _coordinates(xp, x, index), updates, "add")


@pd_op.shaped(unchanged, Pure, inplace=True, samples=[case(_X, given([1, 1]), (3, 2, 2), axis=1)])
@in_float32
def index_add(xp: ArrayModule, x: Array, index: Array, add_value: Array, *, axis: int = 0) -> Array:
    """`x`, with `add_value` added to the slices along `axis` that `index` names."""
    axis = axis_of(axis, x.ndim)
    at = along(axis, checked_indices(xp, index, x.shape[axis]))
    return _store(xp, x.copy(), at[:-1], add_value, "add")


@pd_op.shaped(
    unchanged,
    Pure,
    inplace=True,
    samples=[
        case(_X, [given([0, -1]), given([3, 1])], (2, 2)),
        case(_X, [given([1, 1]), given([2, 2])], (1,), accumulate=True),
        case(_X, [bools(3, 4)], (2,)),
    ],
)
@in_float32
def index_put(
    xp: ArrayModule, x: Array, indices: Tensors, value: Array, *, accumulate: bool = False
) -> Array:
    """A copy of `x` after `x[indices] = value`, or with `accumulate` after adding it there."""
    parts: list[Array] = []
    for index in indices:
        if index.dtype == bool:
            covered = x.shape[len(parts) : len(parts) + index.ndim]
            require(index.shape == covered, f"a mask of {list(index.shape)} for {list(covered)}")
            parts += xp.nonzero(index) if index.ndim else ()
        else:
            require(len(parts) < x.ndim, f"too many indices for {x.ndim} dims")
            parts.append(checked_indices(xp, index, x.shape[len(parts)]))
    if not parts and not all(map(bool, indices)):
        return x
    return _store(xp, x.copy(), (*parts, ...), value.astype(x.dtype), "add" if accumulate else "")


_UFUNCS = {"assign": "", "mul": "multiply", "amax": "maximum", "amin": "minimum", "mean": "add"}
_PUT = (3, 4), given([[1, 1], [0, 3], [2, 2]]), (3, 2)


@pd_op.shaped(
    unchanged,
    Pure,
    inplace=True,
    samples=[
        *(case(*_PUT, axis=1, reduce=how) for how in ("assign", "add", "mul", "mean", "amax")),
        *(case(*_PUT, axis=1, reduce=how, include_self=False) for how in ("mul", "mean", "amin")),
    ],
)
@in_float32
def put_along_axis(
    xp: ArrayModule,
    arr: Array,
    indices: Array,
    values: Array,
    *,
    axis: int,
    reduce: Literal["assign", "add", "mul", "multiply", "mean", "amax", "amin"] = "assign",
    include_self: bool = True,
) -> Array:
    """A copy of `arr` with `values` put, or combined, where `take_along_axis` would read.

    Without `include_self`, an element that gets any value does not take part itself.
    """
    index, how = _along_axis(xp, arr, indices, axis), _UFUNCS.get(reduce, reduce)
    values = values[*map(slice, indices.shape)] if values.ndim == indices.ndim else values
    out = arr.copy()
    if not include_self and how:
        least = lowest(arr.dtype)
        out[index] = {"add": 0, "multiply": 1, "maximum": least, "minimum": -(least + 1)}[how]
    out = _store(xp, out, index, values.astype(arr.dtype), how)
    if reduce != "mean":
        return out
    counts = _store(xp, xp.full(arr.shape, int(include_self), np.int32), index, 1, "add")
    counts = xp.maximum(counts, 1).astype(arr.dtype)
    return out // counts if arr.dtype.kind in "iu" else out / counts


@pd_op.shaped(unchanged, Pure, samples=[case(ints(0, 9, 4, 2, 3), ints(0, 3, 4, 2, 3))])
def gather_tree(xp: ArrayModule, ids: Array, parents: Array) -> Array:
    """A beam search's whole sequences, traced back through `parents`; both are [T, N, beams]."""
    parents = checked_indices(xp, parents, ids.shape[2], negative=False, what="parent")
    out = xp.empty_like(ids)
    rows, beams = xp.arange(ids.shape[1])[:, None], xp.arange(ids.shape[2])
    for step in reversed(range(len(ids))):
        out[step], beams = ids[step][rows, beams], parents[step][rows, beams]
    return out
