"""Other libraries' arrays as NumPy's or CuPy's, over the same memory wherever that can be."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.tensors.backends import NUMPY, Array, backend_of, get_backend
from pten_repl.tensors.dlpack import from_producer
from pten_repl.tensors.dtypes import as_dtype


def is_array(thing: object) -> bool:
    """Whether it is some library's array, which a list or a number is not."""
    protocols = ("__array__", "__dlpack__", "__cuda_array_interface__")
    return any(hasattr(type(thing), protocol) for protocol in protocols)


def as_array(thing: Any) -> Array:
    """A NumPy or CuPy array of one of our dtypes, whose strides are whole elements."""
    array = thing if type(thing) is np.ndarray else _imported(thing)
    if array.dtype.kind in "OSU":
        raise PtenError(
            f"a tensor holds numbers, and {shortened(repr(thing), 60)} is not an array of them",
            hint="give an array, a number, or nested lists of numbers that fit 64 bits",
        )
    dtype = as_dtype(array.dtype)
    if array.dtype != dtype or any(stride % dtype.itemsize for stride in array.strides):
        # Metadata cannot describe another byte order, or a field of a packed record.
        return array.astype(dtype, order="C")
    return array


def joined_rows(sequences: list[Any]) -> Array:
    """The rows of all the sequences. An empty array still tells their dtype and shape."""
    try:
        if not sequences or not all(map(is_array, sequences)):
            return as_array(np.array([row for sequence in sequences for row in sequence]))
        arrays = list(map(as_array, sequences))
        return backend_of(arrays[0]).xp.concatenate([a for a in arrays if len(a)] or arrays[:1])
    except ValueError:
        hint = "if the rows are sequences too, ask for more LoD levels, as in levels=2"
        raise PtenError("the rows of these sequences differ in shape", hint=hint) from None


def _imported(thing: Any) -> Array:
    if backend_of(thing) is not NUMPY:
        return thing
    if isinstance(thing, np.ndarray):
        if np.ma.is_masked(thing):
            hint = "say what the masked elements are with array.filled(value)"
            raise PtenError("a tensor has no mask, and this array has masked elements", hint=hint)
        return np.asarray(thing)
    if isinstance(thing, Mapping):
        names = shortened(", ".join(map(repr, thing)))
        raise PtenError("one tensor is needed, not a dict", hint=f"pick one of its keys: {names}")
    try:
        if hasattr(thing, "untyped_storage"):
            return _over_storage(_exportable(thing))
        if hasattr(thing, "__dlpack__"):
            return from_producer(_exportable(thing))
        if hasattr(thing, "__cuda_array_interface__"):
            return get_backend("cupy").asarray(thing)
        return np.asarray(thing)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        ragged = isinstance(thing, list | tuple)
        raise PtenError(
            f"cannot make a tensor of this {type(thing).__name__}: {shortened(str(error), 300)}",
            hint="DenseTensor.from_nested takes sequences of unequal length" if ragged else None,
        ) from None


def _over_storage(thing: Any) -> Array:
    """A PyTorch tensor as a view of its whole storage, so that it keeps its offset."""
    size = thing.element_size()
    whole = from_producer(thing.as_strided([thing.untyped_storage().nbytes() // size], [1], 0))
    backend, strides = backend_of(whole), [stride * size for stride in thing.stride()]
    address = backend.address(whole[thing.storage_offset() :] if thing.numel() else whole)
    return backend.view(backend.owner(whole), whole.dtype, tuple(thing.shape), address, strides)


def _exportable(thing: Any) -> Any:
    # Frameworks export no tensor that tracks gradients, and DLPack has no lazy sign or conjugate.
    for method in ("detach", "resolve_conj", "resolve_neg"):
        if hasattr(thing, method):
            thing = getattr(thing, method)()
    return thing
