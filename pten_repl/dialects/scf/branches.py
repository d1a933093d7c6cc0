"""The ops of `scf` that run one region once: `if`, `index_switch` and `execute_region`."""

from collections.abc import Sequence
from typing import Any

from pten_repl.dialects.builtin.constraints import BOOL, I64_ARRAY, INDEX, ONE_BLOCK, i1, variadic
from pten_repl.dialects.scf.core import (
    YIELD,
    YIELDS,
    check_yields_results,
    parse_results,
    results_text,
    scf,
)
from pten_repl.ir import traits
from pten_repl.ir.definitions import AttributeDef, OpDef, RegionDef, ValueDef
from pten_repl.ir.operation import Operation, Region
from pten_repl.ir.uniqued import Attribute
from pten_repl.tensors.backends import Array
from pten_repl.tensors.kernels import Frame
from pten_repl.text.hooks import Directive, Syntax, Unprintable
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.op_state import OpState

_BODY: dict[str, Any] = {"has_block": True, "terminator": YIELD}

if_ = scf.add_op(
    OpDef(
        "scf.if",
        operands=(ValueDef("condition", BOOL),),
        results=(variadic("results"),),
        regions=(RegionDef("thenRegion", ONE_BLOCK), RegionDef("elseRegion")),
        traits=(*YIELDS, traits.NoRegionArguments),
        summary="Run one of two regions.",
    )
)


@if_.verifier
def _(op: Operation) -> None:
    if op.results and not op.regions[1].blocks:
        raise op.error("has results, so it needs an else region")
    check_yields_results(op)


@if_.kernel
def _(xp: Any, condition: Array, *, frame: Frame) -> list[Any]:
    return frame.run_region(frame.op.regions[0 if condition else 1])


def _parse_if(parser: OpParser, state: OpState) -> None:
    state.add_operands([parser.operand()], [i1(parser.context)])
    state.result_types = parse_results(parser)
    then = parser.region(**_BODY)
    state.regions = [then, parser.region(**_BODY) if parser.accept_keyword("else") else Region()]
    state.add_attributes(parser.optional_entries())


def _print_if(printer: OpPrinter, op: Operation) -> str:
    then, otherwise = op.regions
    text = (
        f" {printer.values(op.operands)}{results_text(printer, op)} {printer.region(then, **_BODY)}"
    )
    if otherwise.blocks:
        text += f" else {printer.region(otherwise, **_BODY)}"
    return text + printer.attr_dict(op)


if_.attach(Syntax(if_.schema, _parse_if, _print_if))

index_switch = scf.add_op(
    OpDef(
        "scf.index_switch",
        operands=(ValueDef("arg", INDEX),),
        results=(variadic("results"),),
        attributes=(AttributeDef("cases", I64_ARRAY),),
        regions=(RegionDef("defaultRegion", ONE_BLOCK), RegionDef("caseRegions", ONE_BLOCK, True)),
        traits=(*YIELDS, traits.NoRegionArguments),
        assembly_format=(
            "$arg attr-dict (`->` type($results)^)? custom<SwitchCases>($cases, $caseRegions) "
            "`\\n` `` `default` $defaultRegion"
        ),
        summary="Run the region of the case that equals an index, or else the default.",
    )
)


@index_switch.verifier
def _(op: Operation) -> None:
    cases = op.attributes["cases"].to_python()
    if not len(set(cases)) == len(cases) == len(op.regions) - 1:
        raise op.error("needs a different case for each region after the default")
    check_yields_results(op)


@index_switch.kernel
def _(xp: Any, arg: Array, *, cases: tuple[int, ...], frame: Frame) -> list[Any]:
    return frame.run_region(frame.op.regions[cases.index(int(arg)) + 1 if int(arg) in cases else 0])


def _parse_cases(parser: OpParser) -> tuple[list[int], list[Region]]:
    cases, regions = [], []
    while parser.accept_keyword("case"):
        cases.append(parser.integer())
        regions.append(parser.region(has_block=True))
    return cases, regions


def _print_cases(printer: OpPrinter, cases: Attribute | None, regions: Sequence[Region]) -> str:
    if cases is None or not I64_ARRAY.accepts(cases) or len(cases.to_python()) != len(regions):
        raise Unprintable
    return "".join(
        f"{printer.line_break()}case {case} {printer.region(region, has_block=True)}"
        for case, region in zip(cases.to_python(), regions, strict=True)
    )


scf.rules.append(Directive("SwitchCases", _parse_cases, _print_cases))

execute_region = scf.add_op(
    OpDef(
        "scf.execute_region",
        results=(variadic("results"),),
        regions=(RegionDef("region"),),
        traits=(traits.RecursiveMemoryEffects, traits.NoRegionArguments),
        summary="Run a region once.",
    )
)


@execute_region.verifier
def _(op: Operation) -> None:
    if not op.regions[0].blocks:
        raise op.error("needs at least one block")
    check_yields_results(op)


@execute_region.kernel
def _(xp: Any, *, frame: Frame, **_: Any) -> list[Any]:
    return frame.run_region(frame.op.regions[0])


def _parse_execute_region(parser: OpParser, state: OpState) -> None:
    state.result_types = parse_results(parser)
    state.regions = [parser.region()]
    state.add_attributes(parser.optional_entries())


def _print_execute_region(printer: OpPrinter, op: Operation) -> str:
    types = f" -> {printer.result_types([r.type for r in op.results])}" if op.results else ""
    return f"{types} {printer.region(op.regions[0])}{printer.attr_dict(op)}"


execute_region.attach(Syntax(execute_region.schema, _parse_execute_region, _print_execute_region))
