"""`cut`: the part of a program between two sets of values, as a program of its own."""

from collections.abc import Iterator, Sequence
from typing import Any

from pten_repl.execute.entry import find_entry
from pten_repl.ir import traits
from pten_repl.ir.attributes import SymbolRefAttr
from pten_repl.ir.builder import Builder
from pten_repl.ir.cloning import clone
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import dtype_of
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.program import Program
from pten_repl.ir.symbols import SymbolTables, symbol_name
from pten_repl.ir.types import FunctionType, ShapedType, TensorType
from pten_repl.paddle.addressing import Address, ValueIndex
from pten_repl.paddle.stored import Weights
from pten_repl.paddle.weights import parameters_of
from pten_repl.tensors.desc_tensor import DescTensor
from pten_repl.tensors.ir_types import spec_of
from pten_repl.tensors.kernels import Kernel
from pten_repl.text.printing import value_names

Addresses = Address | Sequence[Address] | None

_HARMLESS = (traits.NoMemoryEffect, traits.Terminator, traits.ProgramOutput)


def cut(program: Program, inputs: Addresses = None, outputs: Addresses = None) -> Program:
    """A program that computes `outputs`, by default the original's, from `inputs`.

    Values are given as to `find_value`. Any input of the original that is still needed follows
    those given. Values inside a loop or a branch can be cut out too, as one pass through it.
    """
    index = ValueIndex(program)
    starts = list(dict.fromkeys(_values(index, inputs)))
    ends = find_entry(program).outputs if outputs is None else _values(index, outputs)
    if not ends:
        raise PtenError("a cut needs at least one output")
    part = _Slice(program, starts, ends)
    made = Program(name=f"{program.name}_cut", context=program.context)
    is_paddles = any(op.name.startswith("pd_op.") for op in program.body.ops)
    if is_paddles and all(isinstance(v.type, TensorType) for v in part.inputs + ends):
        _build_top_level(made, part)
    else:
        _build_function(made, part)
    made.weights = Weights.chosen(program.weights, parameters_of(made))
    return made


def _values(index: ValueIndex, addresses: Addresses) -> list[Value]:
    listed: Any = addresses if isinstance(addresses, list | tuple) else [addresses]
    values = [] if addresses is None else [index.find(address) for address in listed]
    # A fetch only gives its operand another name.
    return [v.op.operands[0] if v.op and v.op.name == "pd_op.fetch" else v for v in values]


class _Slice:
    """The ops that `outputs` depend on, in the program's order, and the values they start from."""

    def __init__(self, program: Program, starts: list[Value], outputs: list[Value]) -> None:
        self.outputs = outputs
        self.inputs = list(starts)
        self.ops: list[Operation] = []
        self._names = value_names(program.module)
        path = self._path_to_outputs()
        for start in starts:
            if start.block not in path:
                message = f"{self._names[start]} lies in a region that the outputs are outside of"
                raise PtenError(message, hint="cut at the results of the op around it")
        needed, given = set(outputs), set(starts)
        free: list[Value] = []
        for block, end in path.items():
            ops = block.ops
            for op in reversed(ops[: ops.index(end)] if end else ops):
                wanted = [v for v in op.results if v in needed and v not in given]
                if op.definition.has_trait(traits.ProgramInput):
                    free += wanted
                elif wanted or not needed.isdisjoint(_changed_by(op)):
                    self.ops.append(op)
                    needed.update(operand for inner in op.walk() for operand in inner.operands)
            free += [v for v in reversed(block.arguments) if v in needed and v not in given]
        self.ops.reverse()
        self.inputs += reversed(free)

    def _path_to_outputs(self) -> dict[Block, Operation | None]:
        """From the innermost output's block outwards, each block and the op that leads inward."""
        paths = [dict(_blocks_around(value)) for value in self.outputs]
        path = max(paths, key=len)
        for value in self.outputs:
            if value.block not in path:
                raise PtenError(f"no run computes {self._names[value]} beside the other outputs")
            if value.block and value.op and (end := path[value.block]):
                ops = value.block.ops
                if ops.index(value.op) >= ops.index(end):
                    message = f"{self._names[value]} comes after the region of another output"
                    raise PtenError(message, hint="cut the two apart")
        return path

    def input_names(self) -> list[str]:
        """A value's own name, unless another input has it; or else as the text has it."""
        own = [value.name for value in self.inputs]
        return [
            name if name and own.count(name) == 1 else self._names[value][1:].replace("#", "_")
            for name, value in zip(own, self.inputs, strict=True)
        ]

    def copy_into(self, block: Block, inputs: Sequence[Value]) -> list[Value]:
        given = dict(zip(self.inputs, inputs, strict=True))
        copies = dict(given)
        for op in self.ops:
            block.append(clone(op, copies))
            for result in op.results:
                if result in given:  # Its op is here for another of its results.
                    copies[result].name, copies[result] = None, given[result]
        return [copies[value] for value in self.outputs]


def _blocks_around(value: Value) -> Iterator[tuple[Block, Operation | None]]:
    block, inner = value.block, None
    while block:
        yield block, inner
        inner = block.parent_op
        is_sealed = inner is None or inner.definition.has_trait(traits.IsolatedFromAbove)
        block = None if inner is None or is_sealed else inner.parent


def _changed_by(op: Operation) -> Iterator[Value]:
    """What it may change in place, such as a buffer that it fills or an array that it extends."""
    for inner in op.walk() if op.regions else [op]:
        definition = inner.definition
        for name in {name for kernel in definition.rules(Kernel) for name in kernel.writes}:
            yield from inner.groups()[name]
        if not inner.regions and not any(map(definition.has_trait, _HARMLESS)):
            is_call = "callee" in inner.attributes  # It may hand a tensor to an op that writes.
            yield from (v for v in inner.operands if is_call or spec_of(v.type) is None)


def _build_top_level(made: Program, part: _Slice) -> None:
    builder, inputs = made.builder(), []
    for name, value in zip(part.input_names(), part.inputs, strict=True):
        assert isinstance(value.type, ShapedType)
        dtype = dtype_of(value.type.element_type)
        attrs: dict[str, Any] = {"name": name, "shape": value.type.shape, "dtype": dtype}
        if level := DescTensor(value).desc.lod_level:
            attrs["lod_level"] = [level]
        inputs.append(builder.create("pd_op.data", [], attrs, [value.type]).result)
        inputs[-1].name = name
    for col, value in enumerate(part.copy_into(made.body, inputs)):
        attrs = {"name": f"fetch_name_{col}", "col": col}
        builder.create("pd_op.fetch", [value], attrs, [value.type]).result.name = attrs["name"]


def _build_function(made: Program, part: _Slice) -> None:
    body = Block()
    named = zip(part.inputs, part.input_names(), strict=True)
    outputs = part.copy_into(body, [body.add_argument(value.type, name) for value, name in named])
    Builder(body, made.context).create("func.return", [outputs])
    for function in _callees(part.ops):
        made.body.append(clone(function))
    types = [value.type for value in body.arguments], [value.type for value in outputs]
    attrs = {"sym_name": "main", "function_type": FunctionType.get(made.context, *types)}
    made.builder().create("func.func", [], attrs, [], regions=[Region([body])])


def _callees(ops: Sequence[Operation]) -> list[Operation]:
    """The symbols that `ops` refer to, at any remove."""
    symbols, found = SymbolTables(), dict[Operation, None]()
    pending = list(ops)
    while pending:
        for op in pending.pop().walk():
            for _, attribute in op.attributes.entries:
                callee = isinstance(attribute, SymbolRefAttr) and symbols.lookup(op, attribute)
                if callee and callee not in found:
                    if symbol_name(callee) == "main":
                        raise op.error("calls @main, which a cut replaces", "cut around the call")
                    found[callee] = None
                    pending.append(callee)
    return list(found)
