"""The kinds of operand that Paddle's ops have besides a tensor, as annotations.

Shapes, axes and factors are tensors in the IR. Callers give Python values for them, kernels get
Python values, and shape inference gets as much as the ops that compute them let it foresee.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from pten_repl.define.calling import call_op
from pten_repl.ir.constraints import TypeConstraint
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.types import TensorType, TupleType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.dtypes import is_integer
from pten_repl.tensors.ir_types import spec_of
from pten_repl.tensors.operands import HostOperand

Foreseen: TypeAlias = tuple[Any, ...]
"""The elements of a small tensor, with None for each that only a run can tell."""

_MAX_DEPTH = 6
_MAX_ELEMENTS = 4096


class UnforeseeableError(PtenError):
    """Not even the rank of a result is known before the program runs."""


def foreseen(value: Value, depth: int = 0) -> Foreseen | None:
    """None where not even the number of elements is known."""
    op = value.op
    reader = _READERS.get(op.name) if op and depth < _MAX_DEPTH else None
    members = value.type.types if isinstance(value.type, TupleType) else [value.type]
    counts = [getattr(member, "element_count", None) for member in members]
    total = None if None in counts else sum(filter(None, counts))
    if total is not None and total > _MAX_ELEMENTS:
        return None
    elements = reader(op, depth + 1) if op and reader else None
    if elements is not None and total in (None, len(elements)):
        return elements
    return None if total is None else (None,) * total


def _joined(op: Operation, depth: int) -> Foreseen | None:
    parts = [foreseen(operand, depth) for operand in op.operands]
    return None if None in parts else tuple(item for part in parts for item in part or ())


def _filled(op: Operation, depth: int) -> Foreseen:
    return (_as_element(op, op.attrs["value"]),) * (
        getattr(op.result.type, "element_count", 0) or 0
    )


def _first_operand(op: Operation, depth: int) -> Foreseen | None:
    if len(getattr(op.result.type, "shape", None) or ()) > 1:
        return None
    elements = foreseen(op.operands[0], depth)
    return elements and tuple(None if item is None else _as_element(op, item) for item in elements)


def _dims(op: Operation, depth: int) -> Foreseen | None:
    dims = getattr(op.operands[0].type, "shape", None)
    return dims and tuple(None if dim < 0 else dim for dim in dims)


def _sliced(op: Operation, depth: int) -> Foreseen | None:
    if len(getattr(op.operands[0].type, "shape", None) or ()) != 1:
        return None
    elements, starts, ends = (foreseen(operand, depth) for operand in op.operands)
    if elements is None or not starts or not ends or None in (*starts, *ends):
        return None
    return elements[int(starts[0]) : int(ends[0])]


def _as_element(op: Operation, number: float) -> Any:
    spec = spec_of(op.result.type)
    with np.errstate(all="ignore"):
        return np.asarray(number).astype(spec and spec.dtype).item()


_READERS: dict[str, Callable[[Operation, int], Foreseen | None]] = {
    "builtin.combine": _joined,
    "pd_op.full": _filled,
    "pd_op.full_int_array": lambda op, _: op.attrs["value"],
    "pd_op.assign_value": lambda op, _: tuple(_as_element(op, v) for v in op.attrs["values"]),
    "pd_op.slice": _sliced,
    **dict.fromkeys(["pd_op.shape", "pd_op.shape64"], _dims),
    **dict.fromkeys(
        ["pd_op.assign", "pd_op.cast", "pd_op.concat", "pd_op.reshape", "pd_op.stack"],
        _first_operand,
    ),
}


def _foresee_integers(value: Value) -> Foreseen:
    elements = foreseen(value)
    if elements is None:
        raise UnforeseeableError(f"the length of a {value.type} is not known before it is computed")
    return tuple(None if item is None else int(item) for item in elements)


def _foresee_scalar(value: Value) -> Any:
    elements = foreseen(value)
    return elements[0] if elements and len(elements) == 1 else None


def _read_integers(value: DenseTensor | list[DenseTensor]) -> tuple[int, ...]:
    if isinstance(value, list):
        return tuple(item for member in value for item in _read_integers(member))
    elements = value.numpy().ravel().tolist()
    return tuple(elements if is_integer(value.dtype) else map(int, elements))


def _make_integers(items: Any) -> Any:
    items = list(items) if isinstance(items, list | tuple | range) else np.ravel(items).tolist()
    if not any(isinstance(item, TensorBase) for item in items):
        return call_op("pd_op.full_int_array", [], {"value": items})
    return [item if isinstance(item, TensorBase) else _make_scalar(item, ()) for item in items]


def _make_scalar(number: Any, shape: tuple[int, ...] = (1,)) -> Any:
    number = number.item() if isinstance(number, np.generic | np.ndarray) else number
    if not isinstance(number, int | float):
        raise PtenError(f"a number is needed here, not {shortened(repr(number), 60)}")
    dtype = "int64" if isinstance(number, int) else "float64"
    attrs = {"shape": shape, "value": number, "dtype": dtype, "place": "cpu"}
    return call_op("pd_op.full", [], attrs)


def _holds_tensors(type_: Type) -> bool:
    return isinstance(type_, TupleType) and all(isinstance(t, TensorType) for t in type_.types)


IntArray: TypeAlias = Annotated[
    Foreseen,
    HostOperand(
        "integers, in a tensor or in a tuple of tensors",
        lambda type_: isinstance(type_, TensorType) or _holds_tensors(type_),
        make=_make_integers,
        read=_read_integers,
        foresee=_foresee_integers,
    ),
]
FloatArray: TypeAlias = Annotated[
    Foreseen,
    HostOperand(
        "numbers, in a tensor",
        lambda type_: isinstance(type_, TensorType),
        make=lambda items: as_tensor(np.asarray(items, np.float32)),
        read=lambda value: tuple(value.numpy().ravel().tolist()),
        foresee=lambda value: foreseen(value) or (None,),
    ),
]
Scalar: TypeAlias = Annotated[
    Any,
    HostOperand(
        "a number, in a tensor of one element",
        lambda type_: isinstance(type_, TensorType) and type_.element_count in (1, None),
        make=_make_scalar,
        read=DenseTensor.item,
        foresee=_foresee_scalar,
    ),
]
Tensors: TypeAlias = Annotated[
    list[Any], TypeConstraint("a tuple of tensors", _holds_tensors, cls=TupleType)
]
