"""Where arrays live and what computes on them: NumPy on the CPU, CuPy on a GPU."""

import contextlib
import functools
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import StrEnum
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pten_repl.ir.diagnostics import PtenError, did_you_mean, shortened
from pten_repl.tensors.dtypes import DType

Array: TypeAlias = Any
"""A NumPy or a CuPy array."""

BACKEND_NAMES = ("numpy", "cupy")
MAX_RANK = 64

_SURELY_FITS = 1 << 26


class Place(StrEnum):
    UNDEFINED = "undefined"
    CPU = "cpu"
    GPU = "gpu"


class Backend(ABC):
    name: str
    place: Place
    xp: Any

    @abstractmethod
    def asarray(self, array: Any) -> Array:
        """`array` on this backend, copied only if it lives on the other."""

    @abstractmethod
    def to_numpy(self, array: Array) -> NDArray[Any]: ...

    @abstractmethod
    def free_bytes(self) -> int: ...

    @abstractmethod
    def owner(self, array: Array) -> Any:
        """The object that holds the array's memory; all views of it have the same one."""

    @abstractmethod
    def extent(self, array: Array) -> tuple[int, int]:
        """The address and the size in bytes of its owner's memory."""

    @abstractmethod
    def address(self, array: Array) -> int:
        """The address of the array's first element."""

    @abstractmethod
    def view(self, owner: Any, dtype: DType, dims: Any, address: int, strides: Any) -> Array:
        """An array over an owner's memory; the strides count bytes."""

    def _bounds(self, array: Array) -> tuple[int, int]:
        back, size = reach(array.shape, array.strides, array.itemsize)
        return self.address(array) + back, size

    def __reduce__(self) -> tuple[Any, ...]:
        return get_backend, (self.name,)

    def __repr__(self) -> str:
        return f"<{self.name} backend>"


class _NumPy(Backend):
    name, place, xp = "numpy", Place.CPU, np

    def asarray(self, array: Any) -> Array:
        return backend_of(array).to_numpy(array)

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def free_bytes(self) -> int:
        import psutil

        return int(psutil.virtual_memory().available)

    def owner(self, array: Array) -> Any:
        # The chain of bases may pass through other objects, as it does after `as_strided`.
        link = array
        while (link := getattr(link, "base", None)) is not None:
            if isinstance(link, np.ndarray):
                array = link
        return array

    def extent(self, array: Array) -> tuple[int, int]:
        return self._bounds(self.owner(array))

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def view(self, owner: Any, dtype: DType, dims: Any, address: int, strides: Any) -> Array:
        start, size = self._bounds(owner)
        pointer = (start, not owner.flags.writeable)
        interface = {"version": 3, "data": pointer, "shape": (size,), "typestr": "|u1"}
        memory = np.asarray(SimpleNamespace(__array_interface__=interface, base=owner))
        return np.ndarray(dims, dtype, memory, address - start, strides)


class _CuPy(Backend):
    name, place = "cupy", Place.GPU

    def __init__(self) -> None:
        try:
            import cupy
        except ImportError as error:
            raise PtenError(
                "the cupy backend needs CuPy, which cannot be imported",
                notes=[shortened(" ".join(str(error).split()), 300)],
                hint="pip install cupy-cuda12x (or cupy-cuda13x), or use the numpy backend",
            ) from None
        try:
            cupy.cuda.runtime.getDeviceCount()
        except RuntimeError as error:
            message = f"the cupy backend found no GPU ({error})"
            raise PtenError(message, hint="check nvidia-smi, or use the numpy backend") from None
        self.xp = cupy

    def asarray(self, array: Any) -> Array:
        if isinstance(array, np.ndarray) and array.dtype.name.startswith("float8"):
            hint = "convert it with astype('float16'), or use the numpy backend"
            raise PtenError(f"CuPy has no {array.dtype}", hint=hint)
        return self.xp.asarray(array)

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(self.xp.asnumpy(array))

    def free_bytes(self) -> int:
        free, _ = self.xp.cuda.runtime.memGetInfo()
        return int(free + self.xp.get_default_memory_pool().free_bytes())

    def owner(self, array: Array) -> Any:
        return array.data.mem

    def extent(self, array: Array) -> tuple[int, int]:
        memory = array.data.mem
        if isinstance(memory, self.xp.cuda.memory.PooledMemory):
            return memory.ptr, memory.size
        # CuPy only guesses the size of memory that it borrows through DLPack.
        return self._bounds(array if array.base is None else array.base)

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def view(self, owner: Any, dtype: DType, dims: Any, address: int, strides: Any) -> Array:
        pointer = self.xp.cuda.MemoryPointer(owner, address - owner.ptr)
        return self.xp.ndarray(dims, dtype, pointer, strides)


NUMPY: Backend = _NumPy()
_cupy_backend = functools.cache(_CuPy)


def get_backend(name: str | Backend) -> Backend:
    if isinstance(name, Backend):
        return name
    if name == "numpy":
        return NUMPY
    if name == "cupy":
        return _cupy_backend()
    hint = did_you_mean(str(name), BACKEND_NAMES, "use numpy for the CPU, or cupy for a GPU")
    raise PtenError(f"there is no backend {shortened(repr(name))}", hint=hint)


def backend_of(array: Any) -> Backend:
    on_device = getattr(sys.modules.get("cupy"), "ndarray", ())
    return _cupy_backend() if isinstance(array, on_device) else NUMPY


def reach(dims: Sequence[int], strides: Sequence[int], itemsize: int) -> tuple[int, int]:
    """Where a view's lowest byte lies from its first element, and how many bytes it spans."""
    if 0 in dims:
        return 0, 0
    steps = [(dim - 1) * stride for dim, stride in zip(dims, strides, strict=True)]
    return sum(step for step in steps if step < 0), sum(map(abs, steps)) + itemsize


def check_allocation(dims: Sequence[int], dtype: DType, backend: Backend = NUMPY) -> None:
    """Refuse an array that cannot exist, or cannot fit, before any memory is touched."""
    size = math.prod(map(int, dims)) * dtype.itemsize
    if 0 < size < _SURELY_FITS and len(dims) <= MAX_RANK and min(dims, default=1) > 0:
        return
    what = f"a {dtype} tensor of shape {shortened(str([int(dim) for dim in dims]))}"
    if len(dims) > MAX_RANK:
        raise PtenError(f"{what} has {len(dims):,} dims, and the limit is {MAX_RANK}")
    if min(dims) < 0:
        raise PtenError(f"{what} cannot be allocated: {min(dims)} is not a size")
    if not size and math.prod(int(dim) or 1 for dim in dims) * dtype.itemsize > sys.maxsize:
        raise PtenError(f"{what} is empty, but its other dims overflow a 64-bit stride")
    if size and size > (free := backend.free_bytes()):
        raise PtenError(
            f"{what} needs {format_bytes(size)}, but the {backend.place.upper()} has "
            f"{format_bytes(free)} of memory free",
            hint="use a smaller shape or a narrower dtype",
        )


@contextlib.contextmanager
def memory_errors() -> Iterator[None]:
    """For a copy whose size only the array library works out."""
    try:
        yield
    except MemoryError as error:
        raise PtenError(f"there is not enough memory: {error}") from None


def format_bytes(count: int) -> str:
    if count < 100_000:
        return f"{count:,} B"
    for power, unit in enumerate(("kB", "MB", "GB", "TB", "PB", "EB"), 1):
        if count < 999.5 * 1000**power:
            return f"{count / 1000**power:.3g} {unit}"
    return f"about 10^{round(math.log10(count))} B"
