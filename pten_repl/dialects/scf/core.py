"""What the ops of `scf` share: `scf.yield`, and the checks and syntax of values that flow."""

from collections.abc import Sequence

from pten_repl.define.spec import DialectSpec
from pten_repl.dialects.builtin.constraints import variadic
from pten_repl.ir import traits
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.operation import Operation, Region, Value
from pten_repl.ir.uniqued import Type
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.scopes import Argument, Name

scf = DialectSpec("scf", "Structured control flow: loops and branches whose bodies are regions.")

YIELD = "scf.yield"
YIELDS = (traits.RecursiveMemoryEffects, traits.SingleBlockImplicitTerminator(YIELD))
_YIELDING = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")

scf.add_op(
    OpDef(
        YIELD,
        operands=(variadic("results"),),
        traits=(traits.Pure, traits.Terminator, traits.ReturnLike, traits.HasParent(*_YIELDING)),
        assembly_format="attr-dict ($results^ `:` type($results))?",
        summary="Leave a region, handing values to the op around it.",
    )
)


def require_same(
    op: Operation, noun: str, values: Sequence[Value], other_noun: str, others: Sequence[Value]
) -> None:
    types, wanted = [value.type for value in values], [value.type for value in others]
    if types != wanted:
        have, want = ", ".join(map(str, types)), ", ".join(map(str, wanted))
        raise op.error(f"has {noun} of types ({have}), but {other_noun} are ({want})")


def ending(op: Operation, region: Region, name: str) -> Operation:
    last = region.blocks[0].last
    if last is None or last.name != name:
        raise op.error(f"expects a region to end with '{name}'")
    return last


def check_yields_results(op: Operation) -> None:
    for region in op.regions:
        for block in region.blocks:
            if block.last and block.last.name == YIELD:
                results = f"the results of '{op.name}'"
                require_same(block.last, "operands", block.last.operands, results, op.results)


def parse_assignments(parser: OpParser) -> list[tuple[Name, Name]]:
    """`(%inner = %outer, ...)`."""

    def assignment() -> tuple[Name, Name]:
        name = parser.new_name()
        parser.expect("=")
        return name, parser.operand()

    return parser.delimited("()", assignment)


def assigned(
    parser: OpParser, assignments: Sequence[tuple[Name, Name]], types: Sequence[Type]
) -> list[Argument]:
    if len(assignments) != len(types):
        raise parser.error(f"expected as many types as carried values, which is {len(assignments)}")
    return [Argument(name, type_) for (name, _), type_ in zip(assignments, types, strict=True)]


def assignments_text(printer: OpPrinter, inner: Sequence[Value], outer: Sequence[Value]) -> str:
    pairs = zip(map(printer.value, inner), map(printer.value, outer), strict=True)
    return f"({', '.join(map(' = '.join, pairs))})"


def parse_results(parser: OpParser) -> list[Type]:
    return parser.result_types() if parser.accept("->") else []


def results_text(printer: OpPrinter, op: Operation) -> str:
    return f" -> ({printer.types(op.results)})" if op.results else ""
