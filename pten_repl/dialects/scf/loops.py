"""The sequential loops of `scf`: `for` and `while`."""

from typing import Any

from pten_repl.dialects.arith.bits import signed, unsigned, width_of, wrapped
from pten_repl.dialects.builtin.constraints import (
    BOOL,
    ONE_BLOCK,
    attribute_of,
    is_index,
    is_signless_or_index,
    variadic,
)
from pten_repl.dialects.scf.core import (
    YIELD,
    YIELDS,
    assigned,
    assignments_text,
    check_yields_results,
    ending,
    parse_assignments,
    require_same,
    results_text,
    scf,
)
from pten_repl.ir import traits
from pten_repl.ir.attributes import UnitAttr
from pten_repl.ir.constraints import TypeConstraint
from pten_repl.ir.definitions import AttributeDef, OpDef, RegionDef, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Operation
from pten_repl.ir.types import IndexType
from pten_repl.tensors.backends import Array
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Frame
from pten_repl.text.hooks import Syntax
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.op_state import OpState
from pten_repl.text.scopes import Argument

_BOUNDS = ("lowerBound", "upperBound", "step")
_COUNTER = TypeConstraint("a signless integer or an index", is_signless_or_index)
_UNSIGNED = "unsignedCmp"


def iterations(lower: int, upper: int, step: int) -> range:
    if step <= 0:
        raise PtenError(f"its step must be positive, but is {step}")
    return range(lower, upper, step)


for_ = scf.add_op(
    OpDef(
        "scf.for",
        operands=(*(ValueDef(name, _COUNTER) for name in _BOUNDS), variadic("initArgs")),
        results=(variadic("results"),),
        attributes=(AttributeDef(_UNSIGNED, attribute_of(UnitAttr, "a flag"), optional=True),),
        regions=(RegionDef("region", ONE_BLOCK),),
        traits=(*YIELDS, traits.AllTypesMatch(*_BOUNDS)),
        summary="Count from a lower bound up to an upper one, carrying values along.",
    )
)


@for_.verifier
def _(op: Operation) -> None:
    arguments, carried = op.regions[0].blocks[0].arguments, op.operands[len(_BOUNDS) :]
    require_same(op, "results", op.results, "its initial values", carried)
    expected = (op.operands[0], *carried)
    require_same(op, "arguments", arguments, "its counter and initial values", expected)
    check_yields_results(op)


@for_.kernel
def _(
    xp: Any,
    lower: Array,
    upper: Array,
    step: Array,
    carried: list[DenseTensor],
    *,
    frame: Frame,
    **_: Any,
) -> list[Any]:
    op = frame.op
    width, reading = width_of(op.operands[0]), unsigned if _UNSIGNED in op.attributes else signed
    bounds = [reading(bound.reshape(1), width) for bound in (lower, upper, step)]
    for count in iterations(*(int(bound[0]) for bound in bounds)):
        counter = wrapped(xp.asarray([count], bounds[0].dtype), width).reshape(())
        carried = frame.run_region(op.regions[0], [counter, *carried])
    return carried


def _parse_for(parser: OpParser, state: OpState) -> None:
    if parser.accept_keyword("unsigned"):
        state.attributes[_UNSIGNED] = UnitAttr.get(parser.context)
    counter = parser.new_name()
    parser.expect("=")
    bounds = [parser.operand()]
    for keyword in ("to", "step"):
        parser.expect_keyword(keyword)
        bounds.append(parser.operand())
    assignments = []
    if parser.accept_keyword("iter_args"):
        assignments = parse_assignments(parser)
        parser.expect("->")
        state.result_types = parser.result_types()
    carried = assigned(parser, assignments, state.result_types)
    type_ = parser.type() if parser.accept(":") else IndexType.get(parser.context)
    state.add_operands(bounds, [type_] * len(bounds))
    state.add_operands([value for _, value in assignments], state.result_types)
    state.regions = [parser.region([Argument(counter, type_), *carried], terminator=YIELD)]
    state.add_attributes(parser.optional_entries())


def _print_for(printer: OpPrinter, op: Operation) -> str:
    counter, *carried = op.regions[0].blocks[0].arguments
    lower, upper, step = map(printer.value, op.operands[: len(_BOUNDS)])
    text = " unsigned" if _UNSIGNED in op.attributes else ""
    text += f" {printer.value(counter)} = {lower} to {upper} step {step}"
    if carried:
        assignments = assignments_text(printer, carried, op.operands[len(_BOUNDS) :])
        text += f" iter_args{assignments}{results_text(printer, op)}"
    if not is_index(counter.type):
        text += f" : {printer.text(counter.type)}"
    body = printer.region(op.regions[0], entry_arguments=False, terminator=YIELD)
    return f"{text} {body}{printer.attr_dict(op, [_UNSIGNED])}"


for_.attach(Syntax(for_.schema, _parse_for, _print_for))

while_ = scf.add_op(
    OpDef(
        "scf.while",
        operands=(variadic("inits"),),
        results=(variadic("results"),),
        regions=(RegionDef("before", ONE_BLOCK), RegionDef("after", ONE_BLOCK)),
        traits=(traits.RecursiveMemoryEffects,),
        summary="Run two regions in turn, until the first one's condition is false.",
    )
)
condition = scf.add_op(
    OpDef(
        "scf.condition",
        operands=(ValueDef("condition", BOOL), variadic("args")),
        traits=(traits.Pure, traits.Terminator, traits.HasParent("scf.while")),
        assembly_format="`(` $condition `)` attr-dict ($args^ `:` type($args))?",
        summary="Go on to the body of a while loop, or leave the loop.",
    )
)


@while_.verifier
def _(op: Operation) -> None:
    before, after = op.regions
    test, back = ending(op, before, condition.name), ending(op, after, YIELD)
    require_same(op, "first arguments", before.blocks[0].arguments, "its operands", op.operands)
    require_same(op, "second arguments", after.blocks[0].arguments, "its results", op.results)
    require_same(test, "arguments", test.operands[1:], "the loop's results", op.results)
    require_same(back, "operands", back.operands, "the loop's operands", op.operands)


@while_.kernel
def _(xp: Any, carried: list[DenseTensor], *, frame: Frame) -> list[Any]:
    before, after = frame.op.regions
    while True:
        goes_on, *results = frame.run_region(before, carried)
        if not goes_on.array:
            return results
        carried = frame.run_region(after, results)


def _parse_while(parser: OpParser, state: OpState) -> None:
    assignments = parse_assignments(parser) if parser.peek("(") else []
    parser.expect(":")
    inputs, state.result_types = parser.signature()
    before = parser.region(assigned(parser, assignments, inputs))
    state.add_operands([value for _, value in assignments], inputs)
    parser.expect_keyword("do")
    state.regions = [before, parser.region()]
    state.add_attributes(parser.optional_entries("attributes"))


def _print_while(printer: OpPrinter, op: Operation) -> str:
    before, after = op.regions
    carried = assignments_text(printer, before.blocks[0].arguments, op.operands)
    types = printer.function_type([v.type for v in op.operands], [v.type for v in op.results])
    return (
        f"{f' {carried}' if op.operands else ''} : {types} "
        f"{printer.region(before, entry_arguments=False)} do {printer.region(after)}"
        f"{printer.attr_dict(op, keyword='attributes')}"
    )


while_.attach(Syntax(while_.schema, _parse_while, _print_while))
