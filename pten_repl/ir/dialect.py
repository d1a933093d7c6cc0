"""A named family of ops, types and attributes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.services import Displayable

if TYPE_CHECKING:
    from pten_repl.ir.abstract import Abstract
    from pten_repl.ir.context import IrContext
    from pten_repl.ir.definitions import OpDef
    from pten_repl.ir.rules import Rule
    from pten_repl.ir.source import Span
    from pten_repl.ir.uniqued import Attribute, Type, Uniqued

T = TypeVar("T")


@dataclass
class Declaration:
    """A whole dialect, built aside. `IrContext.declare` swaps it in."""

    name: str
    ops: list[OpDef] = field(default_factory=list)
    classes: list[type[Uniqued]] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    summary: str = ""
    description: str = ""
    origin: str = "built in"
    """The cell or file that it came from."""
    is_open: bool = False
    """True if the dialect has more ops than are declared here; the others are opaque."""
    spans: dict[str, Span] = field(default_factory=dict)
    """Where each definition was written, by its full name; at its format, if it has one."""


class Dialect(Displayable):
    """One generation of a dialect in one context. Its tables are keyed by mnemonic."""

    def __init__(self, context: IrContext, declaration: Declaration, generation: int) -> None:
        self.context = context
        self.name = declaration.name
        self.summary = declaration.summary
        self.description = declaration.description
        self.origin = declaration.origin
        self.is_open = declaration.is_open
        self.generation = generation
        self.is_current = True
        self.ops: dict[str, OpDef] = {}
        self.types: dict[str, type[Type]] = {}
        self.attributes: dict[str, type[Attribute]] = {}
        self.abstracts: list[Abstract] = []

    def find_op(self, mnemonic: str) -> OpDef:
        return self._find("op", self.ops, mnemonic)

    def find_type(self, mnemonic: str) -> type[Type]:
        return self._find("type", self.types, mnemonic)

    def find_attribute(self, mnemonic: str) -> type[Attribute]:
        return self._find("attribute", self.attributes, mnemonic)

    def _find(self, noun: str, table: Mapping[str, T], mnemonic: str) -> T:
        if mnemonic in table:
            return table[mnemonic]
        hint = did_you_mean(mnemonic, table, f"list them with %pten doc {self.name}")
        raise PtenError(f"dialect {self.name!r} has no {noun} {mnemonic!r}", hint=hint)

    def __repr__(self) -> str:
        return f"<Dialect {self.name}, generation {self.generation}, {len(self.ops)} ops>"
