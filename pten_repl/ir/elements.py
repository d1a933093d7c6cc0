"""Attributes that hold arrays of numbers, and the NumPy dtypes of element types."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.ir import floats
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError, counted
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


def item_size(element: Type) -> int:
    """The bytes that hold one element."""
    match element:
        case FloatType():
            return floats.byte_size(element.name)
        case IntegerType() | IndexType():
            return max(1, (element.width + 7) // 8)
        case ComplexType():
            return 2 * item_size(element.element_type)
    raise PtenError(f"the elements must be numbers, not {element}")


def is_numeric(element: Type) -> bool:
    return isinstance(element, FloatType | IntegerType | IndexType | ComplexType)


def pack_integers(values: Iterable[int], element: IntegerType | IndexType) -> bytes:
    """The low bits of each value, little-endian."""
    size, mask = item_size(element), (1 << element.width) - 1
    return b"".join([(value & mask).to_bytes(size, "little") for value in values])


def unpack(data: bytes, element: Type) -> NDArray[Any]:
    """The elements in `data`. Those without a dtype come in a wider one, or as Python's ints."""
    if (dtype := dtype_of(element)) is not None:
        return np.frombuffer(data, dtype)
    size = item_size(element)
    items = [data[start : start + size] for start in range(0, len(data), size)]
    match element:
        case FloatType():
            return np.array([floats.decode(element.name, item) for item in items], np.float64)
        case IntegerType():
            sign = 0 if element.signedness == "unsigned" else (1 << element.width) >> 1
            values = [(int.from_bytes(item, "little") ^ sign) - sign for item in items]
            return np.array(values, np.int64 if element.width < 64 else object)
    assert isinstance(element, ComplexType)
    return unpack(data, element.element_type).astype(np.float64).view(np.complex128)


class DenseArrayAttr(Attribute):
    """A flat list of numbers: `array<i32: 1, 2>`."""

    data: bytes
    element_type: Type

    @classmethod
    def of(cls, values: Any, element: Type) -> "DenseArrayAttr":
        return cls.get(element.context, np.array(values, dtype_of(element)).tobytes(), element)

    def verify(self) -> None:
        if len(self.data) % item_size(self.element_type):
            raise PtenError(f"{len(self.data)} bytes are no whole number of {self.element_type}")

    def to_python(self) -> tuple[Any, ...]:
        return tuple(unpack(self.data, self.element_type).tolist())


class ElementsAttr(Attribute):
    """The base of constant tensors, each of which has a shaped `type`."""


def _static_count(type_: ShapedType) -> int:
    if type_.element_count is None:
        raise PtenError(f"a constant needs a static shape, which {type_} lacks")
    return type_.element_count


def _shaped(flat: NDArray[Any], type_: ShapedType) -> NDArray[Any]:
    shape = type_.shape or ()
    try:
        return np.broadcast_to(flat.reshape(()), shape) if flat.size == 1 else flat.reshape(shape)
    except ValueError:
        raise PtenError(f"NumPy cannot hold an array of the shape of {type_}") from None


class DenseElementsAttr(ElementsAttr):
    """A constant tensor. `data` holds every element, or the one that they all equal."""

    data: bytes
    type: ShapedType

    @classmethod
    def of(cls, context: IrContext, array: NDArray[Any]) -> "DenseElementsAttr":
        type_ = TensorType.get(context, array.shape, element_type(context, array.dtype))
        return cls.get(context, array.tobytes(), type_)

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        data, type_ = params
        if isinstance(data, bytes) and isinstance(type_, ShapedType):
            count, first = _static_count(type_), data[: item_size(type_.element_type)]
            is_whole = len(data) == count * len(first) and data.endswith(first)
            if is_whole and data.startswith(memoryview(data)[len(first) :]):
                return first, type_
        return params

    def verify(self) -> None:
        size, count = item_size(self.type.element_type), _static_count(self.type)
        if len(self.data) not in (size, size * count):
            raise PtenError(
                f"{self.type} takes {counted(size * count, 'byte')}, or {size} for a splat, "
                f"but the data has {len(self.data):,}"
            )

    @property
    def is_splat(self) -> bool:
        return len(self.data) == item_size(self.type.element_type)

    def to_python(self) -> NDArray[Any]:
        return _shaped(unpack(self.data, self.type.element_type), self.type)


class DenseStringElementsAttr(ElementsAttr):
    """A constant tensor of strings. `values` holds them all, or the one that they all equal."""

    values: tuple[str, ...]
    type: ShapedType

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        values, type_ = params
        is_whole = isinstance(type_, ShapedType) and len(values) == type_.element_count
        return values[:1] if is_whole and len(set(values)) == 1 else values, type_

    def verify(self) -> None:
        if len(self.values) not in (1, _static_count(self.type)):
            raise PtenError(f"{counted(len(self.values), 'string')} cannot fill {self.type}")

    def to_python(self) -> NDArray[Any]:
        return _shaped(np.array(self.values, object), self.type)


class DenseResourceElementsAttr(ElementsAttr):
    """A constant tensor whose bytes stand at the end of the file. `data` is None if they do not."""

    name: str
    type: ShapedType
    data: bytes | None = None
    alignment: int = 1

    def to_python(self) -> NDArray[Any]:
        wanted = _static_count(self.type) * item_size(self.type.element_type)
        if self.data is None or len(self.data) != wanted:
            raise PtenError(
                f"the text does not hold the {wanted:,} bytes of dense_resource<{self.name}>",
                hint="print the module again without eliding its constants or resources",
            )
        return _shaped(unpack(self.data, self.type.element_type), self.type)


class SparseElementsAttr(ElementsAttr):
    """A constant tensor that is zero but for `values` at `indices`."""

    indices: DenseElementsAttr
    values: DenseElementsAttr | DenseStringElementsAttr
    type: ShapedType

    def verify(self) -> None:
        _static_count(self.type)
        shape, given = self.type.shape or (), self.indices.type.shape
        count = self.values.type.element_count
        fits = given == (count, len(shape)) or (len(shape) == 1 and given == (count,))
        if not fits or self.values.type.shape != (count,):
            raise PtenError(f"a sparse {self.type} needs {len(shape)} indices for each value")
        if ((self._positions() < 0) | (self._positions() >= shape)).any():
            raise PtenError(f"a sparse index lies outside {self.type}")

    def _positions(self) -> NDArray[Any]:
        rank = len(self.type.shape or ())
        return self.indices.to_python().reshape(_static_count(self.values.type), rank)

    def to_python(self) -> NDArray[Any]:
        values = self.values.to_python()
        try:
            dense = np.zeros(self.type.shape or (), values.dtype)
        except (MemoryError, ValueError):
            raise PtenError(f"there is not enough memory for {self.type}") from None
        dense.flat[self._positions() @ np.array(dense.strides, int) // dense.itemsize] = values
        return dense
