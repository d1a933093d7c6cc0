"""The ops that Paddle's IR adds to `builtin`: weights, and tuples of values."""

from typing import Any

from pten_repl.dialects.builtin.core import builtin
from pten_repl.ir.operation import Value
from pten_repl.ir.traits import NoMemoryEffect, ProgramOutput, Pure, Weight
from pten_repl.ir.types import TupleType
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Frame


@builtin.op(Weight, NoMemoryEffect)
def parameter(*, parameter_name: str) -> Value:  # type: ignore[empty-body]
    """The program's weight called `parameter_name`."""


@parameter.kernel
def _(xp: Any, *, parameter_name: str, frame: Frame) -> Any:
    return frame.weight(parameter_name)


@builtin.op(Pure)
def combine(inputs: list[Value]) -> TupleType:
    """Pack values into a tuple, which Paddle calls a `vec`."""
    return [_described(each) for each in inputs]  # type: ignore[return-value]


@combine.kernel
def _(xp: Any, inputs: list[DenseTensor]) -> list[DenseTensor]:
    return inputs


@builtin.op(Pure, results=["outs"])
def split(input: TupleType) -> list[Value]:
    """Unpack a tuple into its values."""
    return _members(input)


@split.kernel
def _(xp: Any, input: list[DenseTensor]) -> list[DenseTensor]:
    return input


@builtin.op(Pure, name="slice")
def slice_(input: TupleType, *, index: int) -> Value:
    """The value at `index` in a tuple."""
    members: list[Value] = _members(input)
    if not 0 <= index < len(members):
        raise ValueError(f"a tuple of {len(members)} has no value {index}")
    return members[index]


@slice_.kernel
def _(xp: Any, input: list[DenseTensor], *, index: int) -> DenseTensor:
    return input[index]


@builtin.op(ProgramOutput)
def shadow_output(input: Value, *, output_name: str) -> None:
    """Make `input` an output of the program, called `output_name`."""


@shadow_output.kernel
def _(xp: Any, input: DenseTensor, *, output_name: str) -> None:
    pass


def _described(operand: Any) -> Any:
    return operand.type if isinstance(operand, Value) else operand


def _members(packed: Any) -> list[Any]:
    return list(packed if isinstance(packed, list) else packed.type.types)
