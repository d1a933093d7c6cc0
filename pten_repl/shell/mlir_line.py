"""A `%pten op` line that is written in MLIR: `%b = toy.square %a : tensor<2xf32>`."""

import re
from collections.abc import Mapping
from typing import Any

from pten_repl.execute.sitting import Sitting
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import Arity
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.source import Source, Span
from pten_repl.ir.uniqued import Type
from pten_repl.shell.words import text_of
from pten_repl.text.parsing import parse

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_INNERMOST = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}|(?<=\w)<[^<>]*>")
_USE = re.compile(rf"{_QUOTED.pattern}|(%[\w$.-]+(?:#\d+)?)")


def is_mlir(arguments: str) -> bool:
    """Outside brackets, MLIR has a `:` or a dictionary, and the other spelling has `name=`."""
    bare, count = _QUOTED.sub("", arguments), 1
    while count:
        bare, count = _INNERMOST.subn(lambda found: ":" * found[0].startswith("{"), bare)
    return ":" in bare and "=" not in bare


def read_op(line: Span, sitting: Sitting) -> tuple[dict[str, Any], list[Type]]:
    """The op's operands and attributes by name, and its result types."""
    uses = (use for use in _USE.finditer(line.source.text, line.start, line.end) if use[1])
    used = {use[1]: sitting.result(use[1], at=line.source.span(*use.span())).value for use in uses}
    op = _parsed(line, sitting.context, used)
    stood_for = list(used.values())
    named: dict[str, Any] = dict(op.attributes.entries)
    groups = op.definition.split("operand", op.operands, op.attributes)
    for defined, group in zip(op.definition.operands, groups, strict=True):
        members = [stood_for[stand_in.index] for stand_in in group]
        is_list = defined.arity is Arity.VARIADIC
        named[defined.name] = members if is_list else next(iter(members), None)
    return named, [result.type for result in op.results]


def _parsed(line: Span, context: IrContext, used: Mapping[str, Value]) -> Operation:
    """The op, in a block whose arguments stand in for the values that it uses."""

    def spelt(name: str) -> str:  # An argument cannot be one of a group of results.
        return name.replace("#", "$")

    arguments = ", ".join(f"{spelt(name)}: {value.type}" for name, value in used.items())
    before = f'"sitting.line"() ({{ ^bb0({arguments}):\n'
    text = _USE.sub(lambda use: spelt(use[1]) if use[1] else use[0], text_of(line))
    source = Source(before + text + "\n}) : () -> ()")
    try:
        program = parse(source, verify=False, context=context)
    except PtenError as error:
        if isinstance(at := error.at, Span) and at.source is source:
            start, end = (max(0, min(each - len(before), len(text))) for each in at[1:])
            error.at = line.source.span(line.start + start, line.start + end)
            if start == len(text):
                error.message = error.message.replace("found '}'", "the line ends")
            error.hint = error.hint or "a line with a `:` is MLIR, where a value is written %name"
        raise
    _, _, op, *others = program.walk()
    if others:
        raise PtenError("this is more than one op", at=line, hint="write it in a %%pten ir cell")
    return op
