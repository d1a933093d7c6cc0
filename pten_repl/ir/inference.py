"""The operand and result types that follow from an op's constraints and traits."""

from collections.abc import Mapping, Sequence

from pten_repl.ir.attributes import type_of
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.uniqued import Attribute, Type

KnownTypes = dict[str, Sequence[Type]]


def complete_types(
    definition: OpDef, known: KnownTypes, attributes: Mapping[str, Attribute]
) -> KnownTypes:
    """`known`, by operand or result name, with all that follows from it.

    A type that follows for a variadic group is given once: it stands for each of its values.
    """
    known = dict(known)
    values = definition.operands + definition.results
    for value in values:
        if value.name not in known and value.constraint.build:
            known[value.name] = [value.constraint.build(definition.context)]
    pending = {value.name for value in values} - known.keys()
    while pending:
        for source, target, derive in definition.type_links:
            given: Type | Attribute | None
            given = known[source][0] if known.get(source) else attributes.get(source)
            if target not in pending or given is None:
                continue
            own_type = given if isinstance(given, Type) else type_of(given)
            if (derived := derive(given) if derive else own_type) is not None:
                known[target] = [derived] if isinstance(derived, Type) else derived
                pending.remove(target)
                break
        else:
            break
    return known
