"""Tensors that lie in a file, and are read from it when they are wanted."""

import functools
import math
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.files import reading
from pten_repl.tensors.backends import check_allocation, format_bytes
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.lod import LoD
from pten_repl.tensors.meta import Dims

_READ_AT_ONCE = 16 << 20
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def read_head(path: Path, size: int = 4096) -> bytes:
    """The start of a file, which must not be a stand-in for one."""
    with reading(path), path.open("rb") as file:
        head = file.read(size)
    if head.startswith(_LFS_POINTER):
        hint = "fetch the real file with `git lfs pull`"
        raise PtenError("this is a Git LFS pointer, not the file itself", at=str(path), hint=hint)
    return head


class DataFile:
    """A file as it was when it was opened. It is never mapped, so no change to it can crash us.

    An open file outlives its deletion or replacement. One that is rewritten in place is noticed.
    """

    def __init__(self, path: Path) -> None:
        read_head(path, len(_LFS_POINTER))
        self.path = path
        self._absolute = path.absolute()
        self._lock = threading.Lock()
        with reading(path):
            self._open()
            self._stamp = self._present_stamp()
        self.size = self._stamp[0]

    def _open(self) -> None:
        self._file: BinaryIO = self._absolute.open("rb")
        self.close = weakref.finalize(self, self._file.close)
        """Give the descriptor back, until the next read."""

    def _present_stamp(self) -> tuple[int, int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns, status.st_ino

    def error(self, message: str, hint: str | None = None) -> PtenError:
        return PtenError(message, at=str(self.path), hint=hint)

    def check_holds(self, offset: int, size: int, what: str) -> None:
        if not 0 <= size <= self.size - offset:
            raise self.error(
                f"the file is cut short or damaged: {what} takes {size:,} bytes from byte "
                f"{offset:,}, but the file ends at {self.size:,}",
                hint="copy, download or export it again",
            )

    def read(self, offset: int, size: int, what: str) -> bytes:
        self.check_holds(offset, size, what)
        buffer = bytearray(size)
        self.read_into(offset, buffer)
        return bytes(buffer)

    def read_into(self, offset: int, buffer: Any) -> None:
        with self._lock, reading(self.path):
            if reopened := self._file.closed:
                self._open()
            self._file.seek(offset)
            whole = self._file.readinto(buffer) == len(buffer)  # type: ignore[attr-defined]
            unchanged = self._present_stamp() == self._stamp
            if reopened:
                self.close()
        if not (whole and unchanged):
            raise self.error("the file has changed since it was loaded", hint="load it again")


class StoredTensor(NamedTuple):
    """Row-major elements at `offset`. They are known to lie within the file."""

    file: DataFile
    offset: int
    dtype: DType
    shape: Dims
    lod: LoD = ()

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def read(self) -> DenseTensor:
        try:
            check_allocation(self.shape, self.dtype)
        except PtenError as error:
            raise error.located(str(self.file.path)) from None
        array = np.empty(self.shape, self.dtype)
        self.file.read_into(self.offset, array.reshape(-1).view(np.uint8))
        return DenseTensor.wrap(array, self.lod)


class _Pending:
    """A tensor that is read once, for all the copies of a program."""

    def __init__(self, stored: StoredTensor) -> None:
        self.nbytes = stored.nbytes
        self.read = functools.cache(stored.read)


class Weights(MutableMapping[str, Any]):
    """A program's tensors by name. Each is read when it is first asked for, and then kept."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._entries = dict(entries)

    @staticmethod
    def on_demand(stored: Mapping[str, StoredTensor]) -> "Weights":
        # A small model costs nothing to read now, and then does not depend on its files.
        if sum(each.nbytes for each in stored.values()) <= _READ_AT_ONCE:
            return Weights({name: each.read() for name, each in stored.items()})
        return Weights({name: _Pending(each) for name, each in stored.items()})

    @staticmethod
    def chosen(weights: Mapping[str, Any], names: Iterable[str]) -> "Weights":
        """Those of `names` that are among `weights`, without reading any."""
        entries = weights._entries if isinstance(weights, Weights) else weights
        return Weights({name: entries[name] for name in names if name in entries})

    def __getitem__(self, name: str) -> Any:
        entry = self._entries[name]
        if isinstance(entry, _Pending):
            entry = self._entries[name] = entry.read()
        return entry

    def __setitem__(self, name: str, tensor: Any) -> None:
        self._entries[name] = tensor

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __copy__(self) -> "Weights":
        return Weights(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return Weights, (dict(self),)

    def __repr__(self) -> str:
        size = sum(getattr(entry, "nbytes", 0) for entry in self._entries.values())
        return f"<Weights: {len(self):,} tensors, {format_bytes(size)}>"
