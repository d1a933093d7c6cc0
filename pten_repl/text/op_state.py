"""An op that is being read."""

from collections.abc import Iterable, Mapping, Sequence, Sized

from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError, counted, shortened
from pten_repl.ir.operation import Block, Region
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.scopes import Name


def check_type_count(operands: Sized, types: Sized) -> None:
    if len(operands) != len(types):
        has = counted(len(operands), "operand")
        raise PtenError(f"the op has {has}, but {counted(len(types), 'operand type')}")


class OpState:
    """The parts of an op, as its syntax gives them. An operand type of None is not checked."""

    def __init__(self, definition: OpDef) -> None:
        self.definition = definition
        self.operands: list[Name] = []
        self.operand_types: list[Type | None] = []
        self.result_types: Sequence[Type] = ()
        self.attributes: dict[str, Attribute] = {}
        self.regions: list[Region] = []
        self.successors: list[Block] = []
        self.properties: Attribute | None = None
        self.infers_results = False

    def add_operands(self, operands: Sequence[Name], types: Sequence[Type | None]) -> None:
        check_type_count(operands, types)
        self.operands += operands
        self.operand_types += types

    def add_attributes(self, entries: Mapping[str, Attribute]) -> None:
        if self.attributes and (twice := self.attributes.keys() & entries.keys()):
            raise PtenError(f"the attribute {min(twice)!r} is given twice")
        self.attributes.update(entries)

    def check(self) -> None:
        """Refuse what a hook has put in the wrong place."""
        parts: tuple[tuple[str, Iterable[object], type], ...] = (
            ("an operand", self.operands, Name),
            ("a type", [*filter(None, self.operand_types), *self.result_types], Type),
            ("an attribute", self.attributes.values(), Attribute),
            ("a region", self.regions, Region),
            ("a successor", self.successors, Block),
        )
        for noun, items, cls in parts:
            for item in items:
                if not isinstance(item, cls):
                    given = shortened(repr(item), 40)
                    raise PtenError(f"a hook of '{self.definition.name}' gave {given} as {noun}")
