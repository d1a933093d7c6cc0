"""Other libraries' arrays as NumPy's or CuPy's, over the same memory wherever that can be."""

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


def _imported(thing: Any) -> Array:
    if backend_of(thing) is not NUMPY:
        return thing
    if isinstance(thing, np.ndarray):
        if np.ma.is_masked(thing):
            hint = "say what the masked elements are with array.filled(value)"
            raise PtenError("a tensor has no mask, and this array has masked elements", hint=hint)
        return np.asarray(thing)
    try:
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


def _exportable(thing: Any) -> Any:
    # Frameworks export no tensor that tracks gradients, and DLPack has no lazy sign or conjugate.
    for method in ("detach", "resolve_conj", "resolve_neg"):
        if hasattr(thing, method):
            thing = getattr(thing, method)()
    return thing
