"""Element types. A dtype is a `numpy.dtype`, on both backends; None is Paddle's UNDEFINED."""

from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

from pten_repl.ir.diagnostics import PtenError, did_you_mean, shortened

DType: TypeAlias = np.dtype[Any]

_FLOATS = frozenset(
    map(
        np.dtype,
        (
            *(np.float16, np.float32, np.float64),
            *(ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2),
        ),
    )
)
_INTEGERS = frozenset(np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8))
_COMPLEX = frozenset(map(np.dtype, (np.complex64, np.complex128)))

DTYPES: dict[str, DType] = {
    dtype.name: dtype
    for family in ([np.dtype(bool)], _INTEGERS, _FLOATS, _COMPLEX)
    for dtype in sorted(family, key=lambda dtype: (dtype.itemsize, dtype.name))
}
_CANONICAL = {dtype: dtype for dtype in DTYPES.values()}

# MLIR's and Paddle's short names count bits, where NumPy's "i8" and "f16" count bytes.
_ALIASES = {
    **{f"{short}{bits}": f"int{bits}" for short in ("i", "si") for bits in (8, 16, 32, 64)},
    **{f"{short}{bits}": f"uint{bits}" for short in ("u", "ui") for bits in (8, 16, 32, 64)},
    **{f"{short}{bits}": f"float{bits}" for short in ("f", "fp") for bits in (16, 32, 64)},
    **dict.fromkeys(("b", "i1", "bool_"), "bool"),
    **dict.fromkeys(("f8e4m3fn", "fp8_e4m3fn"), "float8_e4m3fn"),
    **dict.fromkeys(("f8e5m2", "fp8_e5m2"), "float8_e5m2"),
    "bf16": "bfloat16",
    "c64": "complex64",
    "c128": "complex128",
    "half": "float16",
    "float": "float32",
    "single": "float32",
    "double": "float64",
    "int": "int32",
    "long": "int64",
}


def as_dtype(spec: Any) -> DType:
    """The dtype meant by a name, a scalar type, or a NumPy, PyTorch or Paddle dtype."""
    if not isinstance(spec, str) and spec is not None:
        try:
            dtype = np.dtype(spec)
            return _CANONICAL[dtype if dtype.isnative else dtype.newbyteorder()]
        except (TypeError, ValueError, KeyError):
            pass
    # Other libraries' dtypes print as "torch.float32" or "VarType.FP32".
    name = str(spec).strip().rpartition(".")[2].lower()
    found = DTYPES.get(_ALIASES.get(name, name))
    if found is None:
        hint = did_you_mean(name, DTYPES, "the dtypes are " + ", ".join(DTYPES))
        raise PtenError(f"a tensor cannot have the dtype {shortened(str(spec))!r}", hint=hint)
    return found


def is_float(dtype: DType | None) -> bool:
    return dtype in _FLOATS


def is_integer(dtype: DType | None) -> bool:
    """Whether it is a signed or unsigned integer; bool is not."""
    return dtype in _INTEGERS


def is_complex(dtype: DType | None) -> bool:
    return dtype in _COMPLEX
