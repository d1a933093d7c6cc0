"""Paddle's tensor streams: `.pdiparams`, a parameter's own file, and `paddle.save`'s binary form.

A record is little-endian and unpadded:

    u32 0 | u64 levels | for each: u64 bytes, u64 offsets | u32 0 | i32 n | TensorDesc | data
"""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle.stored import DataFile, StoredTensor
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import DTYPES, DType
from pten_repl.tensors.lod import lod_fault

DTYPE_CODES = {
    0: "bool",
    1: "int16",
    2: "int32",
    3: "int64",
    4: "float16",
    5: "float32",
    6: "float64",
    20: "uint8",
    21: "int8",
    22: "bfloat16",
    23: "complex64",
    24: "complex128",
    32: "float8_e4m3fn",
    33: "float8_e5m2",
    36: "uint16",
    37: "uint32",
    38: "uint64",
}
_CODES = {name: code for code, name in DTYPE_CODES.items()}
_DTYPE_TAG, _DIM_TAG = 0x08, 0x10
_LONGEST_DESC = 1024


def scan_record(file: DataFile, offset: int, what: str = "the tensor") -> StoredTensor:
    """The record that starts at `offset`. Its data is not read."""

    def take(layout: str, part: str) -> Any:
        nonlocal offset
        size = struct.calcsize(layout)
        offset += size
        return struct.unpack(layout, file.read(offset - size, size, f"{part} of {what}"))

    def damaged(cause: str) -> PtenError:
        message = f"the record of {what}, at byte {start:,}, is not a tensor: {cause}"
        return file.error(message, hint="the file is damaged, or is not a tensor stream")

    start, lod = offset, []
    version, levels = take("<IQ", "the header")
    if version:
        raise damaged(f"its version is {version}, not 0")
    file.check_holds(offset, 8 * levels, f"the LoD of {what}")
    for _ in range(levels):
        (size,) = take("<Q", "the LoD")
        file.check_holds(offset, size, f"a LoD level of {what}")
        if size % 8 or not size:
            raise damaged(f"a LoD level has {size} bytes")
        lod.append(take(f"<{size // 8}Q", "a LoD level"))
    version, size = take("<Ii", "the header")
    file.check_holds(offset, size, f"the description of {what}")
    if version or size > _LONGEST_DESC:
        raise damaged("its description is not one")
    try:
        dtype, shape = _decode_desc(*take(f"{size}s", "the description"))
    except ValueError as error:
        raise damaged(str(error)) from None
    if fault := lod_fault(tuple(lod), shape):
        raise damaged(fault)
    stored = StoredTensor(file, offset, dtype, shape, tuple(lod))
    file.check_holds(offset, stored.nbytes, f"the data of {what} ({dtype}{list(shape)})")
    return stored


def scan_stream(file: DataFile) -> Iterator[StoredTensor]:
    offset = 0
    while offset < file.size:
        stored = scan_record(file, offset, "the next tensor" if offset else "the tensor")
        offset = stored.offset + stored.nbytes
        yield stored


def encode_record(tensor: DenseTensor) -> tuple[bytes, memoryview]:
    """A record's header, and its data."""
    desc = [_DTYPE_TAG, _CODES[tensor.dtype.name]]
    for dim in tensor.shape:
        desc.append(_DIM_TAG)
        while dim >= 0x80:
            desc.append(dim & 0x7F | 0x80)
            dim >>= 7
        desc.append(dim)
    header = struct.pack("<IQ", 0, len(tensor.lod))
    for level in tensor.lod:
        header += struct.pack(f"<Q{len(level)}Q", 8 * len(level), *level)
    return header + struct.pack("<Ii", 0, len(desc)) + bytes(desc), raw_bytes(tensor)


def raw_bytes(tensor: DenseTensor) -> memoryview:
    return np.ascontiguousarray(tensor.numpy()).reshape(-1).view(np.uint8).data


def _decode_desc(data: bytes) -> tuple[DType, tuple[int, ...]]:
    # It is a protobuf message, but importing that library would take longer than loading a model.
    numbers, number, shift = [], 0, 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(number)
            number = shift = 0
    tags, fields = numbers[::2], numbers[1::2]
    if shift or tags != [_DTYPE_TAG, *[_DIM_TAG] * (len(fields) - 1)] or not fields:
        raise ValueError("its description is not one")
    code, *dims = fields
    if code not in DTYPE_CODES:
        raise ValueError(f"{code} is not the number of a dtype")
    if max(dims, default=0) >> 63:
        raise ValueError("it has a negative dim")
    return DTYPES[DTYPE_CODES[code]], tuple(dims)
