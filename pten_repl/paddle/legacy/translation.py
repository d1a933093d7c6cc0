"""From ProgramDesc, where ops overwrite variables by name, to values that are defined once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pten_repl.ir.builder import Builder
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.elements import element_type
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Value
from pten_repl.ir.program import Program
from pten_repl.ir.rules import reason
from pten_repl.ir.types import NoneType, TensorType
from pten_repl.ir.uniqued import Type
from pten_repl.paddle.legacy import tensor_arrays
from pten_repl.paddle.legacy.control_flow import ControlFlow
from pten_repl.paddle.legacy.emitting import Call, Emitter, Outputs, Scope
from pten_repl.paddle.legacy.locations import Locator
from pten_repl.paddle.legacy.program_desc import (
    DENSE_TENSOR,
    TENSOR_ARRAY,
    LegacyOp,
    ProgramDesc,
    Variables,
    decode,
)
from pten_repl.paddle.legacy.renames import renamed
from pten_repl.paddle.legacy.rules import RULES
from pten_repl.paddle.weights import stream_order
from pten_repl.tensors.dtypes import DTYPES

_FIRST_WITH_SCALARS = 2_005_000
_HOUSEKEEPING = ("feed", "fetch", "fetch_v2", "delete_var")
_BOOKKEEPING_ATTRS = ("op_", "use_mkldnn", "use_cudnn", "with_quant_attr")
# A rule meets attributes of whatever kind the file says, and may trip on them in any of these ways.
_MISFITS = (PtenError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def read_program_desc(path: Path, context: IrContext) -> Program:
    with bulk_work():
        try:
            return _Translator(decode(path), context).program()
        except PtenError as error:
            error.at = str(path)
            error.hint = error.hint or "the file is damaged, or is not an export for inference"
            raise


class _Translator:
    def __init__(self, desc: ProgramDesc, context: IrContext) -> None:
        self.desc = desc
        self.context = context
        self.locator = Locator(context)
        self.variables = {k: v for block in desc.blocks[::-1] for k, v in block.variables.items()}
        self.flow = ControlFlow(desc, self.ops, self.locator)
        self.ranks: tensor_arrays.Ranks = {}

    def program(self) -> Program:
        program = Program(context=self.context)
        builder, scope, top = program.builder(), Scope(), self.desc.blocks[0].ops
        stored = {
            k: v for k, v in self.variables.items() if v.persistable and v.kind == DENSE_TENSOR
        }
        for name in stream_order(stored):
            attrs: dict[str, Any] = {"parameter_name": name, "persistable": [True]}
            made = builder.create("builtin.parameter", [], attrs, [self._type(name)])
            self._bind(scope, name, made.result)
        for name in self._inputs(scope):
            type_, variable = self._type(name), self.variables[name]
            attrs = {"name": name, "shape": variable.dims, "dtype": variable.dtype}
            self._bind(scope, name, builder.create("pd_op.data", [], attrs, [type_]).result)
        self.ops(0, builder, scope)
        for col, op in enumerate(_by_column(top, "fetch", "fetch_v2")):
            self._check_set(op, scope)
            name = _only(op.reads(), op)
            attrs = {"name": name, "col": col}
            fetch = builder.create("pd_op.fetch", [scope[name]], attrs, [scope[name].type])
            fetch.result.name = f"fetch_name_{col}"
        return program

    def _inputs(self, scope: Scope) -> list[str]:
        """The feeds. A program that was saved with none takes whatever it reads and never sets."""
        if feeds := _by_column(self.desc.blocks[0].ops, "feed"):
            return list(dict.fromkeys(_only(op.writes(), op) for op in feeds))
        written = self.flow.written(0)
        unset = [name for name in self.flow.reads(0) if name not in scope and name not in written]
        return [name for name in unset if self._kind(name) == DENSE_TENSOR]

    def ops(self, index: int, builder: Builder, scope: Scope) -> None:
        block = self.desc.blocks[index]
        for name, variable in block.variables.items():
            if variable.kind == TENSOR_ARRAY and name not in scope and self.flow.is_read(name):
                attrs = {"dtype": variable.dtype or "float32"}
                self._bind(scope, name, builder.create("pd_op.create_array", [], attrs).result)
        done: set[int] = set()
        for position, op in enumerate(block.ops):
            if op.type in _HOUSEKEEPING or position in done:
                continue
            if op.sub_block is not None:
                self._check_set(op, scope)
                done |= self.flow.translate(block.ops, position, builder, scope)
            elif op.type == "select_input":
                self.flow.select(op, builder, scope)
            else:
                self._op(op, builder, scope)

    def _op(self, op: LegacyOp, builder: Builder, scope: Scope) -> None:
        self._check_set(op, scope)
        call = Call(op, scope, self.variables, builder, self.locator.location(op))
        try:
            with builder.all_or_nothing():
                outputs = self._translated(call)
        except _MISFITS as error:
            outputs = self._opaque(call, reason(error))
        for slot, values in outputs.items():
            for name, value in zip(op.outputs.get(slot, ()), values, strict=False):
                if not isinstance(value.type, NoneType):
                    self._bind(scope, name, value)

    def _translated(self, call: Call) -> Outputs:
        legacy = call.legacy
        made: Outputs | Value | None = tensor_arrays.translated(call, self.ranks)
        if made is None:
            made = RULES.get(legacy.type, renamed)(call)
        outputs: Outputs = {"Out": [made]} if isinstance(made, Value) else made
        if call.unread:
            raise PtenError(f"Paddle 3's form of it has no place for the input {min(call.unread)}")
        for slot, names in legacy.outputs.items():
            values = [v for v in outputs.get(slot, ()) if not isinstance(v.type, NoneType)]
            wanted = (name not in call.scope and self.flow.is_read(name) for name in names)
            if len(values) != len(names) and any(wanted):
                raise PtenError(f"Paddle 3's form of it has no output like {slot}")
            if self.desc.version < _FIRST_WITH_SCALARS and len(values) == 1:
                outputs[slot] = [self._as_vector(call, names[0], values[0])]
        return outputs

    def _as_vector(self, emit: Emitter, name: str, value: Value) -> Value:
        """Before 2.5 no tensor had rank 0: a sum or a picked element had the shape [1]."""
        is_scalar = getattr(value.type, "shape", None) == ()
        was_vector = name in self.variables and self.variables[name].dims == (1,)
        return emit("reshape", value, [1]) if is_scalar and was_vector else value

    def _opaque(self, call: Call, why: str) -> Outputs:
        """An op that cannot run, so that the rest of the model can still be seen and cut out."""
        op = call.legacy
        attrs = {
            name: _plain(value)
            for name, value in op.attrs.items()
            if not name.startswith(_BOOKKEEPING_ATTRS)
        }
        attrs |= {"reason": why, "inputs": [s for s, names in op.inputs.items() for _ in names]}
        operands = [call.scope[name] for name in op.reads()]
        types = [self._type(name, required=False) for name in op.writes()]
        made = call.builder.create(f"pd_legacy.{op.type}", operands, attrs, types, at=call.location)
        results = iter(made.results)
        for result, name in zip(made.results, op.writes(), strict=True):
            if isinstance(result.type, NoneType):
                call.scope[name] = result
        return {slot: [next(results) for _ in names] for slot, names in op.outputs.items()}

    def _bind(self, scope: Scope, name: str, value: Value) -> None:
        scope[name] = value
        value.name = value.name or name
        op, variable = value.op, self.variables.get(name)
        if op and variable and variable.lod_level > 0:
            levels = list(op.attrs.get("lod_level") or [0] * len(op.results))
            levels[value.index] = variable.lod_level
            op.attributes = op.attributes.updated({"lod_level": to_attribute(self.context, levels)})

    def _kind(self, name: str) -> int | None:
        return self.variables[name].kind if name in self.variables else None

    def _type(self, name: str, required: bool = True) -> Type:
        if self._kind(name) == DENSE_TENSOR and (dtype := self.variables[name].dtype):
            element = element_type(self.context, DTYPES[dtype])
            return TensorType.get(self.context, self.variables[name].dims, element, None)
        if required:
            raise PtenError(f"the variable {shortened(name)!r} is not declared as a tensor")
        return NoneType.get(self.context)

    def _check_set(self, op: LegacyOp, scope: Scope) -> None:
        for name in op.reads():
            if name not in scope:
                raise PtenError(f"'{op.type}' reads {shortened(name)!r} before anything sets it")


def _plain(value: object) -> object:
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, complex):
        return [value.real, value.imag]
    return value.names if isinstance(value, Variables) else value


def _by_column(ops: Sequence[LegacyOp], *types: str) -> list[LegacyOp]:
    chosen = [op for op in ops if op.type in types]
    return sorted(chosen, key=lambda op: col if type(col := op.attrs.get("col")) is int else 0)


def _only(names: list[str], op: LegacyOp) -> str:
    if len(names) != 1:
        raise PtenError(f"a '{op.type}' names {len(names)} variables")
    return names[0]
