"""Attributes that hold arrays of numbers, and the NumPy dtypes of element types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.floats import FLOAT_DTYPES
from pten_repl.ir.types import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TensorType,
)
from pten_repl.ir.uniqued import Attribute, Type


def dtype_of(element: Type) -> np.dtype[Any] | None:
    """The dtype that holds exactly the values of `element`, if NumPy has one."""
    match element:
        case FloatType():
            return FLOAT_DTYPES.get(element.name)
        case IntegerType(width=1):
            return np.dtype(bool)
        case IntegerType(width=8 | 16 | 32 | 64) | IndexType():
            return np.dtype(f"{'u' if element.signedness == 'unsigned' else ''}int{element.width}")
        case ComplexType(element_type=FloatType(name="f32" | "f64") as part):
            return np.dtype(f"complex{2 * part.width}")
    return None


def element_type(context: IrContext, dtype: np.dtype[Any]) -> Type:
    for name, candidate in FLOAT_DTYPES.items():
        if dtype == candidate:
            return FloatType.get(context, name)
    if dtype.kind in "biu":
        width = 1 if dtype.kind == "b" else dtype.itemsize * 8
        return IntegerType.get(context, width, "unsigned" if dtype.kind == "u" else "signless")
    if dtype.kind == "c":
        return ComplexType.get(context, FloatType.get(context, f"f{dtype.itemsize * 4}"))
    raise PtenError(f"the IR has no element type for dtype {dtype}")


class DenseArrayAttr(Attribute):
    """A flat list of numbers: `array<i32: 1, 2>`."""

    data: bytes
    element_type: Type

    @classmethod
    def of(cls, values: Any, element: Type) -> "DenseArrayAttr":
        return cls.get(element.context, np.array(values, dtype_of(element)).tobytes(), element)

    def to_python(self) -> tuple[Any, ...]:
        return tuple(np.frombuffer(self.data, dtype_of(self.element_type)).tolist())


class DenseElementsAttr(Attribute):
    """A constant tensor. `data` holds every element, or the one that they all equal."""

    data: bytes
    type: ShapedType

    @classmethod
    def of(cls, context: IrContext, array: NDArray[Any]) -> "DenseElementsAttr":
        type_ = TensorType.get(context, array.shape, element_type(context, array.dtype))
        return cls.get(context, array.tobytes(), type_)

    def to_python(self) -> NDArray[Any]:
        flat = np.frombuffer(self.data, dtype_of(self.type.element_type))
        shape = self.type.shape or ()
        return np.broadcast_to(flat.reshape(()), shape) if flat.size == 1 else flat.reshape(shape)
