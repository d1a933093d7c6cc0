"""Functions of square matrices, over the last two axes."""

import functools
from typing import Any

from pten_kernels.arrays import Array, ArrayModule, in_float32

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.linalg import multiplied, product_meta
from pten_repl.dialects.pd_op.operands import Tensors
from pten_repl.dialects.pd_op.samples import Drawn, case
from pten_repl.dialects.pd_op.shapes import Meta, like, require, same_dim, same_floats
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure


def _draw_definite(rng: Any) -> Array:
    roots = rng.standard_normal((2, 3, 6))
    return roots @ roots.swapaxes(1, 2)


_DEFINITE = Drawn(_draw_definite, "float32")


def _square(x: Tensor, **attrs: Any) -> Meta:
    require(x.ndim >= 2, f"it works on matrices, but got {x.ndim} dims")
    same_dim(x.shape[-2], x.shape[-1], "the rows and the columns")
    return same_floats(x)


def _solved(x: Tensor, y: Tensor, **attrs: Any) -> Meta:
    _square(x)
    return product_meta(x, y)


def _regular(xp: ArrayModule, x: Array) -> Array:
    """CuPy would answer a singular matrix with infinities, where NumPy raises."""
    require((xp.linalg.slogdet(x)[0] != 0).all(), "the matrix is singular")
    return x


@pd_op.shaped(_square, Pure, samples=[case(_DEFINITE)])
@in_float32
def inverse(xp: ArrayModule, x: Array) -> Array:
    """The inverse."""
    return xp.linalg.inv(_regular(xp, x))


@pd_op.shaped(_solved, Pure, samples=[case(_DEFINITE, (2, 3, 2)), case(_DEFINITE, (3,))])
@in_float32
def solve(xp: ArrayModule, x: Array, y: Array) -> Array:
    """The `out` for which `x @ out` is `y`."""
    return xp.linalg.solve(_regular(xp, x), y)


@pd_op.shaped(
    _solved,
    Pure,
    samples=[
        case(_DEFINITE, (2, 3, 2)),
        case(_DEFINITE, (3, 1), upper=False, transpose=True, unitriangular=True),
    ],
)
@in_float32
def triangular_solve(
    xp: ArrayModule,
    x: Array,
    y: Array,
    *,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
) -> Array:
    """`solve` with one triangle of `x`, whose diagonal may be taken as ones."""
    triangle = xp.triu(x, int(unitriangular)) if upper else xp.tril(x, -int(unitriangular))
    triangle = triangle + unitriangular * xp.eye(x.shape[-1], dtype=x.dtype)
    return xp.linalg.solve(_regular(xp, triangle.swapaxes(-1, -2) if transpose else triangle), y)


@pd_op.shaped(_square, Pure, samples=[case(_DEFINITE), case(_DEFINITE, upper=True)])
@in_float32
def cholesky(xp: ArrayModule, x: Array, *, upper: bool = False) -> Array:
    """The triangular factor of a positive definite matrix."""
    require((xp.linalg.eigvalsh(x) > 0).all(), "the matrix is not positive definite")
    lower = xp.linalg.cholesky(x)
    return lower.swapaxes(-1, -2) if upper else lower


@pd_op.shaped(_square, Pure, samples=[case(_DEFINITE, n=n) for n in (3, 0, -1)])
@in_float32
def matrix_power(xp: ArrayModule, x: Array, *, n: int) -> Array:
    """The product of `n` times `x`, or of its inverse if `n` is negative."""
    return xp.linalg.matrix_power(_regular(xp, x) if n < 0 else x, n)


@pd_op.shaped(lambda x: like(x, _square(x).shape[:-2]), Pure, samples=[case((2, 3, 3))])
@in_float32
def det(xp: ArrayModule, x: Array) -> Array:
    """The determinant."""
    return xp.linalg.det(x)


@pd_op.shaped(lambda x: like(x, (2, *_square(x).shape[:-2])), Pure, samples=[case((2, 3, 3))])
@in_float32
def slogdet(xp: ArrayModule, x: Array) -> Array:
    """The determinant's sign and the logarithm of its size, along a new first axis."""
    return xp.stack(xp.linalg.slogdet(x))


@pd_op.op(Pure, samples=[case([(3,), (3, 4), (4, 2)])])
def multi_dot(x: Tensors) -> Meta:
    """The product of a chain of matrices, whose ends may be vectors."""
    require(len(x) > 1, "it needs at least two matrices")
    out: Meta = functools.reduce(product_meta, x)
    return out


@multi_dot.kernel
def _(xp: ArrayModule, x: list[Array]) -> Array:
    return functools.reduce(functools.partial(multiplied, xp), x)
