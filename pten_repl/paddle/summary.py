"""`summary`: what a program takes, gives, is made of and costs, and what keeps it from running."""

import contextlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pten_repl.execute.entry import ends_block, find_entry, is_function
from pten_repl.ir import traits
from pten_repl.ir.diagnostics import PtenError, did_you_mean, kind_of, shortened
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.services import Displayable
from pten_repl.ir.types import DYNAMIC, shapes_agree
from pten_repl.paddle import weights
from pten_repl.paddle.addressing import check_is_program
from pten_repl.paddle.flops import count_flops
from pten_repl.tensors.desc_tensor import DescTensor
from pten_repl.tensors.kernels import Kernel
from pten_repl.tensors.meta import Dims, as_dims
from pten_repl.text.printing import value_names


@dataclass(frozen=True)
class Port:
    """An input or an output. `dtype` and `shape` are None where its type leaves them open."""

    name: str
    type: str
    dtype: str | None
    shape: Dims | None
    lod_level: int


@dataclass(frozen=True)
class OpKind:
    name: str
    count: int
    flops: int


@dataclass(frozen=True)
class Obstacle:
    """Ops of one name that cannot run. `where` is the place of the first."""

    name: str
    count: int
    reason: str
    where: str | None


@dataclass(frozen=True)
class Summary(Displayable):
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    ops: tuple[OpKind, ...]
    """The commonest first."""
    parameter_tensors: int
    parameter_count: int
    parameter_bytes: int
    flops: int
    """For inputs of `flops_shapes`. A multiply-add is two; each region counts once."""
    flops_shapes: dict[str, Dims | None]
    uncounted_ops: int
    """Ops that `flops` leaves out, since their shapes are not known before a run."""
    cannot_run: tuple[Obstacle, ...]
    missing_weights: tuple[str, ...]

    @property
    def op_count(self) -> int:
        return sum(kind.count for kind in self.ops)

    @property
    def can_run(self) -> bool:
        return not self.cannot_run and not self.missing_weights


def summary(program: Program, shapes: Mapping[str, Any] | None = None) -> Summary:
    """Describe a program of any dialect, without running it or reading its weights.

    FLOPs are for a batch of one, or for the inputs' `shapes`: by name, each a shape or an array.
    """
    check_is_program(program)
    if not isinstance(shapes, Mapping | None):
        hint = 'name each input, as in {"x": [1, 3, 640, 640]}'
        raise PtenError(f"shapes must be a dict, not {kind_of(shapes)}", hint=hint)
    ops = list(program.walk())[1:]
    inputs, outputs = _ports(program)
    assumed = _assumed_shapes(inputs, shapes or {})
    flops, uncounted = count_flops(program, assumed)
    parameters = weights.stored_parameters(program)
    sizes = [
        (math.prod(max(dim, 0) for dim in spec.dims), spec.dtype.itemsize)
        for spec in parameters.values()
        if spec.dims is not None and spec.dtype is not None
    ]
    kinds = Counter(op.name for op in ops).most_common()
    return Summary(
        program.name,
        inputs,
        outputs,
        tuple(OpKind(name, count, flops[name]) for name, count in kinds),
        len(parameters),
        sum(count for count, _ in sizes),
        sum(count * size for count, size in sizes),
        flops.total(),
        assumed,
        uncounted,
        _obstacles(ops),
        tuple(name for name in parameters if name not in program.weights),
    )


def _ports(program: Program) -> tuple[tuple[Port, ...], tuple[Port, ...]]:
    with contextlib.suppress(PtenError):  # A library of functions has no inputs of its own.
        entry = find_entry(program)
        is_named = all(value.name for value in entry.outputs)
        printed = {} if is_named else value_names(program.module)
        outputs = [_port(_output_name(v) or printed[v][1:], v) for v in entry.outputs]
        return tuple(_port(*named) for named in entry.inputs.items()), tuple(outputs)
    return (), ()


def _output_name(value: Value) -> str | None:
    fetches = (op for op in value.users if op.definition.has_trait(traits.ProgramOutput))
    return next((op.attrs.get("name") for op in fetches), None) or value.name


def _port(name: str, value: Value) -> Port:
    dtype, dims, *_ = weights.declared(value)
    level = DescTensor(value).desc.lod_level
    return Port(name, str(value.type), None if dtype is None else dtype.name, dims, level)


def _assumed_shapes(inputs: Sequence[Port], given: Mapping[str, Any]) -> dict[str, Dims | None]:
    """An open batch that is not given is that of the first input that gives one, or else 1."""
    ports, stated = {port.name: port for port in inputs}, {}
    for name, dims in given.items():
        if name not in ports:
            hint = did_you_mean(name, ports, f"its inputs are {', '.join(ports) or 'none'}")
            raise PtenError(f"the program has no input {name!r}", hint=hint)
        stated[name] = dims = as_dims(getattr(dims, "shape", dims), "a shape")
        if not shapes_agree(ports[name].shape, dims):
            raise PtenError(f"input {name!r} is a {ports[name].type}, not {list(dims)}")
    batched = {port.name: port.shape for port in inputs if port.shape and port.shape[0] == DYNAMIC}
    batch = next((stated[name][0] for name in batched if name in stated), 1)
    filled = {name: (batch, *dims[1:]) for name, dims in batched.items()}
    return {port.name: port.shape for port in inputs} | filled | stated


def _obstacles(ops: Sequence[Operation]) -> tuple[Obstacle, ...]:
    found: dict[tuple[str, str], list[Operation]] = {}
    for op in ops:
        is_structure = ends_block(op) or is_function(op) or op.name == "builtin.module"
        if not is_structure and not op.definition.rules(Kernel):
            found.setdefault((op.name, _reason(op)), []).append(op)
    return tuple(
        Obstacle(name, len(stuck), reason, str(stuck[0].where) if stuck[0].where else None)
        for (name, reason), stuck in found.items()
    )


def _reason(op: Operation) -> str:
    if op.name.startswith("pd_legacy.") and "reason" in op.attributes:
        return shortened(str(op.attrs["reason"]), 300)
    return "it is not defined" if op.definition.opaque else "it has no kernel"
