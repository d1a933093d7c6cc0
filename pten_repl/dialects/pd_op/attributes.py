"""The kinds of attribute that Paddle's ops have, as annotations.

An op takes a number of any width, since versions of Paddle disagree on widths. The annotation says
which one Paddle 3.3 wants in a file: a plain `int` or `float` has 32 bits there.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias

from pten_repl.define.constraints import array_of, attribute_constraint
from pten_repl.ir.attributes import FloatAttr, IntegerAttr, StringAttr
from pten_repl.ir.constraints import AttributeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.uniqued import Attribute
from pten_repl.tensors.dtypes import DTYPES, as_dtype

_INT, _FLOAT = attribute_constraint(int), attribute_constraint(float)


def _wrap_number(context: IrContext, value: Any) -> Attribute:
    is_whole = hasattr(value, "__index__")
    return to_attribute(context, value, _INT if is_whole else _FLOAT)


def _wrap_dtype(context: IrContext, value: Any) -> Attribute:
    return StringAttr.get(context, as_dtype(value).name)


def _kind(kind: str, base: AttributeConstraint) -> AttributeConstraint:
    return AttributeConstraint(base.summary, base.accepts, kind, wrap=base.wrap)


_NUMBER = AttributeConstraint(
    "a number", lambda given: isinstance(given, IntegerAttr | FloatAttr), wrap=_wrap_number
)
_DTYPE = AttributeConstraint(
    "the name of a dtype",
    lambda given: isinstance(given, StringAttr) and given.value in DTYPES,
    wrap=_wrap_dtype,
)

Long: TypeAlias = Annotated[int, _kind("i64", _INT)]
Double: TypeAlias = Annotated[float, _kind("f64", _FLOAT)]
Ints: TypeAlias = Annotated[Sequence[int], _kind("i32[]", array_of(_INT))]
Longs: TypeAlias = Annotated[Sequence[int], _kind("i64[]", array_of(_INT))]
Floats: TypeAlias = Annotated[Sequence[float], _kind("f32[]", array_of(_FLOAT))]
Doubles: TypeAlias = Annotated[Sequence[float], _kind("f64[]", array_of(_FLOAT))]
Shape: TypeAlias = Annotated[Sequence[int], _kind("intarray", array_of(_INT))]
Number: TypeAlias = Annotated[float, _kind("scalar", _NUMBER)]
Numbers: TypeAlias = Annotated[Sequence[float], _kind("scalar[]", array_of(_NUMBER))]
Filling: TypeAlias = Annotated[float, _kind("f64", _NUMBER)]
DTypeName: TypeAlias = Annotated[str, _kind("dtype", _DTYPE)]
Place: TypeAlias = Annotated[str, _kind("place", attribute_constraint(str))]
Layout: TypeAlias = Literal[
    "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL", "NLC", "NCW", "NWC", "NC", "AnyLayout"
]
PaddingAlgorithm: TypeAlias = Literal["EXPLICIT", "SAME", "VALID"]

_PLAIN = {attribute_constraint(bool): "bool", _INT: "i32", _FLOAT: "f32"}


def pir_kind(constraint: AttributeConstraint) -> str:
    """How a file holds the attribute.

    One of bool, i32, i64, f32, f64, str, dtype, place, intarray and scalar (a number that keeps
    its own type), or one of those and `[]` for an array of them.
    """
    return constraint.key if isinstance(constraint.key, str) else _PLAIN.get(constraint, "str")


def channels_last(layout: str) -> bool:
    return layout.endswith("C")
