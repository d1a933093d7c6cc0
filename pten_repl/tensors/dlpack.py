"""DLPack in and out, also for the narrow floats that NumPy's own DLPack refuses.

Those cross NumPy's boundary as unsigned integers: the type code in the capsule is rewritten.
"""

import ctypes
import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from pten_repl.tensors.backends import Array, get_backend
from pten_repl.tensors.dtypes import DTYPES

CPU = 1
"""DLPack's device type for ordinary memory."""
_PINNED = 3

_UNSIGNED = 1
_CODES = {DTYPES["bfloat16"]: 4, DTYPES["float8_e4m3fn"]: 10, DTYPES["float8_e5m2"]: 12}
_DTYPES = {code: dtype for dtype, code in _CODES.items()}
# Where `DLTensor.dtype.code` lies in each kind of capsule.
_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def to_capsule(array: Array, **options: Any) -> Any:
    copy = options.get("copy")
    if copy or (copy is None and not _can_share(array, options.get("max_version"))):
        # The copy is ours to make, since CuPy refuses to.
        array, options = array.copy(), options | {"copy": None}
    if not isinstance(array, np.ndarray) or array.dtype not in _CODES:
        return array.__dlpack__(**options)
    capsule = array.view(f"u{array.itemsize}").__dlpack__(**options)
    _type_code(capsule).value = _CODES[array.dtype]
    return capsule


def _can_share(array: Array, max_version: tuple[int, int] | None) -> bool:
    if min(array.strides, default=0) < 0 and "torch" in sys.modules:
        return False  # Given a negative stride, PyTorch aborts the whole process.
    # Before version 1, which JAX does not ask for, DLPack could not say "read-only".
    is_writable = not isinstance(array, np.ndarray) or array.flags.writeable
    return is_writable or (max_version or (0, 0)) >= (1, 0)


def from_producer(producer: Any) -> Array:
    """An array over the memory of anything with `__dlpack__`, on the backend of its device."""
    if producer.__dlpack_device__()[0] not in (CPU, _PINNED):
        return get_backend("cupy").xp.from_dlpack(producer)
    narrow = []

    def export(**options: Any) -> Any:
        capsule = producer.__dlpack__(**options)
        code = _type_code(capsule)
        if code.value in _DTYPES:
            narrow.append(_DTYPES[code.value])
            code.value = _UNSIGNED
        return capsule

    array = np.from_dlpack(SimpleNamespace(__dlpack__=export))
    return array.view(narrow[0]) if narrow else array


def _type_code(capsule: Any) -> ctypes.c_uint8:
    name = _capsule_name(capsule)
    return ctypes.c_uint8.from_address(_capsule_pointer(capsule, name) + _CODE_OFFSETS[name])
