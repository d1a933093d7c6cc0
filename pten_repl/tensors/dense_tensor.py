"""`DenseTensor`: metadata over a shared allocation."""

import copy
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.ir.diagnostics import PtenError, counted, shortened
from pten_repl.tensors.allocation import Allocation
from pten_repl.tensors.backends import (
    NUMPY,
    Array,
    Backend,
    Place,
    backend_of,
    check_allocation,
    get_backend,
    memory_errors,
)
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dlpack import to_capsule
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.errors import BadIndexError, CannotShareError, NotAnIndexError
from pten_repl.tensors.formats import StorageFormat, find_format
from pten_repl.tensors.indexing import as_index, index_errors, indexed_lod
from pten_repl.tensors.interop import as_array, joined_rows
from pten_repl.tensors.lod import (
    LoD,
    LoDLike,
    as_lod,
    checked_lod,
    lod_from_lengths,
    nest,
    slice_sequences,
    unnest,
)
from pten_repl.tensors.meta import UNKNOWN, DataLayout, DenseTensorMeta, Dims, as_dims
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
    _is_read_only = False
    storage_properties: StorageProperties | None = None

    def __init__(self, allocation: Allocation, meta: DenseTensorMeta) -> None:
        """The view of `allocation` that `meta` describes."""
        if not isinstance(allocation, Allocation) or not isinstance(meta, DenseTensorMeta):
            hint = "pten.tensor(array) makes one from an array"
            raise PtenError("a DenseTensor is made of an Allocation and a meta", hint=hint)
        self._stored, self._lod, self._layout = allocation.view(meta), meta.lod, meta.layout
        self._join_allocation()

    @staticmethod
    def wrap(array: Array, lod: LoD = (), layout: DataLayout | None = None) -> "DenseTensor":
        """A tensor over a kernel's result, with no checks. Users call `tensor`."""
        self = object.__new__(DenseTensor)
        self._stored = np.asarray(array) if isinstance(array, np.generic) else array
        if lod:
            self._lod = lod
        if layout:
            self._layout = layout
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
        memory = Allocation.zeros(math.prod(dims) * dtype.itemsize, backend)
        made = DenseTensor(memory, DenseTensorMeta(dtype, dims, layout))
        Allocation.unwritten.add(made.allocation)
        return made

    @staticmethod
    def from_nested(nested: Iterable[Any], levels: int = 1, dtype: Any = None) -> "DenseTensor":
        """Sequences of unequal length, `levels` deep, as rows under a LoD."""
        sequences, lod = unnest(nested, levels)
        array = joined_rows(sequences)
        return tensor(array if dtype is None else array.astype(as_dtype(dtype)), lod)

    @property
    def meta(self) -> DenseTensorMeta:
        if self._meta is None:
            stored, dims = self._stored, self.shape
            if self._format:
                strides = self._format.blocking.strides(dims)
            else:
                strides = tuple(stride // stored.itemsize for stride in stored.strides)
            # CuPy says that any array made over a pointer owns its data.
            is_whole = type(stored) is np.ndarray and stored.flags.owndata
            offset = 0 if is_whole else self.allocation.offset_of(stored)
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
    def strides(self) -> Dims:
        """In elements, as in `meta`."""
        return self.meta.strides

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
        return not Allocation.unwritten or self.allocation.is_written

    def mark_initialized(self) -> None:
        if Allocation.unwritten:
            Allocation.unwritten.discard(self.allocation)

    @property
    def array(self) -> Array:
        """The logical array. From a blocked format it is a copy, and NumPy's is read-only."""
        if self._format is None:
            return self._stored
        array = self._format.unpack(self._stored)
        if self.is_blocked and self.backend is NUMPY:
            array.flags.writeable = False
        return array

    def numpy(self) -> NDArray[Any]:
        return self.backend.to_numpy(self.array)

    def physical(self) -> Array:
        """The stored array itself, in its physical shape, with any padding."""
        return self._stored

    def item(self) -> Any:
        if self.numel != 1:
            message = f"a tensor of shape {list(self.shape)} is not one number or truth value"
            raise PtenError(message, hint="reduce it first, or look at tensor.numpy()")
        return self.numpy().item()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def to_nested(self) -> Any:
        """The rows as lists, grouped by each level of the LoD."""
        return nest(self.tolist(), self._lod)

    def with_lod(self, lod: LoDLike = (), *, lengths: LoDLike | None = None) -> "DenseTensor":
        """The same memory under another LoD, given as offsets or as lengths."""
        if lengths is not None and as_lod(lod):
            raise PtenError("a LoD is given as offsets or as lengths, not as both")
        return tensor(self, lod if lengths is None else lod_from_lengths(lengths))

    def sequence(self, index: int) -> "DenseTensor":
        """A view of one outermost sequence, under the LoD levels that lie below it."""
        count, (index,) = self._sequence_count(), as_dims([index], "a sequence's index")
        if not -count <= index < count:
            raise BadIndexError(f"there is no sequence {index} among {count:,}")
        lod, rows = slice_sequences(self._lod, index % count, index % count + 1)
        return self._view(self.array[rows], lod[1:], self._layout)

    def sequences(self, start: int | None = None, stop: int | None = None) -> "DenseTensor":
        """A view of the outermost sequences `[start:stop]`, empty ones included."""
        with index_errors(self.shape):
            chosen = range(self._sequence_count())[start:stop]
        lod, rows = slice_sequences(self._lod, chosen.start, chosen.start + len(chosen))
        return self._view(self.array[rows], lod, self._layout)

    def _sequence_count(self) -> int:
        if not self._lod:
            raise PtenError("this tensor has no LoD", hint="give it one with with_lod(lengths=...)")
        return len(self._lod[0]) - 1

    def __getitem__(self, index: Any) -> "DenseTensor":
        parts = as_index(index, self.shape, self.backend)
        with index_errors(self.shape), memory_errors():
            if self._format and self.is_blocked:
                format, blocks, within = self._format.around(self._stored, parts)
                picked = format.unpack(blocks)[within]
            else:
                picked = self.array[parts]
        keeps_axes = picked.ndim == self.ndim or isinstance(index, int)
        layout = self._layout if keeps_axes else DataLayout.NCHW
        return self._view(picked, indexed_lod(self._lod, self.shape, parts), layout)

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._is_read_only:
            hint = "assign to the blocked tensor with one index, as in t[0, 1] = value"
            raise PtenError("a slice of a blocked tensor is a read-only copy", hint=hint)
        if self.backend is NUMPY and not self._stored.flags.writeable:
            raise PtenError("this tensor's memory is read-only", hint="write to a copy() of it")
        if not isinstance(value, int | float | complex):
            value = as_tensor(value).to_backend(self.backend).array
        parts = as_index(index, self.shape, self.backend)
        with index_errors(self.shape):
            if self._format and self.is_blocked:
                format, blocks, within = self._format.around(self._stored, parts)
                array = format.unpack(blocks)
                array[within] = value
                blocks[...] = format.pack(array).reshape(blocks.shape)
            else:
                self.array[parts] = value
        self.mark_initialized()

    def _reshape(self, dims: Dims) -> "DenseTensor":
        try:
            if min(dims, default=0) < UNKNOWN:
                raise ValueError
            with memory_errors():
                array = self.array.reshape(dims)
        except ValueError:
            held = f"the {counted(self.numel, 'element')} of {list(self.shape)}"
            raise PtenError(f"cannot reshape {held} to {list(dims)}") from None
        lod = self._lod if array.shape[:1] == self.shape[:1] else ()
        return self._view(array, lod, self._layout if array.ndim == self.ndim else DataLayout.NCHW)

    def _transpose(self, perm: Dims) -> "DenseTensor":
        lod = self._lod if perm[:1] == (0,) else ()
        return self._view(self.array.transpose(perm), lod, self._layout.transposed(perm))

    def _view(self, array: Array, lod: LoD, layout: DataLayout) -> "DenseTensor":
        made = _tensor(array, lod, layout)
        if self.is_blocked or self._is_read_only:
            made._is_read_only = self.is_blocked or made.allocation is self.allocation
            if made._is_read_only and made.backend is NUMPY:
                array.flags.writeable = False
        # It may be a copy, as a reshape of scattered elements is.
        if Allocation.unwritten and made.allocation is not self.allocation and not self.initialized:
            Allocation.unwritten.add(made.allocation)
        return made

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
        return self if self.is_plain else self._in_rows()

    def _in_rows(self) -> "DenseTensor":
        if self._format and self.is_blocked:
            return self._moved(self._format.unpack(self._stored), None)
        check_allocation(self.shape, self.dtype, self.backend)
        return self._moved(self.array.copy("C"), None)

    def to_format(self, name: str, *, c0: int | None = None) -> "DenseTensor":
        """The same logical tensor, stored in another format. `c0` is an NPU format's block."""
        if name in (self._layout, "ND") and c0 is None:
            ready = self.is_plain and self._stored.flags.c_contiguous
            return self if ready else self._in_rows()
        target = find_format(name, self.shape, self._layout, c0)
        return self if target == self._format else self._moved(target.pack(self.array), target)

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

    def with_physical(self, stored: Array) -> "DenseTensor":
        """This tensor over another array of its physical shape, and of any dtype. Unchecked."""
        return self._moved(stored, self._format)

    def _moved(self, stored: Array, format: StorageFormat | None) -> "DenseTensor":
        """This tensor's logical self, over new memory."""
        made = DenseTensor.wrap(stored, self._lod, self._layout)
        made._format = format
        if format != self._format or (format and stored.dtype != self.dtype):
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
        if copy is False and (self.is_blocked or self.backend is not NUMPY):
            raise self._needs_copy()
        return np.array(self.numpy(), dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        if self.is_blocked and options.get("copy") is False:
            raise self._needs_copy()
        return to_capsule((self.to_plain() if self.is_blocked else self).array, **options)

    def __dlpack_device__(self) -> Any:
        return self._stored.__dlpack_device__()

    @property
    def __cuda_array_interface__(self) -> Any:
        if self.is_blocked:  # The interface is a bare pointer, which would not keep a copy alive.
            raise AttributeError(f"{self.format} has no strides to describe; call to_plain()")
        return self.array.__cuda_array_interface__

    def _needs_copy(self) -> CannotShareError:
        return CannotShareError(f"a {self.format} tensor on the {self.place} has to be copied")

    def __reduce__(self) -> tuple[Any, ...]:
        stored = self.backend.to_numpy(self._stored)
        fields = ("_lod", "_layout", "_format", "storage_properties")
        state = {name: getattr(self, name) for name in fields}
        return _unpickled, (stored, self.backend, self.initialized), state

    def __bool__(self) -> bool:
        return bool(self.item())

    def __index__(self) -> int:
        if self.ndim or self.dtype.kind not in "iu":
            raise NotAnIndexError(f"a {self.dtype}{list(self.shape)} tensor is not one integer")
        return int(self)

    def __repr__(self) -> str:
        parts = [f"{self.dtype}{list(self.shape)}"]
        if not self.initialized:
            parts.append("uninitialised")
        elif self.numel <= 16 and max(self.shape, default=0) <= 16:
            parts.append(
                "".join(np.array2string(self.numpy(), separator=",").split()).replace(",", ", ")
            )
        parts += [f"lod={shortened(str(self._lod), 60)}"] if self._lod else []
        parts += [self.format] if self.format != DataLayout.NCHW or self._format else []
        parts += [self.place.value] if self.backend is not NUMPY else []
        return f"DenseTensor({', '.join(parts)})"


def _tensor(array: Array, lod: LoD, layout: DataLayout) -> DenseTensor:
    made = DenseTensor.wrap(array, lod, layout)
    made._join_allocation()
    return made


def _unpickled(stored: NDArray[Any], backend: Backend, initialized: bool) -> DenseTensor:
    made = DenseTensor.wrap(backend.asarray(stored))
    if not initialized:
        Allocation.unwritten.add(made.allocation)
    return made


def as_tensor(thing: Any) -> DenseTensor:
    """`thing` if it is a `DenseTensor`, or else a tensor over its memory."""
    if isinstance(thing, DenseTensor):
        return thing
    if hasattr(type(thing), "__tensor__"):  # It stands for one, as a sitting's result does.
        return as_tensor(thing.__tensor__())
    if isinstance(thing, TensorBase | DenseTensorMeta):
        raise PtenError(
            f"a {type(thing).__name__} describes a tensor, and has no data",
            hint="run its program to get the values",
        )
    return DenseTensor.wrap(as_array(thing))


def tensor(array: Any, lod: LoDLike | None = None, layout: str | None = None) -> DenseTensor:
    """A tensor over the memory of a NumPy, CuPy, PyTorch, JAX or Paddle array.

    `lod` gives offsets. `layout` says what the array's axes already are, and moves nothing.
    Without them there is no LoD and the layout is NCHW, or a `DenseTensor` keeps its own.
    """
    source = as_tensor(array)
    lod = source.lod if lod is None else checked_lod(lod, source.shape)
    if layout is not None and DataLayout(layout) is not source.layout:
        return source._view(source.array, lod, DataLayout(layout))
    made = _tensor(source.physical(), lod, source.layout)
    made._format, made.storage_properties = source.storage_format, source.storage_properties
    return made
