"""Ops that have a name, and finding them by it."""

from pten_repl.ir.attributes import StringAttr, SymbolRefAttr
from pten_repl.ir.operation import Operation


def symbol_name(op: Operation) -> str | None:
    name = op.attributes.mapping.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


class SymbolTables:
    """Looks symbols up, reading each table once. Make a new one after editing the IR."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}

    def table(self, owner: Operation) -> dict[str, Operation]:
        """The symbols directly inside `owner`."""
        if owner not in self._tables:
            table: dict[str, Operation] = {}
            blocks = [block for region in owner.regions for block in region.blocks]
            for op in (op for block in blocks for op in block.ops):
                if (name := symbol_name(op)) is not None and table.setdefault(name, op) is not op:
                    error = op.error(f"redefines the symbol @{name}", "give it another name")
                    error.notes.append(f"the first is at {table[name].where or 'an unknown place'}")
                    raise error
            self._tables[owner] = table
        return self._tables[owner]

    def visible_from(self, op: Operation) -> dict[str, Operation]:
        """The table of the nearest op around `op` that has one."""
        owner = op.parent_op
        while owner and not owner.definition.has_trait("SymbolTable"):
            owner = owner.parent_op
        return self.table(owner) if owner else {}

    def lookup(self, op: Operation, symbol: SymbolRefAttr | str) -> Operation | None:
        root, *nested = [symbol] if isinstance(symbol, str) else [symbol.name, *symbol.nested]
        found = self.visible_from(op).get(root)
        for name in nested:
            found = found and self.table(found).get(name)
        return found
