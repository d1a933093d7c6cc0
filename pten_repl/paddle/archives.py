"""NumPy's `.npy` and `.npz`, and `.safetensors`.

These have no place for a LoD, so the offsets of `x` go beside it as `x.lod0`, `x.lod1` and so on.
"""

import json
import math
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np

from pten_repl.ir.diagnostics import PtenError, counted, shortened
from pten_repl.ir.files import reading
from pten_repl.paddle.stored import DataFile, StoredTensor
from pten_repl.paddle.streams import raw_bytes
from pten_repl.tensors.backends import check_allocation
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.dtypes import DTYPES
from pten_repl.tensors.lod import checked_lod, take_lod_levels

_SAFETENSORS_DTYPES = {
    "BOOL": "bool",
    "BF16": "bfloat16",
    "C64": "complex64",
    "C128": "complex128",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}
# NumPy's format cannot name these, so each is the one field of a record, named after it.
_FOREIGN = ("bfloat16", "float8_e4m3fn", "float8_e5m2")
_DAMAGE = (
    *(ValueError, TypeError, EOFError, SyntaxError, RuntimeError, OverflowError),
    *(tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)


def read_npy(path: Path) -> DenseTensor:
    with reading(path), path.open("rb") as file:
        try:
            return _read_array(file, path.stat().st_size, "the array")
        except _DAMAGE as error:
            raise _not_a(".npy", path, error) from None
        except PtenError as error:
            raise error.located(str(path)) from None


def read_npz(path: Path) -> dict[str, DenseTensor]:
    tensors = {}
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.infolist():
                    name = member.filename.removesuffix(".npy")
                    with archive.open(member) as file:
                        tensors[name] = _read_array(file, member.file_size, repr(name))
            return _join_lods(tensors)
        except _DAMAGE as error:
            raise _not_a(".npz", path, error) from None
        except PtenError as error:
            raise error.located(str(path)) from None


def _read_array(file: IO[bytes], size: int, what: str) -> DenseTensor:
    npy = np.lib.format
    read_header = (
        npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
    )
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        hint = "reading them would run a pickle; save arrays of numbers"
        raise PtenError(f"{what} holds Python objects, not numbers", hint=hint)
    needed, held = math.prod(shape) * dtype.itemsize, size - file.tell()
    if needed > held:
        message = f"the file is cut short: {what} takes {needed:,} bytes, but {held:,} are there"
        raise PtenError(message, hint="copy or save it again")
    check_allocation(shape, dtype)
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    if dtype.names and dtype.names[0] in _FOREIGN:
        array = array.view(DTYPES[dtype.names[0]])
    if array.dtype.name not in DTYPES:
        raise PtenError(f"{what} has the dtype {array.dtype}, which a tensor cannot have")
    return as_tensor(array)


def write_npy(file: IO[bytes], tensor: DenseTensor) -> None:
    array = tensor.numpy()
    if array.dtype.name in _FOREIGN:
        array = array.view([(array.dtype.name, f"u{array.itemsize}")])
    np.lib.format.write_array(file, array, allow_pickle=False)


def write_npz(file: BinaryIO, tensors: Mapping[str, DenseTensor]) -> None:
    # Not `numpy.savez`, for which a tensor cannot be called "file" or "allow_pickle".
    with zipfile.ZipFile(file, "w") as archive:
        for name, tensor in _part_lods(tensors).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                write_npy(member, tensor)


def scan_safetensors(path: Path) -> dict[str, StoredTensor]:
    file = DataFile(path)
    (size,) = struct.unpack("<Q", file.read(0, 8, "the header's length"))
    text, start = file.read(8, size, "the header"), 8 + size
    found, end = {}, start
    try:
        header = json.loads(text)
        header.pop("__metadata__", None)
        for name, entry in header.items():
            (first, last), shape = entry["data_offsets"], tuple(entry["shape"])
            if not all(type(number) is int and number >= 0 for number in (first, last, *shape)):
                raise ValueError(f"the shape or the offsets of {name!r} are not sizes")
            if entry["dtype"] not in _SAFETENSORS_DTYPES:
                raise ValueError(f"{name!r} has the unknown dtype {entry['dtype']!r}")
            dtype = DTYPES[_SAFETENSORS_DTYPES[entry["dtype"]]]
            found[name] = stored = StoredTensor(file, start + first, dtype, shape)
            file.check_holds(stored.offset, last - first, f"the data of {name!r}")
            if stored.nbytes != last - first:
                raise ValueError(f"{name!r} has {last - first:,} bytes for {dtype}{list(shape)}")
        for stored in sorted(found.values(), key=lambda each: (each.offset, each.nbytes)):
            if stored.offset != end:
                raise ValueError(f"its tensors overlap or leave a gap at byte {end:,}")
            end += stored.nbytes
        if end < file.size:
            raise ValueError(f"it has {counted(file.size - end, 'byte')} left over")
        return _join_lods(found)
    except (*_DAMAGE, KeyError, AttributeError) as error:
        raise _not_a(".safetensors", path, error) from None
    except PtenError as error:
        raise error.located(str(path)) from None


def write_safetensors(file: BinaryIO, tensors: Mapping[str, DenseTensor]) -> None:
    spellings = {name: spelling for spelling, name in _SAFETENSORS_DTYPES.items()}
    tensors, header, offset = _part_lods(tensors), {}, 0
    if "__metadata__" in tensors:
        raise PtenError("in .safetensors, no tensor can be called '__metadata__'")
    # The widest elements go first, which leaves every tensor aligned.
    order = sorted(tensors, key=lambda name: -tensors[name].dtype.itemsize)
    for name in order:
        tensor = tensors[name]
        span = [offset, offset := offset + tensor.numel * tensor.dtype.itemsize]
        dtype = spellings[tensor.dtype.name]
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": span}
    text = json.dumps({name: header[name] for name in tensors}, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    file.write(struct.pack("<Q", len(text)) + text)
    for name in order:
        file.write(raw_bytes(tensors[name]))


def _part_lods(tensors: Mapping[str, DenseTensor]) -> dict[str, DenseTensor]:
    parted = dict(tensors)
    for name, tensor in tensors.items():
        for depth in range(len(tensor.lod) + 1):
            if (key := f"{name}.lod{depth}") in tensors and tensor.lod:
                raise PtenError(f"the name {key!r} is needed for the LoD of {name!r}")
        for depth, level in enumerate(tensor.lod):
            parted[f"{name}.lod{depth}"] = as_tensor(np.array(level, np.int64))
    return parted


def _join_lods(tensors: dict[str, Any]) -> dict[str, Any]:
    for name, levels in take_lod_levels(tensors).items():
        entry = tensors[name]
        read = [level.read() if isinstance(level, StoredTensor) else level for level in levels]
        lod = checked_lod([level.tolist() for level in read], entry.shape)
        is_stored = isinstance(entry, StoredTensor)
        tensors[name] = entry._replace(lod=lod) if is_stored else entry.with_lod(lod)
    return tensors


def _not_a(suffix: str, path: Path, error: Exception) -> PtenError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else shortened(str(error))
    hint = "it is cut short, damaged or of another format: copy or save it again"
    return PtenError(f"this is not a whole {suffix} file: {cause}", at=str(path), hint=hint)
