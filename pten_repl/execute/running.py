"""`run`: a program's outputs for some inputs."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pten_repl.execute.entry import find_entry
from pten_repl.execute.inputs import bind_inputs
from pten_repl.execute.interpreter import Interpreter, Reorder, lent
from pten_repl.execute.preparation import prepare
from pten_repl.ir import progress
from pten_repl.ir.diagnostics import PtenError, kind_of
from pten_repl.ir.limits import allow_nesting
from pten_repl.ir.operation import Value
from pten_repl.ir.program import Program
from pten_repl.ir.services import DisplayableBuiltin
from pten_repl.tensors.backends import NUMPY, Backend, get_backend
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.ir_types import spec_of

_LARGE_BLOCK_BYTES = 16 << 20


class Outputs(DisplayableBuiltin, list[Any]):
    """A list of `DenseTensor`, which also knows what the run printed and what it reordered."""

    def __init__(
        self,
        tensors: Iterable[Any] = (),
        printed: Sequence[str] = (),
        reorders: Sequence[Reorder] = (),
    ) -> None:
        super().__init__(tensors)
        self.printed = printed
        self.reorders = reorders


def run(
    program: Program, inputs: Any = None, backend: str = "numpy", *, function: str | None = None
) -> Outputs:
    """Run `@main`, or the only function, or the top-level block, op by op.

    `inputs` is a dict by name or a sequence. Neither they nor the weights are changed.
    """
    if not isinstance(program, Program):
        hint = "make one with pten.parse(text) or pten.load(path)"
        raise PtenError(f"only a program can run, not {kind_of(program)}", hint=hint)
    device = get_backend(backend)
    entry = find_entry(program, function)
    if entry.function and len(entry.function.regions[0].blocks) > 1:
        raise entry.function.error("has several blocks, and branches cannot run")
    prepared = prepare(program, entry, device)
    bound = bind_inputs(entry.inputs, inputs)
    for name, given in bound.items():
        if isinstance(given, DenseTensor):
            bound[name] = lent(given, _home(entry.inputs[name], device), copy=prepared.writes)
    interpreter = Interpreter(
        device, bound, program.weights, isolate=prepared.writes, schedules=prepared.schedules
    )
    arguments = list(bound.values())[: len(entry.block.arguments)]
    allow_nesting()
    _keep_freed_memory()
    with (
        np.errstate(all="ignore"),
        progress.reporting(lambda: f"{interpreter.steps_done:,} ops run"),
    ):
        results = interpreter.run_block(entry.block, arguments, {}, entry.outputs)
    seen: set[int] = set()
    owned = [
        _owned(result, _home(value, device), seen)
        for value, result in zip(entry.outputs, results, strict=True)
        if result is not None  # A side output that its kernel does not make.
    ]
    return Outputs(owned, interpreter.printed, interpreter.reorders)


@functools.cache
def _keep_freed_memory() -> None:
    """glibc gives freed memory back to the system until it has seen a large block freed.

    Until then each layer of a model faults its temporaries in afresh, a fifth of BERT's time.
    """
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)


def _home(value: Value, backend: Backend) -> Backend:
    spec = spec_of(value.type)
    return get_backend(spec.backend) if spec and spec.backend else backend


def _owned(result: Any, backend: Backend, seen: set[int]) -> Any:
    """An output that the caller may change without touching an input, a weight or another one."""
    if isinstance(result, list):
        return [_owned(member, backend, seen) for member in result]
    if not isinstance(result, DenseTensor):
        return result
    result = result.to_backend(backend)
    stored = result.physical()
    memory = id(backend.owner(stored))
    borrowed = memory in seen or (backend is NUMPY and not stored.flags.writeable)
    seen.add(memory)
    return result.copy() if borrowed else result
