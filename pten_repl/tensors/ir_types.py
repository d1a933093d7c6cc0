"""What an IR type says about the tensors that it describes, and the reverse."""

import functools
from typing import Any, NamedTuple

from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError, kind_of
from pten_repl.ir.elements import dtype_of, element_type
from pten_repl.ir.types import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    NoneType,
    ShapedType,
    TensorType,
    TupleType,
    shapes_agree,
)
from pten_repl.ir.uniqued import Type
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.meta import DenseTensorMeta, Dims


class TensorSpec(NamedTuple):
    """None stands for whatever the type leaves open."""

    dtype: DType | None
    dims: Dims | None
    layout: str | None = None
    backend: str | None = None

    def admits(self, tensor: TensorBase | DenseTensorMeta) -> bool:
        dtype = tensor.dtype
        dtype_fits = self.dtype is None or dtype is None or self.dtype == dtype
        return dtype_fits and shapes_agree(self.dims, tensor.shape)

    def agrees(self, other: "TensorSpec") -> bool:
        dtype_fits = self.dtype is None or other.dtype is None or self.dtype == other.dtype
        return dtype_fits and shapes_agree(self.dims, other.dims)


@functools.singledispatch
def spec_of(type_: Type) -> TensorSpec | None:
    """None if the type's values are not tensors. A scalar is a tensor with no dims."""
    if isinstance(type_, ShapedType):
        return TensorSpec(dtype_of(type_.element_type), type_.shape)
    if isinstance(type_, IntegerType | IndexType | FloatType | ComplexType):
        return TensorSpec(dtype_of(type_), ())
    return None


def type_for(context: IrContext, described: Any) -> Type:
    """The type of a tensor or its metadata; a list gives a tuple type, and None gives `none`."""
    match described:
        case Type():
            return described
        case DenseTensorMeta() | TensorBase() if described.dtype is not None:
            element = element_type(context, described.dtype)
            return TensorType.get(context, described.shape, element, None)
        case list() | tuple():
            return TupleType.get(context, [type_for(context, item) for item in described])
        case None:
            return NoneType.get(context)
    raise PtenError(
        f"{kind_of(described)} does not describe a value",
        hint="give a DenseTensorMeta with a dtype, a tensor, or a type",
    )


def brief(tensor: Any) -> str:
    """A value as errors name it: `float32[2, 3]`."""
    if isinstance(tensor, list | tuple):
        return f"[{', '.join(map(brief, tensor[:8]))}{', …' if len(tensor) > 8 else ''}]"
    if isinstance(tensor, TensorBase | DenseTensorMeta):
        return f"{tensor.dtype}{list(tensor.shape)}"
    return str(tensor) if isinstance(tensor, Type | None) else kind_of(tensor)
