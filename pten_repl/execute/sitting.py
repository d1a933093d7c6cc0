"""A program that grows one op at a time, each evaluated at once and each undoable."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pten_repl.define.calling import append_op
from pten_repl.execute.interpreter import Interpreter
from pten_repl.execute.schedule import Step
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.definitions import Arity, OpDef
from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.services import Displayable
from pten_repl.ir.source import Span
from pten_repl.ir.traits import Terminator
from pten_repl.ir.uniqued import Type
from pten_repl.ir.verifier import verify
from pten_repl.tensors.backends import get_backend
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Kernel, kernel_hint


def _forwarded(operator: str) -> Callable[..., Any]:
    return lambda result, *others: getattr(result.data, f"__{operator}__")(*others)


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

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.data, dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(DenseTensor, name):
            raise AttributeError(name)
        return getattr(self.data, name)

    def __repr__(self) -> str:
        return repr(self.value)

    # Python looks operators up on the class, so `__getattr__` never sees them.
    __add__, __radd__, __sub__, __rsub__ = map(_forwarded, ("add", "radd", "sub", "rsub"))
    __mul__, __rmul__, __matmul__, __pow__ = map(_forwarded, ("mul", "rmul", "matmul", "pow"))
    __truediv__, __rtruediv__, __neg__ = map(_forwarded, ("truediv", "rtruediv", "neg"))
    __getitem__, __iter__, __float__, __int__ = map(_forwarded, ("getitem", "iter", "float", "int"))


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
        self.program = Program(name="sitting", context=self.context)
        self.backend = "numpy"
        self.values: dict[Value, Any] = {}
        self.history: list[Built] = []

    def op(
        self,
        name: str | OpDef,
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
        definition = self.context.find_op(name) if isinstance(name, str) else name
        if definition.regions or definition.successors or definition.has_trait(Terminator):
            message = f"'{definition.name}' shapes control flow, so it cannot be built by itself"
            raise PtenError(message, hint="write it in a %%pten ir cell")
        given, attributes = _sorted_out(definition, operands, attributes or {})
        builder, start = self.program.builder(), self.program.body.last
        with builder.all_or_nothing():
            op = append_op(
                builder, definition, self._values(given), attributes, result_types, at=at
            )
            if any(trait.check_structure for trait in definition.all_traits):
                verify(op)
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
            if not op.erased:
                op.erase()
        self._forget(self.history[-1])
        return self.history.pop()

    def _values(self, operand: Any) -> Any:
        if isinstance(operand, list | tuple):
            return [self._values(item) for item in operand]
        value = operand.value if isinstance(operand, Result) else operand
        if isinstance(value, Value) and value.op:
            value.op.check_alive()
        if isinstance(value, Value) and value.block is not self.program.body:
            raise PtenError(f"{value!r} belongs to another program than the sitting's")
        return value

    def _evaluate(self, op: Operation, built: Built) -> None:
        kernels = op.definition.rules(Kernel)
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
            Interpreter(backend, {}, {}, isolate=True).run_step(Step(op, backend), self.values)

    def _forget(self, built: Built) -> None:
        self.values.update(built.before)
        for op in built.ops:
            for result in op.results:
                self.values.pop(result, None)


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
