"""The bits of a number in each of MLIR's floating-point formats."""

import functools
from typing import Any

import ml_dtypes
import numpy as np

FLOAT_DTYPES: dict[str, np.dtype[Any]] = {
    "f16": np.dtype(np.float16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8E5M2": np.dtype(ml_dtypes.float8_e5m2),
}
FLOAT_WIDTHS = {name: dtype.itemsize * 8 for name, dtype in FLOAT_DTYPES.items()}


def encode(name: str, value: float) -> bytes:
    """The nearest number of format `name`, as little-endian bytes."""
    with np.errstate(over="ignore"):
        return np.array(value, np.float64).astype(FLOAT_DTYPES[name]).tobytes()


@functools.lru_cache(maxsize=1024)
def decode(name: str, bits: bytes) -> float:
    return float(np.frombuffer(bits, FLOAT_DTYPES[name])[0])
