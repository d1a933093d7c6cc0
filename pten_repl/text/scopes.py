"""The names of values and blocks while text is being read."""

import re
from typing import NamedTuple

from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.locations import Location
from pten_repl.ir.operation import Block, Value
from pten_repl.ir.uniqued import Type
from pten_repl.text.scanner import Scanner

_NEARBY = 20_000


class Name:
    """`%x` or `%x#1`, where the text uses or defines it."""

    __slots__ = ("start", "text")

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.start = start


class Argument(NamedTuple):
    """An argument of a region's first block, named ahead of the region."""

    name: Name
    type: Type
    location: Location | None = None


class ValueScope:
    """As in MLIR, a name lasts until the end of its region, and no inner name may hide it."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.values: dict[str, Value] = {}
        """By name, with its `%`. The first of a group of results has no `#0`."""
        self.awaited: dict[str, tuple[Value, Name]] = {}
        """A stand-in for each value that was used before its definition."""
        self._arrived: dict[Value, Value] = {}

    def forget_since(self, count: int) -> None:
        for _ in range(len(self.values) - count):
            self.values.popitem()

    def use(self, name: Name, type_: Type | None) -> Value:
        key = name.text.removesuffix("#0")
        value = self.values.get(key)
        if value is None:
            if type_ is None or key.partition("#")[0] in self.values:
                raise self._undefined(name)
            value = self.awaited.setdefault(key, (Value(type_, Block(), 0), name))[0]
        if type_ is not None and value.type is not type_:
            raise self._mismatch(name, type_, value)
        return value

    def define(self, key: str, value: Value, start: int) -> None:
        if (first := self.values.setdefault(key, value)) is not value:
            error = self.scanner.error(f"{key} is defined twice", start, "give it another name")
            if first.op and first.op.where:
                error.notes.append(f"the first is at {first.op.where}")
            raise error
        if key in self.awaited:
            stand_in, name = self.awaited.pop(key)
            if stand_in.type is not value.type:
                raise self._mismatch(name, stand_in.type, value)
            self._arrived[stand_in] = value

    def finish(self) -> None:
        """Put each value in the place of its stand-in."""
        for _, name in self.awaited.values():
            raise self._undefined(name)
        arrived = self._arrived
        for op in dict.fromkeys(user for stand_in in arrived for user in stand_in.users):
            op.set_operands([arrived.get(operand, operand) for operand in op.operands])

    def _mismatch(self, name: Name, wanted: Type, value: Value) -> PtenError:
        message = f"{name.text} has type '{value.type}', but is used here as '{wanted}'"
        error = self.scanner.error(message, name.start)
        if value.op and value.op.where:
            error.notes.append(f"it is defined at {value.op.where}")
        return error

    def _undefined(self, name: Name) -> PtenError:
        group, _, number = name.text.partition("#")
        if number and group in self.values:
            return self.scanner.error(f"{group} has no result #{number}", name.start)
        before = self.scanner.text[max(0, name.start - _NEARBY) : name.start]
        nearby = set(re.findall(r"%[\w$.-]+", before)) - {name.text}
        hint = did_you_mean(name.text, nearby, "a value is visible only inside its own region")
        return self.scanner.error(f"{name.text} is not defined", name.start, hint)


class BlockScope:
    """The labels of one region."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.blocks: dict[str, Block] = {}
        self.awaited: dict[str, int] = {}

    def use(self, name: Name) -> Block:
        if name.text not in self.blocks:
            self.blocks[name.text] = Block(name=name.text[1:])
            self.awaited[name.text] = name.start
        return self.blocks[name.text]

    def define(self, name: Name) -> Block:
        if name.text in self.blocks and name.text not in self.awaited:
            raise self.scanner.error(f"the block {name.text} is defined twice", name.start)
        block = self.use(name)
        del self.awaited[name.text]
        return block

    def finish(self) -> None:
        for label, start in self.awaited.items():
            hint = did_you_mean(label, self.blocks.keys() - self.awaited.keys())
            raise self.scanner.error(f"this region has no block {label}", start, hint)
