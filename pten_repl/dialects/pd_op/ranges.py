"""Ops that make tensors of evenly spaced numbers, or from indices."""

import math

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, checked_indices

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import (
    DTypeName,
    Place,
)
from pten_repl.dialects.pd_op.operands import Scalar, Tensors
from pten_repl.dialects.pd_op.samples import case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    as_shape,
    check_size,
    like,
    require,
    require_indices,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dtypes import as_dtype, is_integer
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN


def _count(start: float, end: float, step: float) -> int:
    require(step, "the step cannot be 0")
    if all(isinstance(each, int) for each in (start, end, step)):
        return len(range(int(start), int(end), int(step)))
    return max(0, math.ceil((end - start) / step))


@pd_op.op(Pure, samples=[case(1, 9, 3), case(5, 0, -2), case(0.5, 2.0, 0.4, dtype="float64")])
def arange(
    start: Scalar,
    end: Scalar,
    step: Scalar,
    *,
    dtype: DTypeName = "int64",
    place: Place = "undefined",
) -> Meta:
    """The numbers from `start` up to but not including `end`, `step` apart."""
    return Meta(dtype, [UNKNOWN if None in (start, end, step) else _count(start, end, step)])


@arange.kernel
def _(xp: ArrayModule, start: float, end: float, step: float, *, dtype: str, place: str) -> Array:
    return _stepped(xp, start, step, _count(start, end, step), dtype)


def _stepped(xp: ArrayModule, start: float, step: float, count: int, dtype: str) -> Array:
    check_size(xp, [count], np.int64)
    return (xp.arange(count) * step + start).astype(dtype, copy=False)


def _inclusive_count(start: float, end: float, step: float) -> int:
    require(step, "the step cannot be 0")
    return max(0, math.floor((end - start) / step) + 1)


@pd_op.op(Pure, samples=[case(1.0, 7.0, 3.0), case(2.0, 0.1, -0.5)])
def range_v2(
    start: Scalar,
    end: Scalar,
    step: Scalar,
    *,
    dtype: DTypeName = "float64",
    place: Place = "undefined",
) -> Meta:
    """`arange`, but with `end` if a step lands on it."""
    is_open = None in (start, end, step)
    return Meta(dtype, [UNKNOWN if is_open else _inclusive_count(start, end, step)])


@range_v2.kernel
def _(xp: ArrayModule, start: float, end: float, step: float, *, dtype: str, place: str) -> Array:
    return _stepped(xp, start, step, _inclusive_count(start, end, step), dtype)


@pd_op.op(Pure, samples=[case(0.0, 1.0, 5), case(7.0, 1.0, 1), case(0, 10, 4, dtype="int64")])
def linspace(
    start: Scalar,
    stop: Scalar,
    number: Scalar,
    *,
    dtype: DTypeName = "float32",
    place: Place = "undefined",
) -> Meta:
    """`number` evenly spaced numbers from `start` to `stop`, both included."""
    return Meta(dtype, as_shape((number,)))


@linspace.kernel
def _(xp: ArrayModule, start: float, stop: float, number: int, *, dtype: str, place: str) -> Array:
    check_size(xp, [number], np.float64)
    if is_integer(as_dtype(dtype)):
        start, stop = int(start), int(stop)
    return xp.linspace(start, stop, number).astype(dtype)


@pd_op.op(Pure, samples=[case(2, 3), case(3, -1, dtype="int64")])
def eye(
    num_rows: Scalar,
    num_columns: Scalar,
    *,
    dtype: DTypeName = "float32",
    place: Place = "undefined",
) -> Meta:
    """A matrix with ones on its diagonal. It is square if `num_columns` is -1."""
    sizes = (num_rows, num_rows if num_columns == -1 else num_columns)
    return Meta(dtype, as_shape(tuple(size and int(size) for size in sizes)))


@eye.kernel
def _(xp: ArrayModule, num_rows: int, num_columns: int, *, dtype: str, place: str) -> Array:
    shape = int(num_rows), int(num_rows if num_columns == -1 else num_columns)
    check_size(xp, shape, dtype)
    return xp.eye(*shape, dtype=dtype)


@pd_op.op(Pure, SharesLoD, samples=[case(ints(0, 4, 2, 3), 4), case(given(1, "int32"), 3)])
def one_hot(x: Tensor, num_classes: Scalar) -> Meta:
    """For each index in `x`, a float32 row that is 1 at that index and 0 elsewhere."""
    require_indices(x)
    return Meta("float32", (*x.shape, *as_shape((num_classes,))))


@one_hot.kernel
def _(xp: ArrayModule, x: Array, num_classes: int) -> Array:
    check_size(xp, (*x.shape, num_classes), np.float32)
    x = checked_indices(xp, x, num_classes, negative=False, what="class")
    return (x[..., None] == xp.arange(num_classes)).astype(np.float32)


@pd_op.op(Pure, samples=[case([(2,), (3,)]), case([(2,), (), (3,)])])
def meshgrid(inputs: Tensors) -> Tensors:
    """For each vector, the grid over all the vectors that repeats it along the other axes."""
    require(all(each.ndim <= 1 for each in inputs), "it takes vectors")
    return [like(each, [vector.numel for vector in inputs]) for each in inputs]


@meshgrid.kernel
def _(xp: ArrayModule, inputs: list[Array]) -> list[Array]:
    check_size(xp, [len(inputs), *(each.size for each in inputs)], inputs[0].dtype)
    return list(xp.meshgrid(*(each.ravel() for each in inputs), indexing="ij"))


@pd_op.op(Pure, samples=[case(0.0, 2.0, given([4], "int32"), 3.0)])
def logspace(
    start: Scalar,
    stop: Scalar,
    num: Scalar,
    base: Scalar,
    *,
    dtype: DTypeName = "float32",
    place: Place = "undefined",
) -> Meta:
    """`base` to the power of each of `linspace(start, stop, num)`."""
    return Meta(dtype, as_shape((num,)))


@logspace.kernel
def _(
    xp: ArrayModule, start: float, stop: float, num: int, base: float, *, dtype: str, place: str
) -> Array:
    check_size(xp, [num], np.float64)
    return (base ** xp.linspace(start, stop, num)).astype(dtype)


@pd_op.op(Pure, samples=[case(rows=4, cols=3, offset=-1)])
def tril_indices(
    *, rows: int, cols: int, offset: int = 0, dtype: DTypeName = "int64", place: Place = "undefined"
) -> Meta:
    """The rows, and below them the columns, of the elements that `tril` keeps."""
    return Meta(dtype, [2, UNKNOWN])


@tril_indices.kernel
def _(xp: ArrayModule, *, rows: int, cols: int, offset: int, dtype: str, place: str) -> Array:
    check_size(np, (2, rows, cols), np.int64)
    return xp.asarray(np.array(np.tril_indices(rows, offset, cols), dtype))


@pd_op.op(Pure, samples=[case(row=4, col=3, offset=1)])
def triu_indices(
    *, row: int, col: int, offset: int = 0, dtype: DTypeName = "int64", place: Place = "undefined"
) -> Meta:
    """The rows, and below them the columns, of the elements that `triu` keeps."""
    return Meta(dtype, [2, UNKNOWN])


@triu_indices.kernel
def _(xp: ArrayModule, *, row: int, col: int, offset: int, dtype: str, place: str) -> Array:
    check_size(np, (2, row, col), np.int64)
    return xp.asarray(np.array(np.triu_indices(row, offset, col), dtype))


@pd_op.op(Pure, SharesLoD, samples=[case(ints(0, 9, 6, 1), index_num=9, nshards=2, shard_id=1)])
def shard_index(
    input: Tensor, *, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1
) -> Meta:
    """Each index's place in one of `nshards` equal shards, or `ignore_value` if in another."""
    require_indices(input)
    require(0 <= shard_id < nshards, f"there is no shard {shard_id} among {nshards}")
    return like(input)


@shard_index.kernel
def _(
    xp: ArrayModule, input: Array, *, index_num: int, nshards: int, shard_id: int, ignore_value: int
) -> Array:
    indices = checked_indices(xp, input, index_num, negative=False)
    shards, places = xp.divmod(indices, math.ceil(index_num / nshards))
    return xp.where(shards == shard_id, places, ignore_value).astype(input.dtype)
