"""`storage`: which types and attributes are alive, who holds them, and what sharing saves."""

import re
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pten_repl.define.spec import DialectSpec
from pten_repl.ir.abstract import Abstract
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.diagnostics import PtenError, kind_of
from pten_repl.ir.dialect import Dialect
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.services import Displayable
from pten_repl.ir.storage import StorageBase
from pten_repl.ir.uniqued import Uniqued, handles_in
from pten_repl.text.parsing import parse_attribute
from pten_repl.text.printing import value_names


class Instance(NamedTuple):
    """`uses` counts its holders: values, ops and other instances."""

    handle: Uniqued
    requests: int
    uses: int
    bytes: int

    @property
    def saved(self) -> int:
        """The bytes of the copies that would exist if each request or use had its own."""
        return self.bytes * max(0, self.requests - 1, self.uses - 1)


class User(NamedTuple):
    """`holder` is a value of that type, an op with that attribute, or an instance made of it."""

    holder: Value | Operation | Uniqued
    role: str
    op: Operation | None = None
    program: Program | None = None


@dataclass(frozen=True)
class StorageRow:
    """One definition. `requests` includes those for instances that are gone."""

    dialect: str
    name: str
    kind: str
    type_id: int
    parametric: bool
    is_current: bool
    live: int
    requests: int
    saved: int
    instances: tuple[Instance, ...]


@dataclass(frozen=True)
class StorageReport(Displayable):
    rows: tuple[StorageRow, ...]


@dataclass(frozen=True)
class StorageDetail(Displayable):
    """One instance, from its handle down to its dialect, with all who use it."""

    handle: Uniqued
    storage: StorageBase
    abstract: Abstract
    dialect: Dialect
    key: Hashable
    instance: Instance
    users: tuple[User, ...]


@dataclass(frozen=True)
class SharingReport(Displayable):
    """What one op or program holds. `uses` counts only the uses inside it."""

    subject: str
    instances: tuple[Instance, ...]
    users: dict[Uniqued, list[User]]


def storage(
    thing: Any = None, *, context: IrContext | None = None
) -> StorageReport | StorageDetail | SharingReport:
    """All storages; those of a dialect, a class, an op or a program; or one type or attribute.

    A string is a dialect's name, the text of a type or an attribute, or else a string attribute.
    A number or a list means its attribute, and a value means its type.
    """
    context = context or getattr(thing, "context", thing)
    context = context if isinstance(context, IrContext) else current_context()
    if isinstance(thing, str):
        thing = context.find_dialect(thing) or _parsed(thing, context)
    elif isinstance(thing, DialectSpec):
        thing = context.dialect(thing.name)
    elif isinstance(thing, int | float | list | tuple):
        thing = to_attribute(context, thing)
    if not isinstance(thing, Uniqued | type) and isinstance(getattr(thing, "value", None), Value):
        thing = thing.value
    match thing:
        case None | IrContext():
            context.find_dialect("builtin")
            return _report(context, list(context.abstracts.values()))
        case Dialect():
            every = context.abstracts.values()
            return _report(context, [each for each in every if each.dialect.name == thing.name])
        case type() if issubclass(thing, Uniqued):
            return _report(context, [Abstract.lookup(thing.type_id, context)])
        case Uniqued():
            return _detail(thing)
        case Value():
            return _detail(thing.type)
        case Operation():
            return _sharing(thing.name, Program.around(thing), thing.walk())
        case Program():
            return _sharing(thing.name, thing, thing.walk())
    raise PtenError(
        f"{kind_of(thing)} has no uniqued storage",
        hint="give a type, an attribute, a value, an op or a program; for a tensor, try %pten meta",
    )


def _parsed(text: str, context: IrContext) -> Uniqued:
    try:
        attribute = parse_attribute(text, context)
    except PtenError:
        if not re.fullmatch(r"[A-Za-z_ ]*", text):  # Anything else is more likely a slip.
            raise
        return to_attribute(context, text)
    held = attribute.to_python()
    return held if isinstance(held, Uniqued) else attribute


def _held_by(ops: Iterable[Operation]) -> Iterator[tuple[Uniqued, Value | Operation, Operation]]:
    for op in ops:
        yield op.attributes, op, op
        for result in op.results:
            yield result.type, result, op
        for region in op.regions:
            for block in region.blocks:
                for argument in block.arguments:
                    yield argument.type, argument, op


def _programs(context: IrContext) -> list[Program]:
    return sorted(context.programs, key=lambda program: program.serial)


def _live(abstract: Abstract) -> list[Uniqued]:
    context = abstract.dialect.context
    is_type = abstract.kind == "type"
    manager = context.type_storage_manager if is_type else context.attribute_storage_manager
    return manager.instances(abstract.type_id)


def _all_live(context: IrContext) -> list[Uniqued]:
    return [handle for abstract in list(context.abstracts.values()) for handle in _live(abstract)]


def _instance(handle: Uniqued, uses: int) -> Instance:
    stored = handle.storage
    size = sum(map(sys.getsizeof, (handle, vars(handle), stored))) + _own_size(stored.params)
    return Instance(handle, stored.requests, uses, size)


def _own_size(data: Any) -> int:
    """Nested instances have storages of their own, and small constants belong to Python."""
    if isinstance(data, Uniqued | bool | None) or (isinstance(data, int) and -5 <= data <= 256):
        return 0
    return sys.getsizeof(data) + (sum(map(_own_size, data)) if isinstance(data, tuple) else 0)


def _report(context: IrContext, abstracts: list[Abstract]) -> StorageReport:
    ops = (op for program in _programs(context) for op in program.walk())
    uses = Counter(held for held, _, _ in _held_by(ops))
    uses.update(part for handle in _all_live(context) for part in handle.parts())
    rows = []
    for abstract in abstracts:
        instances = [_instance(handle, uses[handle]) for handle in _live(abstract)]
        instances.sort(key=lambda instance: -instance.saved)
        row = StorageRow(
            abstract.dialect.name,
            abstract.name,
            abstract.kind,
            abstract.type_id.number,
            abstract.parametric,
            abstract.is_current,
            len(instances),
            abstract.table.requests,
            sum(instance.saved for instance in instances),
            tuple(instances),
        )
        rows.append(row)
    return StorageReport(tuple(rows))


def _users_in(
    program: Program, ops: Iterable[Operation], only: Uniqued | None = None
) -> dict[Uniqued, list[User]]:
    """Who uses each type and attribute directly. An op's dictionary yields to its entries."""
    names: dict[Value, str] = {}
    users: dict[Uniqued, list[User]] = {}
    for held, holder, op in _held_by(ops):
        if isinstance(holder, Value):
            if only not in (None, held):
                continue
            names = names or value_names(program.module)
            found = [(held, f"type of %{names.get(holder, '?').removeprefix('%')}")]
        elif only is held:
            found = [(held, "all its attributes")]
        else:
            found = [(entry, f"attribute {name}") for name, entry in op.attributes.entries]
        for each, role in found:
            if only in (None, each):
                users.setdefault(each, []).append(User(holder, role, op, program))
    return users


def _detail(handle: Uniqued) -> StorageDetail:
    context = handle.context
    users = [
        user
        for program in _programs(context)
        for user in _users_in(program, program.walk(), handle).get(handle, ())
    ]
    counted = {user.holder.attributes for user in users if isinstance(user.holder, Operation)}
    for outer in _all_live(context):
        if outer not in counted:
            for parameter, value in zip(outer.parameters, outer.params, strict=True):
                times = sum(part is handle for part in handles_in([value]))
                users += [User(outer, f"its {parameter.name}")] * times
    stored = handle.storage
    abstract = stored.abstract
    instance = _instance(handle, len(users))
    return StorageDetail(
        handle, stored, abstract, abstract.dialect, stored.key, instance, tuple(users)
    )


def _sharing(subject: str, program: Program, ops: Iterable[Operation]) -> SharingReport:
    users = _users_in(program, ops)
    instances = [_instance(handle, len(holders)) for handle, holders in users.items()]
    return SharingReport(subject, tuple(sorted(instances, key=lambda each: -each.uses)), users)
