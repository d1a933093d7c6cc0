"""Products of matrices and vectors."""

import math
import string
from collections.abc import Sequence
from typing import Any

from pten_kernels.arrays import Array, ArrayModule, in_float32

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import Tensors
from pten_repl.dialects.pd_op.samples import case, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    broadcast,
    check_size,
    like,
    product,
    require,
    require_broadcast_to,
    require_floats,
    require_one_dtype,
    require_rank,
    same_dim,
    same_dims,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN, Dims


def product_meta(
    x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False
) -> Meta:
    require(x.ndim and y.ndim, "it cannot multiply a 0-d tensor")
    require_one_dtype(x, y)
    *rows, inner = x.shape[-2:][:: -1 if transpose_x else 1]
    other, *columns = y.shape[-2:][:: -1 if transpose_y else 1]
    same_dim(inner, other, "the inner dims")
    return like(x, (*broadcast(x.shape[:-2], y.shape[:-2]), *rows, *columns))


@in_float32
def multiplied(
    xp: ArrayModule, x: Array, y: Array, *, transpose_x: bool = False, transpose_y: bool = False
) -> Array:
    x = x.swapaxes(-1, -2) if transpose_x and x.ndim > 1 else x
    y = y.swapaxes(-1, -2) if transpose_y and y.ndim > 1 else y
    if x.ndim > 2 and y.ndim == 2:  # One large product is faster than one for each matrix.
        rows = x.reshape(math.prod(x.shape[:-1]), x.shape[-1])
        return (rows @ y).reshape(*x.shape[:-1], y.shape[1])
    return x @ y


def _product_flops(out: Any, x: Any, *others: Any, transpose_x: bool = False, **attrs: Any) -> int:
    inner: int = x.shape[-2 if transpose_x and len(x.shape) > 1 else -1]
    return 2 * int(math.prod(out.shape)) * inner


@pd_op.op(
    Pure,
    SharesLoD,
    flops=_product_flops,
    samples=[
        case((2, 3, 4), (4, 5)),
        case((2, 1, 4, 3), (3, 2, 4), transpose_x=True, transpose_y=True),
        case((4,), (4,)),
        case((4,), (2, 4, 3), transpose_x=True),
        case((3, 4), (4,)),
        case(ints(-5, 5, 2, 3), ints(-5, 5, 3, 2)),
    ],
)
def matmul(x: Tensor, y: Tensor, *, transpose_x: bool = False, transpose_y: bool = False) -> Meta:
    """The matrix product over the last two axes; the others broadcast. A vector loses its axis."""
    return product_meta(x, y, transpose_x, transpose_y)


matmul.kernel(multiplied)


@pd_op.op(Pure, SharesLoD, flops=_product_flops, samples=[case((2, 3), (3, 4), alpha=0.5)])
def legacy_matmul(
    x: Tensor,
    y: Tensor,
    *,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1.0,
) -> Meta:
    """`alpha` times `matmul`, as Paddle 1 had it."""
    return product_meta(x, y, transpose_x, transpose_y)


@legacy_matmul.kernel
def _(xp: ArrayModule, x: Array, y: Array, *, alpha: float, **transposes: bool) -> Array:
    return (multiplied(xp, x, y, **transposes) * alpha).astype(x.dtype, copy=False)


@pd_op.op(
    Pure,
    SharesLoD,
    flops=lambda out, x, y, **attrs: 2 * math.prod(out.shape + x.shape[attrs["x_num_col_dims"] :]),
    samples=[case((2, 3, 4), (12, 5)), case((2, 3, 4), (4, 5), x_num_col_dims=2)],
)
def matmul_with_flatten(
    x: Tensor, y: Tensor, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1
) -> Meta:
    """The product of two tensors seen as matrices, whose rows span so many leading dims."""
    inner = product(*x.shape[x_num_col_dims:]), product(*y.shape[:y_num_col_dims])
    same_dim(*inner, "the inner dims")
    return like(x, x.shape[:x_num_col_dims] + y.shape[y_num_col_dims:])


@matmul_with_flatten.kernel
def _(xp: ArrayModule, x: Array, y: Array, *, x_num_col_dims: int, y_num_col_dims: int) -> Array:
    rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
    inner = math.prod(x.shape[x_num_col_dims:])
    out = multiplied(xp, x.reshape(*rows, inner), y.reshape(inner, math.prod(columns)))
    return out.reshape(rows + columns)


@pd_op.shaped(product_meta, Pure, flops=_product_flops, samples=[case((2, 3, 4), (2, 4, 2))])
def bmm(xp: ArrayModule, x: Array, y: Array) -> Array:
    """The products of two batches of matrices."""
    return multiplied(xp, x, y)


@pd_op.shaped(product_meta, Pure, flops=_product_flops, samples=[case((3, 4), (4,))])
def mv(xp: ArrayModule, x: Array, vec: Array) -> Array:
    """The product of a matrix and a vector."""
    return multiplied(xp, x, vec)


@pd_op.op(
    Pure,
    SharesLoD,
    flops=_product_flops,
    samples=[case((2, 3, 4), (4, 5), (5,)), case((2, 4), (5, 4), (5,), transpose_weight=True)],
)
def linear_v2(
    input: Tensor, weight: Tensor, bias: Tensor, *, transpose_weight: bool = False
) -> Meta:
    """`input @ weight + bias`."""
    return product_meta(input, weight, transpose_y=transpose_weight)


@linear_v2.kernel
def _(
    xp: ArrayModule, input: Array, weight: Array, bias: Array, *, transpose_weight: bool
) -> Array:
    return multiplied(xp, input, weight, transpose_y=transpose_weight) + bias


@pd_op.op(
    Pure,
    inplace=True,
    flops=lambda out, input, x, y, **attrs: _product_flops(out, x),
    samples=[case((1, 4), (2, 3), (3, 4), beta=0.5, alpha=2.0)],
)
def addmm(input: Tensor, x: Tensor, y: Tensor, *, beta: float = 1.0, alpha: float = 1.0) -> Meta:
    """`beta * input + alpha * (x @ y)`."""
    require_floats(input)
    out = product_meta(x, y)
    require_broadcast_to(input.shape, out.shape)
    return out


@addmm.kernel
@in_float32
def _(xp: ArrayModule, input: Array, x: Array, y: Array, *, beta: float, alpha: float) -> Array:
    return beta * input + alpha * (x @ y) if beta else alpha * (x @ y)


pd_op.alias(
    "baddbmm",
    addmm,
    "`addmm` on batches of matrices.",
    samples=[case((2, 2, 4), (2, 2, 3), (2, 3, 4))],
)


@pd_op.op(Pure, samples=[case((4,), (4,)), case((2, 4), (2, 4))])
def dot(x: Tensor, y: Tensor) -> Meta:
    """The inner product along the last axis."""
    return like(x, same_dims(x.shape, y.shape)[:-1])


@dot.kernel
@in_float32
def _(xp: ArrayModule, x: Array, y: Array) -> Array:
    return (x * y).sum(-1, x.dtype)


@pd_op.op(Pure, samples=[case((2, 3), (2, 4), (5, 3, 4), (1, 5)), case((2, 3), (2, 4), (1, 3, 4))])
def bilinear(x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None = None) -> Meta:
    """`x[n] @ weight[k] @ y[n] + bias[k]`, for each row `n` and each output `k`."""
    require_rank(weight, 3, name="the weight")
    same_dims((*x.shape[1:], *y.shape[1:]), weight.shape[1:], "the widths and the weight's")
    return like(x, [same_dim(x.shape[0], y.shape[0], "the batch sizes"), weight.shape[0]])


@bilinear.kernel
@in_float32
def _(xp: ArrayModule, x: Array, y: Array, weight: Array, bias: Array | None) -> Array:
    out = ((x @ weight) * y).sum(-1).T
    return out if bias is None else out + bias


def _cross_axis(dims: Dims, axis: int) -> int:
    require(axis != 9 or 3 in dims, "it needs an axis of size 3")
    return dims.index(3) if axis == 9 else axis_of(axis, len(dims))


@pd_op.op(Pure, samples=[case((2, 3, 3), (2, 3, 3)), case((3, 3), (3, 3), axis=-1)])
def cross(x: Tensor, y: Tensor, *, axis: int = 9) -> Meta:
    """The cross product along `axis`. The default, 9, means the first axis of size 3."""
    dims = same_dims(x.shape, y.shape)
    if axis != 9 or UNKNOWN not in dims:
        same_dim(dims[_cross_axis(dims, axis)], 3, "the axis's size and a vector's")
    return like(x, dims)


@cross.kernel
@in_float32
def _(xp: ArrayModule, x: Array, y: Array, *, axis: int) -> Array:
    return xp.cross(x, y, axis=_cross_axis(x.shape, axis))


@pd_op.op(Pure, samples=[case((2, 2), (3,))])
def kron(x: Tensor, y: Tensor) -> Meta:
    """The Kronecker product."""
    rank = max(x.ndim, y.ndim)
    return like(x, map(product, *(((1,) * rank + each.shape)[each.ndim :] for each in (x, y))))


@kron.kernel
def _(xp: ArrayModule, x: Array, y: Array) -> Array:
    check_size(xp, (x.size, y.size), x.dtype)
    return xp.kron(x, y)


def spelt_out(equation: str, ranks: Sequence[int]) -> str:
    """`equation` with its output stated and letters for `...`, as Paddle 3's kernel needs it."""
    terms, output = _einsum_terms(equation)
    counts = [
        rank - len(term) + 1 if "." in term else 0 for term, rank in zip(terms, ranks, strict=True)
    ]
    spare = "".join(letter for letter in string.ascii_letters if letter not in equation)
    spelt = (
        term.replace(".", spare[:count][::-1]) for term, count in zip(terms, counts, strict=True)
    )
    return f"{','.join(spelt)}->{output.replace('.', spare[: max(counts)][::-1])}"


def _einsum_terms(equation: str) -> tuple[list[str], str]:
    """The operands' labels and the output's, with one dot for three."""
    inputs, arrow, output = equation.replace(" ", "").replace("...", ".").partition("->")
    if not arrow:
        labels = set(inputs) - {","}
        output = "".join(sorted(k for k in labels if inputs.count(k) == 1 or k == "."))
    return inputs.split(","), output


def _einsum_dims(equation: str, shapes: list[Dims]) -> Dims:
    terms, output = _einsum_terms(equation)
    require(len(terms) == len(shapes), f"{equation!r} does not name {len(shapes)} operands")
    sizes: dict[str, list[Dims]] = {}
    for term, dims in zip(terms, shapes, strict=True):
        elided = len(dims) - len(term) + 1
        require(elided >= 0 if "." in term else elided == 1, f"{term!r} does not fit {list(dims)}")
        for label in term:
            count = elided if label == "." else 1
            sizes.setdefault(label, []).append(dims[:count])
            dims = dims[count:]
    require(set(output) <= {*sizes, "."}, f"{equation!r} gives an axis that no operand has")
    merged = {label: broadcast(*seen) for label, seen in sizes.items()}
    return tuple(dim for label in output for dim in merged.get(label, ()))


@pd_op.op(
    Pure,
    results=["out", "inner_cache", "xshape"],
    samples=[
        case([(2, 3, 4), (2, 5, 4)], equation="bik,bjk->bij"),
        case([(2, 3, 4), (4,)], equation="abk,k->ba"),
        case([(3, 3)], equation="ii->i"),
    ],
)
def einsum(x: Tensors, *, equation: str) -> tuple[Meta, Tensors, Tensors]:
    """A sum of products in Einstein's notation. The side results are Paddle's, for gradients."""
    require_one_dtype(*x)
    sides = [like(each) for each in x]
    return like(x[0], _einsum_dims(equation, [each.shape for each in x])), sides, sides


@einsum.kernel
def _(xp: ArrayModule, x: list[Array], *, equation: str) -> tuple[Array, list[Array], list[Array]]:
    summed = in_float32(lambda xp, *terms: xp.einsum(equation, *terms, optimize=len(x) > 1))
    return summed(xp, *x), x, x
