"""The builtin attributes that are not arrays of numbers."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pten_repl.ir import floats
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.types import FloatType, IndexType, IntegerType
from pten_repl.ir.uniqued import Attribute, Type

_INTEGER_TYPES = IntegerType, IndexType


class UnitAttr(Attribute):
    """A flag, whose presence is its whole meaning."""

    def to_python(self) -> bool:
        return True


class IntegerAttr(Attribute):
    """An integer of a given type. `true` and `false` are those of `i1`."""

    value: int
    type: IntegerType | IndexType

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        value, type_ = params
        if not isinstance(type_, _INTEGER_TYPES) or not hasattr(value, "__index__"):
            return params
        value, count = int(value), 1 << type_.width
        low = 0 if type_.signedness == "unsigned" else -(count // 2)
        high = max(1, count // 2) if type_.signedness == "signed" else count
        if not low <= value < high:
            raise PtenError(f"the integer is out of range for {type_}")
        if type_.signedness == "signless":  # Bits only: 255 and -1 are the same i8.
            value = value & 1 if type_.width <= 1 else (value - low) % count + low
        return value, type_

    def to_python(self) -> int:
        is_bool = self.type.width == 1 and self.type.signedness == "signless"
        return bool(self.value) if is_bool else self.value


class FloatAttr(Attribute):
    """A float of a given type, held as its bits. A number may be given in their place."""

    bits: bytes
    type: FloatType

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        bits, type_ = params
        if isinstance(type_, FloatType) and hasattr(bits, "__float__"):
            return floats.encode(type_.name, bits), type_
        return params

    def verify(self) -> None:
        too_wide = int.from_bytes(self.bits, "little") >> self.type.width
        if too_wide or len(self.bits) != floats.byte_size(self.type.name):
            raise PtenError(f"these are not the {self.type.width} bits of an {self.type}")

    @property
    def value(self) -> float:
        return floats.decode(self.type.name, self.bits)

    def to_python(self) -> float:
        return self.value


class StringAttr(Attribute):
    """A string. Bytes that are not UTF-8 are held as surrogate escapes."""

    value: str
    type: Type | None = None

    def to_python(self) -> str:
        return self.value


class TypeAttr(Attribute):
    """A type, where an attribute is expected."""

    value: Type

    def to_python(self) -> Type:
        return self.value


class SymbolRefAttr(Attribute):
    """A reference to a symbol: `@f`, or `@outer::@f`."""

    name: str
    nested: tuple[str, ...] = ()

    def to_python(self) -> Any:
        return self if self.nested else self.name


class ArrayAttr(Attribute):
    """A list of attributes."""

    elements: tuple[Attribute, ...]

    def to_python(self) -> tuple[Any, ...]:
        return tuple([element.to_python() for element in self.elements])


class DictionaryAttr(Attribute):
    """Attributes by name, sorted. Ops with equal attributes share one of these."""

    entries: tuple[tuple[str, Attribute], ...] = ()

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        return (tuple(sorted(dict(params[0]).items())),)

    @functools.cached_property
    def mapping(self) -> Mapping[str, Attribute]:
        return dict(self.entries)

    def updated(self, changes: Mapping[str, Attribute | None]) -> "DictionaryAttr":
        """These attributes with `changes` applied; None removes one."""
        merged = {**self.mapping, **changes}
        kept = {name: value for name, value in merged.items() if value is not None}
        return DictionaryAttr.get(self.context, kept)

    def __getitem__(self, name: str) -> Attribute:
        return self.mapping[name]

    def __contains__(self, name: str) -> bool:
        return name in self.mapping

    def __iter__(self) -> Iterator[str]:
        return iter(self.mapping)

    def to_python(self) -> dict[str, Any]:
        return {name: attribute.to_python() for name, attribute in self.entries}


class OpaqueAttr(Attribute):
    """An attribute of an undeclared dialect, kept as the text after the dialect's name.

    `body` starts with `.` or `<`. `aliases` holds what each `#name` or `!name` in it stands for.
    """

    dialect: str
    body: str
    type: Type | None = None
    aliases: tuple[tuple[str, Type | Attribute], ...] = ()


class DistinctAttr(Attribute):
    """An attribute that equals no other. `number` is the label that its text gave it."""

    referenced: Attribute
    number: int
    serial: int

    _serials: ClassVar[Iterator[int]] = itertools.count()

    @classmethod
    def fresh(cls, referenced: Attribute, number: int = 0) -> "DistinctAttr":
        return cls.get(referenced.context, referenced, number, next(cls._serials))


def type_of(attribute: Attribute) -> Type | None:
    """The type that follows an attribute after a colon, if it has one."""
    found = getattr(attribute, "type", None)
    return found if isinstance(found, Type) else None
