"""Numbers as text, in as many digits as there is room for."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_repl.tensors.dtypes import is_float


def rounded(value: complex, digits: int = 4) -> str:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, complex):
        imaginary = rounded(value.imag, digits)
        return f"{rounded(value.real, digits)}{'' if imaginary[0] in '+-' else '+'}{imaginary}j"
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else f"{value:+}"
    # Up to a million, all the digits before the point are shorter than an exponent.
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else f"{value:.{digits}g}"
    return text.replace("e+", "e").replace("e0", "e").replace("e-0", "e-")


def digits_between(low: float, high: float) -> int:
    """Enough digits to tell the ends of a range apart, and to see a little way into it."""
    spread = (high / 2 - low / 2) / max(-low, high) if low < high else 1
    return min(4 - math.ceil(math.log10(spread * 2 or 1)), 17) if spread < 0.05 else 4


def spelt(array: NDArray[Any], digits: int = 17) -> list[str]:
    """Each element, in the fewest digits that tell it from its dtype's neighbours, or `digits`."""
    return [_shortest(value, array.dtype, digits) for value in array.ravel().tolist()]


@np.errstate(all="ignore")
def _shortest(value: Any, dtype: np.dtype[Any], digits: int) -> str:
    if dtype.kind != "c" and not is_float(dtype):
        return str(value)
    if abs(value.real) < 1e6 and not value.imag and value.real.is_integer():
        return rounded(value, 17)
    for count in range(min(3, digits), digits):
        text = rounded(value, count)
        if dtype.type(type(value)(text)) == value:
            return text
    return rounded(value, digits)


def bracketed(parts: Iterable[object]) -> str:
    return f"[{', '.join(map(str, parts))}]"
