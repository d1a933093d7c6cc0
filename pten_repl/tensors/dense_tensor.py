"""`DenseTensor`: metadata over a shared allocation."""

import copy
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pten_kernels.reorder import pack, unpack

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.allocation import Allocation
from pten_repl.tensors.backends import (
    NUMPY,
    Array,
    Backend,
    Place,
    backend_of,
    check_allocation,
    get_backend,
)
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.formats import StorageFormat, find_format
from pten_repl.tensors.interop import as_array
from pten_repl.tensors.lod import LoD, LoDLike, checked_lod
from pten_repl.tensors.meta import DataLayout, DenseTensorMeta, Dims, as_dims
from pten_repl.tensors.storage_properties import StorageProperties


class DenseTensor(TensorBase):
    """A tensor with data. Its dims and indices are logical, whatever format it is stored in."""

    # The interpreter wraps every result, so all but the array has a default or is derived late.
    _stored: Array
    _lod: LoD = ()
    _layout = DataLayout.NCHW
    _format: StorageFormat | None = None
    _meta: DenseTensorMeta | None = None
    _allocation: Allocation | None = None
    storage_properties: StorageProperties | None = None

    def __init__(self, allocation: Allocation, meta: DenseTensorMeta) -> None:
        """The view of `allocation` that `meta` describes."""
        self._stored, self._lod, self._layout = allocation.view(meta), meta.lod, meta.layout
        self._join_allocation()

    @staticmethod
    def wrap(array: Array, lod: LoD = ()) -> "DenseTensor":
        """A tensor over a kernel's result, with no checks. Users call `tensor`."""
        self = object.__new__(DenseTensor)
        self._stored = np.asarray(array) if isinstance(array, np.generic) else array
        if lod:
            self._lod = lod
        return self

    @staticmethod
    def uninitialized(
        dims: Iterable[int],
        dtype: Any,
        backend: str | Backend = "numpy",
        layout: DataLayout | str = DataLayout.NCHW,
    ) -> "DenseTensor":
        """A tensor that nothing has been stored in. Its memory is zeroed, so none leaks."""
        dims, dtype, backend = as_dims(dims), as_dtype(dtype), get_backend(backend)
        check_allocation(dims, dtype, backend)
        made = _tensor(backend.xp.zeros(dims, dtype), (), DataLayout(layout))
        Allocation.unwritten.add(made.allocation)
        return made

    @property
    def meta(self) -> DenseTensorMeta:
        if self._meta is None:
            stored, dims = self._stored, self.shape
            if self._format:
                strides = self._format.blocking.strides(dims)
            else:
                strides = tuple(stride // stored.itemsize for stride in stored.strides)
            offset = 0 if stored.base is None else self.allocation.offset_of(stored)
            self._meta = DenseTensorMeta(
                stored.dtype, dims, self._layout, self._lod, offset, not dims, strides
            )
        return self._meta

    @property
    def shape(self) -> Dims:
        return self._format.dims if self._format else self._stored.shape

    @property
    def dtype(self) -> DType:
        dtype: DType = self._stored.dtype
        return dtype

    @property
    def layout(self) -> DataLayout:
        return self._layout

    @property
    def lod(self) -> LoD:
        return self._lod

    @property
    def numel(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The size of the stored elements, padding included."""
        return int(self._stored.nbytes)

    @property
    def backend(self) -> Backend:
        return backend_of(self._stored)

    @property
    def place(self) -> Place:
        return self.backend.place

    @property
    def allocation(self) -> Allocation:
        return self._allocation or self._join_allocation()

    @property
    def initialized(self) -> bool:
        """False until something is stored in its allocation, through any view."""
        return not Allocation.unwritten or self.allocation not in Allocation.unwritten

    def mark_initialized(self) -> None:
        if not self.initialized:
            Allocation.unwritten.discard(self.allocation)

    @property
    def array(self) -> Array:
        """The logical array. From a blocked format it is a copy, and NumPy's is read-only."""
        if self._format is None:
            return self._stored
        array = unpack(self._stored, self._format.blocking, self._format.dims)
        if self.is_blocked and self.backend is NUMPY:
            array.flags.writeable = False
        return array

    def numpy(self) -> NDArray[Any]:
        return self.backend.to_numpy(self.array)

    def physical(self) -> Array:
        """The stored array itself, in its physical shape, with any padding."""
        return self._stored

    @property
    def format(self) -> str:
        """The order of the axes of `physical()`. A plain tensor's is its layout."""
        return self._format.name if self._format else self._layout.value

    @property
    def storage_format(self) -> StorageFormat | None:
        return self._format

    @property
    def is_plain(self) -> bool:
        """Whether `physical()` is the logical array."""
        return self._format is None

    @property
    def is_blocked(self) -> bool:
        return self._format is not None and bool(self._format.blocking.blocks)

    def to_plain(self) -> "DenseTensor":
        return self if self.is_plain else self._moved(self.array.copy("C"), None)

    def to_format(self, name: str, *, c0: int | None = None) -> "DenseTensor":
        """The same logical tensor, stored in another format. `c0` is an NPU format's block."""
        if name == self._layout and c0 is None:
            ready = self.is_plain and self._stored.flags.c_contiguous
            return self if ready else self._moved(self.array.copy("C"), None)
        target = find_format(name, self.shape, self._layout, c0)
        if target == self._format:
            return self
        check_allocation(target.physical_dims, self.dtype, self.backend)
        stored = pack(self.backend.xp, self.array, target.blocking)
        return self._moved(stored.reshape(target.physical_dims), target)

    def to_backend(self, backend: str | Backend) -> "DenseTensor":
        backend = get_backend(backend)
        if backend is self.backend:
            return self
        check_allocation(self._stored.shape, self.dtype, backend)
        return self._moved(backend.asarray(self._stored), self._format)

    def copy(self) -> "DenseTensor":
        """An equal tensor in a contiguous allocation of its own."""
        check_allocation(self._stored.shape, self.dtype, self.backend)
        return self._moved(self._stored.copy("C"), self._format)

    def _moved(self, stored: Array, format: StorageFormat | None) -> "DenseTensor":
        """This tensor's logical self, over new memory."""
        made = DenseTensor.wrap(stored, self._lod)
        made._layout, made._format = self._layout, format
        if format != self._format:
            made.storage_properties = format and format.properties(self.dtype, self._layout)
        elif self.storage_properties is not None:
            made.storage_properties = copy.deepcopy(self.storage_properties)
        if not self.initialized:
            Allocation.unwritten.add(made.allocation)
        return made

    def _join_allocation(self) -> Allocation:
        self._allocation = Allocation.of(self._stored)
        self._allocation.adopt(self)
        return self._allocation

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype, copy=copy)

    def __bool__(self) -> bool:
        if self.numel != 1:
            raise PtenError(f"a tensor of shape {list(self.shape)} is neither true nor false")
        return bool(self.array)

    def __repr__(self) -> str:
        return f"DenseTensor({self.dtype}{list(self.shape)})"


def _tensor(array: Array, lod: LoD, layout: DataLayout) -> DenseTensor:
    made = DenseTensor.wrap(array, lod)
    made._layout = layout
    made._join_allocation()
    return made


def tensor(array: Any, lod: LoDLike | None = (), layout: str = "NCHW") -> DenseTensor:
    """A tensor over the memory of `array`, whose axes are already in the order `layout` names."""
    array = as_array(array)
    return _tensor(array, checked_lod(lod, array.shape), DataLayout(layout))
