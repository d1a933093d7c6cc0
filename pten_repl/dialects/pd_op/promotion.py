"""Paddle's rule for the dtype of an op on two different dtypes."""

import numpy as np

from pten_repl.tensors.dtypes import DType, is_complex, is_float


def category(dtype: DType) -> int:
    """0 for bool, 1 for integers, 2 for floats and 3 for complex numbers."""
    return 3 if is_complex(dtype) else 2 if is_float(dtype) else int(dtype.kind != "b")


def promoted(a: DType, b: DType) -> DType:
    """Unlike NumPy's rule, an integer never widens a float."""
    if a == b:
        return a
    low, high = sorted([a, b], key=lambda dtype: (category(dtype), dtype.itemsize))
    if is_complex(high):
        return np.dtype(np.complex128) if low == np.float64 else high
    if category(low) != category(high):
        return high
    if is_float(high):
        return high if low.itemsize < high.itemsize else np.dtype(np.float32)
    return np.promote_types(a, b)
