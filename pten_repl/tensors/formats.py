"""Storage formats by name. Each is a oneDNN-style tag, which reads as one `Blocking`."""

import math
import re
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
from pten_kernels.reorder import Blocking, pack, unpack

from pten_repl.ir.diagnostics import PtenError, counted, did_you_mean, shortened
from pten_repl.tensors.backends import Array, backend_of, check_allocation
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.meta import DataLayout, Dims
from pten_repl.tensors.storage_properties import (
    AclFormat,
    MemoryDesc,
    NPUStorageProperties,
    OneDNNStorageProperties,
    StorageProperties,
)

# A tag lists the axes, outermost first; capitals are cut into the blocks that follow.
_TAGS = {
    "NCHW": "nchw",
    "NHWC": "nhwc",
    "NCDHW": "ncdhw",
    "NDHWC": "ndhwc",
    "nChw8c": "nChw8c",
    "nChw16c": "nChw16c",
    "NC1HWC0": "nChw{c0}c",
    "FRACTAL_Z": "ChwN16n{c0}c",
    "FRACTAL_NZ": "KM16m{c0}k",
}
FORMAT_NAMES = tuple(_TAGS)

_ACTIVATIONS = ("nc", "ncw", "nchw", "ncdhw")
_WEIGHTS = ("oi", "oiw", "oihw", "oidhw")
_GROUPED_WEIGHTS = ("goiw", "goihw", "goidhw")
_MATRICES = "mk"


class StorageFormat(NamedTuple):
    """A named format, as it applies to one logical shape."""

    name: str
    dims: Dims
    blocking: Blocking

    @property
    def physical_dims(self) -> Dims:
        stored = self.blocking.stored_dims(self.dims)
        return (math.prod(stored[:3]), *stored[3:]) if self.name == "FRACTAL_Z" else stored

    def pack(self, array: Array) -> Array:
        """The logical `array`, copied into this format."""
        backend = backend_of(array)
        check_allocation(self.physical_dims, array.dtype, backend)
        return pack(backend.xp, array, self.blocking).reshape(self.physical_dims)

    def unpack(self, stored: Array) -> Array:
        """The logical array, which is a copy if there are blocks."""
        backend = backend_of(stored)
        if self.blocking.blocks:
            check_allocation(self.dims, stored.dtype, backend)
        return unpack(backend.xp, stored, self.blocking, self.dims)

    def around(
        self, stored: Array, index: tuple[Any, ...]
    ) -> tuple["StorageFormat", Array, tuple[Any, ...]]:
        """The blocks that an index's integers pick: their format, a view, and the index in it."""
        dims, parts = list(self.dims), list(index)
        outer = self.blocking.digits(self.dims)[: len(dims)]
        units, cuts = {digit.axis: digit.unit for digit in outer}, [slice(None)] * len(dims)
        for axis, (dim, part) in enumerate(zip(self.dims, index, strict=False)):
            if type(part) is int and -dim <= part < dim:
                block, parts[axis] = divmod(part % dim, units[axis])
                dims[axis] = min(units[axis], dim - block * units[axis])
                cuts[axis] = slice(block, block + 1)
            elif not isinstance(part, slice):
                break
        split = stored.reshape(self.blocking.stored_dims(self.dims))
        blocks = split[tuple(cuts[digit.axis] for digit in outer)]
        return self._replace(dims=tuple(dims)), blocks, tuple(parts)

    def properties(self, dtype: DType, layout: DataLayout) -> StorageProperties | None:
        """What its library would record. None for an order of axes, which strides describe."""
        if self.name in DataLayout.__members__:
            return None
        if self.name in AclFormat.__members__:
            named = len(self.dims) == 4 and layout in AclFormat.__members__
            origin = AclFormat[layout] if named else AclFormat.ND
            return NPUStorageProperties(AclFormat[self.name], origin, self.physical_dims)
        description = MemoryDesc(
            dims=self.dims,
            data_type=dtype,
            padded_dims=self.blocking.padded_dims(self.dims),
            strides=self.blocking.strides(self.dims),
            inner_blks=tuple(size for _, size in self.blocking.blocks),
            inner_idxs=tuple(axis for axis, _ in self.blocking.blocks),
            size=math.prod(self.physical_dims) * dtype.itemsize,
        )
        return OneDNNStorageProperties(self.name, description)


def find_format(name: str, dims: Dims, layout: DataLayout, c0: int | None = None) -> StorageFormat:
    """The format of that name or tag, for a tensor whose axes mean what `layout` says."""
    name = str(name)
    template = _TAGS.get(name, name)
    if c0 is not None and "{c0}" not in template:
        raise PtenError(f"the format {shortened(name)!r} has no C0", hint="leave c0 out")
    if c0 is not None and not (isinstance(c0, int | np.integer) and c0 > 0):
        raise PtenError(f"c0 is a block size, so it cannot be {c0!r}")
    order, blocks, alphabet = _read_tag(template.replace("{c0}", str(c0 or 16)), name)
    leading = max(len(dims) - 2, 0) if alphabet == _MATRICES else 0
    if len(dims) != leading + len(alphabet):
        needed = "at least 2 dims" if alphabet == _MATRICES else counted(len(alphabet), "dim")
        raise PtenError(
            f"{name} needs a tensor of {needed}, but shape {list(dims)} has {len(dims)}",
            hint="reshape it first",
        )
    if layout.channels_last and alphabet in _ACTIVATIONS + _WEIGHTS:
        alphabet = alphabet[0] + alphabet[2:] + alphabet[1]
    axis = {letter: position for position, letter in enumerate(alphabet, leading)}
    blocking = Blocking(
        (*range(leading), *(axis[letter] for letter in order)),
        tuple((axis[letter], size) for letter, size in blocks),
    )
    return StorageFormat(name, dims, blocking)


def _read_tag(tag: str, name: str) -> tuple[str, list[tuple[str, int]], str]:
    """A tag's order of axes, its blocks, and its letters in logical order."""
    if match := re.fullmatch(r"([a-zA-Z]{1,12})((?:[1-9][0-9]{0,17}[a-z]){0,12})", tag):
        order = match[1].lower()
        blocks = [(letter, int(size)) for size, letter in re.findall(r"(\d+)(.)", match[2])]
        capitals = {letter.lower() for letter in match[1] if letter.isupper()}
        positional = ascii_lowercase[: len(order)]
        for alphabet in (*_ACTIVATIONS, *_WEIGHTS, *_GROUPED_WEIGHTS, _MATRICES, positional):
            if sorted(alphabet) == sorted(order) and capitals == dict(blocks).keys():
                return order, blocks, alphabet
    known = f"use one of {', '.join(FORMAT_NAMES)}, or a oneDNN tag such as OIhw8i8o or aBc4b"
    message = f"there is no storage format {shortened(name)!r}"
    raise PtenError(message, hint=did_you_mean(name, FORMAT_NAMES, known))
