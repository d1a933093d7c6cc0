"""A program that grows one op at a time, each evaluated at once and each undoable."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pten_repl.define.calling import append_op
from pten_repl.define.op import Op
from pten_repl.execute.interpreter import Interpreter
from pten_repl.execute.schedule import Step
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.definitions import Arity, OpDef
from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.services import Displayable
from pten_repl.ir.source import Span
from pten_repl.ir.traits import ProgramInput, Terminator, Weight
from pten_repl.ir.uniqued import Type
from pten_repl.ir.verifier import verify
from pten_repl.tensors.backends import get_backend
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.ir_types import type_for
from pten_repl.tensors.kernels import Kernel, kernel_hint
from pten_repl.text.printing import value_names


def _forwarded(operator: str) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        first, *others = (each.data if isinstance(each, Result) else each for each in operands)
        return getattr(first, f"__{operator}__")(*others)

    return apply


class Result(Displayable):
    """A value of the sitting's program. It passes for its tensor, as that is now."""

    def __init__(self, sitting: "Sitting", value: Value, op: Operation) -> None:
        self.sitting = sitting
        self.value = value
        self.op = op

    @property
    def type(self) -> Type:
        return self.value.type

    @property
    def program(self) -> Program:
        return self.sitting.program

    @property
    def data(self) -> Any:
        """A snapshot of what it holds."""
        self.op.check_alive()
        if self.value not in self.sitting.values:
            hint = "give its op, and the ops before it, a kernel; then build it again"
            raise PtenError(f"{self!r} has no data, as it was not evaluated", hint=hint)
        return self.sitting.values[self.value]

    def __tensor__(self) -> Any:
        return self.data

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.data, dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(DenseTensor, name):
            raise AttributeError(name)
        return getattr(self.data, name)

    def __repr__(self) -> str:
        return repr(self.value)


# Python looks operators up on the class, so `__getattr__` never sees them.
_OPERATORS = """add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod pow rpow
    matmul rmatmul and rand or ror xor rxor lt le gt ge eq ne neg pos abs invert
    getitem iter len bool float int"""
for _name in _OPERATORS.split():
    setattr(Result, f"__{_name}__", _forwarded(_name))


@dataclass(eq=False)
class Built(Displayable):
    """One step of a sitting: `op`, after any ops that it needed for its operands."""

    op: Operation
    ops: list[Operation]
    results: list[Result]
    written: list[Result] = field(default_factory=list)
    """The operands that it changed in place."""
    before: dict[Value, Any] = field(default_factory=dict, repr=False)
    """What those held until then."""
    why_not: str | None = None
    """Why it was not evaluated, if it was not."""


class Sitting:
    """What `%pten op` builds on. `backend` is where it evaluates."""

    def __init__(self, context: IrContext | None = None) -> None:
        self.context = context or current_context()
        self._weights: dict[str, DenseTensor] = {}
        self.program = Program(None, self._weights, "sitting", self.context)
        self.backend = "numpy"
        self.values: dict[Value, Any] = {}
        self.history: list[Built] = []

    def op(
        self,
        name: str | OpDef | Op,
        operands: Sequence[Any] = (),
        attributes: Mapping[str, Any] | None = None,
        result_types: Sequence[Type] | None = None,
        *,
        names: Sequence[str] = (),
        at: Span | None = None,
    ) -> Built:
        """Append an op and evaluate it. If either fails, the sitting is as it was.

        `attributes` may name operands too, and `names` are for the results.
        """
        name = name.name if isinstance(name, Op) else name
        definition = name if isinstance(name, OpDef) else self.context.find_op(str(name))
        if definition.regions or definition.successors or definition.has_trait(Terminator):
            message = f"'{definition.name}' shapes control flow, so it cannot be built by itself"
            raise PtenError(message, hint="write it in a %%pten ir cell")
        given, attributes = _sorted_out(definition, operands, attributes or {})
        builder, start = self.program.builder(), self.program.body.last
        with builder.all_or_nothing(), self._keeping_weights():
            op = append_op(
                builder, definition, self._values(given), attributes, result_types, at=at
            )
            if any(trait.check_structure for trait in definition.all_traits):
                verify(op)
            if len(set(names)) < len(names) and "_" not in names:
                raise op.error("cannot give two of its results one name")
            if len(names) > len(op.results):
                has = counted(len(op.results), "result")
                raise op.error(f"has {has}, but {counted(len(names), 'name')} to assign")
            for result, result_name in zip(op.results, names, strict=False):
                result.name = result_name
            ops = [op]
            while (earlier := ops[0].previous) and earlier is not start:
                ops.insert(0, earlier)
            built = Built(op, ops, [Result(self, result, op) for result in op.results])
            try:
                for each in ops:
                    self._evaluate(each, built)
            except BaseException:
                self._forget(built)
                raise
        self.history.append(built)
        return built

    def undo(self) -> Built:
        """Take back the last step, and whatever it wrote."""
        if not self.history:
            raise PtenError("there is nothing to undo", hint="%pten op builds an op")
        for op in reversed(self.history[-1].ops):
            if op.definition.has_trait(Weight) and op is not self.history[-1].op:
                self._weights.pop(op.attrs["parameter_name"], None)
            if not op.erased:
                op.erase()
        self._forget(self.history[-1])
        return self.history.pop()

    def result(self, name: str, *, at: Span | None = None) -> Result:
        """The newest result that was given a name such as `%a`, or the one printed with it."""
        for built in reversed(self.history):
            for result in built.results:
                if result.value.name == name[1:]:
                    return result
        printed = {text: value for value, text in value_names(self.program.module).items()}
        if (value := printed.get(name)) is None or value.op is None:
            hint = did_you_mean(name, printed, "%pten ir shows the sitting's values")
            raise PtenError(f"the sitting has no value {name}", at=at, hint=hint) from None
        return Result(self, value, value.op)

    def _values(self, operand: Any) -> Any:
        if isinstance(operand, list | tuple):
            return [self._values(item) for item in operand]
        if isinstance(operand, Built):
            return self._values(operand.op.result)
        if isinstance(operand, DenseTensor) and not _fits_a_constant(operand):
            return self._as_weight(operand)
        value = operand.value if isinstance(operand, Result) else operand
        if isinstance(value, Value) and value.op:
            value.op.check_alive()
        if isinstance(value, Value) and value.block is not self.program.body:
            raise PtenError(f"{value!r} belongs to another program than the sitting's")
        return value

    def _as_weight(self, tensor: DenseTensor) -> Value:
        name = f"tensor_{len(self._weights)}"
        self._weights[name] = tensor.copy()
        attributes, types = {"parameter_name": name}, [type_for(self.context, tensor)]
        return self.program.builder().create("builtin.parameter", (), attributes, types).result

    @contextlib.contextmanager
    def _keeping_weights(self) -> Iterator[None]:
        """If the body raises, drop the weights that it has added."""
        count = len(self._weights)
        try:
            yield
        except BaseException:
            while len(self._weights) > count:
                self._weights.popitem()
            raise

    def _evaluate(self, op: Operation, built: Built) -> None:
        kernels = op.definition.rules(Kernel)
        if op.definition.has_trait(ProgramInput):
            built.why_not = "it is an input, which gets its data when the program runs"
            return
        if not kernels or any(operand not in self.values for operand in op.operands):
            no_kernel = f"it has no kernel; {kernel_hint(op.definition)}"
            built.why_not = "one of its operands has no data" if kernels else no_kernel
            return
        writes = {name for kernel in kernels for name in kernel.writes}
        # The op writes into a copy, so undo has the old tensor, and so does whoever kept it.
        for value in {value for name in writes for value in op.groups()[name]}:
            if isinstance(held := self.values[value], DenseTensor) and value.op:
                built.before[value], self.values[value] = held, held.copy()
                built.written.append(Result(self, value, value.op))
        backend = get_backend(self.backend)
        with np.errstate(all="ignore"):
            interpreter = Interpreter(backend, {}, self._weights, isolate=True)
            interpreter.run_step(Step(op, backend), self.values)

    def _forget(self, built: Built) -> None:
        self.values.update(built.before)
        for op in built.ops:
            for result in op.results:
                self.values.pop(result, None)


def _fits_a_constant(tensor: DenseTensor) -> bool:
    """An attribute holds only elements, so it would lose the rest of a tensor's metadata."""
    return tensor.initialized and tensor.format == "NCHW" and not tensor.lod


def _sorted_out(
    definition: OpDef, positional: Sequence[Any], named: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """One entry for each of the op's operands, and its attributes."""
    attributes, rest = dict(named), list(positional)
    page = f"see %pten doc {definition.name}"
    operands = []
    for index, defined in enumerate(definition.operands):
        if defined.name in attributes:
            operands.append(attributes.pop(defined.name))
        elif defined.arity is Arity.VARIADIC and not (rest and isinstance(rest[0], list)):
            later = sum(each.arity is Arity.ONE for each in definition.operands[index + 1 :])
            count = max(0, len(rest) - later)
            operands.append(rest[:count])
            del rest[:count]
        elif rest or defined.arity is Arity.OPTIONAL:
            operands.append(rest.pop(0) if rest else None)
        else:
            raise PtenError(f"'{definition.name}' op needs its operand ${defined.name}", hint=page)
    # Attributes may follow the operands by position, as they may in a call.
    unnamed = [name for name in definition.attribute_defs if name not in attributes]
    while rest and unnamed and not isinstance(rest[0], Result | Value | Built):
        attributes[unnamed.pop(0)] = rest.pop(0)
    if rest:
        takes = counted(len(definition.operands), "operand")
        message = f"'{definition.name}' op takes {takes}, not {len(positional)}"
        raise PtenError(message, hint=f"attributes are written name=value; {page}")
    known = [*definition.attribute_defs, *(operand.name for operand in definition.operands)]
    for name in attributes:
        if name not in definition.inherent_names and "." not in name:
            hint = did_you_mean(name, known, f"it has {', '.join(known) or 'none'}")
            raise PtenError(f"'{definition.name}' op has no attribute {name!r}", hint=hint)
    return operands, attributes
