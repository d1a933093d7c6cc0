"""Paddle's in-place ops overwrite an operand. Ours give a new value, which later ops must use."""

from collections import ChainMap

from pten_repl.ir.attributes import DictionaryAttr
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.paddle.pir.vocabulary import paddle_op

_Latest = ChainMap[Value, Value]
"""For the first value in a piece of memory, the one that it holds now."""


def overwritten_by(op: Operation) -> Value | None:
    known = paddle_op(op.definition)
    return None if known is None or known.overwrites is None else op.operands[known.overwrites]


def make_updates_explicit(body: Block) -> None:
    _Rewriter().block(body, ChainMap())


class _Rewriter:
    def __init__(self) -> None:
        self.first: dict[Value, Value] = {}
        """For the result of an in-place op, the first value in the same memory."""

    def block(self, block: Block, latest: _Latest) -> None:
        for op in block.ops:
            firsts = [self.first.get(operand, operand) for operand in op.operands]
            operands = tuple(latest.get(first, first) for first in firsts)
            if operands != op.operands:
                op.set_operands(operands)
            if (target := overwritten_by(op)) is not None:
                self._update(latest, self.first.get(target, target), op.results[0])
            elif op.regions:
                self._regions(op, latest)

    def _update(self, latest: _Latest, first: Value, value: Value) -> None:
        self.first[value], latest[first] = first, value

    def _regions(self, op: Operation, latest: _Latest) -> None:
        """What the regions overwrite outside themselves becomes one more result."""
        inside = list(op.walk())
        blocks = {block for each in inside for region in each.regions for block in region.blocks}
        targets = (self.first.get(v, v) for v in filter(None, map(overwritten_by, inside)))
        outer = [value for value in dict.fromkeys(targets) if value.block not in blocks]
        if op.name not in ("pd_op.if", "pd_op.while"):
            outer = []
        before = [latest.get(first, first) for first in outer]
        for region in op.regions:
            for block in region.blocks or ([region.append(Block())] if outer else []):
                inner = latest.new_child()
                for first in outer if op.name == "pd_op.while" else ():
                    self._update(inner, first, block.add_argument(first.type))
                self.block(block, inner)
                if outer:
                    _also_yield(op, block, [inner.get(first, first) for first in outer])
        if op.name == "pd_op.while":
            op.set_operands([*op.operands, *before])
        for first in outer:
            op.results += (Value(first.type, op, len(op.results)),)
            self._update(latest, first, op.results[-1])
        if outer:
            op.attributes = op.attributes.updated({"stop_gradient": None, "persistable": None})


def _also_yield(owner: Operation, block: Block, values: list[Value]) -> None:
    if block.last and block.last.name == "cf.yield":
        block.last.set_operands([*block.last.operands, *values])
    else:
        definition = owner.context.find_op("cf.yield")
        block.append(Operation(definition, tuple(values), (), DictionaryAttr.get(owner.context)))
