"""Ops on sequences of unequal length, which lie end to end in a tensor's rows under a LoD."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, spread, to_host, widened
from pten_kernels.normalization import softmax

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Ints
from pten_repl.dialects.pd_op.linalg import multiplied
from pten_repl.dialects.pd_op.operands import Scalar, Tensors
from pten_repl.dialects.pd_op.samples import case, given, normal
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    check_size,
    like,
    product,
    require,
    require_rank,
    same_dim,
    total,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.lod import LoD, checked_lod, lod_from_lengths
from pten_repl.tensors.meta import UNKNOWN, Dims

_ROWS = normal(6, 2, lod=[[0, 3, 4, 6]])
_WITH_EMPTY = normal(5, 2, lod=[[0, 2, 2, 5]])
_NESTED = normal(6, 2, lod=[[0, 2, 3], [0, 3, 4, 6]])


def offsets_of(x: DenseTensor, level: int = -1) -> Array:
    if not x.lod:
        hint = "give the input one, as in pten.tensor(array, lod=[[0, 2, 5]])"
        raise PtenError("it works on sequences, but its operand has no LoD", hint=hint)
    require(-len(x.lod) <= level < len(x.lod), f"its operand's LoD has no level {level}")
    return np.array(x.lod[level])


def row_places(offsets: Array) -> tuple[Array, Array]:
    """For each row, its sequence and its step in it."""
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return owners, np.arange(offsets[-1]) - offsets[owners]


def _pieces(xp: ArrayModule, x: Array, starts: Array, lengths: Array) -> Array:
    """The runs of rows with these starts and lengths, end to end."""
    check_size(xp, (int(lengths.sum()), *x.shape[1:]), x.dtype)
    owners, steps = row_places(np.concatenate([[0], lengths.cumsum()]))
    return x[xp.asarray(starts[owners] + steps)]


def _lod(lengths: Iterable[int]) -> LoD:
    return lod_from_lengths([lengths])


def _other_rows(x: Tensor, *operands: Any, **attrs: Any) -> Meta:
    return like(x, (UNKNOWN, *x.shape[1:]))


_POOLS = ("AVERAGE", "SUM", "SQRT", "MAX", "LAST", "FIRST")


@pd_op.op(
    Pure,
    results=["out", "max_index"],
    samples=[*(case(_WITH_EMPTY, pooltype=kind, pad_value=7.0) for kind in _POOLS), case(_NESTED)],
)
def sequence_pool(
    x: Tensor,
    *,
    is_test: bool = True,
    pooltype: Literal["AVERAGE", "SUM", "SQRT", "MAX", "MIN", "LAST", "FIRST"] = "AVERAGE",
    pad_value: float = 0.0,
) -> tuple[Meta, Meta]:
    """One row for each innermost sequence, and `pad_value` for an empty one.

    "SQRT" is the sum over the root of the length.
    """
    return _other_rows(x), _other_rows(x).with_dtype("int32")


@sequence_pool.kernel
def _(
    xp: ArrayModule, x: DenseTensor, *, is_test: bool, pooltype: str, pad_value: float
) -> tuple[DenseTensor, None]:
    pooled = pool_runs(xp, x.array, offsets_of(x), pooltype, pad_value)
    return DenseTensor.wrap(pooled, x.lod[:-1]), None


def pool_runs(xp: ArrayModule, x: Array, offsets: Array, pooltype: str, pad_value: float) -> Array:
    rows = widened(to_host(x))
    is_filled = np.diff(offsets) > 0
    starts, ends = offsets[:-1][is_filled], offsets[1:][is_filled]
    if pooltype in ("FIRST", "LAST"):
        pooled = rows[starts if pooltype == "FIRST" else ends - 1]
    else:  # On the host, since CuPy has no `reduceat` for extremes.
        pooled = {"MAX": np.maximum, "MIN": np.minimum}.get(pooltype, np.add).reduceat(rows, starts)
        pooled = pooled / spread(ends - starts, 0, x.ndim) ** {"AVERAGE": 1, "SQRT": 0.5}.get(
            pooltype, 0
        )
    out = np.full((len(is_filled), *x.shape[1:]), pad_value, x.dtype)
    out[is_filled] = pooled
    return xp.asarray(out)


@pd_op.op(Pure, samples=[case(normal(5, 1, lod=[[0, 2, 2, 5]]))])
def sequence_softmax(x: Tensor) -> Meta:
    """`softmax` over each sequence, whose rows hold one number each."""
    same_dim(product(*x.shape[1:]), 1, "a row's size and 1")
    return like(x)


@sequence_softmax.kernel
def _(xp: ArrayModule, x: DenseTensor) -> DenseTensor:
    parts = xp.split(x.array, offsets_of(x)[1:-1].tolist())
    return DenseTensor.wrap(xp.concatenate([softmax(xp, part, axis=0) for part in parts]), x.lod)


@pd_op.op(
    Pure,
    samples=[
        case(_ROWS, None, (6, 3), context_length=3, context_start=-1),
        case(_ROWS, (3, 2), (8, 3), context_length=4, context_start=-2, padding_trainable=True),
    ],
)
def sequence_conv(
    x: Tensor,
    padding_data: Tensor | None,
    filter: Tensor,
    *,
    context_length: int,
    padding_trainable: bool = False,
    context_start: int = 0,
    context_stride: int = 1,
) -> Meta:
    """`filter` applied to `context_length` rows from `context_start` on, about each row.

    Beyond its ends a sequence holds zeros, or with `padding_trainable` the rows of `padding_data`.
    """
    require_rank(x, 2)
    require(context_stride == 1, "context_stride must be 1")
    same_dim(
        product(x.shape[1], context_length), filter.shape[0], "a context's and the filter's size"
    )
    return like(x, (x.shape[0], filter.shape[1]))


@sequence_conv.kernel
def _(
    xp: ArrayModule, x: DenseTensor, padding_data: Array | None, filter: Array, **attrs: Any
) -> DenseTensor:
    offsets, (count, width) = offsets_of(x), x.shape
    start, length = attrs["context_start"], attrs["context_length"]
    before, after = max(0, -start), max(0, start + length - 1)
    if not attrs["padding_trainable"]:
        check_size(xp, (before + after, width), x.dtype)
        padding_data = xp.zeros((before + after, width), x.dtype)
    require(padding_data is not None and len(padding_data) >= before + after, "too little padding")
    owners, steps = row_places(offsets)
    steps = steps[:, None] + start + np.arange(length)
    beyond = steps - np.diff(offsets)[owners, None]
    padding = count + before + np.where(steps < 0, steps, beyond)
    rows = np.where((steps < 0) | (beyond >= 0), padding, offsets[owners, None] + steps)
    contexts = xp.concatenate([x.array, padding_data])[xp.asarray(rows)]
    return DenseTensor.wrap(multiplied(xp, contexts.reshape(count, length * width), filter), x.lod)


@pd_op.op(
    Pure,
    samples=[case((3, 2), _WITH_EMPTY), case(normal(3, 1, lod=[[0, 1, 3]]), _NESTED, ref_level=0)],
)
def sequence_expand(x: Tensor, y: Tensor, *, ref_level: int = -1) -> Meta:
    """Each sequence of `x`, or each row, as often as its like at a level of `y` is long."""
    return _other_rows(x)


@sequence_expand.kernel
def _(xp: ArrayModule, x: DenseTensor, y: DenseTensor, *, ref_level: int) -> DenseTensor:
    times = np.diff(offsets_of(y, ref_level))
    offsets = offsets_of(x) if x.lod else np.arange(len(x) + 1)
    if not len(times):
        return x
    same_dim(len(offsets) - 1, len(times), "the numbers of sequences")
    lengths = np.diff(offsets).repeat(times)
    rows = _pieces(xp, x.array, offsets[:-1].repeat(times), lengths)
    return DenseTensor.wrap(rows, _lod(lengths) if x.lod else ())


@pd_op.op(Pure, in_paddle3=False, samples=[case((3, 2), _WITH_EMPTY)])
def sequence_expand_as(x: Tensor, y: Tensor) -> Meta:
    """Each row of `x`, as often as that sequence of `y` is long."""
    return like(x, (y.shape[0], *x.shape[1:]))


@sequence_expand_as.kernel
def _(xp: ArrayModule, x: Array, y: DenseTensor) -> DenseTensor:
    offsets = offsets_of(y)
    same_dim(len(x), len(offsets) - 1, "the numbers of rows and of sequences")
    return DenseTensor.wrap(x[xp.asarray(row_places(offsets)[0])], y.lod)


@pd_op.op(Pure, in_paddle3=False, samples=[case(_WITH_EMPTY)])
def sequence_reverse(x: Tensor) -> Meta:
    """Each sequence, backwards."""
    return like(x)


@sequence_reverse.kernel
def _(xp: ArrayModule, x: DenseTensor) -> DenseTensor:
    offsets = offsets_of(x)
    owners, steps = row_places(offsets)
    return DenseTensor.wrap(x.array[xp.asarray(offsets[owners + 1] - 1 - steps)], x.lod)


@pd_op.op(
    Pure,
    in_paddle3=False,
    results=["out", "length"],
    samples=[case(_WITH_EMPTY, (1,)), case(_ROWS, (2,), padded_length=4)],
)
def sequence_pad(x: Tensor, pad_value: Tensor, *, padded_length: int = -1) -> tuple[Meta, Meta]:
    """The sequences as a batch, padded to `padded_length` or to the longest; and their lengths."""
    return like(x, (UNKNOWN, padded_length, *x.shape[1:])), Meta("int64", [UNKNOWN])


@sequence_pad.kernel
def _(
    xp: ArrayModule, x: DenseTensor, pad_value: Array, *, padded_length: int
) -> tuple[Array, ...]:
    offsets = offsets_of(x)
    lengths = np.diff(offsets).astype(np.int64)
    longest = int(lengths.max(initial=0))
    require(padded_length == -1 or longest <= padded_length, f"a sequence is {longest} long")
    dims = (len(lengths), max(longest, padded_length), *x.shape[1:])
    check_size(xp, dims, x.dtype)
    out = xp.broadcast_to(pad_value, dims).astype(x.dtype, order="C")
    out[tuple(map(xp.asarray, row_places(offsets)))] = x.array
    return out, xp.asarray(lengths)


@pd_op.op(
    Pure, in_paddle3=False, samples=[case((2, 4, 2), given([3, 1])), case((2, 3), given([0, 2]))]
)
def sequence_unpad(x: Tensor, length: Tensor) -> Meta:
    """Undo `sequence_pad`: the first `length[i]` steps of each `x[i]`, as sequences."""
    return like(x, (UNKNOWN, *(x.shape[2:] or [1])))


@sequence_unpad.kernel
def _(xp: ArrayModule, x: Array, length: Array) -> DenseTensor:
    lengths = to_host(length).ravel()
    fits = len(lengths) == len(x) and ((lengths >= 0) & (lengths <= x.shape[1])).all()
    require(fits, f"these lengths do not fit a batch of {list(x.shape[:2])}")
    rows = x[xp.asarray(np.arange(x.shape[1]) < lengths[:, None])]
    return DenseTensor.wrap(rows.reshape(len(rows), *(x.shape[2:] or [1])), _lod(lengths))


@pd_op.op(Pure, in_paddle3=False, samples=[case([_ROWS, _WITH_EMPTY])])
def sequence_concat(x: Tensors) -> Meta:
    """Sequence `i` of the result is sequence `i` of each tensor, end to end."""
    return like(x[0], (total(*(each.shape[0] for each in x)), *x[0].shape[1:]))


@sequence_concat.kernel
def _(xp: ArrayModule, x: list[DenseTensor]) -> DenseTensor:
    require(len({len(offsets_of(each)) for each in x}) == 1, "the numbers of sequences differ")
    offsets = np.stack([offsets_of(each) for each in x], 1)
    starts = offsets[:-1] + offsets[-1].cumsum() - offsets[-1]
    lengths = np.diff(offsets, axis=0)
    rows = _pieces(xp, xp.concatenate([each.array for each in x]), starts.ravel(), lengths.ravel())
    return DenseTensor.wrap(rows, _lod(lengths.sum(1)))


@pd_op.op(
    Pure, in_paddle3=False, samples=[case(_ROWS, given([[1], [0], [0]]), given([[2], [1], [1]]))]
)
def sequence_slice(x: Tensor, offset: Tensor, length: Tensor) -> Meta:
    """Of each sequence, `length` rows from `offset` on."""
    return _other_rows(x)


@sequence_slice.kernel
def _(xp: ArrayModule, x: DenseTensor, offset: Array, length: Array) -> DenseTensor:
    offsets, skipped, lengths = offsets_of(x), to_host(offset).ravel(), to_host(length).ravel()
    inside = (skipped >= 0) & (lengths >= 0) & (skipped + lengths <= np.diff(offsets))
    require(inside.all(), f"slice {inside.argmin()} lies outside its sequence")
    return DenseTensor.wrap(_pieces(xp, x.array, offsets[:-1] + skipped, lengths), _lod(lengths))


@pd_op.op(Pure, in_paddle3=False, samples=[case(normal(6, 2, lod=[[0, 2, 6]]), new_dim=4)])
def sequence_reshape(x: Tensor, *, new_dim: int) -> Meta:
    """Each sequence's elements, in rows of `new_dim`."""
    require(new_dim > 0, f"new_dim cannot be {new_dim}")
    return like(x, (UNKNOWN, new_dim))


@sequence_reshape.kernel
def _(xp: ArrayModule, x: DenseTensor, *, new_dim: int) -> DenseTensor:
    lengths, left = np.divmod(np.diff(offsets_of(x)) * x.shape[1], new_dim)
    require(not left.any(), f"a sequence does not fill whole rows of {new_dim}")
    return DenseTensor.wrap(x.array.reshape(lengths.sum(), new_dim), _lod(lengths))


@pd_op.op(Pure, samples=[case(given([2, 0, 3])), case(given([[1], [4]]), 3, out_dtype="float32")])
def sequence_mask(x: Tensor, max_len: Scalar = -1, *, out_dtype: DTypeName = "int64") -> Meta:
    """For each length in `x`, that many ones and then zeros, up to `max_len` or the longest."""
    return Meta(out_dtype, (*x.shape, UNKNOWN if max_len is None or max_len < 0 else max_len))


@sequence_mask.kernel
def _(xp: ArrayModule, x: Array, max_len: int, *, out_dtype: str) -> Array:
    width = max_len if max_len >= 0 else int(x.max()) if x.size else 0
    check_size(xp, (*x.shape, width), np.int64)
    return (xp.arange(width) < x[..., None]).astype(out_dtype)


@pd_op.op(Pure, inplace=True, samples=[case((6, 2), target_lod=[0, 2, 6]), case((6, 1), _NESTED)])
def lod_reset(
    x: Tensor, y: Tensor | None = None, *, target_lod: Ints = (), append: bool = False
) -> Meta:
    """`x` under the LoD of `y`, or the offsets in `y`, or `target_lod`. `append` adds a level."""
    return like(x)


@lod_reset.kernel
def _(
    xp: ArrayModule, x: DenseTensor, y: DenseTensor | None, *, target_lod: Dims, append: bool
) -> DenseTensor:
    if y is not None and y.lod:
        return DenseTensor.wrap(x.array, checked_lod(y.lod, x.shape))
    level = target_lod if y is None else y.numpy().ravel().tolist()
    return DenseTensor.wrap(x.array, checked_lod([*x.lod, level] if append else [level], x.shape))
