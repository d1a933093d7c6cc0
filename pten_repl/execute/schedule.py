"""What can be settled about a block before it runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pten_repl.execute.entry import ends_block, is_function
from pten_repl.ir import traits
from pten_repl.ir.attributes import SymbolRefAttr
from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.symbols import SymbolTables
from pten_repl.tensors.backends import Backend, get_backend
from pten_repl.tensors.ir_types import spec_of
from pten_repl.tensors.kernels import Kernel, kernel_hint, unfit_kernels


class Step:
    """One op, with what its every run needs."""

    __slots__ = ("attrs", "backend", "frees", "groups", "op", "specs", "weight")

    def __init__(self, op: Operation, backend: Backend) -> None:
        definition = op.definition
        self.op = op
        try:
            self.groups = definition.split("operand", op.operands, op.attributes)
            self.attrs = definition.python_attributes(op.attributes)
        except PtenError as error:
            raise error.located(op.where) from None
        self.specs = [spec_of(result.type) for result in op.results]
        self.backend = pinned_backend(op) or backend
        is_weight = traits.Weight.name in definition.trait_names
        self.weight: Any = self.attrs["parameter_name"] if is_weight else None
        self.frees: list[Value] = []


def pinned_backend(op: Operation) -> Backend | None:
    """The backend that the type of a result or an operand insists on."""
    for value in op.results + op.operands:
        if (spec := spec_of(value.type)) and spec.backend:
            try:
                return get_backend(spec.backend)
            except PtenError as error:
                error.notes.insert(0, f"'{op.name}' needs it for {value.type}")
                raise error.located(op.where) from None
    return None


def runnable_ops(block: Block) -> list[Operation]:
    """A terminator only names the block's results, and a function waits to be called."""
    return [op for op in block.ops if not ends_block(op) and not is_function(op)]


def schedule(block: Block, backend: Backend, kept: Sequence[Value]) -> list[Step]:
    """The block's steps. Each frees the values that no later one needs, except for `kept`."""
    steps = [Step(op, backend) for op in runnable_ops(block)]
    needed = set(kept)
    for step in reversed(steps):
        inside = step.op.walk() if step.op.regions else [step.op]
        for value in (*step.op.results, *(used for op in inside for used in op.operands)):
            if value not in needed and value.block is block:
                needed.add(value)
                step.frees.append(value)
    return steps


def reachable_ops(entry: Block, symbols: SymbolTables) -> Iterator[Operation]:
    """The ops that a run may reach, through regions and calls."""
    pending, called = [entry], set()
    while pending:
        for op in runnable_ops(pending.pop()):
            yield op
            owners = [op]
            for _, attribute in op.attributes.entries:
                callee = isinstance(attribute, SymbolRefAttr) and symbols.lookup(op, attribute)
                if callee and is_function(callee) and callee not in called:
                    called.add(callee)
                    owners.append(callee)
            pending += [b for owner in owners for region in owner.regions for b in region.blocks]


def check_runnable(ops: Sequence[Operation]) -> None:
    """Name everything that is missing, before anything runs."""
    if lacking := [op for op in ops if not op.definition.rules(Kernel)]:
        counts = Counter(op.name for op in lacking)
        names = ", ".join(f"{name} (×{n})" if n > 1 else name for name, n in counts.items())
        examples = {op.definition: op for op in lacking}.values()
        notes = [note for op in examples for note in unfit_kernels(op.definition)]
        # A loader says in this attribute why it left an op opaque.
        notes += [
            f"{op.name}: {op.attrs['reason']}" for op in examples if "reason" in op.attributes
        ]
        raise PtenError(
            f"the program cannot run: there is no kernel for {names}",
            at=lacking[0].where,
            notes=notes,
            hint=kernel_hint(lacking[0].definition),
        )
    types = {value.type for op in ops for value in op.results + op.operands}
    if any(spec and spec.backend for spec in map(spec_of, types)):
        for op in ops:
            pinned_backend(op)


def check_weights(wanted: Mapping[str, Operation], weights: Mapping[str, Any]) -> None:
    if absent := [name for name in wanted if name not in weights]:
        names = ", ".join(absent[:4])
        raise PtenError(
            f"the program cannot run: it lacks {counted(len(absent), 'weight')} "
            f"({names}{', …' if len(absent) > 4 else ''})",
            at=wanted[absent[0]].where,
            hint="put the weights file beside the model and load it again, or set .weights",
        )
