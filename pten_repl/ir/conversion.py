"""Python values as attributes."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from pten_repl.ir.attributes import (
    ArrayAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    TypeAttr,
)
from pten_repl.ir.constraints import AttributeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError, kind_of
from pten_repl.ir.elements import DenseElementsAttr, element_type
from pten_repl.ir.types import FloatType, IntegerType
from pten_repl.ir.uniqued import Attribute, Type


def to_attribute(
    context: IrContext, value: Any, constraint: AttributeConstraint | None = None
) -> Attribute:
    """The attribute for `value`: the one that `constraint` wants, or else the natural one."""
    if isinstance(value, Attribute):
        context.check_owns(value)
        return value
    if constraint and constraint.enum and isinstance(value, str):
        value = constraint.enum.value_of(value)
    if constraint and constraint.wrap:
        wrapped = constraint.wrap(context, value)
        if constraint.cls in (IntegerAttr, FloatAttr) and isinstance(value, numbers.Real):
            _check_holds(wrapped, value)
        return wrapped
    match value:
        case np.bool_() | np.integer():
            return IntegerAttr.get(context, int(value), element_type(context, value.dtype))
        case np.floating():
            return FloatAttr.get(context, value, element_type(context, value.dtype))
        case bool():
            return IntegerAttr.get(context, value, IntegerType.get(context, 1))
        case int():
            signedness = "unsigned" if value >= 1 << 63 else "signless"
            return IntegerAttr.get(context, value, IntegerType.get(context, 64, signedness))
        case float():
            return FloatAttr.get(context, value, FloatType.get(context, "f64"))
        case str():
            return StringAttr.get(context, value)
        case Type():
            return TypeAttr.get(context, value)
        case np.ndarray():
            return DenseElementsAttr.of(context, value)
        case list() | tuple() | range():
            return ArrayAttr.get(context, [to_attribute(context, item) for item in value])
        case Mapping():
            entries = {name: to_attribute(context, item) for name, item in value.items()}
            return DictionaryAttr.get(context, entries)
    raise PtenError(
        f"{kind_of(value)} cannot be an attribute",
        hint="use a number, a string, a type, an array, or a list or dict of these",
    )


def _check_holds(attribute: Any, value: Any) -> None:
    """MLIR's text lets a number wrap round or overflow, but a Python value means itself."""
    held = attribute.to_python()
    overflowed = isinstance(attribute, FloatAttr) and math.isinf(held) and held != value
    if overflowed or (isinstance(attribute, IntegerAttr) and held != value):
        raise PtenError(f"{attribute.type} cannot hold the value {value}")
