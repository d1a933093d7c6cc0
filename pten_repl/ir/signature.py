"""Checks of one op's types and attributes against its definition."""

from collections.abc import Iterable, Sequence

from pten_repl.ir.abstract import Abstract
from pten_repl.ir.definitions import OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError, did_you_mean, shortened
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.uniqued import Uniqued


def check_signature(op: Operation) -> None:
    """The verdict depends only on the op's definition, attributes, and operand and result types."""
    definition = op.definition
    try:
        parts = [op.attributes, *(value.type for value in op.operands + op.results)]
        for part in parts:
            definition.context.check_owns(part)
        if definition.opaque:
            return
        if definition.context.has_redeclared:
            _check_generations(definition, parts)
        _check_attributes(op)
        _check_values(op, "operand", definition.operands, op.operands)
        _check_values(op, "result", definition.results, op.results)
        for trait in definition.all_traits:
            if trait.check:
                trait.check(op)
    except PtenError as error:
        raise error.located(op.where) from None


def mixed_generations(old: Abstract | OpDef) -> PtenError:
    """The error for using something of a replaced definition beside the present one."""
    now = old.dialect.context.dialect(old.dialect.name)
    then = old.origin if old.origin == "built in" else f"declared in {old.origin}"
    return PtenError(
        f"this mixes two generations of dialect {now.name!r}: {old.name} as {then}, "
        f"and the dialect as declared again in {now.origin}",
        hint="make the older value or program again, so that it uses the present definitions",
    )


def _check_generations(definition: OpDef, parts: Iterable[Uniqued]) -> None:
    pending = list(parts)
    seen = set(pending)
    by_name: dict[str, Abstract] = {}
    while pending:
        part = pending.pop()
        abstract = part.storage.abstract
        twin = by_name.setdefault(abstract.name, abstract)
        if twin is not abstract:
            raise mixed_generations(twin if abstract.is_current else abstract)
        fresh = set(part.parts()) - seen
        seen |= fresh
        pending += fresh
    for abstract in by_name.values():
        # An op that the old generation also had may well hold that generation's types.
        replaced = abstract.dialect.name == definition.dialect.name and not abstract.is_current
        if replaced and definition.generation > abstract.dialect.generation:
            raise mixed_generations(abstract)


def _check_attributes(op: Operation) -> None:
    given = op.attributes.mapping
    for defined in op.definition.attributes:
        name, constraint = defined.name, defined.constraint
        if name not in given:
            if not defined.optional:
                stray = given.keys() - op.definition.inherent_names
                near = next((each for each in stray if did_you_mean(each, [name])), None)
                hint = f"did you mean {name!r} by {near!r}?" if near else None
                raise op.error(f"requires attribute {name!r}", hint or f"give {constraint.summary}")
        elif not constraint.accepts(given[name]):
            raise op.error(
                f"attribute {name!r} failed to satisfy constraint: {constraint.summary}",
                hint=f"it is {shortened(str(given[name]))}; see %pten doc {op.name}",
            )


def _check_values(
    op: Operation, kind: str, defined: Sequence[ValueDef], values: Sequence[Value]
) -> None:
    groups = op.definition.split(kind, range(len(values)), op.attributes)
    for (name, constraint, *_), group in zip(defined, groups, strict=True):
        for index in group:
            if not constraint.accepts(type_ := values[index].type):
                raise op.error(
                    f"{kind} #{index} must be {constraint.summary}, but got '{type_}'",
                    hint=f"that {kind} is ${name} in %pten doc {op.name}",
                )
