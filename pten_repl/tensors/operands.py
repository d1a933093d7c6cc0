"""How an op's operands and attributes reach a Python function."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pten_repl.ir.constraints import TypeConstraint
from pten_repl.ir.definitions import Arity, OpDef, ValueDef
from pten_repl.ir.diagnostics import counted
from pten_repl.ir.operation import Value
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.dtypes import DType, is_complex, is_float


@dataclass(frozen=True, kw_only=True)
class HostOperand(TypeConstraint):
    """An operand that is a tensor in the IR, but a Python value to callers, rules and kernels.

    Paddle passes shapes, axes and factors this way.
    """

    make: Callable[[Any], Any] = field(compare=False)
    """A caller's Python value as a tensor (or a list of them), made by calling ops."""
    read: Callable[[Any], Any] = field(compare=False)
    """The Python value of a `DenseTensor` (or of a list of them)."""
    foresee: Callable[[Value], Any] = field(compare=False)
    """As much of the Python value as is known before the program runs."""


def per_operand(
    defined: Sequence[ValueDef],
    groups: Sequence[Sequence[Any]],
    convert: Callable[[ValueDef, Any], Any],
) -> list[Any]:
    """One argument for each definition: a list if it is variadic, and None if it is absent."""
    return [
        [convert(operand, item) for item in group]
        if operand.arity is Arity.VARIADIC
        else (convert(operand, group[0]) if group else None)
        for operand, group in zip(defined, groups, strict=True)
    ]


def as_groups(defined: Sequence[ValueDef], returned: Any) -> list[Sequence[Any]]:
    """What a kernel or a shape rule returned, in one group for each result's definition."""
    if len(defined) == 1:
        returned = (returned,)
    elif returned is None and not defined:
        returned = ()
    if not isinstance(returned, tuple | list) or len(returned) != len(defined):
        count = len(returned) if isinstance(returned, tuple | list) else int(returned is not None)
        has = counted(len(defined), "result")
        raise ValueError(f"it returned {counted(count, 'value')}, but the op has {has}")
    groups: list[Sequence[Any]] = []
    for result, item in zip(defined, returned, strict=True):
        if result.arity is Arity.VARIADIC and isinstance(item, tuple | list):
            groups.append(item)
        else:
            groups.append([] if item is None and result.arity is not Arity.ONE else [item])
    return groups


def call_misfit(
    signature: inspect.Signature, definition: OpDef, leading: Sequence[str] = (), **extra: None
) -> str | None:
    """Why a function cannot take the op's operands by position and its attributes by name."""
    operands = [operand.name for operand in definition.operands]
    try:
        signature.bind(*leading, *operands, **dict.fromkeys(definition.attribute_defs), **extra)
    except TypeError as error:
        keywords = ["*", *definition.attribute_defs] if definition.attributes else []
        return f"it must take ({', '.join([*leading, *operands, *keywords])}): {error}"
    return None


def faithfully(given: DenseTensor, dtype: DType) -> DenseTensor | None:
    """Floats may round, but nothing may overflow, wrap round or lose an imaginary part."""
    if is_complex(given.dtype) and not is_complex(dtype):
        return None
    xp, array = given.backend.xp, given.array
    with np.errstate(all="ignore"):
        converted = array.astype(dtype)
        if is_float(dtype) or is_complex(dtype):
            faithful = xp.isfinite(converted) == xp.isfinite(array)
        else:
            faithful = converted == array
    return tensor(converted, given.lod, given.layout) if faithful.all() else None
