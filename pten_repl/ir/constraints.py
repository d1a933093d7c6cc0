"""What an op asks of one operand, result or attribute."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pten_repl.ir.enums import Enumeration

if TYPE_CHECKING:
    from pten_repl.ir.context import IrContext
    from pten_repl.ir.uniqued import Attribute, Type


@dataclass(frozen=True)
class Constraint:
    """Two are equal when their summaries and keys are, so `key` must tell predicates apart."""

    summary: str
    accepts: Callable[[Any], bool] = field(compare=False)
    key: Hashable = None
    unchecked: tuple[str, ...] = ()
    """The parts of its predicate that are C++ beyond our evaluator."""


@dataclass(frozen=True)
class TypeConstraint(Constraint):
    build: Callable[[IrContext], Type] | None = field(default=None, compare=False)
    """Makes the type, where only one is accepted; text then leaves the type out."""
    cls: type[Type] | None = None
    """The one class that it accepts, if known; formats then leave out the class's name."""


@dataclass(frozen=True)
class AttributeConstraint(Constraint):
    wrap: Callable[[IrContext, Any], Attribute] | None = field(default=None, compare=False)
    """Makes the attribute from a Python value, where `to_attribute` would choose another."""
    cls: type[Attribute] | None = None
    """The one class that it accepts, if known; formats then leave out the class's name."""
    value_type: Callable[[IrContext], Type] | None = field(default=None, compare=False)
    """Makes the attribute's type, where only one is accepted; formats then leave it out."""
    enum: Enumeration | None = None
    """Set where the attribute is an integer that stands for a case of this enumeration."""
    is_symbol_name: bool = False
    """True for a string that formats write as `@name`."""

    def to_python(self, attribute: Attribute) -> Any:
        value = attribute.to_python()
        return self.enum.spelling_of(value) if self.enum and isinstance(value, int) else value


ANY_TYPE = TypeConstraint("any type", lambda _: True)
ANY_ATTRIBUTE = AttributeConstraint("any attribute", lambda _: True)
