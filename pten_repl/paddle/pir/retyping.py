"""Correcting the types that a file declares.

Paddle infers shapes afresh as it runs, so nothing holds its files to the truth: `unique` of
integers is declared float32, and a tensor that grows in a loop has the dims of its first pass.
Our interpreter checks each result against its type, so the types have to be right.
"""

from collections.abc import Sequence

from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.types import DYNAMIC, TensorType, TupleType, shapes_agree
from pten_repl.ir.uniqued import Type


def correct_types(body: Block) -> None:
    _Corrector().block(body)


def widened(one: TensorType, other: TensorType) -> TensorType:
    """The narrowest type that has the shapes of both, with the elements of `other`."""
    dims = None
    if one.shape is not None and other.shape is not None and len(one.shape) == len(other.shape):
        dims = [a if a == b else DYNAMIC for a, b in zip(one.shape, other.shape, strict=True)]
    return TensorType.get(one.context, dims, other.element_type, None)


class _Corrector:
    def __init__(self) -> None:
        self.doubted: set[Value] = set()
        """Values whose declared type was wrong, as is then whatever Paddle inferred from it."""

    def block(self, block: Block) -> None:
        for op in block.ops:
            if op.name == "pd_op.while" and op.regions[0].blocks:
                self._loop(op, op.regions[0].blocks[0])
            elif op.regions:
                self._branches(op)
            else:
                self._infer(op)

    def _infer(self, op: Operation) -> None:
        is_doubted = not self.doubted.isdisjoint(op.operands)
        if any(isinstance(operand.type, TensorArrayType) for operand in op.operands):
            for result in op.results:  # An array's tensors may differ in all but their rank.
                self._set(result, _vague(result.type, keep_rank=True))
            return
        rule = op.definition.rule(TypeRule)
        try:
            inferred = rule.result_types(op.definition, op.operands, op.attributes) if rule else []
        except PtenError:  # If the op is wrong, verifying or running it will say how.
            inferred = [_vague(result.type) for result in op.results] if is_doubted else []
        for result, type_ in zip(op.results, inferred, strict=False):
            is_typed = _is_dense(result.type) and _is_dense(type_)
            if is_typed and (is_doubted or not _agree(result.type, type_)):
                self._set(result, type_)
        if is_doubted:  # A shape's elements may change though its own type does not.
            self.doubted.update(op.results)

    def _branches(self, op: Operation) -> None:
        blocks = [block for region in op.regions for block in region.blocks]
        for block in blocks:
            self.block(block)
        yields = [block.last.operands for block in blocks if block.last]
        if op.name == "pd_op.if" and all(len(each) == len(op.results) for each in yields):
            for result, *values in zip(op.results, *yields, strict=True):
                self._set(result, _covering([value.type for value in values] or [result.type]))

    def _loop(self, op: Operation, body: Block) -> None:
        lasts = body.last.operands[1:] if body.last else ()
        carried = list(zip(op.operands[1:], body.arguments, lasts, op.results, strict=False))
        # Paddle may widen an argument after it has typed the ops that use it.
        self.doubted.update(body.arguments)
        # The first value of what the body only writes is a stand-in, of any shape.
        for first, argument, _, _ in carried:
            if argument.has_uses:
                self._set(argument, _covering([first.type, argument.type]))
        # Shapes only widen, but a body may turn one dtype into another for ever.
        for _ in range(2 + 2 * len(carried)):
            self.block(body)
            before = [argument.type for argument in body.arguments]
            for _, argument, last, _ in carried:
                self._set(argument, _covering([argument.type, last.type]))
            if before == [argument.type for argument in body.arguments]:
                break
        for _, argument, _, result in carried:
            self._set(result, argument.type)

    def _set(self, value: Value, type_: Type) -> None:
        if value.type is not type_:
            value.type = type_
            self.doubted.add(value)


def _is_dense(type_: Type) -> bool:
    return isinstance(type_, TensorType | TupleType)


def _agree(one: Type, other: Type) -> bool:
    if isinstance(one, TupleType) and isinstance(other, TupleType):
        return len(one.types) == len(other.types) and all(map(_agree, one.types, other.types))
    if isinstance(one, TensorType) and isinstance(other, TensorType):
        return one.element_type is other.element_type and shapes_agree(one.shape, other.shape)
    return type(one) is type(other)


def _covering(types: Sequence[Type]) -> Type:
    covering = types[-1]
    for each in types[:-1]:
        if isinstance(each, TensorType) and isinstance(covering, TensorType):
            covering = widened(each, covering)
    return covering


def _vague(type_: Type, keep_rank: bool = False) -> Type:
    if isinstance(type_, TupleType):
        return TupleType.get(type_.context, [_vague(member) for member in type_.types])
    if not isinstance(type_, TensorType):
        return type_
    dims = [DYNAMIC] * len(type_.shape) if keep_rank and type_.shape is not None else None
    return TensorType.get(type_.context, dims, type_.element_type, None)
