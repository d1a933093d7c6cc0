"""A program as nodes and edges, before anything is drawn."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pten_repl.execute.entry import is_function
from pten_repl.ir import traits
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.elements import ElementsAttr
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.symbols import symbol_name
from pten_repl.ir.types import NoneType, TensorType, TupleType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.kernels import Kernel
from pten_repl.text.printing import to_text, value_names

_SMALL_PROGRAM = 16
_MAX_DETAILS = 6
_BOOKKEEPING = frozenset(
    ["col", "function_type", "operandSegmentSizes", "place", "resultSegmentSizes", "sym_name"]
)


@dataclass(eq=False)
class Node:
    """An op, or a block's argument. `role` is input, output, op, constant or opaque."""

    id: str
    title: str
    role: str
    op: Operation | None = None
    names: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    sources: list["Node"] = field(default_factory=list)
    branches: list["Scope"] = field(default_factory=list)


@dataclass(eq=False)
class Scope:
    """A block's nodes, each followed by the scopes of its regions."""

    title: str
    items: list["Node | Scope"] = field(default_factory=list)
    owner: Node | None = None


class Dataflow:
    """Weights, and the constants of a larger program, are folded into the ops that use them."""

    def __init__(self, module: Operation, limit: int) -> None:
        ops = list(module.walk())[1:]
        self.op_count = len(ops)
        self.nodes: list[Node] = []
        self.left_out = 0
        self._limit = limit
        self._folds = {traits.Weight.name}
        self._folds |= {traits.ConstantLike.name} if len(ops) > _SMALL_PROGRAM else set()
        self._names = value_names(module)
        self._latest: dict[Value, Node] = {}
        self._scopes: dict[Block, Scope] = {}
        self._early: list[tuple[Node, Value]] = []
        self.root = Scope("")
        for region in module.regions:
            for block in region.blocks:
                self._fill(self.root, block)
        for node, value in self._early:
            node.sources += [self._latest[value]] if value in self._latest else []
        for node in self.nodes:
            successors = node.op.successors if node.op else ()
            node.branches = [self._scopes[block] for block in successors if block in self._scopes]

    def _name(self, value: Value) -> str:
        return "%" + self._names.get(value, "?").removeprefix("%")

    def _is_folded(self, op: Operation | None) -> bool:
        if op is None or op.operands or len(op.results) != 1 or not op.has_uses:
            return False
        return not self._folds.isdisjoint(op.definition.trait_names)

    def _add(self, scope: Scope, title: str, role: str, values: list[Value]) -> Node:
        node = Node(f"n{len(self.nodes)}", title, role)
        shown = [value for value in values if not isinstance(value.type, NoneType)]
        shown = shown[:1] + [value for value in shown[1:] if value.has_uses]
        node.names = [self._name(value) for value in shown]
        node.types = [short_type(value.type) for value in shown]
        self._latest.update(dict.fromkeys(values, node))
        self.nodes.append(node)
        scope.items.append(node)
        return node

    def _fill(self, scope: Scope, block: Block) -> None:
        self._scopes[block] = scope
        for argument in block.arguments[: max(0, self._limit - len(self.nodes))]:
            self._add(scope, self._name(argument), "input", [argument]).names = []
        for op in block.ops:
            if self._is_folded(op):
                continue
            if len(self.nodes) >= self._limit:
                self._leave_out([op])
                continue
            is_container = is_function(op) or op.name == "builtin.module"
            node = None if is_container and op.regions[0].blocks else self._add_op(scope, op)
            for index, region in enumerate(op.regions):
                for number, inner in enumerate(region.blocks):
                    if len(self.nodes) >= self._limit:
                        self._leave_out(inner.ops)
                        continue
                    title = _region_title(op, index)
                    label = f" ^{inner.name or f'bb{number}'}" if len(region.blocks) > 1 else ""
                    scope.items.append(nested := Scope(title + label, owner=node))
                    self._fill(nested, inner)

    def _leave_out(self, ops: list[Operation]) -> None:
        self.left_out += sum(not self._is_folded(inner) for op in ops for inner in op.walk())

    def _add_op(self, scope: Scope, op: Operation) -> Node:
        sources = [self._latest.get(value) for value in op.operands]
        node = self._add(scope, op.name, _role(op), list(op.results))
        node.op = op
        node.sources = [source for source in sources if source]
        for (name, value), source in zip(_named_operands(op), sources, strict=True):
            if value.op and self._is_folded(value.op):
                node.operands.append(short := _folded_text(value.op))
                is_weight = value.op.definition.has_trait(traits.Weight)
                node.details.append(
                    f"{short}: {short_type(value.type)}" if is_weight else f"{name} = {short}"
                )
            else:
                node.operands.append(self._name(value))
                self._early += [] if source else [(node, value)]
            # Whoever reads a buffer next reads what this op wrote.
            if any(name in kernel.writes for kernel in op.definition.rules(Kernel)):
                self._latest[value] = node
        if not op.definition.has_trait(traits.ProgramInput):  # Its value says it all.
            node.details += _attribute_lines(op)
        if len(node.details) > _MAX_DETAILS:
            node.details[_MAX_DETAILS - 1 :] = [f"… {len(node.details) - _MAX_DETAILS + 1} more"]
        return node


def short_type(type_: Type) -> str:
    """`f32[?, 3]` for `tensor<?x3xf32>`."""
    if isinstance(type_, TensorType) and type_.shape is not None:
        dims = ", ".join("?" if dim < 0 else str(dim) for dim in type_.shape)
        return f"{type_.element_type}[{dims}]"
    if isinstance(type_, TupleType):
        return shortened(f"({', '.join(map(short_type, type_.types[:8]))})", 60)
    return shortened(str(type_), 60)


def _role(op: Operation) -> str:
    has = op.definition.has_trait
    if has(traits.ProgramInput):
        return "input"
    if has(traits.ProgramOutput) or (has(traits.Terminator) and not op.successors):
        return "output"
    if has(traits.ConstantLike) or has(traits.Weight):
        return "constant"
    return "opaque" if op.definition.opaque else "op"


def _region_title(op: Operation, index: int) -> str:
    if name := symbol_name(op):
        return f"{op.name} @{name}"
    defined = op.definition.regions
    return f"{op.name}: {defined[index].name if index < len(defined) else f'region {index}'}"


def _named_operands(op: Operation) -> list[tuple[str, Value]]:
    try:
        groups = op.definition.split("operand", op.operands, op.attributes)
    except PtenError:  # It is opaque, or was read without being verified.
        return [(f"#{index}", value) for index, value in enumerate(op.operands)]
    named = zip(op.definition.operands, groups, strict=True)
    return [(defined.name, value) for defined, group in named for value in group]


def _folded_text(op: Operation) -> str:
    for name in ("parameter_name", "value"):
        if name in op.attributes:
            return _value_text(op, name).strip('"')
    return op.name


def _attribute_lines(op: Operation) -> list[str]:
    """The attributes that say something: the op's own, where they are not at their default."""
    definition = op.definition
    lines = []
    for name, attribute in op.attributes.entries:
        defined = definition.attribute_defs.get(name)
        if name in _BOOKKEEPING or not (defined or definition.opaque):
            continue
        if defined and defined.default:
            usual = defined.default(op.context)
            if usual is attribute or _plain(usual.to_python()) == _plain(attribute.to_python()):
                continue
        lines.append(f"{name} = {_value_text(op, name)}")
    return [f"@{name}", *lines] if (name := symbol_name(op) or "") else lines


def _value_text(op: Operation, name: str) -> str:
    attribute = op.attributes[name]
    if isinstance(attribute, ElementsAttr):
        return shortened(to_text(attribute, elide=8).rpartition(" : ")[0], 40)
    defined = op.definition.attribute_defs.get(name)
    return shortened(
        _plain(defined.constraint.to_python(attribute) if defined else attribute.to_python()), 40
    )


def _plain(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_plain, value[:16]))}{', …' if len(value) > 16 else ''}]"
    if isinstance(value, float | np.floating):
        return f"{value:.7g}"
    return f'"{value}"' if isinstance(value, str) else str(value)
