"""A program's inputs and outputs, and ops that only hand a value on."""

from collections.abc import Sequence
from typing import Any

from pten_kernels.arrays import Array, ArrayModule

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Place, Shape
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import Meta, like, require, unchanged
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.operation import Value
from pten_repl.ir.traits import ProgramInput, ProgramOutput, Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.kernels import Frame, SharesLoD


@pd_op.op(ProgramInput)
def data(*, name: str, shape: Shape, dtype: DTypeName, place: Place = "undefined") -> Meta:
    """The program's input called `name`. A dim of -1 may have any size."""
    return Meta(dtype, shape)


@pd_op.op(ProgramInput)
def feed(*, name: str, col: int = 0) -> Value:
    """The program's input called `name`, which is number `col`. Its type must be given."""
    return None  # type: ignore[return-value]


@data.kernel
@feed.kernel
def _(xp: ArrayModule, *, name: str, frame: Frame, **_: Any) -> Any:
    return frame.input(name)


@pd_op.op(ProgramOutput)
def fetch(x: Value, *, name: str = "", col: int = 0) -> Value:
    """Make `x` the program's output number `col`."""
    return x.type if isinstance(x, Value) else x  # type: ignore[return-value]


@fetch.kernel
def _(xp: ArrayModule, x: DenseTensor, *, name: str, col: int) -> DenseTensor:
    return x


@pd_op.shaped(unchanged, Pure, SharesLoD, inplace=True, samples=[case((2, 3)), case(())])
def assign(xp: ArrayModule, x: Array) -> Array:
    """A copy of `x`."""
    return x.copy()


@pd_op.shaped(unchanged, Pure, SharesLoD, overwrites=1)
def assign_out_(xp: ArrayModule, x: Array, output: Array) -> Array:
    """A copy of `x`, which Paddle writes over `output`; here `output` is kept."""
    return x.copy()


@pd_op.shaped(unchanged, Pure, SharesLoD, inplace=True, samples=[case((2, 3))])
def share_data(xp: ArrayModule, x: Array) -> Array:
    """`x` itself, as `detach` gives it."""
    return x


@pd_op.shaped(unchanged, Pure, SharesLoD)
def memcpy(xp: ArrayModule, x: Array, *, dst_place_type: int = 0) -> Array:
    """`x`, which Paddle moves to another device; here a run stays on its backend."""
    return x


pd_op.alias("memcpy_d2h", memcpy, "`memcpy`, from a device to the host.")
pd_op.alias("memcpy_h2d", memcpy, "`memcpy`, from the host to a device.")


@pd_op.op(SharesLoD, name="print")
def print_(
    x: Tensor,
    *,
    first_n: int = -1,
    message: str = "",
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_layout: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "BOTH",
    is_forward: bool = True,
) -> Meta:
    """Print `message`, a description of `x` and its first `summarize` elements, and give `x`.

    It prints each time that it runs: a limit in `first_n` is refused.
    """
    return like(x)


@print_.kernel
def _(
    xp: ArrayModule, x: DenseTensor, *, message: str, summarize: int, frame: Frame, **asked: Any
) -> DenseTensor:
    require(asked["first_n"] <= 0, "it cannot print only the first times; set first_n to -1")
    if asked["print_phase"].upper() != ("BACKWARD" if asked["is_forward"] else "FORWARD"):
        name = frame.op.operands[0].name
        facts: dict[str, Any] = {"name": name, "type": x.dtype, "shape": list(x.shape)}
        facts |= {"layout": x.layout, "lod": x.lod or None}
        shown = [
            f"{k}={v}" for k, v in facts.items() if asked[f"print_tensor_{k}"] and v is not None
        ]
        elements: Sequence[Any] = x.numpy().ravel()[: None if summarize < 0 else summarize].tolist()
        frame.print(" ".join([message, *shown, str(elements)]).strip())
    return x
