"""`doc`: reference pages, made from the definitions themselves."""

import contextlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from pten_repl.define.op import Op
from pten_repl.define.spec import DialectSpec
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import Arity, AttributeDef, OpDef, ValueDef
from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean, kind_of, shortened
from pten_repl.ir.dialect import Dialect
from pten_repl.ir.operation import Operation
from pten_repl.ir.parameters import Required, kind_name
from pten_repl.ir.rules import TypeRule, Verifier
from pten_repl.ir.uniqued import Uniqued
from pten_repl.tensors.kernels import Kernel, kernel_hint, unfit_kernels
from pten_repl.text.parsing import parse_type
from pten_repl.views import theme
from pten_repl.views.describing import describe
from pten_repl.views.highlighting import Listing
from pten_repl.views.parts import (
    Folded,
    Gap,
    Index,
    faint,
    fields,
    heading,
    prose,
    section,
    stack,
    table,
    text,
)

Documented = Dialect | OpDef | type[Uniqued] | IrContext

_MARKS = {Arity.ONE: "", Arity.OPTIONAL: "?", Arity.VARIADIC: "..."}


def find_definition(thing: Any, context: IrContext) -> Documented:
    """What `thing` is an instance or a name of. None stands for the context itself."""
    match thing:
        case None:
            return context
        case Dialect() | OpDef() | IrContext():
            return thing
        case Operation():
            return thing.definition
        case Op() | DialectSpec():
            return _named(thing.name, context)
        case Uniqued():
            return type(thing)
        case type() if issubclass(thing, Uniqued):
            return thing
        case str():
            return _named(thing, context)
    if isinstance(op := getattr(thing, "op", None), Operation):
        return op.definition
    hint = "name a dialect, an op, a !type or an #attribute"
    raise PtenError(f"{kind_of(thing)} has no reference page", hint=hint)


def _named(name: str, context: IrContext) -> Documented:
    dialect_name, _, mnemonic = name.lstrip("!#").partition(".")
    if not mnemonic and context.find_dialect(dialect_name) is None:
        context.load_builtin_dialects()
        ops = {op.mnemonic: op for each in context.dialects.values() for op in each.ops.values()}
        builtin = [abstract.cls for abstract in context.dialect("builtin").abstracts]
        known: dict[str, Documented] = {**ops, **{cls.__name__: cls for cls in builtin}}
        if name in known:
            return known[name]
        with contextlib.suppress(PtenError):
            return type(parse_type(name, context))
        hint = did_you_mean(name, [*known, *context.dialects], "%pten doc lists the dialects")
        raise PtenError(f"there is no dialect or op {name!r}", hint=hint)
    dialect = context.dialect(dialect_name)
    if not mnemonic:
        return dialect
    if name[0] == "!" or (mnemonic not in dialect.ops and mnemonic in dialect.types):
        return dialect.find_type(mnemonic)
    if name[0] == "#" or (mnemonic not in dialect.ops and mnemonic in dialect.attributes):
        return dialect.find_attribute(mnemonic)
    return dialect.find_op(mnemonic)


def signature(definition: OpDef) -> str:
    """`(x, y?) {axis} → out`."""
    operands, results = (
        ", ".join(value.name + _MARKS[value.arity] for value in values)
        for values in (definition.operands, definition.results)
    )
    attributes = f" {{{', '.join(definition.attribute_defs)}}}" if definition.attributes else ""
    return f"({operands}){attributes}{f' → {results}' if results else ''}"


def unchecked_in(definition: OpDef) -> list[str]:
    parts: list[ValueDef | AttributeDef] = [
        *definition.operands,
        *definition.results,
        *definition.attributes,
    ]
    listed = [f"${part.name}: {cpp}" for part in parts for cpp in part.constraint.unchecked]
    listed += [f"trait {trait!r}" for trait in definition.all_traits if trait.unchecked]
    return [*listed, *definition.unchecked]


def _paragraphs(description: str) -> Iterator[RenderableType]:
    """Descriptions are Markdown: fenced code stays as it is, and prose is refilled."""
    for index, part in enumerate(re.split(r"(?m)^\s*```.*$", inspect.cleandoc(description))):
        for paragraph in [part] if index % 2 else re.split(r"\n\s*\n", part):
            if paragraph.strip():
                yield Gap()
                refilled = re.sub(r"\n(?!\s*(?:[-*|#]|\d+\.))\s*", " ", paragraph.strip())
                yield Listing.of(inspect.cleandoc(paragraph)) if index % 2 else prose(refilled)


def _provenance(dialect: Dialect, origin: str) -> str:
    place = origin if origin == "built in" else f"from {origin}"
    return place if dialect.is_current else f"{place}, since replaced"


def _parts_of(definition: OpDef) -> Iterator[tuple[object, ...]]:
    for kind, values in (("operand", definition.operands), ("result", definition.results)):
        for value in values:
            arity = "" if value.arity is Arity.ONE else value.arity.value
            yield kind, text(value.name, theme.VALUE), value.constraint.summary, faint(arity)
    for attribute in definition.attributes:
        default = f"= {attribute.default_text}" if attribute.default_text else ""
        note = faint(shortened(default, 40) or ("optional" if attribute.optional else ""))
        yield "attribute", text(attribute.name, theme.ATTRIBUTE), attribute.constraint.summary, note
    for region in definition.regions:
        summary = region.constraint.summary if region.constraint else "any region"
        yield "region", text(region.name), summary, faint("variadic" if region.variadic else "")
    for successor in definition.successors:
        yield "successor", text(successor.name), "a block", faint("variadic" * successor.variadic)


def _behaviour(definition: OpDef) -> Iterator[tuple[str, RenderableType]]:
    if definition.assembly_format:
        yield "format", text(" ".join(definition.assembly_format.split()), theme.LITERAL)
    for index, trait in enumerate(definition.traits):
        summary = faint(f"  {trait.summary}" if trait.summary else "")
        yield "" if index else "traits", Text.assemble(text(shortened(repr(trait))), summary)
    if rules := [kind.noun for kind in (TypeRule, Verifier) if definition.rule(kind)]:
        yield "rules", text(", ".join(rules))
    if kernels := definition.rules(Kernel):
        keys = ", ".join(dict.fromkeys(str(kernel.selector) for kernel in kernels))
        yield "kernels", Text.assemble(text(keys), faint("  by (backend, layout, dtype)"))
    elif not definition.has_trait("Terminator") and not definition.has_trait("Symbol"):
        yield (
            "kernels",
            faint("; ".join(["none", *unfit_kernels(definition), kernel_hint(definition)])),
        )
    for index, unchecked in enumerate(unchecked_in(definition)):
        yield (
            "" if index else "unchecked",
            text(shortened(" ".join(unchecked.split()), 200), theme.ALARM),
        )


@describe.register
def _(definition: OpDef) -> RenderableType:
    if definition.opaque:
        return heading(definition.name, "opaque: no declared dialect defines it")
    parts = list(_parts_of(definition))
    return stack(
        heading(
            definition.name,
            signature(definition),
            _provenance(definition.dialect, definition.origin),
        ),
        prose(definition.summary) if definition.summary else None,
        *_paragraphs(definition.description),
        Gap(),
        fields(parts) if parts else None,
        Gap() if parts else None,
        fields(_behaviour(definition)),
        *(
            Folded(
                faint(f"{name} (C++, never run)"), Listing.of(inspect.cleandoc(code), colored=False)
            )
            for name, code in definition.cpp
        ),
    )


@describe.register
def _(op: Op) -> RenderableType:
    return heading(op.name, signature(op.schema), op.schema.summary)


def class_page(cls: type[Uniqued]) -> RenderableType:
    rows: list[tuple[object, ...]] = []
    for each in cls.parameters:
        default = "" if each.default is Required else f"= {each.default!r}"
        kind = each.cpp_type or kind_name(each.kind)
        rows.append(
            ("parameter", text(each.name, theme.ATTRIBUTE), kind, faint(default or each.summary))
        )
    notes = [("format", text(cls.assembly_format, theme.LITERAL))] if cls.assembly_format else []
    notes += [("unchecked", text(shortened(each, 200), theme.ALARM)) for each in cls.unchecked]
    return stack(
        heading(
            cls.full_name(),
            "type" if cls.sigil == "!" else "attribute",
            f"TypeId {cls.type_id.number}",
        ),
        prose(cls.summary) if cls.summary else None,
        *_paragraphs(cls.description),
        Gap(),
        fields(rows) if rows else faint("no parameters: it has one instance in each context"),
        fields(notes) if notes else None,
    )


def _contents(dialect: Dialect) -> str:
    tables = (("op", dialect.ops), ("type", dialect.types), ("attribute", dialect.attributes))
    return ", ".join(counted(len(each), noun) for noun, each in tables if each) or "empty"


@describe.register
def _(dialect: Dialect) -> RenderableType:
    ops = [
        (name, shortened(signature(op), 40), _first_line(op.summary))
        for name, op in sorted(dialect.ops.items())
    ]
    classes = [
        (
            text(cls.full_name(), theme.TYPE),
            f"<{', '.join(p.name for p in cls.parameters)}>" * bool(cls.parameters),
            faint(_first_line(cls.summary)),
        )
        for cls in (*dialect.types.values(), *dialect.attributes.values())
    ]
    unchecked = sum(bool(unchecked_in(op)) for op in dialect.ops.values())
    caveat = f"{counted(unchecked, 'op')} with checks in C++ that are not run: see each op's page"
    generation = f"generation {dialect.generation}" if dialect.generation > 1 else ""
    return stack(
        heading(
            f"dialect {dialect.name}",
            _contents(dialect),
            _provenance(dialect, dialect.origin),
            generation,
        ),
        prose(dialect.summary) if dialect.summary else None,
        *list(_paragraphs(dialect.description))[:2],
        Gap(),
        Index(("op", "signature", "summary"), (theme.OP, "", theme.FAINT), ops) if ops else None,
        section("types and attributes", table(("name", "parameters", "summary"), classes))
        if classes
        else None,
        faint(caveat) if unchecked else None,
    )


def _first_line(summary: str) -> str:
    return shortened(" ".join(summary.replace("`", "").split()), 90)


@describe.register
def _(context: IrContext) -> RenderableType:
    context.load_builtin_dialects()
    rows = [
        (text(name, theme.OP), _contents(each), each.origin, faint(_first_line(each.summary)))
        for name, each in sorted(context.dialects.items())
    ]
    return table(("dialect", "defines", "origin", "summary"), rows)
