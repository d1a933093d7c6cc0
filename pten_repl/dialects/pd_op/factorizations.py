"""Factorizations of matrices, over the last two axes. As in Paddle, LAPACK picks vectors' signs."""

from typing import Literal, TypeAlias

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, is_narrow

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import Meta, like, require, require_floats, same_dim
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import Dims

Triangle: TypeAlias = Literal["L", "U"]


def _matrices(x: Tensor) -> tuple[Dims, int, int]:
    require_floats(x)
    require(x.ndim >= 2, f"it works on matrices, but got {x.ndim} dims")
    return x.shape[:-2], x.shape[-2], x.shape[-1]


def _spectrum(x: Tensor) -> Meta:
    batch, rows, columns = _matrices(x)
    real = x.dtype if is_narrow(x.dtype) else np.finfo(x.dtype).dtype
    return Meta(real, (*batch, min(rows, columns)))


@pd_op.op(Pure, results=["q", "r"], samples=[case((2, 4, 3)), case((4, 2), mode="complete")])
def qr(x: Tensor, *, mode: Literal["reduced", "complete", "r"] = "reduced") -> tuple[Meta, Meta]:
    """`x` as an orthonormal `q` times an upper triangular `r`. Mode "r" leaves `q` empty."""
    batch, rows, columns = _matrices(x)
    inner = rows if mode == "complete" else min(rows, columns)
    return like(x, [0] if mode == "r" else (*batch, rows, inner)), like(x, (*batch, inner, columns))


@qr.kernel
@in_float32
def _(xp: ArrayModule, x: Array, *, mode: str) -> tuple[Array, ...]:
    factors = xp.linalg.qr(x, mode)
    return (xp.empty(0, x.dtype), factors) if mode == "r" else tuple(factors)


@pd_op.op(Pure, results=["u", "s", "vh"])
def svd(x: Tensor, *, full_matrices: bool = False) -> tuple[Meta, Meta, Meta]:
    """`x` as `u @ diag(s) @ vh`, with the singular values `s` falling."""
    batch, rows, columns = _matrices(x)
    left, right = (rows, columns) if full_matrices else [min(rows, columns)] * 2
    return like(x, (*batch, rows, left)), _spectrum(x), like(x, (*batch, right, columns))


def _svd(xp: ArrayModule, x: Array, *, full_matrices: bool) -> tuple[Array, ...]:
    return tuple(xp.linalg.svd(x, full_matrices))


svd.kernel(in_float32(_svd, rounded=3))


@pd_op.shaped(_spectrum, Pure, samples=[case((2, 3, 4))])
@in_float32
def svdvals(xp: ArrayModule, x: Array) -> Array:
    """The singular values, falling."""
    return xp.linalg.svd(x, compute_uv=False)


def _eigensystem(x: Tensor) -> tuple[Meta, Meta]:
    _, rows, columns = _matrices(x)
    same_dim(rows, columns, "the rows and the columns")
    return _spectrum(x), like(x)


@pd_op.op(Pure, results=["out_w", "out_v"], pir_names={"uplo": "UPLO"})
def eigh(x: Tensor, *, uplo: Triangle = "L") -> tuple[Meta, Meta]:
    """The eigenvalues, rising, and the eigenvectors of the Hermitian matrix with that triangle."""
    return _eigensystem(x)


@eigh.kernel
@in_float32
def _(xp: ArrayModule, x: Array, *, uplo: str) -> tuple[Array, ...]:
    return tuple(xp.linalg.eigh(x, uplo))


@pd_op.op(Pure, results=["eigenvalues", "eigenvectors"], samples=[case((2, 3, 3), uplo="U")])
def eigvalsh(x: Tensor, *, uplo: Triangle = "L", is_test: bool = False) -> tuple[Meta, Meta]:
    """The eigenvalues of `eigh`. The vectors serve only Paddle's gradient, and are left out."""
    return _eigensystem(x)


@eigvalsh.kernel
@in_float32
def _(xp: ArrayModule, x: Array, *, uplo: str, is_test: bool) -> tuple[Array, None]:
    return xp.linalg.eigvalsh(x, uplo), None
