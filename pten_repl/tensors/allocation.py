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
)
from pten_repl.tensors.meta import DenseTensorMeta

# By the id of the owner, which an allocation keeps alive.
_ALLOCATIONS: "weakref.WeakValueDictionary[int, Allocation]" = weakref.WeakValueDictionary()
_LOCK = threading.Lock()


class Allocation:
    """There is one for each block of memory, so tensors share memory if theirs is the same."""

    unwritten: ClassVar[weakref.WeakSet["Allocation"]] = weakref.WeakSet()
    """Those that nothing has been stored in yet."""

    def __init__(self, owner: Any, backend: Backend) -> None:
        self.backend = backend
        self.address, self.nbytes = backend.extent(owner)
        self._owner = owner
        self._tensors: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    @staticmethod
    def of(array: Array) -> "Allocation":
        backend = backend_of(array)
        owner = backend.owner(array)
        with _LOCK:
            if (found := _ALLOCATIONS.get(id(owner))) is None:
                found = _ALLOCATIONS[id(owner)] = Allocation(owner, backend)
        return found

    @staticmethod
    def zeros(nbytes: int, backend: str | Backend = "numpy") -> "Allocation":
        backend = get_backend(backend)
        check_allocation((nbytes,), np.dtype(np.uint8), backend)
        return Allocation.of(backend.xp.zeros(nbytes, np.uint8))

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
        try:
            return self.backend.view(self._owner, meta.dtype, meta.dims, meta.offset, strides)
        except (ValueError, OverflowError) as error:
            raise PtenError(f"no array can have dims {meta.dims}: {error}") from None

    def __repr__(self) -> str:
        return f"<Allocation of {format_bytes(self.nbytes)} at {self.address:#x} on {self.place}>"


def byte_span(meta: DenseTensorMeta) -> tuple[int, int]:
    """The first byte that a strided view touches, and the one after its last."""
    if meta.dtype is None or not meta.numel:
        return meta.offset, meta.offset
    size = meta.dtype.itemsize
    reaches = [(dim - 1) * step * size for dim, step in zip(meta.dims, meta.strides, strict=True)]
    back = sum(reach for reach in reaches if reach < 0)
    return meta.offset + back, meta.offset + sum(reaches) - back + size
