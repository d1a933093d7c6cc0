"""The interpreter: op by op, exactly as written, each result checked against its type."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pten_repl.execute.entry import body_of, ends_block
from pten_repl.execute.schedule import Step, schedule
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, counted
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.symbols import SymbolTables
from pten_repl.ir.types import TupleType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.backends import NUMPY, Backend
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.dtypes import is_float
from pten_repl.tensors.invocation import as_value, choose_kernel, invoke, read_only
from pten_repl.tensors.ir_types import TensorSpec, brief, spec_of

Values = dict[Value, Any]


class Reorder(NamedTuple):
    """An operand that was stored in a format that the op's kernel does not take."""

    op: Operation
    operand: str
    source: str
    target: str


class Interpreter:
    """With `isolate`, no result shares memory with another value, so kernels may write in place."""

    def __init__(
        self,
        backend: Backend,
        inputs: Mapping[str, Any],
        weights: Mapping[str, Any],
        *,
        isolate: bool,
        schedules: dict[Block, list[Step]] | None = None,
    ) -> None:
        self.backend = backend
        self.inputs = inputs
        self.weights = weights
        self.isolate = isolate
        self.symbols = SymbolTables()
        self.printed: list[str] = []
        self.reorders: list[Reorder] = []
        self.steps_done = 0
        self.depth = 0
        self._schedules = {} if schedules is None else schedules

    def run_block(
        self, block: Block, arguments: Sequence[Any], values: Values, outputs: Sequence[Value]
    ) -> list[Any]:
        if (steps := self._schedules.get(block)) is None:
            steps = self._schedules[block] = schedule(block, self.backend, outputs)
        values.update(zip(block.arguments, arguments, strict=True))
        for step in steps:
            self.run_step(step, values)
            for value in step.frees:
                del values[value]
        return [_looked_up(values, value, block.last) for value in outputs]

    def run_region(self, region: Region, arguments: Sequence[Any], values: Values) -> list[Any]:
        if not region.blocks:
            return []
        block, owner = region.blocks[0], region.parent
        if len(region.blocks) > 1 and owner:
            raise owner.error("has a region of several blocks, and branches cannot run")
        if len(arguments) != len(block.arguments):
            takes = counted(len(block.arguments), "argument")
            raise PtenError(f"its region takes {takes}, but got {len(arguments)}")
        if self.depth >= MAX_NESTING and owner:
            raise owner.error(f"is reached through more than {MAX_NESTING} calls and regions")
        outputs = block.last.operands if block.last and ends_block(block.last) else ()
        arguments = [as_value(argument, self.backend) for argument in arguments]
        self.depth += 1
        try:
            return self.run_block(block, arguments, values, outputs)
        finally:
            self.depth -= 1

    def run_step(self, step: Step, values: Values) -> None:
        op, backend = step.op, step.backend
        if step.weight in self.weights and not self.isolate:  # Half of a model's ops are these.
            weight = lent(as_tensor(self.weights[step.weight]), backend, copy=False)
            if step.specs[0] and step.specs[0].admits(weight):
                values[op.results[0]] = weight
                self.steps_done += 1
                return
        groups = [[_looked_up(values, value, op) for value in group] for group in step.groups]
        try:
            dtype = step.specs[0].dtype if step.specs and step.specs[0] else None
            kernel = choose_kernel(op.definition, groups, backend, dtype)
            frame = _Frame(self, op, backend, values) if kernel.takes_frame else None
            on_reorder = functools.partial(self._note_reorder, op)
            results = invoke(kernel, op.definition, groups, step.attrs, backend, frame, on_reorder)
        except PtenError as error:
            raise error.located(op.where) from error.__cause__
        if len(results) != len(op.results):
            has = counted(len(op.results), "result")
            raise op.error(f"has {has}, but its kernel gave {len(results)}")
        for result, spec, value in zip(op.results, step.specs, results, strict=True):
            if not (spec and type(value) is DenseTensor and spec.admits(value)):
                value = _checked(op, result, result.type, spec, value, backend)
            if self.isolate and not op.regions:
                value = _isolated(value, groups, may_be_kept=kernel.is_guarded)
            values[result] = value
        self.steps_done += 1

    def _note_reorder(self, op: Operation, operand: str, source: str, target: str) -> None:
        self.reorders.append(Reorder(op, operand, source, target))


class _Frame:
    """See `tensors.kernels.Frame`."""

    def __init__(
        self, interpreter: Interpreter, op: Operation, backend: Backend, values: Values
    ) -> None:
        self._interpreter = interpreter
        self._values = values
        self.op = op
        self.backend = backend

    def run_region(self, region: Region, arguments: Sequence[Any] = ()) -> list[Any]:
        return self._interpreter.run_region(region, arguments, self._values)

    def call(self, symbol: str, arguments: Sequence[Any]) -> list[Any]:
        function = self._interpreter.symbols.lookup(self.op, symbol)
        if function is None:
            raise PtenError(f"there is no function @{symbol}")
        body_of(function)
        return self._interpreter.run_region(function.regions[0], arguments, {})

    def input(self, name: str) -> Any:
        if name not in self._interpreter.inputs:
            raise PtenError(f"no value was given for {name!r}")
        return self._interpreter.inputs[name]

    def weight(self, name: str) -> Any:
        if name not in self._interpreter.weights:
            raise PtenError(f"the program has no weight {name!r}")
        return lent(as_tensor(self._interpreter.weights[name]), self.backend, copy=False)

    def print(self, line: str) -> None:
        self._interpreter.printed.append(line)
        print(line)


def lent(tensor: DenseTensor, backend: Backend, *, copy: bool) -> DenseTensor:
    """The caller's tensor on `backend`, in a form through which a run cannot change it."""
    if tensor.backend is not backend:
        return tensor.to_backend(backend)
    return tensor.copy() if copy or backend is not NUMPY else read_only(tensor)


def _looked_up(values: Values, value: Value, user: Operation | None) -> Any:
    found = values.get(value)
    if found is None and user is not None:
        name = f"%{value.name}" if value.name else "an operand"
        raise user.error(f"uses {name} before it is computed", "put the op that defines it first")
    return found


def _isolated(value: Any, operands: Sequence[Sequence[Any]], *, may_be_kept: bool) -> Any:
    """A user's kernel may return an array that the user keeps, such as a global."""
    if not isinstance(value, DenseTensor):
        return value
    stored = value.physical()
    given = (item for group in operands for item in group if isinstance(item, DenseTensor))
    borrowed = stored.base is not None or any(stored is item.physical() for item in given)
    return value.copy() if borrowed or may_be_kept else value


def _checked(
    op: Operation, result: Value, type_: Type, spec: TensorSpec | None, value: Any, backend: Backend
) -> Any:
    """`value` as the interpreter holds it, if it is one of `type_`."""
    if value is None and result.index > 0 and not result.has_uses:  # A side output.
        return None
    if isinstance(type_, TupleType) and isinstance(value, list | tuple):
        if len(value) == len(type_.types):
            members = zip(type_.types, as_value(list(value), backend), strict=True)
            return [_checked(op, result, t, spec_of(t), item, backend) for t, item in members]
    elif spec is None and not isinstance(type_, TupleType):
        return value
    if spec and isinstance(value, bool | int | float | complex):
        number = backend.xp.asarray(value)
        narrowed = number if spec.dtype is None else number.astype(spec.dtype)
        faithful = is_float(narrowed.dtype) or narrowed == number
        value = DenseTensor.wrap(narrowed if faithful else number)
    if spec and isinstance(value, DenseTensor) and spec.admits(value):
        return value
    raise op.error(
        f"result #{result.index} is declared '{result.type}', but its kernel gave {brief(value)}",
        hint="correct the type or the kernel; in NumPy a float64 operand makes the result float64",
    )
