"""Python's operators on tensors, as `pd_op` ops: they compute on data, and emit IR otherwise."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pten_repl.define.sketch import builder_for
from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.promotion import category, promoted
from pten_repl.dialects.pd_op.slicing import OPEN_END
from pten_repl.ir.builder import Builder
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.desc_tensor import DescTensor
from pten_repl.tensors.dtypes import DType, is_integer
from pten_repl.tensors.errors import BadIndexError

_BINARY = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "elementwise_pow",
    "matmul": "matmul",
    "and_": "bitwise_and",
    "or_": "bitwise_or",
    "xor": "bitwise_xor",
    "lt": "less_than",
    "le": "less_equal",
    "gt": "greater_than",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
}
_DEFAULTS = tuple(map(np.dtype, (np.bool_, np.int64, np.float32, np.complex64)))
"""What a Python number of each category makes of a tensor of a lower one."""


def apply_operator(name: str, *operands: Any) -> Any:
    function = _OTHERS.get(name) or (lambda x, y: _binary(name, x, y))
    described = [each for each in operands if isinstance(each, DescTensor)]
    if not described:
        return function(*operands)
    bare = [each.desc for each in described if each.value is None]
    with builder_for(described) as builder, builder.all_or_nothing():
        try:
            return function(*operands)
        except BaseException:
            for desc in bare:
                desc.value = None
            raise


def _binary(name: str, x: Any, y: Any) -> Any:
    x, y = _operand(x), _operand(y)
    dtype = _common_dtype(x, y)
    if name == "truediv" and category(dtype) < 2:
        dtype = np.dtype(np.float32)
    if name == "pow" and isinstance(y, int | float):
        return pd_op.pow(_as(x, dtype), y=y)
    return pd_op.ops[_BINARY[name]](_as(x, dtype), _as(y, dtype))


def _operand(thing: Any) -> Any:
    if isinstance(thing, np.generic):
        return thing.item()
    return thing if isinstance(thing, TensorBase | int | float | complex) else as_tensor(thing)


def _common_dtype(x: Any, y: Any) -> DType:
    """A number or a 0-d tensor has a say only if it is of a higher category."""
    lesser, other = sorted([x, y], key=lambda each: min(getattr(each, "ndim", -1), 1))
    dtype: DType = other.dtype
    if not isinstance(lesser, TensorBase):
        own = _DEFAULTS[category(np.dtype(type(lesser)))]
    elif lesser.ndim or not other.ndim:
        return promoted(x.dtype, y.dtype)
    else:
        own = lesser.dtype
    return promoted(dtype, own) if category(own) > category(dtype) else dtype


def _as(thing: Any, dtype: DType) -> Any:
    if isinstance(thing, TensorBase):
        return thing if thing.dtype == dtype else pd_op.cast(thing, dtype=dtype)
    if is_integer(dtype) and not np.iinfo(dtype).min <= thing <= np.iinfo(dtype).max:
        raise PtenError(f"{thing} does not fit {dtype}", hint="cast the tensor with .astype(...)")
    if isinstance(thing, complex) or Builder.active() is None:
        return DenseTensor.wrap(np.asarray(thing).astype(dtype))
    return pd_op.full(shape=[], value=thing, dtype=dtype)


def _subscripted(x: Any, index: Any) -> Any:
    """Integers, slices, None and an ellipsis; and one list or tensor of indices among slices."""
    parts = list(index) if isinstance(index, tuple) else [index]
    used = sum(part is not None and part is not Ellipsis for part in parts)
    ellipses = [at for at, part in enumerate(parts) if part is Ellipsis]
    if used > x.ndim or len(ellipses) > 1:
        raise BadIndexError(f"too many indices for a tensor of shape {list(x.shape)}")
    for at in ellipses:
        parts[at : at + 1] = [slice(None)] * (x.ndim - used)
    picks = [p for p in parts if p is not None and not isinstance(p, slice)]
    if len(picks) > 1 and not all(isinstance(pick, int | np.integer) for pick in picks):
        hint = "index in two steps, or use pd_op.gather_nd"
        raise BadIndexError("a list of indices can be recorded only beside slices", hint=hint)
    axis = 0
    for part in parts:
        before = x.ndim
        x = pd_op.unsqueeze(x, [axis]) if part is None else _indexed(x, axis, part)
        axis += x.ndim - before + (part is not None)
    return x


def _indexed(x: Any, axis: int, part: Any) -> Any:
    if isinstance(part, slice):
        start, stop, step = part.start, part.stop, 1 if part.step is None else part.step
        if start is None and stop is None and isinstance(step, int) and step == 1:
            return x
        first, last = (OPEN_END, -OPEN_END) if isinstance(step, int) and step < 0 else (0, OPEN_END)
        bounds = [first if start is None else start], [last if stop is None else stop]
        if isinstance(step, int) and step == 1:
            return pd_op.slice(x, *bounds, axes=[axis], infer_flags=[1])
        return pd_op.strided_slice(x, *bounds, [step], axes=[axis])
    if isinstance(part, int | np.integer) and not isinstance(part, bool):
        attrs = {"axes": [axis], "infer_flags": [1], "decrease_axis": [axis]}
        return pd_op.slice(x, [part], [part + 1 or OPEN_END], **attrs)
    indices = part if isinstance(part, TensorBase) else as_tensor(part)
    if indices.dtype == bool and axis == 0 and indices.ndim:
        return pd_op.gather_nd(x, pd_op.nonzero(indices))
    if not is_integer(indices.dtype) or (indices.ndim > 1 and axis):
        hint = "use pd_op.gather_nd, pd_op.take_along_axis or pd_op.masked_select"
        raise BadIndexError(f"the index {shortened(repr(part), 60)} cannot be recorded", hint=hint)
    if indices.ndim > 1:
        return pd_op.gather_nd(x, pd_op.unsqueeze(indices, [-1]))
    return pd_op.gather(x, indices, axis)


_OTHERS: dict[str, Callable[..., Any]] = {
    "neg": lambda x: pd_op.scale(x, -1),
    "pos": lambda x: x,
    "abs": pd_op.abs,
    "invert": pd_op.bitwise_not,
    "astype": lambda x, dtype: pd_op.cast(x, dtype=dtype),
    "reshape": pd_op.reshape,
    "transpose": lambda x, perm: pd_op.transpose(x, perm=perm),
    "getitem": _subscripted,
}
