"""`read_dialects`: from TableGen text to the dialects that it declares."""

import re
from collections.abc import Sequence
from pathlib import Path

from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.dialect import Declaration, Dialect
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.source import Source
from pten_repl.ods import fields
from pten_repl.ods.catalog import Catalog
from pten_repl.ods.classes import read_class
from pten_repl.ods.constraints import Constraints
from pten_repl.ods.ops import read_op
from pten_repl.ods.renamed import RENAMED
from pten_repl.ods.tablegen.library import Library
from pten_repl.ods.tablegen.parser import read_records
from pten_repl.ods.tablegen.values import Record
from pten_repl.text.formats.class_format import VERBATIM

BUNDLED = Library(Path(__file__).parent / "include", "mlir", RENAMED)


def read_dialects(
    source: Source,
    context: IrContext,
    include_dirs: Sequence[Path] = (),
    folder: Path | None = None,
) -> list[Declaration]:
    """What to declare: included dialects that `context` lacks, then the source's own."""
    records = read_records(source, include_dirs, folder, BUNDLED)
    dialects = {_checked_name(record): record for record in records.derived_from("Dialect")}
    ops, classes = records.derived_from("Op"), records.derived_from("AttrOrTypeDef")
    members = [*dialects.values(), *classes, *ops]
    if not dialects:
        hint = 'start with def Toy : Dialect { let name = "toy"; }'
        raise PtenError("this defines no dialect", at=source.name, hint=hint)

    own = [Catalog.dialect_name(record) for record in members if record.span.source is source]
    main = own[-1] if own else Catalog.dialect_name(members[-1])
    if main not in dialects:
        raise PtenError(f"{members[-1].name} belongs to no dialect", at=members[-1].span)
    origins = {
        name: source.name if name in own else r.span.source.name for name, r in dialects.items()
    }
    known = {name: context.find_dialect(name) for name in dialects if name not in own}
    if (kept := known.get(main)) and kept.origin != origins[main]:
        return [_unchanged(kept)]
    names = [*(name for name in dialects if name != main and not known.get(name)), main]

    declarations = {
        name: Declaration(
            name,
            summary=fields.prose(dialects[name], "summary"),
            description=fields.prose(dialects[name], "description"),
            origin=origins[name],
            # An include may hold only part of its dialect.
            is_open=fields.flag(dialects[name], "isExtensible") or name not in (main, *own),
        )
        for name in names
    }
    with bulk_work():
        constraints = Constraints(Catalog(records, context, set(names), read_class))
        for record in (*classes, *ops):
            if declaration := declarations.get(Catalog.dialect_name(record)):
                _add(declaration, record, constraints)
        for cls in constraints.catalog.handwritten:
            declarations[cls.dialect_name].classes.append(cls)
    return list(declarations.values())


def _checked_name(dialect: Record) -> str:
    name = fields.text(dialect, "name")
    if not re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
        message = f"{name!r} cannot name a dialect" if name else f"{dialect.name} needs a name"
        hint = 'give it one word with no dot: let name = "toy";'
        raise PtenError(message, at=fields.place(dialect, "name"), hint=hint)
    return name


def _add(declaration: Declaration, record: Record, constraints: Constraints) -> None:
    try:
        if record.is_a("Op"):
            declaration.ops.append(op := read_op(record, constraints))
            name = op.name
        elif cls := constraints.catalog.class_of(record):
            name = cls.full_name()
            if name in declaration.spans and cls.assembly_format == VERBATIM:
                return  # Classes that share a keyword are one class of text.
            declaration.classes.append(cls)
    except PtenError as error:
        raise error.located(record.span) from None
    except RecursionError:
        raise PtenError(f"{record.name} nests too deeply", at=record.span) from None
    if name in declaration.spans:
        notes = [f"it was defined at {declaration.spans[name]}"]
        raise PtenError(f"{name!r} is defined twice", at=record.span, notes=notes)
    declaration.spans[name] = fields.place(record, "assemblyFormat")


def _unchanged(dialect: Dialect) -> Declaration:
    return Declaration(
        dialect.name,
        list(dialect.ops.values()),
        [abstract.cls for abstract in dialect.abstracts],
        summary=dialect.summary,
        description=dialect.description,
        origin=dialect.origin,
        is_open=dialect.is_open,
    )
