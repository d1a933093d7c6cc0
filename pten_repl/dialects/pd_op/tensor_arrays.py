"""Lists of tensors that grow as a program runs.

As in Paddle, a value of this type is a handle: `array_write_` and `array_pop` change the list for
everyone who holds it. The tensors in it never change.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from pten_kernels.arrays import Array, ArrayModule

from pten_repl.define.annotations import Tensor
from pten_repl.define.constraints import instance_of
from pten_repl.dialects.pd_op.attributes import DTypeName
from pten_repl.dialects.pd_op.operands import IntArray, Scalar
from pten_repl.dialects.pd_op.shapes import Meta, axis_of, replaced, require
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.context import current_context
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import element_type
from pten_repl.ir.types import TensorType
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import as_dtype
from pten_repl.tensors.errors import BadIndexError
from pten_repl.tensors.ir_types import type_for
from pten_repl.tensors.meta import UNKNOWN, Dims

_MAX_GAP = 1 << 20


@pd_op.type(format="`<` $element `>`")
class TensorArrayType(Type):
    """A list of tensors that can grow. Its tensors are not held to the dims of `element`."""

    element: TensorType


class TensorArray:
    """None stands at each place that was skipped."""

    def __init__(self, items: list[DenseTensor | None]) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> DenseTensor:
        if not -len(self) <= index < len(self):
            raise BadIndexError(
                f"index {index} is out of range for an array of {len(self)} tensors"
            )
        if (item := self.items[index]) is None:
            raise PtenError(f"nothing was written at index {index} of the array")
        return item

    def __repr__(self) -> str:
        return f"TensorArray({self.items})"


Handle: TypeAlias = Annotated[Any, instance_of(TensorArrayType)]


@pd_op.op()
def create_array(*, dtype: DTypeName = "float32") -> Handle:
    """A new, empty array."""
    context = current_context()
    element = TensorType.get(context, None, element_type(context, as_dtype(dtype)), None)
    return TensorArrayType.get(context, element)


@create_array.kernel
def _(xp: ArrayModule, *, dtype: str) -> TensorArray:
    return TensorArray([])


@pd_op.op()
def create_array_like(input: Handle, *, val: float = 0.0) -> Handle:
    """A new array of tensors like those of `input`, that hold `val` everywhere."""
    return input.type


@create_array_like.kernel
def _(xp: ArrayModule, input: TensorArray, *, val: float) -> TensorArray:
    return TensorArray(
        [DenseTensor.wrap(xp.full(each.shape, val, each.dtype)) for each in _all(input)]
    )


@pd_op.op()
def array_length(x: Handle) -> Meta:
    """The number of places in the array."""
    return Meta("int64", [1])


@array_length.kernel
def _(xp: ArrayModule, x: TensorArray) -> Array:
    return np.array([len(x)], np.int64)


@pd_op.op()
def array_read(array: Handle, i: Scalar) -> Tensor:
    """The tensor at index `i`."""
    return array.type.element  # type: ignore[no-any-return]


@array_read.kernel
def _(xp: ArrayModule, array: TensorArray, i: int) -> DenseTensor:
    return array[i]


@pd_op.op()
def array_write_(array: Handle, x: Tensor, i: Scalar) -> Handle:
    """Put `x` at index `i`, growing the array if need be. The result is the same array."""
    context = array.type.context
    return TensorArrayType.get(context, type_for(context, x))


@array_write_.kernel
def _(xp: ArrayModule, array: TensorArray, x: DenseTensor, i: int) -> TensorArray:
    require(-len(array) <= i <= len(array) + _MAX_GAP, f"index {i} is far outside the array")
    array.items += [None] * (i + 1 - len(array))
    array.items[i] = x
    return array


@pd_op.op(results=["array_out", "out"])
def array_pop(input: Handle, *, index: int = -1) -> tuple[Handle, Tensor]:
    """Take the tensor at `index` out. The first result is the same array."""
    return input.type, input.type.element


@array_pop.kernel
def _(xp: ArrayModule, input: TensorArray, *, index: int) -> tuple[TensorArray, DenseTensor]:
    taken = input[index]
    del input.items[index]
    return input, taken


@pd_op.op(results=["out", "out_index"])
def array_to_tensor(x: Handle, *, axis: int = 0, use_stack: bool = False) -> tuple[Tensor, Meta]:
    """The tensors, joined along `axis` or stacked along a new one; and the size of each there."""
    element = x.type.element
    if (dims := element.shape) is not None:
        at = axis_of(axis, len(dims) + use_stack)
        dims = (*dims[:at], UNKNOWN, *dims[at:]) if use_stack else replaced(dims, at, UNKNOWN)
    out: Any = TensorType.get(element.context, dims, element.element_type, None)
    return out, Meta("int32", [UNKNOWN])


@array_to_tensor.kernel
def _(xp: ArrayModule, x: TensorArray, *, axis: int, use_stack: bool) -> tuple[Array, Array]:
    require(len(x), "the array is empty")
    parts = [xp.asarray(each.array) for each in _all(x)]
    sizes = [part.shape[axis] if -part.ndim <= axis < part.ndim else 1 for part in parts]
    return (xp.stack if use_stack else xp.concatenate)(parts, axis), np.array(sizes, np.int32)


@pd_op.op()
def slice_array(input: Handle, starts: IntArray, ends: IntArray) -> Handle:
    """A new array of the tensors from one index up to another."""
    return input.type


@slice_array.kernel
def _(xp: ArrayModule, input: TensorArray, starts: Dims, ends: Dims) -> TensorArray:
    return TensorArray(input.items[starts[0] : None if (*starts, *ends) == (-1, 0) else ends[0]])


@pd_op.op()
def slice_array_dense(input: Handle, starts: IntArray) -> Tensor:
    """The tensor at an index, which counts from the end if it is negative."""
    return input.type.element  # type: ignore[no-any-return]


@slice_array_dense.kernel
def _(xp: ArrayModule, input: TensorArray, starts: Dims) -> DenseTensor:
    return input[starts[0]]


@pd_op.op(inplace=True)
def assign_array(x: Handle) -> Handle:
    """A new array of the same tensors."""
    return x.type


@assign_array.kernel
def _(xp: ArrayModule, x: TensorArray) -> TensorArray:
    return TensorArray(list(x.items))


def _all(array: TensorArray) -> list[DenseTensor]:
    return [array[index] for index in range(len(array))]
