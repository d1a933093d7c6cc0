"""Loops and multiclasses: statements that are read once and expanded for each binding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Span
from pten_repl.ods.tablegen.records import Class, Records, settled, substitute_check, substituted
from pten_repl.ods.tablegen.values import (
    Check,
    Env,
    Expr,
    List,
    Record,
    Value,
    Variable,
    check_size,
    resolve,
    show,
    size_of,
)


class Loop(NamedTuple):
    """A `foreach`. An arm of an `if` is a loop that runs once or never."""

    variable: Variable
    values: Value
    body: "list[Entry]"
    span: Span


Entry: TypeAlias = Record | Loop | Check


class Multiclass(NamedTuple):
    head: Class
    body: list[Entry]


def expand(entries: Sequence[Entry], env: Env, records: Records) -> Iterator[Entry]:
    """`entries` under `env`, with every loop unrolled whose values are known by then."""
    for entry in entries:
        if isinstance(entry, Record):
            record = substituted(entry, env)
            if isinstance(record.pending_name, Expr) or record.anonymous:
                # It may stay a pattern, and never be counted as a finished record.
                records.spend_on(record)
                records.spend(size_of([record.pending_name]))
            yield record
        elif isinstance(entry, Check):
            records.spend(1)
            yield substitute_check(entry, env)
        elif isinstance(values := resolve(entry.values, env), List):
            records.spend(1 + len(values.items) // 16)
            for value in values:
                env.bindings[entry.variable] = value
                yield from expand(entry.body, env, records)
            env.bindings.pop(entry.variable, None)
        else:
            yield entry._replace(values=values, body=list(expand(entry.body, env, records)))


def unrolled(loop: Loop, records: Records) -> Iterator[Record | Check]:
    """What an outermost loop defines. Nothing is left to wait for."""
    check_size(_least_size(loop))
    for entry in expand([loop], Env({}), records):
        if not isinstance(entry, Loop):
            yield entry
        elif isinstance(values := settled(entry.values, entry.span), List):
            yield from unrolled(entry._replace(values=values), records)
        else:
            raise PtenError(f"cannot loop over {show(values)}", at=entry.span)


def _least_size(entry: Entry) -> int:
    if not isinstance(entry, Loop):
        return 1
    turns = len(entry.values.items) if isinstance(entry.values, List) else 0
    return turns * max(1, sum(map(_least_size, entry.body)))


def patterns(entries: Sequence[Entry]) -> Iterator[Record]:
    for entry in entries:
        if isinstance(entry, Record):
            yield entry
        elif isinstance(entry, Loop):
            yield from patterns(entry.body)
