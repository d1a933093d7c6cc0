"""The structure of IR: values, operations, blocks and regions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pten_repl.ir import services
from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.locations import FileLineColLoc, Location, UnknownLoc
from pten_repl.ir.source import Source, Span
from pten_repl.ir.uniqued import Attribute, Type

_OP_NAME = re.compile(r'"[^"\n]*"|[\w.$]+|')
_FEW_USERS = 32


class Use(NamedTuple):
    op: Operation
    operand_index: int


class _ManyUsers(Counter["Operation"]):
    """Stands in for a long list of users, from which a removal would cost its whole length."""

    def append(self, op: Operation) -> None:
        self[op] += 1

    def remove(self, op: Operation) -> None:
        self[op] -= 1
        if not self[op]:
            del self[op]


class Value(services.Displayable):
    """An op's result or a block's argument. `name` is what the user called it, without `%`."""

    __slots__ = ("_users", "index", "name", "owner", "type")

    def __init__(
        self, type_: Type, owner: Operation | Block, index: int, name: str | None = None
    ) -> None:
        self.type = type_
        self.owner = owner
        self.index = index
        self.name = name
        self._users: list[Operation] | _ManyUsers = []

    @property
    def op(self) -> Operation | None:
        """The op that defines it; None for a block's argument."""
        return self.owner if isinstance(self.owner, Operation) else None

    @property
    def block(self) -> Block | None:
        return self.owner.parent if isinstance(self.owner, Operation) else self.owner

    @property
    def has_uses(self) -> bool:
        return bool(self._users)

    @property
    def users(self) -> list[Operation]:
        return list(dict.fromkeys(self._users))

    @property
    def uses(self) -> list[Use]:
        return [
            Use(op, index)
            for op in self.users
            for index, operand in enumerate(op.operands)
            if operand is self
        ]

    def replace_all_uses_with(self, other: Value) -> None:
        for op in self.users:
            op.set_operands([other if operand is self else operand for operand in op.operands])

    def _forget(self, user: Operation) -> None:
        if type(self._users) is list and len(self._users) > _FEW_USERS:
            self._users = _ManyUsers(self._users)
        self._users.remove(user)

    def __repr__(self) -> str:
        role = f"result {self.index} of {self.op.name}" if self.op else f"argument {self.index}"
        erased = ", erased" if self.op and self.op.erased else ""
        return f"<{f'%{self.name}, ' if self.name else ''}{role}: {self.type}{erased}>"


class Operation(services.Displayable):
    """One op. The constructor checks nothing: `Builder` and `verify` do.

    `attributes` holds a known op's properties too; `properties` is only for opaque ops. `source`
    and `offset` say where its name was written, which costs less than a location for each op.
    """

    __slots__ = (
        "_location",
        "attributes",
        "definition",
        "erased",
        "next",
        "offset",
        "operands",
        "parent",
        "previous",
        "properties",
        "regions",
        "results",
        "source",
        "successors",
    )

    def __init__(
        self,
        definition: OpDef,
        operands: tuple[Value, ...],
        result_types: Sequence[Type],
        attributes: DictionaryAttr,
        regions: tuple[Region, ...] = (),
        successors: tuple[Block, ...] = (),
        source: Source | None = None,
        offset: int = 0,
    ) -> None:
        self.definition = definition
        self.operands = operands
        self.attributes = attributes
        self.regions = regions
        self.successors = successors
        self.source = source
        self.offset = offset
        self.erased = False
        self.properties: Attribute | None = None
        self.parent: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self._location: Location | None = None
        self.results: tuple[Value, ...]
        if len(result_types) == 1:  # By far the commonest, and twice as fast.
            self.results = (Value(result_types[0], self, 0),)
        else:
            self.results = tuple([Value(t, self, index) for index, t in enumerate(result_types)])
        for operand in operands:
            operand._users.append(self)
        for region in regions:
            region.parent = self

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def context(self) -> IrContext:
        return self.definition.context

    @property
    def result(self) -> Value:
        if len(self.results) != 1:
            raise self.error(f"has {len(self.results)} results", hint="choose from .results")
        return self.results[0]

    @property
    def attrs(self) -> dict[str, Any]:
        """All its attributes as Python values, with defaults filled in."""
        defined = self.definition.python_attributes(self.attributes)
        others = (entry for entry in self.attributes.entries if entry[0] not in defined)
        return defined | {name: attribute.to_python() for name, attribute in others}

    @property
    def has_uses(self) -> bool:
        return any(result._users for result in self.results)

    @property
    def parent_op(self) -> Operation | None:
        return self.parent.parent_op if self.parent else None

    def groups(self) -> dict[str, Sequence[Value]]:
        """Its operands and results, by the names that its definition gives them."""
        definition = self.definition
        groups = definition.split("operand", self.operands, self.attributes)
        groups += definition.split("result", self.results, self.attributes)
        names = [value.name for value in definition.operands + definition.results]
        return dict(zip(names, groups, strict=True))

    @property
    def location(self) -> Location:
        if self._location is not None:
            return self._location
        if self.source is None:
            return UnknownLoc.get(self.context)
        line, column = self.source.position(self.offset)
        return FileLineColLoc.get(self.context, self.source.name, line, column)

    @location.setter
    def location(self, location: Location) -> None:
        self._location = location

    @property
    def where(self) -> Span | str | None:
        """The place that an error about this op should show."""
        if self.source is None:
            return self.location.brief()
        name = _OP_NAME.match(self.source.text, self.offset)
        return Span(self.source, self.offset, name.end() if name else self.offset)

    def error(self, message: str, hint: str | None = None) -> PtenError:
        return PtenError(f"'{self.name}' op {message}", at=self.where, hint=hint)

    def check_alive(self) -> None:
        if self.erased:
            raise PtenError(f"this '{self.name}' op was erased", hint="build it again to use it")

    def set_operands(self, operands: Iterable[Value]) -> None:
        self.check_alive()
        operands = tuple(operands)
        for operand in operands:
            self.context.check_owns(operand.type)
        self.context.edits += 1
        for operand in self.operands:
            operand._forget(self)
        self.operands = operands
        for operand in operands:
            operand._users.append(self)

    def walk(self) -> Iterator[Operation]:
        """This op and all inside it, each before its contents. The op in hand may be erased."""
        yield self
        pending = [_ops_inside(self)]
        while pending:
            for op in pending[-1]:
                yield op
                if op.regions and not op.erased:
                    pending.append(_ops_inside(op))
                    break
            else:
                pending.pop()

    def detach(self) -> None:
        """Take the op out of its block, to insert it elsewhere."""
        if (block := self.parent) is None:
            return
        self.context.edits += 1
        if self.previous:
            self.previous.next = self.next
        else:
            block.first = self.next
        if self.next:
            self.next.previous = self.previous
        else:
            block.last = self.previous
        self.parent = self.previous = self.next = None

    def erase(self) -> None:
        self.check_alive()
        for result in self.results:
            if result._users:
                raise self.error(f"cannot be erased while '{result.users[0].name}' uses it")
        self.detach()
        for op in list(self.walk()) if self.regions else (self,):
            for operand in op.operands:
                operand._forget(op)
            op.operands, op.erased = (), True

    def text(self, generic: bool = False, locations: bool = False) -> str:
        self.check_alive()
        return services.to_text(self, generic=generic, locations=locations)

    def __repr__(self) -> str:
        return f"<'{self.name}' op, erased>" if self.erased else self.text()


class Block:
    """Arguments, and a doubly linked list of ops. `name` is its label, without `^`."""

    __slots__ = ("argument_locations", "arguments", "first", "last", "name", "parent")

    def __init__(self, argument_types: Iterable[Type] = (), name: str | None = None) -> None:
        self.arguments = [Value(type_, self, index) for index, type_ in enumerate(argument_types)]
        self.argument_locations: dict[int, Location] | None = None
        self.name = name
        self.parent: Region | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None

    @property
    def parent_op(self) -> Operation | None:
        return self.parent.parent if self.parent else None

    @property
    def ops(self) -> list[Operation]:
        """Its ops as they are now; the block may be edited while this is read."""
        ops, op = [], self.first
        while op is not None:
            ops.append(op)
            op = op.next
        return ops

    def add_argument(self, type_: Type, name: str | None = None) -> Value:
        self.arguments.append(Value(type_, self, len(self.arguments), name))
        return self.arguments[-1]

    def append(self, op: Operation) -> None:
        if op.parent is not None or op.erased:
            op.check_alive()
            op.detach()
        op.definition.context.edits += 1
        op.parent = self
        op.previous = last = self.last
        if last is None:
            self.first = op
        else:
            last.next = op
        self.last = op

    def insert_before(self, anchor: Operation, op: Operation) -> None:
        op.check_alive()
        anchor.check_alive()
        if anchor.parent is not self or anchor is op:
            raise anchor.error("is not another op of this block")
        op.detach()
        op.context.edits += 1
        op.parent, op.previous, op.next = self, anchor.previous, anchor
        if anchor.previous is None:
            self.first = op
        else:
            anchor.previous.next = op
        anchor.previous = op


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self.parent: Operation | None = None
        self.blocks: list[Block] = []
        for block in blocks:
            self.append(block)

    def append(self, block: Block) -> Block:
        block.parent = self
        self.blocks.append(block)
        return block


def _ops_inside(op: Operation) -> Iterator[Operation]:
    for region in op.regions:
        for block in region.blocks:
            for inner in block.ops:
                if not inner.erased:
                    yield inner
