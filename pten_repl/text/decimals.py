"""Long lists of decimal numbers, converted by NumPy in one go."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.ir import floats
from pten_repl.ir.elements import dtype_of
from pten_repl.ir.types import FloatType, IndexType, IntegerType, ShapedType

_WITHOUT_BRACKETS = bytes.maketrans(b"[]", b"  ")
_SPACES = b" \t\r\n"


def read_decimals(body: str, type_: ShapedType) -> bytes | None:
    """The data of a well-formed list of plain numbers, and None for any other text."""
    element, shape = type_.element_type, type_.shape or ()
    if not body.isascii() or 0 in shape:
        return None
    text = body.encode()
    if isinstance(element, FloatType):
        doubles = _numbers(text, shape, np.float64) if _are_floats(text, type_) else None
        return None if doubles is None else floats.encode(element.name, doubles)
    if not isinstance(element, IntegerType | IndexType) or (dtype := dtype_of(element)) is None:
        return None
    if element.params == (1, "signless"):
        text = text.replace(b"true", b" 1 ").replace(b"false", b" 0 ")
    values = _numbers(text, shape, np.int64) if _digit_beside(text, "-", 1) else None
    half = 1 << element.width - 1
    low = 0 if element.signedness == "unsigned" else -half
    high = half if element.signedness == "signed" else 2 * half
    # NumPy clamps what does not fit in 64 bits, so the two ends are in doubt.
    if values is None or values.min() < max(low, 1 - 2**63) or values.max() >= min(high, 2**63 - 1):
        return None
    return values.astype(dtype).tobytes()


def _are_floats(text: bytes, type_: ShapedType) -> bool:
    plus_signs = text.count(b"e+") + text.count(b"E+")
    has_points = text.count(b".") == type_.element_count and _digit_beside(text, ".", -1)
    return has_points and text.count(b"+") == plus_signs


def _digit_beside(text: bytes, mark: str, offset: int) -> bool:
    codes = np.frombuffer(text, np.uint8)
    return not ((codes == ord(mark)) & np.roll(codes - ord("0") > 9, -offset)).any()


def _numbers(text: bytes, shape: tuple[int, ...], dtype: Any) -> NDArray[Any] | None:
    letters = b"-0123456789" + (b".eE+" if dtype is np.float64 else b"")
    marked = np.frombuffer(text.translate(bytes.maketrans(letters, b"0" * len(letters))), np.uint8)
    is_repeat = np.append(False, (marked[1:] == ord("0")) & (marked[:-1] == ord("0")))
    outline = (
        (marked - is_repeat * np.uint8(ord("0") - ord(" "))).tobytes().translate(None, _SPACES)
    )
    wanted = b"0"
    for size in reversed(shape):
        wanted = b"[" + (wanted + b",") * (size - 1) + wanted + b"]"
    if outline != wanted:
        return None
    try:
        with warnings.catch_warnings(action="error"):  # An old NumPy only warns of a bad number.
            return np.fromstring(text.translate(_WITHOUT_BRACKETS), dtype, sep=",")
    except (ValueError, DeprecationWarning):
        return None
