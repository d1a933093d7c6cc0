"""The parallel loops of `scf`: `parallel` and `forall`. The interpreter runs them in order."""

from collections.abc import Iterator, Sequence
from typing import Any

from pten_repl.dialects.builtin.constraints import (
    I64_ARRAY,
    INDEX,
    ONE_BLOCK,
    attribute_of,
    variadic,
)
from pten_repl.dialects.builtin.index_lists import FROM_OPERAND, mixed_text, parse_mixed
from pten_repl.dialects.scf.core import (
    assigned,
    assignments_text,
    ending,
    parse_assignments,
    parse_results,
    require_same,
    results_text,
    scf,
)
from pten_repl.dialects.scf.loops import iterations
from pten_repl.ir import traits
from pten_repl.ir.attributes import ArrayAttr
from pten_repl.ir.builder import wrap_attributes
from pten_repl.ir.definitions import SEGMENT_SIZES, AttributeDef, OpDef, RegionDef, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import DenseArrayAttr
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.types import IndexType, IntegerType
from pten_repl.tensors.backends import Array
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Frame
from pten_repl.text.hooks import Syntax
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.op_state import OpState
from pten_repl.text.scopes import Argument, Name

_BOUNDS = ("LowerBound", "UpperBound", "Step")
_STATIC = tuple(f"static{name}" for name in _BOUNDS)
_SIZES = SEGMENT_SIZES["operand"]
_REDUCE, _IN_PARALLEL = "scf.reduce", "scf.forall.in_parallel"
_LOOP_TRAITS = (traits.RecursiveMemoryEffects, traits.AttrSizedOperandSegments)


def _points(xp: Any, *bounds: Sequence[Any]) -> Iterator[list[Array]]:
    """The counters of each iteration, given the lower bounds, the upper bounds and the steps."""
    if not bounds[0]:
        yield []
        return
    for count in iterations(*(int(each[0]) for each in bounds)):
        for inner in _points(xp, *(each[1:] for each in bounds)):
            yield [xp.asarray(count, xp.int64), *inner]


def _groups(op: Operation) -> list[Sequence[Value]]:
    return op.definition.split("operand", op.operands, op.attributes)


def _check_counters(
    op: Operation, bounds: Sequence[Sequence[Any]], counters: Sequence[Value]
) -> None:
    are_indices = all(INDEX.accepts(counter.type) for counter in counters)
    if not are_indices or any(len(each) != len(counters) for each in bounds):
        raise op.error("needs a lower bound, an upper bound and a step for each counter, an index")


def _add_groups(state: OpState, bounds: Sequence[list[Name]], carried: list[Name]) -> None:
    context = state.definition.context
    for group in bounds:
        state.add_operands(group, [IndexType.get(context)] * len(group))
    state.add_operands(carried, state.result_types)
    sizes = [*map(len, bounds), len(carried)]
    state.attributes[_SIZES] = DenseArrayAttr.of(sizes, IntegerType.get(context, 32))


def _parse_counters(parser: OpParser) -> list[Argument]:
    index = IndexType.get(parser.context)
    return [Argument(name, index) for name in parser.delimited("()", parser.new_name)]


parallel = scf.add_op(
    OpDef(
        "scf.parallel",
        operands=(
            *(variadic(name, INDEX) for name in ("lowerBound", "upperBound", "step")),
            variadic("initVals"),
        ),
        results=(variadic("results"),),
        regions=(RegionDef("region", ONE_BLOCK),),
        traits=(*_LOOP_TRAITS, traits.SingleBlockImplicitTerminator(_REDUCE)),
        summary="A nest of loops whose iterations are independent, with reductions.",
    )
)
reduce = scf.add_op(
    OpDef(
        _REDUCE,
        operands=(variadic("operands"),),
        regions=(RegionDef("reductions", ONE_BLOCK, variadic=True),),
        traits=(traits.RecursiveMemoryEffects, traits.Terminator, traits.HasParent(parallel.name)),
        assembly_format="(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
        summary="End an iteration, and say how each of its values joins the result.",
    )
)
reduce_return = scf.add_op(
    OpDef(
        "scf.reduce.return",
        operands=(ValueDef("result"),),
        traits=(traits.Pure, traits.Terminator, traits.HasParent(_REDUCE)),
        assembly_format="$result attr-dict `:` type($result)",
        summary="The result of joining two values.",
    )
)


@parallel.verifier
def _(op: Operation) -> None:
    *bounds, initial = _groups(op)
    _check_counters(op, bounds, op.regions[0].blocks[0].arguments)
    require_same(op, "results", op.results, "its initial values", initial)
    last = ending(op, op.regions[0], _REDUCE)
    require_same(last, "operands", last.operands, "the loop's results", op.results)


@reduce.verifier
def _(op: Operation) -> None:
    if len(op.regions) != len(op.operands):
        raise op.error("needs one region for each operand")
    for region, operand in zip(op.regions, op.operands, strict=True):
        require_same(op, "arguments", region.blocks[0].arguments, "those it joins", [operand] * 2)
        last = ending(op, region, reduce_return.name)
        require_same(last, "operands", last.operands, "those it joins", [operand])


@parallel.kernel
def _(
    xp: Any,
    lower: list[Array],
    upper: list[Array],
    step: list[Array],
    totals: list[DenseTensor],
    *,
    frame: Frame,
) -> list[Any]:
    body = frame.op.regions[0]
    joins = ending(frame.op, body, _REDUCE).regions
    for counters in _points(xp, lower, upper, step):
        pairs = zip(totals, frame.run_region(body, counters), strict=True)
        totals = [frame.run_region(join, pair)[0] for join, pair in zip(joins, pairs, strict=True)]
    return totals


def _parse_parallel(parser: OpParser, state: OpState) -> None:
    counters = _parse_counters(parser)
    parser.expect("=")
    bounds = [parser.delimited("()", parser.operand)]
    for keyword in ("to", "step"):
        parser.expect_keyword(keyword)
        bounds.append(parser.delimited("()", parser.operand))
    initial = parser.delimited("()", parser.operand) if parser.accept_keyword("init") else []
    state.result_types = parse_results(parser)
    _add_groups(state, bounds, initial)
    state.regions = [parser.region(counters, has_block=True, terminator=_REDUCE)]
    state.add_attributes(parser.optional_entries())


def _print_parallel(printer: OpPrinter, op: Operation) -> str:
    lower, upper, step, initial = map(printer.values, _groups(op))
    counters = printer.values(op.regions[0].blocks[0].arguments)
    text = f" ({counters}) = ({lower}) to ({upper}) step ({step})"
    if initial:
        text += f" init ({initial}) -> {printer.result_types([r.type for r in op.results])}"
    body = printer.region(op.regions[0], entry_arguments=False)
    return f"{text} {body}{printer.attr_dict(op, [_SIZES])}"


parallel.attach(Syntax(parallel.schema, _parse_parallel, _print_parallel))

forall = scf.add_op(
    OpDef(
        "scf.forall",
        operands=(*(variadic(f"dynamic{name}", INDEX) for name in _BOUNDS), variadic("outputs")),
        results=(variadic("results"),),
        attributes=(
            *(AttributeDef(name, I64_ARRAY) for name in _STATIC),
            AttributeDef("mapping", attribute_of(ArrayAttr, "a list"), optional=True),
        ),
        regions=(RegionDef("region", ONE_BLOCK),),
        traits=(*_LOOP_TRAITS, traits.SingleBlockImplicitTerminator(_IN_PARALLEL)),
        summary="A nest of threads, which may each fill a part of some shared tensors.",
    )
)
in_parallel = scf.add_op(
    OpDef(
        _IN_PARALLEL,
        regions=(RegionDef("region", ONE_BLOCK),),
        traits=(
            traits.Terminator,
            traits.HasParent(forall.name),
            traits.NoTerminator,
            traits.GraphRegions,
            traits.SingleBlock,
        ),
        summary="End a thread, with the ops that put its part into the shared tensors.",
    )
)


@forall.verifier
def _(op: Operation) -> None:
    *dynamic, outputs = _groups(op)
    static = [op.attributes[name].to_python() for name in _STATIC]
    if [each.count(FROM_OPERAND) for each in static] != [*map(len, dynamic)]:
        raise op.error("needs one operand for each bound that is not static")
    arguments, rank = op.regions[0].blocks[0].arguments, len(static[0])
    _check_counters(op, static, arguments[:rank])
    require_same(op, "shared arguments", arguments[rank:], "its outputs", outputs)
    require_same(op, "results", op.results, "its outputs", outputs)
    ending(op, op.regions[0], _IN_PARALLEL)


@forall.kernel
def _(xp: Any, *groups: list[Array], frame: Frame, **attributes: Any) -> list[Any]:
    *dynamic, outputs = groups
    if outputs:
        raise PtenError("filling shared tensors takes ops of the tensor dialect, which cannot run")
    bounds = [
        [next(operands) if each == FROM_OPERAND else each for each in attributes[name]]
        for name, operands in zip(_STATIC, map(iter, dynamic), strict=True)
    ]
    for counters in _points(xp, *bounds):
        frame.run_region(frame.op.regions[0], counters)
    return []


def _parse_forall(parser: OpParser, state: OpState) -> None:
    counters = _parse_counters(parser)
    bounds: list[tuple[list[Name], list[int]]]
    if parser.accept_keyword("in"):
        bounds = [([], [0] * len(counters)), parse_mixed(parser, "()"), ([], [1] * len(counters))]
    else:
        parser.expect("=")
        bounds = [parse_mixed(parser, "()")]
        for keyword in ("to", "step"):
            parser.expect_keyword(keyword)
            bounds.append(parse_mixed(parser, "()"))
    assignments = parse_assignments(parser) if parser.accept_keyword("shared_outs") else []
    state.result_types = parse_results(parser)
    shared = assigned(parser, assignments, state.result_types)
    _add_groups(state, [names for names, _ in bounds], [value for _, value in assignments])
    static = {name: numbers for name, (_, numbers) in zip(_STATIC, bounds, strict=True)}
    state.add_attributes(wrap_attributes(state.definition, static))
    state.regions = [parser.region([*counters, *shared], has_block=True, terminator=_IN_PARALLEL)]
    state.add_attributes(parser.optional_entries())


def _print_forall(printer: OpPrinter, op: Operation) -> str:
    *dynamic, outputs = _groups(op)
    static = [op.attributes[name].to_python() for name in _STATIC]
    lower, upper, step = (mixed_text(printer, *pair) for pair in zip(dynamic, static, strict=True))
    arguments, rank = op.regions[0].blocks[0].arguments, len(static[0])
    text = f" ({printer.values(arguments[:rank])})"
    is_normal = static[0] == (0,) * rank and static[2] == (1,) * rank
    text += f" in ({upper})" if is_normal else f" = ({lower}) to ({upper}) step ({step})"
    if outputs:
        shared = assignments_text(printer, arguments[rank:], outputs)
        text += f" shared_outs{shared}{results_text(printer, op)}"
    body = printer.region(op.regions[0], entry_arguments=False)
    return f"{text} {body}{printer.attr_dict(op, [_SIZES, *_STATIC])}"


def _parse_in_parallel(parser: OpParser, state: OpState) -> None:
    state.regions = [parser.region(has_block=True)]
    state.add_attributes(parser.optional_entries())


def _print_in_parallel(printer: OpPrinter, op: Operation) -> str:
    return f" {printer.region(op.regions[0], has_block=True)}{printer.attr_dict(op)}"


forall.attach(Syntax(forall.schema, _parse_forall, _print_forall))
in_parallel.attach(Syntax(in_parallel.schema, _parse_in_parallel, _print_in_parallel))
