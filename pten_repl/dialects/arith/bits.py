"""Signless integers of any width, held in arrays.

`i1` is held as bool, the usual widths as their signed dtype, other widths up to 64 as int64, and
wider ones as Python's ints. An op chooses whether to read the bits as signed or unsigned.
"""

from typing import Any

import numpy as np

from pten_repl.ir.operation import Value
from pten_repl.ir.types import FloatType, IndexType, IntegerType, element_type_of
from pten_repl.tensors.backends import Array

_NATIVE = (8, 16, 32, 64)


def width_of(value: Value) -> int:
    element = element_type_of(value.type)
    assert isinstance(element, IntegerType | IndexType | FloatType)
    return element.width


def wrapped(x: Array, width: int) -> Array:
    """The low `width` bits of each integer, as the interpreter holds them."""
    if x.dtype == object or width > 64:
        half = (1 << width) >> 1
        x = np.array((as_ints(x) + half) % (1 << width) - half, object)
        if width > 64:
            return x
    if width in _NATIVE:
        return x.astype(f"int{width}", copy=False)
    spare = 64 - width
    extended = x.astype(np.int64) << spare >> spare
    return extended != 0 if width == 1 else extended


def signed(x: Array, width: int) -> Array:
    return -x.astype(np.int8) if width == 1 else wrapped(x, width)


def unsigned(x: Array, width: int) -> Array:
    if width > 64:
        return np.array(as_ints(x) % (1 << width), object)
    if width in _NATIVE:
        return x.astype(f"uint{width}")
    return x.astype(np.uint64) & np.uint64((1 << width) - 1)


def as_ints(x: Array) -> Any:
    """Python's ints, which never overflow."""
    return np.array(x.tolist(), object).reshape(x.shape)
