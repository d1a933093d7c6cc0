"""Typed reading of the fields of ODS records."""

import inspect
from typing import NamedTuple

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Span
from pten_repl.ods.tablegen.values import Dag, List, Record, Value


def text(record: Record, field: str) -> str:
    """The field's text, or nothing if it is unset or missing."""
    value = record.fields.get(field)
    return str.strip(value) if isinstance(value, str) else ""


def prose(record: Record, field: str) -> str:
    """The field's text, without the indentation that it has in the file."""
    value = record.fields.get(field)
    return inspect.cleandoc(value).strip() if isinstance(value, str) else ""


def flag(record: Record, field: str) -> bool:
    return record.fields.get(field) == 1


def child(record: Record, field: str) -> Record | None:
    value = record.fields.get(field)
    return value if isinstance(value, Record) else None


def values(record: Record, field: str) -> tuple[Value, ...]:
    value = record.fields.get(field)
    return value.items if isinstance(value, List) else ()


def children(record: Record, field: str) -> list[Record]:
    return [item for item in values(record, field) if isinstance(item, Record)]


def place(record: Record, field: str, word: str = "") -> Span:
    """Where the field was set, at `word` if that is there. Else where the record is defined."""
    span = record.field_spans.get(field)
    if span is None or span.source is not record.span.source:
        return record.span
    start = span.source.text.find(word, span.start, span.end) if word else -1
    return span if start < 0 else span.source.span(start, start + len(word))


class Entry(NamedTuple):
    """One `Constraint:$name` of a dag."""

    value: Value
    name: str
    span: Span


def entries(record: Record, field: str, operator: str) -> list[Entry]:
    dag = record.fields.get(field)
    if not isinstance(dag, Dag):
        return []
    if str(dag.operator) != operator:
        message = f"the {field} of {record.name} must start with `{operator}`"
        raise PtenError(message, at=place(record, field), hint=f"write ({operator} ...)")
    return [
        Entry(value, name or "", place(record, field, f"${name}")) for value, name in dag.arguments
    ]


def cpp_pieces(record: Record) -> tuple[tuple[str, str], ...]:
    """The C++ that a definition carries, by the field that holds it."""
    names = ("extraClassDeclaration", "extraClassDefinition", "verifier", "parser", "printer")
    pieces = [(name, prose(record, name)) for name in names]
    pieces += [("builders", prose(builder, "body")) for builder in children(record, "builders")]
    for name, value in record.fields.items():
        if isinstance(value, Record) and value.is_a("DerivedAttr"):
            pieces.append((name, prose(value, "body")))
    return tuple(piece for piece in pieces if piece[1])
