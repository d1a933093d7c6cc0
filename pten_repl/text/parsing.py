"""MLIR text in: programs, types and attributes."""

import contextlib
import re
from collections.abc import Callable
from typing import TypeVar

from pten_repl.ir import progress
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, kind_of
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.program import Program, new_module
from pten_repl.ir.source import Source
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.op_parser import OpParser

T = TypeVar("T")

_LONG_TEXT = 1_000_000


def parse(text: str | Source, verify: bool = True, *, context: IrContext | None = None) -> Program:
    """Read a module, or any ops, which are then put in one."""
    context = context or current_context()
    with bulk_work():
        block, resources = _read(text, context, lambda p: (p.top_level(), p.unclaimed_resources()))
        only = block.first if block.first is block.last else None
        is_module = only and only.name == "builtin.module" and not only.results
        if only and is_module and [len(region.blocks) for region in only.regions] == [1]:
            only.detach()
            program = Program(only)
        else:
            program = Program(new_module(context, block))
        program.resources = resources
        if verify:
            program.verify()
    return program


def parse_type(text: str | Source, context: IrContext | None = None) -> Type:
    return _read(text, context or current_context(), OpParser.type)


def parse_attribute(text: str | Source, context: IrContext | None = None) -> Attribute:
    return _read(text, context or current_context(), OpParser.attribute)


def _read(text: str | Source, context: IrContext, rule: Callable[[OpParser], T]) -> T:
    parser = OpParser(_as_source(text), context)
    try:
        with bulk_work(), _showing_progress(parser):
            found = rule(parser)
    except RecursionError:
        raise parser.error(f"text may nest at most {MAX_NESTING} deep") from None
    except PtenError as error:
        raise error.located(parser.span(parser.pos)) from error.__cause__
    if not parser.at_end:
        raise parser.expected("the end of the text")
    return found


def _showing_progress(parser: OpParser) -> contextlib.AbstractContextManager[None]:
    if len(parser.text) < _LONG_TEXT:
        return contextlib.nullcontext()
    return progress.reporting(lambda: f"{parser.pos / len(parser.text):.0%} of the text read")


def _as_source(text: object) -> Source:
    source = Source(text) if isinstance(text, str) else text
    head = source.text if isinstance(source, Source) else text
    if isinstance(head, bytes):
        head = head[:4].decode("latin-1")
    if isinstance(head, str) and re.match("ML[\xef\udcef\ufffd]R", head):
        raise PtenError(
            "this is MLIR bytecode, not text",
            at=source.name if isinstance(source, Source) else None,
            hint="convert it with `mlir-opt --mlir-print-op-generic`",
        )
    if not isinstance(source, Source):
        hint = "read a file with pten.load(path)"
        raise PtenError(f"only text can be parsed, not {kind_of(text)}", hint=hint)
    return source
