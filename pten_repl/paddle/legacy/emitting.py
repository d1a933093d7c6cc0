"""What a rule of translation works with: one legacy op, and the place where its new ops go."""

from collections import ChainMap
from collections.abc import Sequence
from typing import Any

import numpy as np

from pten_repl.dialects.pd_op import pd_op
from pten_repl.dialects.pd_op.spec import is_unforeseeable, lacks_rank
from pten_repl.ir.builder import Builder
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import element_type
from pten_repl.ir.locations import Location
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.types import TensorType
from pten_repl.ir.uniqued import Type
from pten_repl.paddle.legacy.program_desc import LegacyOp, Variable, Variables
from pten_repl.paddle.streams import DTYPE_CODES
from pten_repl.tensors.dtypes import as_dtype
from pten_repl.tensors.ir_types import spec_of
from pten_repl.tensors.meta import Dims
from pten_repl.tensors.operands import HostOperand

Scope = ChainMap[str, Value]
"""What each variable holds at this point of the program."""

Outputs = dict[str, Sequence[Value]]
"""The new values of an op's output slots."""


class Emitter:
    """Appends ops at one location. A Python number or list may stand for an operand."""

    def __init__(self, builder: Builder, location: Location) -> None:
        self.builder = builder
        self.context = builder.context
        self.location = location

    def op(
        self, name: str, /, *operands: Any, types: Sequence[Type] | None = None, **attrs: Any
    ) -> Operation:
        if name not in pd_op.ops:
            raise PtenError(f"there is no pd_op.{name}")
        definition = self.context.find_op(f"pd_op.{name}")
        for key, kind in pd_op.ops[name].pir_kinds.items():
            if attrs.get(key) is not None:
                attrs[key] = self._attribute(attrs[key], kind)
        hosted = [isinstance(each.constraint, HostOperand) for each in definition.operands]
        values = [self._operand(*pair) for pair in zip(operands, hosted, strict=False)]
        if types is None and any(value and lacks_rank(value.type) for value in values):
            types = self._unranked_results(len(definition.results))
        try:
            return self.builder.create(definition, values, attrs, types, at=self.location)
        except PtenError as error:
            if not is_unforeseeable(error):
                raise
        types = self._unranked_results(len(definition.results))
        return self.builder.create(definition, values, attrs, types, at=self.location)

    def _unranked_results(self, count: int) -> Sequence[Type] | None:
        return None

    def __call__(self, name: str, /, *operands: Any, **attrs: Any) -> Value:
        return self.op(name, *operands, **attrs).results[0]

    def combine(self, values: Sequence[Value]) -> Value:
        return self.builder.create("builtin.combine", [values], at=self.location).result

    def split(self, packed: Value) -> Sequence[Value]:
        return self.builder.create("builtin.split", [packed], at=self.location).results

    def _attribute(self, value: Any, kind: str) -> Any:
        if kind == "dtype" and not isinstance(value, str):
            return DTYPE_CODES.get(value)
        if kind == "f32":  # It was a float32 in the file, and prints shorter as one.
            return to_attribute(self.context, np.float32(value))
        return [value] if kind.endswith("[]") and isinstance(value, int | float) else value

    def _operand(self, operand: Any, is_hosted: bool) -> Value | None:
        if operand is None or isinstance(operand, Value):
            return operand
        if not isinstance(operand, list | tuple):
            is_single = float(np.float32(operand)) == operand
            real = "float32" if is_single else "float64"
            dtype = "int64" if isinstance(operand, int) else real
            return self("full", shape=[1], value=operand, dtype=dtype, place="cpu")
        if is_hosted and not any(isinstance(item, Value) for item in operand):
            return self("full_int_array", value=operand)
        return self.combine([self._operand(item, is_hosted) for item in operand])  # type: ignore[misc]


class Call(Emitter):
    """A legacy op in hand. It notes which inputs the rule has looked at."""

    def __init__(
        self,
        legacy: LegacyOp,
        scope: Scope,
        variables: dict[str, Variable],
        builder: Builder,
        location: Location,
    ) -> None:
        super().__init__(builder, location)
        self.legacy = legacy
        self.attrs = legacy.attrs
        self.scope = scope
        self.variables = variables
        self.unread = set(legacy.inputs)

    def inputs(self, slot: str) -> list[Value]:
        self.unread.discard(slot)
        return [self.scope[name] for name in self.legacy.inputs.get(slot, ())]

    def __getitem__(self, slot: str) -> Value:
        if not (values := self.inputs(slot)):
            raise PtenError(f"it lacks its input {slot}")
        return values[0]

    def first(self, sources: str) -> Any:
        """The first there is of `Slot|ListSlot*|=attribute`: a value, values or a Python value."""
        found: list[Any] = []
        for source in sources.split("|"):
            if not source.startswith("="):
                values = self.inputs(source.removesuffix("*"))
                found += ([values] if source.endswith("*") else values) if values else []
            elif isinstance(value := self.attrs.get(source[1:]), Variables):
                values = [self.scope[name] for name in value.names]
                found.append(values[0] if len(values) == 1 else values)
            elif value is not None:
                found.append(value)
        return found[0] if found else None

    def _unranked_results(self, count: int) -> Sequence[Type] | None:
        """Where not even the rank can be inferred, the file still has the dtype."""
        slots = [slot for slot in self.legacy.outputs if slot != "XShape"]
        if not count == len(slots) == 1:
            return None
        element = element_type(self.context, as_dtype(self.declared(slots[0]).dtype))
        return [TensorType.get(self.context, None, element, None)]

    def declared(self, slot: str) -> Variable:
        """The variable of an output slot."""
        return self.variables[self.legacy.outputs[slot][0]]

    def require(self, **usual: Any) -> None:
        """Refuse an attribute that the new op has no place for, unless it changes nothing."""
        for name, value in usual.items():
            if self.attrs.get(name, value) != value:
                raise PtenError(f"its {name} is {self.attrs[name]!r}, where Paddle 3 has {value!r}")


def dims_of(value: Value) -> Dims:
    spec = spec_of(value.type)
    if spec is None or spec.dims is None:
        raise PtenError(f"the rank of its operand, a {value.type}, is not known")
    return spec.dims


def dtype_name(value: Value) -> str:
    spec = spec_of(value.type)
    return str(spec and spec.dtype)
