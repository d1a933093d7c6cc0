"""The builtin types."""

import math
from typing import ClassVar, Literal

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.floats import FLOAT_WIDTHS
from pten_repl.ir.uniqued import Attribute, Type

DYNAMIC = -1
MAX_INTEGER_WIDTH = (1 << 24) - 1


class IntegerType(Type):
    """An integer of any width: `i32`, `si8`, `ui64`."""

    width: int
    signedness: Literal["signless", "signed", "unsigned"] = "signless"

    def verify(self) -> None:
        if not 0 <= self.width <= MAX_INTEGER_WIDTH:
            raise PtenError(f"an integer type has 0 to {MAX_INTEGER_WIDTH} bits, not {self.width}")


class IndexType(Type):
    """An integer as wide as an address."""

    width: ClassVar[int] = 64
    signedness: ClassVar[str] = "signless"


class FloatType(Type):
    """A floating-point type, by its keyword: `f32`, `bf16`, `f8E5M2`."""

    name: str

    @property
    def width(self) -> int:
        return FLOAT_WIDTHS[self.name]

    def verify(self) -> None:
        if self.name not in FLOAT_WIDTHS:
            hint = f"the float types are {', '.join(FLOAT_WIDTHS)}"
            raise PtenError(f"there is no float type {self.name!r}", hint=hint)


class NoneType(Type):
    """The type of no value."""


class ComplexType(Type):
    """A complex number."""

    element_type: Type

    def verify(self) -> None:
        if not isinstance(self.element_type, IntegerType | FloatType):
            raise PtenError(f"a complex number cannot be made of {self.element_type}")


class TupleType(Type):
    """A fixed list of values of any types."""

    types: tuple[Type, ...]


class FunctionType(Type):
    """What a function takes and returns."""

    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


class ShapedType(Type):
    """The base of tensors, vectors and memrefs. `shape` is None where the rank is unknown."""

    shape: tuple[int, ...] | None
    element_type: Type

    @property
    def element_count(self) -> int | None:
        """None unless the shape is static."""
        return None if self.shape is None or DYNAMIC in self.shape else math.prod(self.shape)

    def with_element_type(self, element_type: Type) -> "ShapedType":
        return self.get(self.context, self.shape, element_type, *self.params[2:])

    def verify(self) -> None:
        if self.shape and min(self.shape) < DYNAMIC:
            raise PtenError(f"a dim cannot be {min(self.shape)}", hint="an unknown dim is -1")
        if isinstance(self.element_type, FunctionType | NoneType | TupleType | TensorType):
            raise PtenError(f"{self.element_type} cannot be the type of an element")


class TensorType(ShapedType):
    """A tensor: `tensor<2x?xf32>`, or `tensor<*xf32>` where the rank is unknown."""

    encoding: Attribute | None = None

    def verify(self) -> None:
        super().verify()
        if self.shape is None and self.encoding is not None:
            raise PtenError("a tensor of unknown rank cannot have an encoding")


class VectorType(ShapedType):
    """A vector: `vector<4x[8]xf32>`. `scalable` lists the axes that stand in brackets."""

    scalable: tuple[int, ...] = ()

    def verify(self) -> None:
        super().verify()
        if self.shape is None or min(self.shape, default=1) < 1:
            raise PtenError("each dim of a vector must be a positive number")
        if isinstance(self.element_type, ShapedType | ComplexType):
            raise PtenError(f"{self.element_type} cannot be the type of a vector's element")
        if list(self.scalable) != [a for a in range(len(self.shape)) if a in self.scalable]:
            raise PtenError(f"the scalable axes {self.scalable} must be axes of it, in order")


class OpaqueType(Type):
    """A type of an undeclared dialect, kept as the text after the dialect's name.

    `body` starts with `.` or `<`. `aliases` holds what each `#name` or `!name` in it stands for.
    """

    dialect: str
    body: str
    aliases: tuple[tuple[str, Type | Attribute], ...] = ()


def element_type_of(type_: Type) -> Type:
    return type_.element_type if isinstance(type_, ShapedType) else type_


def shapes_agree(a: tuple[int, ...] | None, b: tuple[int, ...] | None) -> bool:
    """Whether one shape could be both, given that either may be partly unknown."""
    if a is None or b is None or a == b:
        return True
    return len(a) == len(b) and all(x == y or DYNAMIC in (x, y) for x, y in zip(a, b, strict=True))
