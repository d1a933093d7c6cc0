"""Correcting the types that a file declares.

Paddle infers shapes afresh as it runs, so nothing holds its files to the truth: `unique` of
integers is declared float32, `x[-2:]` has two rows however few `x` has, and a tensor that grows in
a loop has the dims of its first pass. Our interpreter checks each result against its type, so
wherever we can infer a type, it takes the place of the declared one.
"""

from collections.abc import Hashable, Sequence

from pten_repl.dialects.pd_op.spec import is_unforeseeable, lacks_rank
from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Block, Operation
from pten_repl.ir.rules import TypeRule
from pten_repl.ir.types import DYNAMIC, TensorType, TupleType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.operands import HostOperand

_YIELDING = ("pd_op.if", "pd_op.pylayer")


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
        self._known: dict[Hashable, Sequence[Type]] = {}

    def block(self, block: Block) -> None:
        for op in block.ops:
            if op.name == "pd_op.while" and op.regions[0].blocks:
                self._loop(op, op.regions[0].blocks[0])
            elif op.regions:
                self._branches(op)
            elif op.name == "pd_op.select_input" and len(op.operands) > 1:
                op.result.type = _covering([operand.type for operand in op.operands[1:]])
            elif op.operands or op.name == "pd_op.full":
                for result, type_ in zip(op.results, self._inferred(op), strict=False):
                    if _is_dense(result.type) and _is_dense(type_):
                        result.type = type_

    def _inferred(self, op: Operation) -> Sequence[Type]:
        """Nothing, where the declared types have to be taken on trust."""
        types = [operand.type for operand in op.operands]
        takes_array = any(isinstance(type_, TensorArrayType) for type_ in types)
        if takes_array and op.name != "pd_op.array_length":
            # An array's tensors may differ in all but their rank, which a pop is not told.
            return [_vague(each.type, op.name != "pd_op.array_pop") for each in op.results]
        if any(map(lacks_rank, types)):
            return [_vague(result.type) for result in op.results]
        if (rule := op.definition.rule(TypeRule)) is None:
            return ()
        if (key := _inference_key(op)) in self._known:
            return self._known[key]
        try:
            inferred = rule.result_types(op.definition, op.operands, op.attributes)
        except PtenError as error:  # If the op is wrong, verifying or running it will say how.
            return [_vague(result.type) for result in op.results if is_unforeseeable(error)]
        if key:
            self._known[key] = inferred
        return inferred

    def _branches(self, op: Operation) -> None:
        blocks = [block for region in op.regions for block in region.blocks]
        for block in blocks:
            self.block(block)
        yields = [block.last.operands for block in blocks if block.last]
        if op.name in _YIELDING and all(len(each) == len(op.results) for each in yields):
            for result, *values in zip(op.results, *yields, strict=True):
                result.type = _covering([value.type for value in values] or [result.type])

    def _loop(self, op: Operation, body: Block) -> None:
        lasts = body.last.operands[1:] if body.last else ()
        carried = list(zip(op.operands[1:], body.arguments, lasts, op.results, strict=False))
        for first, argument, _, _ in carried:
            if argument.has_uses:  # Else the first value is a stand-in, of any shape.
                argument.type = _covering([first.type, argument.type])
        # Shapes only widen, but a body may turn one dtype into another for ever.
        for _ in range(2 + 2 * len(carried)):
            self.block(body)
            before = [argument.type for argument in body.arguments]
            for _, argument, last, _ in carried:
                argument.type = _covering([argument.type, last.type])
            if before == [argument.type for argument in body.arguments]:
                break
        for _, argument, _, result in carried:
            result.type = argument.type


def _inference_key(op: Operation) -> Hashable:
    """All that inference can see of the op, or None if it may look further up the program."""
    key: list[Hashable] = [op.definition, op.attributes]
    groups = op.definition.split("operand", op.operands, op.attributes)
    for defined, group in zip(op.definition.operands, groups, strict=True):
        for value in group:
            key.append(value.type)
            if isinstance(defined.constraint, HostOperand):
                if value.op is None or value.op.operands:
                    return None
                key += value.op.definition, value.op.attributes
    return tuple(key)


def _is_dense(type_: Type) -> bool:
    return isinstance(type_, TensorType | TupleType)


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
