"""The bits of a number in each of MLIR's floating-point formats."""

import contextlib
import math
import struct
from fractions import Fraction
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

FLOAT_DTYPES: dict[str, np.dtype[Any]] = {
    "f16": np.dtype(np.float16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "f8E4M3": np.dtype(ml_dtypes.float8_e4m3),
    "f8E3M4": np.dtype(ml_dtypes.float8_e3m4),
    "f8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8E5M2FNUZ": np.dtype(ml_dtypes.float8_e5m2fnuz),
    "f8E4M3FNUZ": np.dtype(ml_dtypes.float8_e4m3fnuz),
    "f8E4M3B11FNUZ": np.dtype(ml_dtypes.float8_e4m3b11fnuz),
    "f8E8M0FNU": np.dtype(ml_dtypes.float8_e8m0fnu),
    "f6E2M3FN": np.dtype(ml_dtypes.float6_e2m3fn),
    "f6E3M2FN": np.dtype(ml_dtypes.float6_e3m2fn),
    "f4E2M1FN": np.dtype(ml_dtypes.float4_e2m1fn),
}
DOUBLE_OVERFLOW = 2**1024 - 2**970
"""The least number that rounds to infinity as a double."""


class _Ieee(NamedTuple):
    """A format that NumPy lacks. x87's spells out the leading bit that the others imply."""

    exponent_bits: int
    fraction_bits: int
    leading_bits: int = 0

    @property
    def significand_bits(self) -> int:
        return self.fraction_bits + self.leading_bits

    @property
    def width(self) -> int:
        return 1 + self.exponent_bits + self.significand_bits

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    def encode(self, value: float) -> int:
        one, special = 1 << self.fraction_bits, 2 * self.bias + 1
        magnitude = special * one + (one >> 1 if math.isnan(value) else 0)
        if math.isfinite(value):
            exponent = max(math.frexp(value)[1] - 1 + self.bias, 1) if value else 1
            rounded = round(Fraction(abs(value)) / self._unit(exponent))
            magnitude = min(magnitude, (exponent - 1) * one + rounded)
        exponent, significand = divmod(magnitude, one)
        if self.leading_bits and exponent:
            significand += one
        sign = math.copysign(1, value) < 0
        return sign << self.width - 1 | exponent << self.significand_bits | significand

    def decode(self, bits: int) -> float:
        one, special = 1 << self.fraction_bits, 2 * self.bias + 1
        exponent, fraction = bits >> self.significand_bits & special, bits % one
        if exponent == special:
            magnitude = math.nan if fraction else math.inf
        else:
            exact = (fraction + (one if exponent else 0)) * self._unit(max(exponent, 1))
            magnitude = float(exact) if exact < DOUBLE_OVERFLOW else math.inf
        return -magnitude if bits >> self.width - 1 else magnitude

    def _unit(self, exponent: int) -> Fraction:
        return Fraction(2) ** (exponent - self.bias - self.fraction_bits)


_STRUCT_CODES = {"f16": "<e", "f32": "<f", "f64": "<d"}
_EMULATED = {"tf32": _Ieee(8, 10), "f80": _Ieee(15, 63, 1), "f128": _Ieee(15, 112)}

FLOAT_WIDTHS: dict[str, int] = {
    **{name: int(name.lstrip("bf").partition("E")[0]) for name in FLOAT_DTYPES},
    **{name: layout.width for name, layout in _EMULATED.items()},
}


def byte_size(name: str) -> int:
    return 4 if name == "tf32" else (FLOAT_WIDTHS[name] + 7) // 8


def rounded(values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The nearest numbers of `dtype` to these doubles."""
    wide = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        if dtype.type.__module__ == "numpy":
            return wide.astype(dtype)
        # ml_dtypes goes by way of float32, which rounds twice unless that step rounds to odd.
        single = wide.astype(np.float32)
        is_settled = (single == wide) | (single.view(np.uint32) & 1 == 1) | np.isnan(wide)
        toward = np.where(wide > single, np.inf, -np.inf).astype(np.float32)
        return np.where(is_settled, single, np.nextafter(single, toward)).astype(dtype)


def encode(name: str, values: ArrayLike) -> bytes:
    """The nearest numbers of format `name`, as little-endian bytes."""
    if type(values) is float and name in _STRUCT_CODES:  # Ten times as fast as NumPy on one.
        with contextlib.suppress(OverflowError):
            return struct.pack(_STRUCT_CODES[name], values)
    if name in FLOAT_DTYPES:
        return rounded(values, FLOAT_DTYPES[name]).tobytes()
    doubles = np.asarray(values, np.float64).ravel().tolist()
    return b"".join(_EMULATED[name].encode(x).to_bytes(byte_size(name), "little") for x in doubles)


def decode(name: str, bits: bytes) -> float:
    """The nearest double to one number of format `name`."""
    if name in _STRUCT_CODES:
        return float(struct.unpack(_STRUCT_CODES[name], bits)[0])
    if name in FLOAT_DTYPES:
        return float(np.frombuffer(bits, FLOAT_DTYPES[name])[0])
    return _EMULATED[name].decode(int.from_bytes(bits, "little"))
