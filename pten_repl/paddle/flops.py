"""The arithmetic that a program's ops do, from their shapes alone."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pten_repl.execute.entry import find_entry
from pten_repl.ir.definitions import ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.types import DYNAMIC, TensorType, TupleType, shapes_agree
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.inference import CostRule
from pten_repl.tensors.ir_types import spec_of
from pten_repl.tensors.meta import DenseTensorMeta, Dims
from pten_repl.tensors.operands import HostOperand, per_operand


def count_flops(program: Program, shapes: Mapping[str, Dims | None]) -> tuple[Counter[str], int]:
    """FLOPs by the op's name, for inputs of these shapes, and how many ops could not be counted."""
    if not any(op.definition.rule(CostRule) for op in program.walk()):
        return Counter(), 0
    copy = program.clone()
    if shapes:
        entry = find_entry(copy)
        for name, value in entry.inputs.items():
            if isinstance(value.type, TensorType):
                _narrow(
                    value, TensorType.get(copy.context, shapes[name], value.type.element_type, None)
                )
        _narrow_block(entry.block)
    flops, uncounted = Counter[str](), 0
    for op in copy.walk():
        if (count := flops_of(op)) is None:
            uncounted += 1
        else:
            flops[op.name] += count
    return flops, uncounted


def flops_of(op: Operation) -> int | None:
    """None where it depends on a size that only a run can tell."""
    if (cost := op.definition.rule(CostRule)) is None:
        return 0
    groups = op.definition.split("operand", op.operands, op.attributes)
    attrs = op.definition.python_attributes(op.attributes)
    try:
        operands = per_operand(op.definition.operands, groups, _described_operand)
        return int(cost.function(_described(op.results[0].type), *operands, **attrs))
    except (PtenError, TypeError, ValueError, IndexError, ZeroDivisionError):
        return None


def _narrow_block(block: Block) -> None:
    """Infer types again from what is now known. A loop's body gets those of its first pass."""
    for op in block.ops:
        if op.name in ("pd_op.if", "pd_op.while", "pd_op.pylayer"):
            _narrow_regions(op)
        elif op.operands and (rule := op.definition.rule(TypeRule)):
            with contextlib.suppress(PtenError):
                inferred = rule.result_types(op.definition, op.operands, op.attributes)
                for result, type_ in zip(op.results, inferred, strict=False):
                    _narrow(result, type_)


def _narrow_regions(op: Operation) -> None:
    """A result is known where all the ways to it agree: both branches, or no pass and one."""
    firsts = op.operands[1:]
    ways = [firsts] if op.name == "pd_op.while" else []
    for body in (block for region in op.regions for block in region.blocks):
        for argument, first in zip(body.arguments, firsts, strict=False):
            _narrow(argument, first.type)
        _narrow_block(body)
        if body.last:
            ways.append(body.last.operands[-len(op.results) :])
    for result, *values in zip(op.results, *ways, strict=False):
        if len({value.type for value in values}) == 1:
            _narrow(result, values[0].type)


def _narrow(value: Value, type_: Type) -> None:
    old = value.type
    if isinstance(old, TensorType) and isinstance(type_, TensorType):
        if type_.shape is not None and shapes_agree(old.shape, type_.shape):
            dims = map(max, old.shape or type_.shape, type_.shape)
            value.type = TensorType.get(old.context, tuple(dims), old.element_type, None)
    elif isinstance(old, TupleType) and isinstance(type_, TupleType):
        value.type = type_


def _described_operand(defined: ValueDef, value: Value) -> Any:
    host = defined.constraint
    return host.foresee(value) if isinstance(host, HostOperand) else _described(value.type)


def _described(type_: Type) -> Any:
    if isinstance(type_, TupleType):
        return [_described(member) for member in type_.types]
    spec = spec_of(type_)
    if spec is None or spec.dims is None or DYNAMIC in spec.dims:
        raise PtenError(f"the shape of a {type_} is not known")
    return DenseTensorMeta(spec.dtype, spec.dims)
