"""Other libraries' arrays as NumPy's or CuPy's, over the same memory wherever that can be."""

from typing import Any

import numpy as np

from pten_repl.tensors.backends import NUMPY, Array, backend_of
from pten_repl.tensors.dtypes import as_dtype


def as_array(thing: Any) -> Array:
    """A NumPy or CuPy array of one of our dtypes, whose strides are whole elements."""
    array = thing if backend_of(thing) is not NUMPY else np.asarray(thing)
    dtype = as_dtype(array.dtype)
    if array.dtype != dtype or any(stride % dtype.itemsize for stride in array.strides):
        return array.astype(dtype, order="C")
    return array
