"""What tensors with data and tensors without it have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from pten_repl.ir import services
from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.backends import Place
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.errors import NoLengthError
from pten_repl.tensors.lod import LoD, lod_lengths
from pten_repl.tensors.meta import DataLayout, DenseTensorMeta, Dims, as_dims


def _unary(name: str) -> Callable[["TensorBase"], Any]:
    return lambda self: services.tensor_operator(name, self)


def _binary(name: str, *, reflected: bool = False) -> Callable[["TensorBase", Any], Any]:
    def apply(self: "TensorBase", other: Any) -> Any:
        numeric = isinstance(other, TensorBase | int | float | complex | list | tuple)
        if not numeric and not hasattr(other, "__array__"):
            return NotImplemented
        return services.tensor_operator(name, *((other, self) if reflected else (self, other)))

    return apply


def _both_ways(name: str) -> tuple[Callable[["TensorBase", Any], Any], ...]:
    return _binary(name), _binary(name, reflected=True)


class TensorBase(services.Displayable, ABC):
    """The same expression computes on a `DenseTensor` and appends ops on a `DescTensor`."""

    __slots__ = ()

    # Above NumPy's and CuPy's, so that `array + tensor` is ours to answer.
    __array_priority__ = 1000

    @property
    @abstractmethod
    def meta(self) -> DenseTensorMeta: ...

    @property
    @abstractmethod
    def place(self) -> Place: ...

    @property
    @abstractmethod
    def initialized(self) -> bool: ...

    @abstractmethod
    def item(self) -> Any:
        """Its one element, as a Python number."""

    @property
    def shape(self) -> Dims:
        return self.meta.dims

    @property
    def dims(self) -> Dims:
        return self.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> DType:
        if (dtype := self.meta.dtype) is None:
            raise PtenError("this tensor's dtype is undefined")
        return dtype

    @property
    def layout(self) -> DataLayout:
        return self.meta.layout

    @property
    def lod(self) -> LoD:
        return self.meta.lod

    @property
    def lod_lengths(self) -> list[list[int]]:
        return lod_lengths(self.lod)

    @property
    def numel(self) -> int:
        """The number of elements, or -1 while it depends on an unknown dim."""
        return self.meta.numel

    @property
    def size(self) -> int:
        return self.numel

    @property
    def T(self) -> Any:
        return self.transpose()

    def reshape(self, *dims: int | Sequence[int]) -> Any:
        return self._reshape(_integers(dims, "a shape"))

    def transpose(self, *axes: int | Sequence[int] | None) -> Any:
        """Axis `i` of the result is axis `axes[i]`; with none given, the axes are reversed."""
        is_default = not axes or axes[0] is None
        given = tuple(reversed(range(self.ndim))) if is_default else _integers(axes, "axes")
        perm = tuple(axis + self.ndim if axis < 0 else axis for axis in given)
        if sorted(perm) != list(range(self.ndim)):
            raise PtenError(f"{list(given)} does not name each axis of {list(self.shape)} once")
        return self._transpose(perm)

    def astype(self, dtype: Any) -> Any:
        return services.tensor_operator("astype", self, as_dtype(dtype))

    def _reshape(self, dims: Dims) -> Any:
        return services.tensor_operator("reshape", self, dims)

    def _transpose(self, perm: Dims) -> Any:
        return services.tensor_operator("transpose", self, perm)

    def __getitem__(self, index: Any) -> Any:
        return services.tensor_operator("getitem", self, index)

    def __len__(self) -> int:
        if not self.shape or self.shape[0] < 0:
            raise NoLengthError(f"a tensor of shape {list(self.shape)} has no known length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        raise PtenError(
            "a tensor without data is neither true nor false",
            hint="Python's `if` cannot be recorded; choose between values with pd_op.where",
        )

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("sub")
    __mul__, __rmul__ = _both_ways("mul")
    __truediv__, __rtruediv__ = _both_ways("truediv")
    __floordiv__, __rfloordiv__ = _both_ways("floordiv")
    __mod__, __rmod__ = _both_ways("mod")
    __pow__, __rpow__ = _both_ways("pow")
    __matmul__, __rmatmul__ = _both_ways("matmul")
    __and__, __rand__ = _both_ways("and_")
    __or__, __ror__ = _both_ways("or_")
    __xor__, __rxor__ = _both_ways("xor")
    __lt__, __le__, __gt__, __ge__ = map(_binary, ("lt", "le", "gt", "ge"))
    __neg__, __pos__, __abs__, __invert__ = map(_unary, ("neg", "pos", "abs", "invert"))

    # As in Paddle and PyTorch, `==` compares elements, and a dict or set goes by identity.
    def __eq__(self, other: object) -> Any:
        return _binary("eq")(self, other)

    def __ne__(self, other: object) -> Any:
        return _binary("ne")(self, other)

    __hash__ = object.__hash__


def _integers(arguments: tuple[Any, ...], what: str) -> Dims:
    """Both `f(2, 3)` and `f((2, 3))`."""
    spread = len(arguments) != 1 or isinstance(arguments[0], int | np.integer)
    return as_dims(arguments if spread else arguments[0], what)
