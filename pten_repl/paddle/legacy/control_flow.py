"""`conditional_block` and `while`: the variables that their blocks set become results."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pten_repl.ir.builder import Builder
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError
from pten_repl.ir.operation import Block, Region, Value
from pten_repl.ir.types import TensorType
from pten_repl.ir.uniqued import Type
from pten_repl.paddle.legacy.emitting import Emitter, Scope, dtype_name
from pten_repl.paddle.legacy.locations import Locator
from pten_repl.paddle.legacy.program_desc import LegacyOp, ProgramDesc
from pten_repl.paddle.pir.retyping import widened
from pten_repl.tensors.dtypes import as_dtype
from pten_repl.tensors.ir_types import spec_of

# What `paddle.jit.to_static` puts in a variable that Python has not yet assigned.
_UNDEFINED = 1.77113e27


class _Arm(NamedTuple):
    emit: Emitter
    scope: Scope


class ControlFlow:
    def __init__(
        self, desc: ProgramDesc, ops: Callable[[int, Builder, Scope], None], locator: Locator
    ) -> None:
        self._ops = ops
        self._locator = locator
        self._reads: dict[int, Counter[str]] = {}
        self._written: dict[int, dict[str, None]] = {}
        self._loop_types: dict[tuple[int, str], Type] = {}
        """Kept between passes over an outer loop, or nested loops would take exponential time."""
        self._survey(desc, 0, 0)

    def _survey(self, desc: ProgramDesc, index: int, depth: int) -> None:
        if depth > MAX_NESTING:
            raise PtenError(f"its blocks nest deeper than {MAX_NESTING}")
        if type(index) is not int or not 0 <= index < len(desc.blocks) or index in self._reads:
            raise PtenError(f"an op has block {index!r}, which is missing or is another op's")
        reads = self._reads[index] = Counter[str]()
        written = self._written[index] = {}
        for op in desc.blocks[index].ops:
            reads.update(op.reads())
            written |= dict.fromkeys(op.writes())
            if op.sub_block is not None:
                if len(op.reads()) != 1:
                    raise PtenError(f"a '{op.type}' has {len(op.reads())} conditions")
                self._survey(desc, op.sub_block, depth + 1)
                reads.update(self._reads[op.sub_block])
                written |= self._written[op.sub_block]

    def reads(self, index: int) -> Counter[str]:
        """How often each variable is read in that block and in those inside it."""
        return self._reads[index]

    def written(self, index: int) -> dict[str, None]:
        return self._written[index]

    def is_read(self, name: str) -> bool:
        return name in self._reads[0]

    def translate(
        self, ops: Sequence[LegacyOp], position: int, builder: Builder, scope: Scope
    ) -> set[int]:
        """Returns the positions of the later ops that have gone into the same new op."""
        op = ops[position]
        emit = Emitter(builder, self._locator.location(op))
        if op.type == "while":
            self._loop(op, emit, scope)
            return set()
        if not op.attrs.get("is_scalar_condition"):
            raise PtenError("a 'conditional_block' runs on a condition that is not one value")
        return self._branch(ops, position, emit, scope)

    def _branch(
        self, ops: Sequence[LegacyOp], position: int, emit: Emitter, scope: Scope
    ) -> set[int]:
        (cond,) = ops[position].reads()
        rest, selects = self._rest_of_if(ops, position)
        blocks = [ops[at].sub_block for at in (position, *rest) if ops[at].sub_block is not None]
        arms = [_Arm(_inside(emit), scope.new_child()) for _ in range(2)]
        inner_reads = Counter(name for select in selects for name in select.reads())
        for index, arm in zip(blocks, arms, strict=False):
            assert index is not None
            self._ops(index, arm.emit.builder, arm.scope)
            inner_reads.update(self._reads[index])
        # For each result, its variable's name in the first arm and in the second.
        sources = {
            name: (name, name)
            for arm in arms
            for name in arm.scope.maps[0]
            if name in scope or self._reads[0][name] > inner_reads[name]
        }
        sources |= {op.writes()[0]: (op.inputs["X"][1], op.inputs["X"][0]) for op in selects}
        self._merge(scope[cond], arms, sources, emit, scope)
        return set(rest)

    def _rest_of_if(self, ops: Sequence[LegacyOp], start: int) -> tuple[list[int], list[LegacyOp]]:
        """Paddle spells `if` as: a block, `logical_not`, a block, `cast`, and `select_input`s."""
        (cond,), following = ops[start].reads(), ops[start + 1 : start + 3]
        if [op.type for op in following] != ["logical_not", ops[start].type]:
            return [], []
        negation, other = following
        (negated,) = other.reads()
        is_private = (
            self._reads[0][negated] == 1
            and cond not in self._written[ops[start].attrs["sub_block"]]
        )
        if (negation.reads(), negation.writes()) != ([cond], [negated]) or not is_private:
            return [], []
        rest, selects = [start + 1, start + 2], []
        cast = ops[start + 3] if start + 3 < len(ops) else other
        if cast.type == "cast" and cast.reads() == [cond]:
            for op in (ops[at] for at in range(start + 4, len(ops))):
                is_select = op.type == "select_input" and op.inputs.get("Mask") == cast.writes()
                if not is_select or len(op.inputs.get("X", ())) != 2 or len(op.writes()) != 1:
                    break
                selects.append(op)
            rest += range(start + 4, start + 4 + len(selects))
            if sum(self._reads[0][mask] for mask in cast.writes()) == len(selects):
                rest.append(start + 3)
        return rest, selects

    def select(self, op: LegacyOp, builder: Builder, scope: Scope) -> None:
        """A `select_input` that does not directly follow its blocks."""
        emit = Emitter(builder, self._locator.location(op))
        choices, mask = op.inputs.get("X", []), op.inputs.get("Mask", [""])[0]
        if len(choices) != 2 or len(op.writes()) != 1 or mask not in scope:
            raise PtenError("a 'select_input' does not choose one of two variables by a mask")
        arms = [_Arm(_inside(emit), scope) for _ in range(2)]
        sources = {op.writes()[0]: (choices[1], choices[0])}
        self._merge(emit("cast", scope[mask], dtype="bool"), arms, sources, emit, scope)

    def _merge(
        self,
        cond: Value,
        arms: Sequence[_Arm],
        sources: dict[str, tuple[str, str]],
        emit: Emitter,
        scope: Scope,
    ) -> None:
        yields: tuple[list[Value], list[Value]] = [], []
        types = []
        for name, names in sources.items():
            values = [arm.scope.get(source) for arm, source in zip(arms, names, strict=True)]
            if not (present := list(filter(None, values))):
                raise PtenError(f"neither arm of an 'if' sets {name!r}")
            defined = [value for value in present if not _is_undefined(value)] or present
            types.append(type_ := _joined(defined[0].type, defined[-1].type, name))
            for arm, value, yielded in zip(arms, values, yields, strict=True):
                yielded.append(value if value and value in defined else _filler(arm.emit, type_))
        for arm, yielded in zip(arms, yields, strict=True):
            arm.emit.builder.create("cf.yield", [yielded])
        regions = [Region([arm.emit.builder.block]) for arm in arms]
        op = emit.builder.create("pd_op.if", [cond], None, types, regions=regions, at=emit.location)
        _bind(scope, list(sources), op.results)

    def _loop(self, op: LegacyOp, emit: Emitter, scope: Scope) -> None:
        (cond,), index = op.reads(), op.attrs["sub_block"]
        everywhere, inside = self._reads[0], self._reads[index]
        names = [
            name
            for name in self._written[index]
            if everywhere[name] > inside[name] + (name == cond) or (name in scope and inside[name])
        ]
        first = {n: scope[n] for n in names if n in scope and not _is_undefined(scope[n])}
        types = {name: value.type for name, value in first.items()}
        types |= {n: self._loop_types[index, n] for n in names if (index, n) in self._loop_types}
        # A variable may grow in the loop, so the body is translated until its types hold still.
        for _ in range(len(names) + MAX_NESTING):
            body = _Arm(_inside(emit), scope.new_child())
            block = body.emit.builder.block
            arguments = {name: block.add_argument(type_, name) for name, type_ in types.items()}
            body.scope.update(arguments)
            self._ops(index, body.emit.builder, body.scope)
            wider = {name: body.scope[name].type for name in names if name in body.scope}
            wider |= {name: _grown(type_, wider[name], name) for name, type_ in types.items()}
            self._loop_types |= {(index, name): type_ for name, type_ in wider.items()}
            if wider == types:
                break
            types = wider
            for inner in reversed(block.ops):
                inner.erase()
        else:
            raise PtenError("the variables of a 'while' change their types with every pass")
        lasts = [_conformed(body.emit, body.scope[name], type_) for name, type_ in types.items()]
        body.emit.builder.create("cf.yield", [[body.scope[cond], *lasts]])
        inputs = [
            _conformed(emit, first[name], type_) if name in first else _filler(emit, type_)
            for name, type_ in types.items()
        ]
        operands, results = [scope[cond], *inputs], list(types.values())
        loop = emit.builder.create(
            "pd_op.while", operands, None, results, regions=[Region([block])], at=emit.location
        )
        _bind(scope, list(types), loop.results)


def _inside(emit: Emitter) -> Emitter:
    return Emitter(Builder(Block(), emit.context), emit.location)


def _bind(scope: Scope, names: Sequence[str], values: Sequence[Value]) -> None:
    for name, value in zip(names, values, strict=True):
        scope[name], value.name = value, name


def _is_undefined(value: Value) -> bool:
    op = value.op
    for _ in range(8):
        op = op.operands[0].op if op and op.name in ("pd_op.assign", "pd_op.cast") else op
    if op is None or op.name not in ("pd_op.full", "pd_op.assign_value"):
        return False
    numbers = op.attrs.get("values") or [op.attrs.get("value") or 0]
    return len(numbers) == 1 and bool(abs(numbers[0] / _UNDEFINED - 1) < 1e-6)


def _filler(emit: Emitter, type_: Type) -> Value:
    """For a variable that is unset on this path, and so is never read on it."""
    if spec := spec_of(type_):
        shape = [max(dim, 0) for dim in spec.dims or ()]
        return emit("full", shape=shape, value=0.0, dtype=str(spec.dtype))
    element = spec_of(getattr(type_, "element", type_))
    return emit("create_array", dtype=str(element.dtype) if element else "float32", types=[type_])


def _joined(one: Type, other: Type, name: str) -> Type:
    """The narrowest type that has the values of both."""
    if one is other or (type(one) is type(other) and not isinstance(one, TensorType)):
        return one
    if not (isinstance(one, TensorType) and isinstance(other, TensorType)) or (
        one.element_type is not other.element_type
    ):
        raise PtenError(f"the variable {name!r} is a {one} on one path and a {other} on another")
    return widened(one, other)


def _grown(before: Type, after: Type, name: str) -> Type:
    """As in `total = 0; total = total + x`, a loop may give a number another dtype and dims."""
    old, new = spec_of(before), spec_of(after)
    if old and new and isinstance(after, TensorType):
        dims = old.dims
        if dims is not None and set(dims) <= {1} and len(dims) < len(new.dims or ()):
            dims = (1,) * len(new.dims or ())
        if np.can_cast(as_dtype(old.dtype), as_dtype(new.dtype), "same_kind"):
            before = TensorType.get(after.context, dims, after.element_type, None)
    return _joined(before, after, name)


def _conformed(emit: Emitter, value: Value, type_: Type) -> Value:
    have, want = spec_of(value.type), spec_of(type_)
    if have and want and dtype_name(value) != str(want.dtype):
        value = emit("cast", value, dtype=str(want.dtype))
    if have and want and have.dims is not None and len(have.dims) < len(want.dims or ()):
        value = emit("unsqueeze", value, [0] * (len(want.dims or ()) - len(have.dims)))
    return value
