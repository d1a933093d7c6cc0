"""Lists that mix numbers and values, such as `[0, %i]`, which many of MLIR's dialects write."""

from collections.abc import Sequence

from pten_repl.ir.operation import Value
from pten_repl.ir.uniqued import Attribute
from pten_repl.text.hooks import Directive, Unprintable
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.scopes import Name

FROM_OPERAND = -(2**63)
"""Stands among the numbers where the list has a value."""


def parse_mixed(parser: OpParser, brackets: str = "[]") -> tuple[list[Name], list[int]]:
    def item() -> Name | int:
        start = parser.pos
        if parser.peek("%"):
            return parser.operand()
        if not FROM_OPERAND < (number := parser.integer()) < -FROM_OPERAND:
            raise parser.error("this does not fit in 64 bits", start)
        return number

    items = parser.delimited(brackets, item)
    numbers = [FROM_OPERAND if isinstance(each, Name) else each for each in items]
    return [each for each in items if isinstance(each, Name)], numbers


def mixed_text(printer: OpPrinter, values: Sequence[Value], numbers: Sequence[int]) -> str:
    if numbers.count(FROM_OPERAND) != len(values):
        raise Unprintable
    names = map(printer.value, values)
    return ", ".join([next(names) if each == FROM_OPERAND else str(each) for each in numbers])


def _print(printer: OpPrinter, values: Sequence[Value], numbers: Attribute, *more: object) -> str:
    if more or numbers is None or not isinstance(listed := numbers.to_python(), tuple):
        raise Unprintable
    return f"[{mixed_text(printer, values, listed)}]"


DYNAMIC_INDEX_LIST = Directive("DynamicIndexList", lambda parser, *_: parse_mixed(parser), _print)
