"""Making ops: attributes from Python values, result types inferred, and each op checked."""

import contextlib
import contextvars
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

from pten_repl.ir import traits
from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.collector import promote_survivors
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import SEGMENT_SIZES, Arity, OpDef
from pten_repl.ir.diagnostics import PtenError, kind_of, shortened
from pten_repl.ir.elements import DenseArrayAttr
from pten_repl.ir.inference import KnownTypes, complete_types
from pten_repl.ir.locations import Location
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.rules import TypeRule, reason
from pten_repl.ir.signature import check_signature, mixed_generations
from pten_repl.ir.source import Span
from pten_repl.ir.storage import exact
from pten_repl.ir.types import IntegerType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.ir.verifier import rule_checks

Operands = Sequence[Value | Sequence[Value] | None]
_Recipe = tuple[OpDef, DictionaryAttr, Sequence[Type]]

_active: contextvars.ContextVar[tuple["Builder", ...]]
_active = contextvars.ContextVar("pten_builders", default=())
_MAX_RECIPES = 4096
_BATCH, _BATCHES_PER_JOB, _OBJECTS_PER_OP = 1024, 64, 5


class Builder:
    """Inserts ops at the end of a block, ahead of its terminator, or before a given op.

    Inside `with builder:`, functions on tensors append their ops here.
    """

    def __init__(self, place: Block | Operation, context: IrContext | None = None) -> None:
        if not isinstance(place, Block | Operation):
            hint = "a program gives its own with .builder()"
            raise PtenError(f"a builder needs a block or an op, not {kind_of(place)}", hint=hint)
        self.before = place if isinstance(place, Operation) else None
        block = place.parent if isinstance(place, Operation) else place
        if block is None:
            raise PtenError("cannot build before an op that is in no block")
        self.block = block
        owner = block.parent_op
        self.context = context or (owner.context if owner else current_context())
        # Requests that have passed their checks, so that their like need none.
        self._recipes: dict[Hashable, _Recipe] = {}
        self._version = -1
        self._count = 0

    @staticmethod
    def active() -> "Builder | None":
        entered = _active.get()
        return entered[-1] if entered else None

    def __enter__(self) -> Self:
        _active.set((*_active.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _active.set(_active.get()[:-1])

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the body raises, erase the ops that it has inserted here."""
        anchor = self._anchor()
        mark = anchor.previous if anchor else self.block.last
        try:
            yield
        except BaseException:
            while (op := anchor.previous if anchor else self.block.last) and op is not mark:
                op.erase()
            raise

    def create(
        self,
        op: str | OpDef,
        operands: Operands = (),
        attributes: Mapping[str, Any] | None = None,
        result_types: Sequence[Type] | None = None,
        *,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        at: Span | Location | None = None,
    ) -> Operation:
        """Build one op. A variadic operand may be a list, and an absent one None."""
        key = (
            None if regions or successors else _request_key(op, operands, attributes, result_types)
        )
        recipe = self._recipes.get(key)
        if recipe and self._version == self.context.rules.version and recipe[0].is_current:
            flat: Any = tuple(operands)
            made = Operation(recipe[0], flat, recipe[2], recipe[1])
            self._insert(made, at)
            return made
        try:
            made = self._make(op, operands, attributes or {}, result_types, regions, successors)
        except PtenError as error:
            raise error.located(at.brief() if isinstance(at, Location) else at) from None
        self._insert(made, at)
        self._check(made, key)
        return made

    def _make(
        self,
        op: str | OpDef,
        operands: Operands,
        attributes: Mapping[str, Any],
        result_types: Sequence[Type] | None,
        regions: Sequence[Region],
        successors: Sequence[Block],
    ) -> Operation:
        name = getattr(op, "name", op)  # An op that was declared in Python goes by its name.
        definition = op if isinstance(op, OpDef) else self.context.op_or_opaque(str(name))
        if definition.context is not self.context:
            raise PtenError(f"this definition of '{definition.name}' belongs to another context")
        groups = [_as_group(definition, operand) for operand in operands]
        flat = tuple(value for group in groups for value in group)
        entries = wrap_attributes(definition, attributes)
        for defined in definition.attributes:
            if defined.filled and defined.default and defined.name not in entries:
                entries[defined.name] = defined.default(self.context)
        sizes = SEGMENT_SIZES["operand"]
        if definition.has_segment_sizes("operand") and sizes not in entries:
            counts = [*map(len, groups), *[0] * (len(definition.operands) - len(groups))]
            entries[sizes] = DenseArrayAttr.of(counts, IntegerType.get(self.context, 32))
        dictionary = DictionaryAttr.get(self.context, entries)
        if result_types is None:
            result_types = _infer_results(definition, flat, dictionary)
        for result_type in result_types:
            if not isinstance(result_type, Type):
                raise PtenError(f"a result type must be a Type, not {shortened(repr(result_type))}")
        parts = tuple(regions), tuple(successors)
        return Operation(definition, flat, result_types, dictionary, *parts)

    def _insert(self, op: Operation, at: Span | Location | None) -> None:
        if isinstance(at, Location):
            op.location = at
        elif at:
            op.source, op.offset = at.source, at.start
        if (anchor := self._anchor()) is None:
            self.block.append(op)
        else:
            self.block.insert_before(anchor, op)
        self._count += 1
        if not self._count % _BATCH:
            starts_job = self._count // _BATCH % _BATCHES_PER_JOB == 1
            promote_survivors(_BATCH * _OBJECTS_PER_OP, starts_job=starts_job)

    def _anchor(self) -> Operation | None:
        last = self.block.last
        terminated = last and traits.Terminator.name in last.definition.trait_names
        return self.before or (last if terminated else None)

    def _check(self, op: Operation, key: Hashable) -> None:
        definition = op.definition
        checks = rule_checks(definition)
        try:
            check_signature(op)
            for check in () if op.regions else checks:  # Its regions may not be filled yet.
                check(op)
        except BaseException:
            op.erase()
            raise
        if self._version != self.context.rules.version or len(self._recipes) > _MAX_RECIPES:
            self._recipes, self._version = {}, self.context.rules.version
        if key is not None and not checks and not definition.opaque:
            self._recipes[key] = definition, op.attributes, [result.type for result in op.results]


def wrap_attributes(definition: OpDef, values: Mapping[str, Any]) -> dict[str, Attribute]:
    """Python values as the attributes that `definition` wants. None leaves one out."""
    wrapped = {}
    for name, value in values.items():
        defined = definition.attribute_defs.get(name)
        constraint = defined.constraint if defined else None
        is_flag = constraint and constraint.cls and not constraint.cls.parameters
        if value is None or (is_flag and value is False):
            continue
        try:
            wrapped[name] = to_attribute(definition.context, value, constraint)
        except (PtenError, TypeError, ValueError, OverflowError) as error:
            wanted = f"it must be {constraint.summary}" if constraint else None
            raise PtenError(
                f"'{definition.name}' op attribute {name!r} cannot be "
                f"{shortened(repr(value), 60)}: {reason(error)}",
                hint=getattr(error, "hint", None) or wanted,
            ) from None
    return wrapped


def _request_key(
    op: str | OpDef,
    operands: Sequence[Any],
    attributes: Mapping[str, Any] | None,
    result_types: Sequence[Type] | None,
) -> Hashable:
    """What decides the checks on a request, or None if it is not a plain one."""
    key: list[Hashable] = [op, None if result_types is None else tuple(result_types)]
    for operand in operands:
        if type(operand) is not Value:
            return None
        owner = operand.owner
        if type(owner) is Operation and (owner.erased or not owner.definition.dialect.is_current):
            return None
        key.append(operand.type)
    for name, value in attributes.items() if attributes else ():
        if type(value) not in (bool, int, float, str) and not isinstance(value, Attribute):
            return None
        key += name, exact(value)
    return tuple(key)


def _as_group(definition: OpDef, operand: Any) -> Sequence[Value]:
    group = operand if isinstance(operand, list | tuple) else [] if operand is None else [operand]
    for value in group:
        if not isinstance(value, Value):
            given = shortened(repr(value), 60)
            raise PtenError(f"an operand of '{definition.name}' must be a value, not {given}")
        definition.context.check_owns(value.type)
        if producer := value.op:
            producer.check_alive()
        if definition.is_current:
            for source in (value.type.storage.abstract, producer and producer.definition):
                if (
                    source
                    and not source.is_current
                    and source.dialect.name == definition.dialect.name
                ):
                    raise mixed_generations(source)
    return group


def _infer_results(
    definition: OpDef, operands: Sequence[Value], attributes: DictionaryAttr
) -> Sequence[Type]:
    if definition.opaque:
        definition.context.find_op(definition.name)  # Without result types, it is a slip.
    if rule := definition.rule(TypeRule):
        return rule.result_types(definition, operands, attributes)
    groups = definition.split("operand", [operand.type for operand in operands], attributes)
    given: KnownTypes = {d.name: g for d, g in zip(definition.operands, groups, strict=True)}
    known = complete_types(definition, given, attributes.mapping)
    for result in definition.results:
        if result.name not in known and result.arity is Arity.ONE:
            raise PtenError(
                f"the type of result ${result.name} of '{definition.name}' does not follow from "
                "its definition",
                hint="give the result types, as in `%pten op ... -> tensor<2xf32>`",
            )
    return [type_ for result in definition.results for type_ in known.get(result.name, ())]
