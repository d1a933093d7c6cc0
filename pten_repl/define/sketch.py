"""The program that ops are appended to when functions are called on bare descriptions.

Each description starts in a program of its own, and an op that joins two joins their programs.
"""

from collections.abc import Sequence

import numpy as np

from pten_repl.ir.attributes import StringAttr
from pten_repl.ir.builder import Builder
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Block, Value
from pten_repl.ir.program import new_module
from pten_repl.ir.symbols import symbol_name
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.desc_tensor import DescTensor
from pten_repl.tensors.ir_types import type_for

_SKETCH = "sketch"


def builder_for(descriptions: Sequence[DescTensor]) -> Builder:
    """The active builder, or else one at the end of the block that holds the operands."""
    if active := Builder.active():
        return active
    values = [each.value for each in descriptions if each.value is not None]
    for value in values:
        if value.op:
            value.op.check_alive()
    blocks = list(dict.fromkeys(value.block for value in values if value.block))
    if not blocks:
        return Builder(_new_sketch(current_context()))
    home = max(blocks, key=lambda block: (not _is_sketch(block), _depth(block)))
    builder = Builder(home)
    for other in blocks:
        if other is home or _encloses(other, home):
            continue
        if not _is_sketch(other) or not _is_sketch(home):
            raise PtenError("the operands belong to different programs, or to sibling regions")
        for op in other.ops:
            builder.context.check_owns(op.attributes)
            home.append(op)
    return builder


def value_of(tensor: DescTensor | DenseTensor, builder: Builder) -> Value:
    """The IR value for an operand: a bare description becomes an input, and data a constant."""
    if isinstance(tensor, DenseTensor):
        constant = {"value": np.asarray(tensor)}
        result_type = type_for(builder.context, tensor)
        return builder.create("arith.constant", (), constant, [result_type]).result
    desc = tensor.desc
    if desc.value is None:
        attributes = {"name": desc.name, "shape": desc.shape, "dtype": desc.dtype}
        desc.value = builder.create("pd_op.data", (), attributes).result
        desc.value.name = desc.name
    return desc.value


def _new_sketch(context: IrContext) -> Block:
    block = Block()
    module = new_module(context, block)
    module.attributes = module.attributes.updated({"sym_name": StringAttr.get(context, _SKETCH)})
    return block


def _is_sketch(block: Block) -> bool:
    owner = block.parent_op
    return owner is not None and owner.parent is None and symbol_name(owner) == _SKETCH


def _outwards(block: Block | None) -> list[Block]:
    chain = []
    while block:
        chain.append(block)
        block = block.parent_op.parent if block.parent_op else None
    return chain


def _depth(block: Block) -> int:
    return len(_outwards(block))


def _encloses(outer: Block, inner: Block) -> bool:
    return outer in _outwards(inner)
