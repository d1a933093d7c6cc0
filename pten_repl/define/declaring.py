"""`declare`: a dialect from TableGen or from Python, swapped in whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from pten_repl.define.spec import DialectSpec
from pten_repl.ir.callers import caller
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import PtenError, kind_of
from pten_repl.ir.dialect import Declaration, Dialect
from pten_repl.ir.files import read_source
from pten_repl.ir.source import Source
from pten_repl.ods.loader import read_dialects
from pten_repl.text.formats.checking import check_formats


def declare(
    source: str | Source | os.PathLike[str] | DialectSpec,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    *,
    context: IrContext | None = None,
) -> Dialect:
    """Declare the dialect of some TableGen text, of a `Path` to it, or of a `DialectSpec`."""
    context = context or current_context()
    if isinstance(source, DialectSpec):
        dialect = _swap_in([_from_python(source)], context)
        source.mark_declared()
        source.withdraw_emptied_bodies(context)
        return dialect
    if isinstance(include_dirs, str | os.PathLike):
        include_dirs = [include_dirs]
    folder = None
    if isinstance(source, str) and source.endswith(".td") and "\n" not in source:
        source = Path(source)  # No TableGen text ends that way.
    if isinstance(source, os.PathLike):
        folder, source = Path(source).parent, read_source(Path(source))
    elif isinstance(source, str):
        source = Source(source)
    elif not isinstance(source, Source):
        hint = "give TableGen text, the Path of a .td file, or a DialectSpec"
        raise PtenError(f"cannot declare {kind_of(source)}", hint=hint)
    folders = [Path(each) for each in include_dirs or ()]
    return _swap_in(read_dialects(source, context, folders, folder), context)


def _from_python(spec: DialectSpec) -> Declaration:
    declaration = spec.declaration(caller().source.name)
    for op in spec.ops.values():
        for rule in op.rules:
            if why := rule.misfit(op.schema):
                message = f"a {rule.noun} of '{op.name}' does not fit it"
                raise PtenError(message, at=declaration.spans.get(op.name), hint=why)
    return declaration


def _swap_in(declarations: list[Declaration], context: IrContext) -> Dialect:
    for declaration in declarations:
        check_formats(declaration)
    return context.declare(*declarations)
