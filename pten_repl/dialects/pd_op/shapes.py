"""What shape inference says of many ops. A dim of -1 is unknown, and agrees with any other."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import Foreseen, UnforeseeableError
from pten_repl.tensors.backends import check_allocation, get_backend
from pten_repl.tensors.dtypes import as_dtype, is_complex, is_float, is_integer
from pten_repl.tensors.meta import UNKNOWN, DenseTensorMeta, Dims

Meta: TypeAlias = DenseTensorMeta


def like(x: Tensor, dims: Iterable[int] | None = None, dtype: Any = None) -> Meta:
    """A tensor like `x`, but for what is given."""
    return Meta(x.dtype if dtype is None else dtype, x.shape if dims is None else dims)


def unchanged(x: Tensor, *operands: Any, **attrs: Any) -> Meta:
    return like(x)


def same_floats(x: Tensor, *operands: Any, **attrs: Any) -> Meta:
    """Like `x`, which holds floats, and has the `axis` that the attributes may name."""
    require_floats(x)
    axis_of(attrs.get("axis", 0), x.ndim)
    return like(x)


def on_floats(rule: Callable[..., Meta]) -> Callable[..., Meta]:
    """`rule`, for an op whose first operand must hold floats."""

    def checked(x: Tensor, *operands: Any, **attrs: Any) -> Meta:
        require_floats(x)
        return rule(x, *operands, **attrs)

    return checked


def require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def require_floats(x: Tensor) -> None:
    require(is_float(x.dtype) or is_complex(x.dtype), f"it works on floats, not on {x.dtype}")


def require_indices(index: Any) -> None:
    require(is_integer(index.dtype), f"indices must be integers, not {index.dtype}")


def require_rank(x: Any, *ranks: int, name: str = "its input") -> None:
    wanted = " or ".join(map(str, ranks))
    require(x.ndim in ranks, f"{name} must have {wanted} dims, but has {x.ndim}")


def require_one_dtype(*tensors: Tensor | None) -> None:
    dtypes = dict.fromkeys(str(each.dtype) for each in tensors if each is not None)
    require(len(dtypes) == 1, f"it needs one dtype, but got {' and '.join(dtypes)}; cast first")


def axis_of(axis: int, ndim: int) -> int:
    """`axis`, counted from the front. As in Paddle, a 0-d tensor has an axis 0."""
    count = ndim or 1
    if not -count <= axis < count:
        raise ValueError(f"a tensor of {ndim} dims has no axis {axis}")
    return int(axis) % count


def axes_of(axes: Iterable[int], ndim: int) -> Dims:
    found = tuple([axis_of(axis, ndim) for axis in axes])
    if len(set(found)) < len(found):
        raise ValueError(f"{list(found)} names an axis twice")
    return found


def known(dim: int, what: str) -> int:
    if dim == UNKNOWN:
        hint = "give that dim a size, with a reshape if need be"
        raise UnforeseeableError(f"its results depend on {what}, which is unknown", hint=hint)
    return dim


def as_shape(items: Foreseen) -> Dims:
    for item in items:
        require(item is None or item >= 0, f"a dim cannot be {item}")
    return tuple(UNKNOWN if item is None else item for item in items)


def product(*dims: int) -> int:
    count = math.prod(dims)
    return UNKNOWN if count and UNKNOWN in dims else count


def total(*dims: int) -> int:
    return UNKNOWN if UNKNOWN in dims else sum(dims)


def grown(dim: int, by: int | None) -> int:
    if dim == UNKNOWN or by is None:
        return UNKNOWN
    require(dim + by >= 0, f"a dim of {dim} cannot lose {-by}")
    return dim + by


def divided(dim: int, by: int) -> int:
    require(by > 0 and (dim == UNKNOWN or dim % by == 0), f"{dim} does not divide by {by}")
    return UNKNOWN if dim == UNKNOWN else dim // by


def same_dim(a: int, b: int, what: str) -> int:
    require(a == b or UNKNOWN in (a, b), f"{what} must agree, but are {a} and {b}")
    return max(a, b)


def same_dims(a: Sequence[int], b: Sequence[int], what: str = "the shapes") -> Dims:
    fit = len(a) == len(b) and all(p == q or UNKNOWN in (p, q) for p, q in zip(a, b, strict=True))
    require(fit, f"{what} must agree, but are {list(a)} and {list(b)}")
    return tuple(map(max, a, b))


def broadcast(*shapes: Sequence[int]) -> Dims:
    dims = []
    for back in range(max(map(len, shapes), default=0), 0, -1):
        sizes = {shape[-back] for shape in shapes if len(shape) >= back} - {1}
        if len(sizes - {UNKNOWN}) > 1:
            raise ValueError(f"{' and '.join(str(list(s)) for s in shapes)} do not broadcast")
        dims.append(max(sizes, default=1))
    return tuple(dims)


def require_broadcast_to(shape: Sequence[int], target: Sequence[int]) -> None:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    fits = all(dim in (1, UNKNOWN, wanted) or wanted == UNKNOWN for dim, wanted in pairs)
    require(fits and len(shape) <= len(target), f"cannot broadcast {list(shape)} to {list(target)}")


def replaced(dims: Sequence[int], axis: int, *sizes: int) -> Dims:
    """`dims` with `sizes`, which may be none or several, in place of one axis."""
    axis = axis_of(axis, len(dims))
    return (*dims[:axis], *sizes, *dims[axis + 1 :])


def reduced(dims: Dims, axes: Foreseen, keepdim: bool) -> Dims:
    """An empty list of axes means all of them."""
    if None in axes:
        return (UNKNOWN,) * (len(dims) if keepdim else len(dims) - len(axes))
    gone = axes_of(axes, len(dims)) or range(len(dims))
    kept = [None if axis in gone else dim for axis, dim in enumerate(dims)]
    return tuple(1 if dim is None else dim for dim in kept if keepdim or dim is not None)


def check_size(xp: Any, dims: Sequence[int], dtype: Any) -> None:
    """For kernels whose result may be far larger than their operands."""
    check_allocation(dims, as_dtype(dtype), get_backend(xp.__name__))
