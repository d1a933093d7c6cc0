"""Refusing a malformed or ambiguous format when its dialect is declared."""

import contextlib
from collections.abc import Iterator

from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.dialect import Declaration
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.source import Span
from pten_repl.text.formats.class_format import class_format
from pten_repl.text.formats.op_format import OpFormat


def check_formats(declaration: Declaration) -> None:
    inferring = {rule.name for rule in declaration.rules if isinstance(rule, TypeRule)}
    for definition in declaration.ops:
        if definition.assembly_format is not None:
            with _blaming(declaration, definition.name):
                _check_types(OpFormat(definition), definition.name in inferring)
    for cls in declaration.classes:
        if cls.assembly_format is not None:
            with _blaming(declaration, cls.full_name()):
                class_format(cls)


def _check_types(op_format: OpFormat, infers_results: bool) -> None:
    definition = op_format.definition
    infers_results |= definition.has_trait("InferTypeOpInterface")
    for kind, untyped in op_format.untyped.items():
        if untyped and not (kind == "result" and infers_results) and not _has_cpp(definition):
            name = untyped[0].name
            raise PtenError(
                f"it does not give the type of the {kind} ${name}, which follows from nothing else",
                hint=f"add type(${name}), or a trait such as SameOperandsAndResultType",
            )


def _has_cpp(definition: OpDef) -> bool:
    """Whether a trait may give types by C++ that we cannot evaluate."""
    return any(trait.unchecked for trait in definition.all_traits)


@contextlib.contextmanager
def _blaming(declaration: Declaration, name: str) -> Iterator[None]:
    try:
        yield
    except PtenError as error:
        inner, outer = error.at, declaration.spans.get(name)
        at, notes = outer or declaration.origin, []
        if isinstance(inner, Span):
            text = inner.source.text
            start = outer.source.text.find(text, outer.start) if outer else -1
            if outer and 0 <= start <= outer.end + len("[{"):
                at = outer.source.span(start + inner.start, start + inner.end)
            else:
                notes = [f"the format is: {' '.join(text.split())}"]
        message = f"in the format of '{name}': {error.message}"
        raise PtenError(message, at=at, hint=error.hint, notes=notes) from None
