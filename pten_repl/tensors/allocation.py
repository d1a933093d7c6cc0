"""A block of memory, shared by every tensor that views it."""

import threading
import weakref
from typing import Any, ClassVar

import numpy as np

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.backends import (
    Array,
    Backend,
    Place,
    backend_of,
    check_allocation,
    format_bytes,
    get_backend,
    reach,
)
from pten_repl.tensors.meta import DenseTensorMeta, as_dims

# By place, address and size: an allocation keeps its memory alive, so no other can lie there.
_ALLOCATIONS: "weakref.WeakValueDictionary[object, Allocation]" = weakref.WeakValueDictionary()
_LOCK = threading.Lock()


class Allocation:
    """There is one for each block of memory, so tensors share memory if theirs is the same."""

    unwritten: ClassVar[weakref.WeakSet["Allocation"]] = weakref.WeakSet()
    """Those that nothing has been stored in yet."""

    def __init__(self, array: Array) -> None:
        """Users call `Allocation.of(array)` or `Allocation.zeros(nbytes)`."""
        self.backend = backend_of(array)
        self.address, self.nbytes = self.backend.extent(array)
        self._owner = self.backend.owner(array)
        self._tensors: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    @staticmethod
    def of(array: Array) -> "Allocation":
        backend = backend_of(array)
        key = backend.place, backend.extent(array)
        with _LOCK:
            if (found := _ALLOCATIONS.get(key)) is None:
                found = _ALLOCATIONS[key] = Allocation(array)
        return found

    @staticmethod
    def zeros(nbytes: int, backend: str | Backend = "numpy") -> "Allocation":
        backend = get_backend(backend)
        check_allocation(as_dims([nbytes], "a size"), np.dtype(np.uint8), backend)
        made = Allocation.of(backend.xp.zeros(nbytes, np.uint8))
        made.nbytes = nbytes  # CuPy's pool rounds up, and what it adds is not zeroed.
        return made

    @property
    def is_written(self) -> bool:
        """False while memory that was made uninitialised has had nothing stored in it."""
        if self.nbytes and self in Allocation.unwritten:
            # It began as zeros, so this finds a write through another library's array.
            if not self.view(DenseTensorMeta(np.uint8, [self.nbytes])).any():
                return False
            Allocation.unwritten.discard(self)
        return True

    @property
    def place(self) -> Place:
        return self.backend.place

    @property
    def tensors(self) -> list[Any]:
        """The live tensors that are known to view it, oldest first."""
        return list(self._tensors.values())

    def adopt(self, tensor: object) -> None:
        self._tensors[id(tensor)] = tensor

    def offset_of(self, array: Array) -> int:
        # An empty array points nowhere in particular.
        offset = self.backend.address(array) - self.address
        return offset if 0 <= offset <= self.nbytes else 0

    def view(self, meta: DenseTensorMeta) -> Array:
        """The array that `meta` describes in this memory."""
        if meta.dtype is None or not meta.valid() or meta.numel < 0:
            raise PtenError(f"{meta} describes no data: {meta.why_invalid() or 'a dim is unknown'}")
        if meta.offset % meta.dtype.alignment:
            raise PtenError(
                f"an offset of {meta.offset} bytes is not aligned for {meta.dtype}",
                hint=f"offsets count bytes: use a multiple of {meta.dtype.alignment}",
            )
        start, end = byte_span(meta)
        if start < 0 or end > self.nbytes:
            raise PtenError(
                f"the view spans bytes {start:,} to {end:,} of an allocation of {self.nbytes:,}",
                notes=[f"dims {meta.dims}, strides {meta.strides}, offset {meta.offset}"],
                hint="strides count elements, and the offset counts bytes",
            )
        strides = [stride * meta.dtype.itemsize for stride in meta.strides]
        address = self.address + int(meta.offset)
        try:
            return self.backend.view(self._owner, meta.dtype, meta.dims, address, strides)
        except (ValueError, OverflowError) as error:
            raise PtenError(f"no array can have dims {meta.dims}: {error}") from None

    def __repr__(self) -> str:
        return f"<Allocation of {format_bytes(self.nbytes)} at {self.address:#x} on {self.place}>"


def byte_span(meta: DenseTensorMeta) -> tuple[int, int]:
    """The first byte that a strided view touches, and the one after its last."""
    itemsize = 0 if meta.dtype is None else meta.dtype.itemsize
    back, size = reach(meta.dims, [stride * itemsize for stride in meta.strides], itemsize)
    return meta.offset + back, meta.offset + back + size
