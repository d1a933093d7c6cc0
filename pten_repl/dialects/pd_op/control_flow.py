"""Branches and loops. Their regions use outer values directly, and end in `cf.yield`."""

from typing import Any

from pten_kernels.arrays import Array, ArrayModule

from pten_repl.define.constraints import ANY_TENSOR
from pten_repl.dialects.pd_op.attributes import Long
from pten_repl.dialects.pd_op.operands import Scalar, Tensors
from pten_repl.dialects.pd_op.shapes import require
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir import traits
from pten_repl.ir.definitions import Arity, OpDef, RegionDef, ValueDef
from pten_repl.ir.diagnostics import counted
from pten_repl.ir.operation import Operation, Region
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Frame

_CONDITION = ValueDef("cond", ANY_TENSOR)
_RESULTS = (ValueDef("outs", arity=Arity.VARIADIC),)
_TRAITS = (traits.RecursiveMemoryEffects, traits.SingleBlock, traits.NoTerminator)

if_ = pd_op.add_op(
    OpDef(
        "pd_op.if",
        (_CONDITION,),
        _RESULTS,
        regions=(RegionDef("true_region"), RegionDef("false_region")),
        traits=(*_TRAITS, traits.NoRegionArguments),
        summary="Run the first region if `cond` is true, and else the second.",
        description="The results are what that region yields. `cond` has one element.",
    )
)


@if_.verifier
def _(op: Operation) -> None:
    for region in op.regions:
        _require_yields(region, len(op.results))


@if_.kernel
def _(xp: ArrayModule, cond: DenseTensor, *, frame: Frame) -> list[Any]:
    return frame.run_region(frame.op.regions[0 if cond else 1])


while_ = pd_op.add_op(
    OpDef(
        "pd_op.while",
        (_CONDITION, ValueDef("inputs", arity=Arity.VARIADIC)),
        _RESULTS,
        regions=(RegionDef("body"),),
        traits=_TRAITS,
        summary="Run the body for as long as `cond` is true.",
        description=(
            "The body takes the carried values, at first `inputs`, and yields the next `cond` and "
            "then the next carried values. The results are the last carried values."
        ),
    )
)


@while_.verifier
def _(op: Operation) -> None:
    carried = len(op.operands) - 1
    blocks = op.regions[0].blocks
    fits = blocks and len(blocks[0].arguments) == len(op.results) == carried
    require(fits, f"it needs a body argument and a result for each of its {carried} inputs")
    _require_yields(op.regions[0], 1 + carried)


@while_.kernel
def _(xp: ArrayModule, cond: DenseTensor, inputs: list[DenseTensor], *, frame: Frame) -> list[Any]:
    while cond:
        cond, *inputs = frame.run_region(frame.op.regions[0], inputs)
    return inputs


def _require_yields(region: Region, count: int) -> None:
    last = region.blocks[0].last if region.blocks else None
    yielded = len(last.operands) if last and last.name == "cf.yield" else 0
    require(yielded == count, f"a region must yield {counted(count, 'value')}, not {yielded}")


pylayer = pd_op.add_op(
    OpDef(
        "pd_op.pylayer",
        (ValueDef("inputs", arity=Arity.VARIADIC),),
        _RESULTS,
        regions=(RegionDef("forward"),),
        traits=(*_TRAITS, traits.NoRegionArguments),
        summary="Run the region, which is the `forward` of a layer with a gradient of its own.",
    )
)


@pylayer.verifier
def _(op: Operation) -> None:
    _require_yields(op.regions[0], len(op.results))


@pylayer.kernel
def _(xp: ArrayModule, inputs: list[DenseTensor], *, frame: Frame) -> list[Any]:
    return frame.run_region(frame.op.regions[0])


select_input = pd_op.add_op(
    OpDef(
        "pd_op.select_input",
        (ValueDef("mask", ANY_TENSOR), ValueDef("inputs", arity=Arity.VARIADIC)),
        (ValueDef("out"),),
        traits=(traits.Pure,),
        summary="The one of `inputs` whose number `mask` holds.",
    )
)


@select_input.kernel
def _(xp: ArrayModule, mask: DenseTensor, inputs: list[DenseTensor]) -> DenseTensor:
    require(0 <= int(mask) < len(inputs), f"there is no input {int(mask)} among {len(inputs)}")
    return inputs[int(mask)]


@pd_op.op(name="assert")
def assert_(cond: Scalar, data: Tensors, *, summarize: Long = -1) -> None:
    """Stop the run unless `cond` is true, showing `summarize` elements of each of `data`."""


@assert_.kernel
def _(xp: ArrayModule, cond: bool, data: list[Array], *, summarize: int) -> None:
    if not cond:
        shown = [each.ravel()[: summarize if summarize >= 0 else 100].tolist() for each in data]
        raise ValueError(f"the assertion does not hold{f'; its data is {shown}' if shown else ''}")
