"""Making the types in a program from Paddle true.

Paddle works shapes out again at each run, so its files can afford to be wrong: a loop's body keeps
the dims of its first round, a slice of an unknown dim gets the length that was asked for, and some
results have another dtype than their kernel gives. We check results against their types.
"""

from collections.abc import Sequence

from pten_repl.dialects.pd_op.operands import foreseen
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.types import DYNAMIC, NoneType, TensorType, TupleType, shapes_agree
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.inference import ShapeRule


def correct_types(block: Block) -> None:
    """Keep of each declared type what shape inference bears out, and mend what it contradicts."""
    for op in block.ops:
        if op.name == "pd_op.while":
            _correct_loop(op)
        elif op.name == "pd_op.if":
            _correct_branches(op)
        elif op.name == "pd_op.select_input":
            op.result.type = _covering([operand.type for operand in op.operands[1:]])
        elif op.name == "pd_op.full":
            _fit_placeholder(op)
        elif op.operands:
            for result, inferred in zip(op.results, _inferred(op), strict=False):
                result.type = _corrected(result.type, inferred)


def _inferred(op: Operation) -> Sequence[Type]:
    """Nothing, where the declared types have to be taken on trust."""
    declared = [result.type for result in op.results]
    rule = op.definition.rule(ShapeRule)
    if rule is None:
        return ()
    if any(operand.type.dialect_name == "pd_op" for operand in op.operands):
        return [_vague(type_, keep_rank=True) for type_ in declared]
    if any(lacks_rank(operand.type) for operand in op.operands) or _squeezes_blindly(op):
        return [_vague(type_, keep_rank=False) for type_ in declared]
    try:
        return rule.result_types(op.definition, op.operands, op.attributes)
    except PtenError:  # If it is a fault, verifying or running the program reports it.
        return ()


def lacks_rank(type_: Type) -> bool:
    if isinstance(type_, TupleType):
        return any(map(lacks_rank, type_.types))
    return isinstance(type_, TensorType) and type_.shape is None


def _squeezes_blindly(op: Operation) -> bool:
    """With no axes named, an unknown dim stays or goes as each run decides."""
    if op.name not in ("pd_op.squeeze", "pd_op.squeeze_") or foreseen(op.operands[1]) != ():
        return False
    return DYNAMIC in getattr(op.operands[0].type, "shape", ())


def _vague(type_: Type, *, keep_rank: bool) -> Type:
    if isinstance(type_, TupleType):
        return TupleType.get(type_.context, [_vague(t, keep_rank=keep_rank) for t in type_.types])
    if not isinstance(type_, TensorType) or type_.shape is None:
        return type_
    return _reshaped(type_, [DYNAMIC] * len(type_.shape) if keep_rank else None)


def _reshaped(type_: TensorType, dims: Sequence[int] | None) -> Type:
    return TensorType.get(type_.context, dims, type_.element_type, None)


def _corrected(declared: Type, inferred: Type) -> Type:
    if declared is inferred or isinstance(declared, NoneType) or isinstance(inferred, NoneType):
        return declared
    if isinstance(declared, TupleType) and isinstance(inferred, TupleType):
        if len(declared.types) == len(inferred.types):
            members = list(map(_corrected, declared.types, inferred.types))
            return TupleType.get(declared.context, members)
    elif isinstance(declared, TensorType) and isinstance(inferred, TensorType):
        if declared.shape is not None and shapes_agree(declared.shape, inferred.shape):
            return _covering([inferred, declared])
    return inferred


def _covering(types: Sequence[Type]) -> Type:
    """The first type, with only the dims that all agree on."""
    first = types[0]
    if not isinstance(first, TensorType):
        return first
    shapes = [getattr(type_, "shape", None) for type_ in types]
    ranked = [shape for shape in shapes if shape is not None]
    if len(ranked) < len(shapes) or len(set(map(len, ranked))) > 1:
        return _reshaped(first, None)
    return _reshaped(
        first, [d[0] if len(set(d)) == 1 else DYNAMIC for d in zip(*ranked, strict=True)]
    )


def _yielded(block: Block) -> Sequence[Value]:
    correct_types(block)
    return block.last.operands if block.last and block.last.name == "cf.yield" else ()


def _correct_branches(op: Operation) -> None:
    branches = [_yielded(block) for region in op.regions for block in region.blocks]
    for result, *options in zip(op.results, *branches, strict=False):
        if options:
            result.type = _corrected(result.type, _covering([each.type for each in options]))


def _correct_loop(op: Operation) -> None:
    for body in op.regions[0].blocks:
        for argument, start in zip(body.arguments, op.operands[1:], strict=False):
            argument.type = _corrected(argument.type, start.type)
        settled = False
        while not settled:  # A round can only make dims unknown, so few are needed.
            before = [argument.type for argument in body.arguments]
            for argument, after in zip(body.arguments, _yielded(body)[1:], strict=False):
                argument.type = _covering([argument.type, after.type])
            settled = before == [argument.type for argument in body.arguments]
        for result, argument in zip(op.results, body.arguments, strict=False):
            result.type = _corrected(result.type, argument.type)


def _fit_placeholder(op: Operation) -> None:
    """For a variable that a loop or a branch first sets, Paddle gives a 0-d filler its type."""
    declared = op.result.type
    if isinstance(declared, TensorType) and not shapes_agree(declared.shape, op.attrs["shape"]):
        dims = [1 if dim == DYNAMIC else dim for dim in declared.shape or ()]
        op.attributes = op.attributes.updated({"shape": to_attribute(op.context, dims)})
