"""Ops that join tensors along an axis, or cut one into several."""

import itertools
from typing import Any

from pten_kernels.arrays import Array, ArrayModule, along

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray, Scalar, Tensors
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    divided,
    known,
    like,
    replaced,
    require,
    require_one_dtype,
    same_dim,
    same_dims,
    total,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.lod import lod_from_lengths, lod_lengths
from pten_repl.tensors.meta import UNKNOWN, Dims

_X = (3, 4, 5)


@pd_op.op(Pure, SharesLoD, samples=[case([(2, 3), (2, 1), (2, 0)], -1), case([(2,), (3,)])])
def concat(x: Tensors, axis: Scalar = 0) -> Meta:
    """The tensors, end to end along `axis`. Along the rows, their LoDs are joined too."""
    require(x and x[0].ndim, "it needs tensors of at least one dim")
    require_one_dtype(*x)
    if axis is None:
        return like(x[0], [UNKNOWN] * x[0].ndim)
    dims = replaced(x[0].shape, axis, UNKNOWN)
    for each in x:
        dims = same_dims(dims, replaced(each.shape, axis, UNKNOWN), "the other dims")
    return like(x[0], replaced(dims, axis, total(*(each.shape[axis] for each in x))))


@concat.kernel
def _(xp: ArrayModule, x: list[DenseTensor], axis: int) -> DenseTensor:
    out = xp.concatenate([each.array for each in x], axis)
    if not x[0].lod or axis % out.ndim or len({len(each.lod) for each in x}) > 1:
        return DenseTensor.wrap(out)
    levels = zip(*(lod_lengths(each.lod) for each in x), strict=True)
    return DenseTensor.wrap(out, lod_from_lengths(itertools.chain(*level) for level in levels))


@pd_op.op(Pure, samples=[case([(2, 3), (2, 3)], axis=-1), case([(), (), ()])])
def stack(x: Tensors, *, axis: int = 0) -> Meta:
    """Tensors of one shape, side by side along a new axis."""
    require(x, "it needs at least one tensor")
    require_one_dtype(*x)
    dims = x[0].shape
    for each in x:
        dims = same_dims(dims, each.shape)
    at = axis_of(axis, len(dims) + 1)
    return like(x[0], (*dims[:at], len(x), *dims[at:]))


@stack.kernel
def _(xp: ArrayModule, x: list[Array], *, axis: int) -> Array:
    return xp.stack(x, axis)


def _section_sizes(dim: int, sections: Foreseen) -> Dims:
    stated = [size for size in sections if size not in (None, -1)]
    rest = UNKNOWN if dim == UNKNOWN or None in sections else dim - sum(stated)
    exact = dim == UNKNOWN or None in sections or (rest >= 0 if -1 in sections else rest == 0)
    fits = exact and sections.count(-1) <= 1 and min(stated, default=0) >= 0
    require(fits, f"cannot split a dim of {dim} into {list(sections)}")
    return tuple(rest if size == -1 else UNKNOWN if size is None else size for size in sections)


def _parts(x: Tensor, axis: int | None, sizes: Dims) -> list[Meta]:
    unknown = [UNKNOWN] * x.ndim
    return [like(x, unknown if axis is None else replaced(x.shape, axis, size)) for size in sizes]


def _dim(x: Any, axis: int | None) -> int:
    return UNKNOWN if axis is None else int(x.shape[axis_of(axis, x.ndim)])


def _cut(x: DenseTensor, axis: int, sizes: Dims) -> list[DenseTensor]:
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    lod = x.lod if axis % x.ndim else ()
    return [DenseTensor.wrap(x.array[along(axis % x.ndim, slice(*pair))], lod) for pair in bounds]


@pd_op.op(Pure, samples=[case(_X, [1, -1, 2], 2), case(_X, [2, 1], 0)])
def split(x: Tensor, sections: IntArray, axis: Scalar = 0) -> Tensors:
    """`x`, cut along `axis` into parts of these sizes. One size may be -1, for the rest."""
    return _parts(x, axis, _section_sizes(_dim(x, axis), sections))


@split.kernel
def _(xp: ArrayModule, x: DenseTensor, sections: Dims, axis: int) -> list[DenseTensor]:
    return _cut(x, axis, _section_sizes(_dim(x, axis), sections))


@pd_op.op(Pure, samples=[case(_X, 1, num=2)])
def split_with_num(x: Tensor, axis: Scalar = 0, *, num: int) -> Tensors:
    """`x`, cut along `axis` into `num` equal parts."""
    return _parts(x, axis, (divided(_dim(x, axis), num),) * num)


@split_with_num.kernel
def _(xp: ArrayModule, x: DenseTensor, axis: int, *, num: int) -> list[DenseTensor]:
    return _cut(x, axis, (divided(_dim(x, axis), num),) * num)


@pd_op.op(Pure, samples=[case(_X, axis=-2, num=4)])
def unstack(x: Tensor, *, axis: int = 0, num: int = 0) -> Tensors:
    """The `num` slices of `x` along `axis`, each without that axis."""
    count = known(same_dim(_dim(x, axis), num or UNKNOWN, "the dim and num"), "the dim")
    return [like(x, replaced(x.shape, axis))] * count


@pd_op.op(Pure, samples=[case(_X, axis=1), case((2,))])
def unbind(input: Tensor, *, axis: int = 0) -> Tensors:
    """The slices of `input` along `axis`, each without that axis."""
    count = known(_dim(input, axis), "the dim")
    return [like(input, replaced(input.shape, axis))] * count


@unstack.kernel
@unbind.kernel
def _(xp: ArrayModule, x: Array, *, axis: int, **_: int) -> list[Array]:
    return [x[along(axis % x.ndim, at)] for at in range(x.shape[axis])]
