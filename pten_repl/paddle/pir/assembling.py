"""From ops as PIR has them to ops as we do. The readers of its JSON and its text share this."""

import itertools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from pten_repl.dialects.pd_op.tensor_arrays import TensorArrayType
from pten_repl.ir.attributes import ArrayAttr, DictionaryAttr, StringAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import SEGMENT_SIZES, Arity, OpDef
from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ir.elements import DenseArrayAttr, dtype_of, element_type
from pten_repl.ir.locations import NameLoc
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.program import Program, new_module
from pten_repl.ir.signature import check_signature
from pten_repl.ir.source import Span
from pten_repl.ir.types import IntegerType, TensorType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.paddle.pir.in_place import make_updates_explicit, overwritten_by
from pten_repl.paddle.pir.retyping import correct_types
from pten_repl.paddle.pir.vocabulary import (
    PARAMETER_FLAGS,
    PARAMETER_RESULT_FLAGS,
    paddle_op,
    usual_stop_gradient,
)
from pten_repl.tensors.dtypes import DTYPES

_NAMED_BY = {
    "builtin.parameter": "parameter_name",
    "pd_op.data": "name",
    "pd_op.feed": "name",
    "pd_op.fetch": "name",
}


class Assembler:
    def __init__(self, context: IrContext) -> None:
        self.context = context
        self._learning: set[Value] = set()
        self._checked: set[Hashable] = set()
        self._dictionaries: dict[Hashable, DictionaryAttr] = {}
        self._flags: dict[tuple[bool, ...], Attribute] = {}
        self._updates_in_place = False

    def tensor_type(self, dtype: str, dims: Sequence[int]) -> TensorType:
        return TensorType.get(self.context, dims, self.element(dtype), None)

    def element(self, dtype: str) -> Type:
        return element_type(self.context, DTYPES[dtype])

    def flags(self, *flags: bool) -> Attribute:
        if flags not in self._flags:
            self._flags[flags] = to_attribute(self.context, flags)
        return self._flags[flags]

    def number(self, number: Any, kind: str) -> Attribute:
        """A number of one of PIR's kinds: bool, i32, i64, f32 or f64."""
        if type(number) not in ((int, float) if kind[0] == "f" else (int, bool)):
            raise PtenError(f"{number!r:.60} is not a value of the kind {kind}")
        make: Any = {"bool": bool, "i32": np.int32, "i64": np.int64, "f32": np.float32}
        with np.errstate(over="ignore"):
            return to_attribute(self.context, make.get(kind, float)(number))

    def attribute_name(self, definition: OpDef, name: str) -> str:
        known = paddle_op(definition)
        renamed = known.pir_names.items() if known else ()
        return next((ours for ours, theirs in renamed if theirs == name), name)

    def add_arguments(self, block: Block, types: Sequence[Type]) -> list[Value]:
        arguments = [block.add_argument(type_) for type_ in types]
        self._learning.update(arguments)
        return arguments

    def op(
        self,
        definition: OpDef,
        operands: Sequence[Value | None],
        attributes: dict[str, Attribute],
        result_types: Sequence[Type],
        regions: tuple[Region, ...] = (),
        at: Span | None = None,
    ) -> Operation:
        """None is an absent operand. `attributes` is used up."""
        if definition.name == "pd_op.data" and attributes.get("persistable") is self.flags(True):
            # Such an input is not fed: it is stored among the weights.
            definition = self.context.find_op("builtin.parameter")
            kept = {"persistable": self.flags(True), "trainable": self.flags(False)}
            attributes = {"parameter_name": attributes.get("name", self.flags()), **kept}
        if definition.name == "pd_op.create_array":
            # A Python list's dtype is learnt from what is appended, and only its type is told.
            array = next(iter(result_types), None)
            if isinstance(array, TensorArrayType) and (
                dtype := dtype_of(array.element.element_type)
            ):
                attributes["dtype"] = StringAttr.get(self.context, dtype.name)
        layer = attributes.pop("struct_name", None)
        learns = self._drop_usual_flags(definition, operands, attributes, result_types)
        present = tuple([operand for operand in operands if operand is not None])
        if sizes := _segment_sizes(definition, operands):
            i32 = IntegerType.get(self.context, 32)
            attributes[SEGMENT_SIZES["operand"]] = DenseArrayAttr.of(sizes, i32)
        if (key := tuple(attributes.items())) not in self._dictionaries:
            self._dictionaries[key] = DictionaryAttr.get(self.context, attributes)
        op = Operation(definition, present, result_types, self._dictionaries[key], regions)
        if at:
            op.source, op.offset = at.source, at.start
        if isinstance(layer, StringAttr) and layer.value:
            op.location = NameLoc.get(self.context, layer.value, op.location if at else None)
        self._check(op)
        self._learning.update(itertools.compress(op.results, learns))
        self._updates_in_place = self._updates_in_place or overwritten_by(op) is not None
        if (naming := _NAMED_BY.get(definition.name)) and op.attrs[naming]:
            op.results[0].name = op.attrs[naming]
        return op

    def _drop_usual_flags(
        self,
        definition: OpDef,
        operands: Sequence[Value | None],
        attributes: dict[str, Attribute],
        result_types: Sequence[Type],
    ) -> list[bool]:
        """Returns whether gradients flow to each result."""
        stops = usual_stop_gradient(definition, operands, result_types, self._learning)
        usual = {"persistable": self.flags(*[False] * len(stops))}
        if definition.name == "builtin.parameter":
            flags = PARAMETER_FLAGS | PARAMETER_RESULT_FLAGS
            usual = {name: self.flags(flag) for name, flag in flags.items()}
            del usual["persistable"]  # A VarDesc reads it from the op.
        usual["stop_gradient"] = self.flags(*stops)
        for name, attribute in usual.items():
            if attributes.get(name) is attribute:
                del attributes[name]
        if isinstance(unusual := attributes.get("stop_gradient"), ArrayAttr):
            stops = unusual.to_python()
        return [not stop for stop in stops]

    def _check(self, op: Operation) -> None:
        key = op.definition, op.attributes, *[value.type for value in op.operands + op.results]
        if key not in self._checked:
            check_signature(op)
            self._checked.add(key)
        if not op.definition.opaque and len(op.regions) != len(op.definition.regions):
            raise op.error(f"needs {counted(len(op.definition.regions), 'region')}")

    def program(self, body: Block) -> Program:
        if self._updates_in_place:
            make_updates_explicit(body)
        correct_types(body)
        return Program(new_module(self.context, body))


def _segment_sizes(definition: OpDef, operands: Sequence[Value | None]) -> list[int] | None:
    sizes = [int(operand is not None) for operand in operands]
    if definition.opaque:
        return None if all(sizes) else sizes
    defined = definition.operands
    if any(each.arity is Arity.VARIADIC for each in defined):
        if not all(sizes):
            raise PtenError(f"an operand of '{definition.name}' is absent")
        return None
    # Versions of Paddle differ in their last, optional operands.
    if any(sizes[len(defined) :]):
        raise PtenError(f"'{definition.name}' takes {counted(len(defined), 'operand')}")
    sizes = (sizes + [0] * len(defined))[: len(defined)]
    for size, each in zip(sizes, defined, strict=True):
        if not size and each.arity is Arity.ONE:
            raise PtenError(f"'{definition.name}' lacks its operand ${each.name}")
    return sizes if definition.has_segment_sizes("operand") else None
