"""Python values as the attributes that an ODS constraint wants."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from pten_repl.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, SymbolRefAttr, UnitAttr
from pten_repl.ir.constraints import AttributeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.elements import DenseArrayAttr, DenseElementsAttr, ElementsAttr, dtype_of
from pten_repl.ir.enums import Enumeration
from pten_repl.ir.types import FloatType, IndexType, IntegerType, TensorType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.ods.cpp.classes import DENSE_ARRAYS

Wrap = Callable[[IrContext, Any], Attribute]

_SEQUENCES = list, tuple, range, np.ndarray
_ELEMENTS = ("i64", "i32", "index", "i16", "i8", "i1", "f64", "f32", "f16", "bf16")


def wrapper(
    plain: AttributeConstraint, storage: str, element: AttributeConstraint | None
) -> Wrap | None:
    """`storage` is the attribute's C++ class, and `element` constrains an array's elements."""
    cls, value_type = plain.cls, plain.value_type
    make: Wrap
    if cls is IntegerAttr and value_type:
        make = lambda c, value: IntegerAttr.get(c, operator.index(value), value_type(c))  # noqa: E731
    elif cls is FloatAttr and value_type:
        make = lambda c, value: FloatAttr.get(c, _real(value), value_type(c))  # noqa: E731
    elif cls is SymbolRefAttr:
        make = lambda c, name: SymbolRefAttr.get(c, name.removeprefix("@"))  # noqa: E731
    elif cls is UnitAttr:
        make = _unit
    elif cls is ArrayAttr and element:
        make = lambda c, items: ArrayAttr.get(  # noqa: E731
            c, [to_attribute(c, item, element) for item in _sequence(items)]
        )
    elif storage in DENSE_ARRAYS:
        make = lambda c, items: _dense_array(_sequence(items), _scalar(c, DENSE_ARRAYS[storage]))  # noqa: E731
    elif cls and issubclass(cls, ElementsAttr):
        make = lambda c, items: _elements(c, items, plain)  # noqa: E731
    elif cls and cls.dialect_name != "builtin":
        make = lambda c, value: _instance(c, cls, value)  # noqa: E731
    else:
        return None

    def wrap(context: IrContext, value: Any) -> Attribute:
        try:
            return make(context, value)
        except (TypeError, ValueError, AttributeError, OverflowError):
            raise PtenError(f"expected {plain.summary}, but got {shortened(repr(value))}") from None

    return wrap


def _real(value: Any) -> Any:
    if not isinstance(value, int | float | np.number):
        raise TypeError
    return value


def _sequence(value: Any) -> Any:
    if not isinstance(value, _SEQUENCES):
        raise TypeError
    return value


def _unit(context: IrContext, value: Any) -> Attribute:
    if not value:
        raise PtenError("a flag cannot be false", hint="leave it out")
    return UnitAttr.get(context)


def _scalar(context: IrContext, name: str) -> Type:
    if name == "index":
        return IndexType.get(context)
    return (
        IntegerType.get(context, int(name[1:])) if name[0] == "i" else FloatType.get(context, name)
    )


def _converted(values: Any, element: Type) -> Any:
    """`values` as an array of `element`, unless that would change an integer."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise TypeError
    array = given.astype(dtype_of(element))
    if given.size and not isinstance(element, FloatType):  # noqa: SIM102
        if given.dtype.kind == "f" or not np.array_equal(given, array):
            raise ValueError
    return array


def _dense_array(values: Any, element: Type) -> Attribute:
    if (array := _converted(values, element)).ndim != 1:
        raise ValueError
    return DenseArrayAttr.of(array, element)


def _elements(context: IrContext, values: Any, constraint: AttributeConstraint) -> Attribute:
    """The first constant of these values that the constraint accepts."""
    natural = DenseElementsAttr.of(context, np.asarray(values))
    if constraint.accepts(natural):
        return natural
    for element in (_scalar(context, name) for name in _ELEMENTS):
        try:
            array = _converted(values, element)
        except ValueError:
            continue
        type_ = TensorType.get(context, array.shape, element)
        if constraint.accepts(dense := DenseElementsAttr.get(context, array.tobytes(), type_)):
            return dense
    return natural


def _instance(context: IrContext, cls: type[Attribute], value: Any) -> Attribute:
    if isinstance(value, dict):
        return cls(context=context, **value)
    if len(cls.parameters) != 1:
        return cls(*_sequence(value), context=context)
    if isinstance(enum := cls.parameters[0].kind, Enumeration):
        value = enum.value_of(value) if isinstance(value, str) else value or 0
    return cls.get(context, value)
