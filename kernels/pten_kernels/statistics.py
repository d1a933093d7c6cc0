"""Exact statistics of a NumPy array, in one pass and a few cache-sized buffers.

Each chunk is summed in float64 as it is. Only where that would lose digits is it first shifted to
its own mean, or scaled by a power of two. Chunks are combined as exact fractions.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CHUNK = 1 << 16
# BLAS starts threads for longer dot products, which costs more than it saves.
_ROW = 1 << 12
_ONES = np.ones(_ROW)
_DEVICE_CHUNK = 1 << 24


class Summary(NamedTuple):
    """The first four cover the finite values, and are NaN if there are none."""

    min: float
    max: float
    mean: float
    std: float
    nan_count: int
    neg_inf_count: int
    pos_inf_count: int
    zero_count: int


class Moments:
    """The count, sum and sum of squares of some values, added up without rounding."""

    def __init__(self) -> None:
        self.count = 0
        self._sums: dict[tuple[Fraction | float, int], list[tuple[int, float, float]]] = {}

    def add(
        self, count: int, total: float, squares: float, origin: Fraction | float, scale: int
    ) -> None:
        """Take in values whose sums were formed from `(x - origin) / 2**scale`."""
        self.count += count
        self._sums.setdefault((origin, scale), []).append((count, total, squares))

    def mean_and_std(self) -> tuple[Fraction, float]:
        total = squares = Fraction(0)
        for (at, scale), parts in self._sums.items():
            origin, unit = Fraction(at), Fraction(2) ** scale
            count, first, second = (Fraction(math.fsum(sums)) for sums in zip(*parts, strict=True))
            total += first * unit + count * origin
            squares += second * unit**2 + origin * (2 * first * unit + count * origin)
        mean = total / self.count
        variance = squares / self.count - mean * mean
        if variance <= 0:
            return mean, 0.0
        # The variance may be out of float64's range when its root is not.
        half = (variance.numerator.bit_length() - variance.denominator.bit_length()) // 2
        root = Fraction(math.sqrt(variance / Fraction(4) ** half)) * Fraction(2) ** half
        return mean, float(min(root, Fraction(np.finfo(np.float64).max)))


def real_values(xp: Any, array: Any) -> Any:
    """`array` in a real dtype that is fast to compute in; complex numbers become magnitudes."""
    if array.dtype.kind == "c":
        wide = array.astype(xp.complex128)
        largest = np.finfo(np.float64).max
        magnitude = xp.where(xp.isinf(wide), xp.inf, xp.minimum(xp.abs(wide), largest))
        return xp.where(xp.isnan(wide), xp.nan, magnitude)
    if array.dtype.kind == "b":
        return array.astype(xp.uint8)
    if array.dtype.kind in "iu" or array.dtype.itemsize >= 4:
        return array
    return array.astype(xp.float32)


def chunks(xp: Any, array: Any) -> Iterator[Any]:
    """All the elements as real values, in memory order. A chunk is valid until the next."""
    if xp is not np or array.size <= CHUNK or array.flags.forc:
        flat, step = array.ravel("K"), CHUNK if xp is np else _DEVICE_CHUNK
        pieces: Any = (flat[start : start + step] for start in range(0, flat.size, step))
    else:
        pieces = np.nditer(array, ["external_loop", "buffered"], buffersize=CHUNK)
    return (real_values(xp, piece) for piece in pieces)


@np.errstate(all="ignore")
def summarize(array: NDArray[Any]) -> Summary:
    moments = Moments()
    low, high, centre = math.inf, -math.inf, 0.0
    nans = neg_infs = pos_infs = zeros = 0
    scratch = np.empty(min(array.size, CHUNK))
    for chunk in chunks(np, array):
        least, most = chunk.min().item(), chunk.max().item()
        if not (math.isfinite(least) and math.isfinite(most)):
            finite = chunk[np.isfinite(chunk)]
            chunk_nans = int(np.count_nonzero(np.isnan(chunk)))
            nans += chunk_nans
            if infs := chunk.size - finite.size - chunk_nans:
                below = int(np.count_nonzero(chunk == -np.inf))
                neg_infs, pos_infs = neg_infs + below, pos_infs + infs - below
            chunk = finite
            if not chunk.size:
                continue
            least, most = chunk.min().item(), chunk.max().item()
        low, high = min(low, least), max(high, most)
        if least <= 0 <= most:
            zeros += int(np.count_nonzero(chunk == 0))
        centre = _accumulate(moments, chunk, least, most, centre, scratch[: chunk.size])
    return conclude(np, array, moments, low, high, (nans, neg_infs, pos_infs, zeros))


def conclude(
    xp: Any,
    array: Any,
    moments: Moments,
    low: float,
    high: float,
    counts: tuple[int, int, int, int],
) -> Summary:
    """The summary of an array whose finite values have these moments and this range."""
    if not moments.count:
        return Summary(math.nan, math.nan, math.nan, math.nan, *counts)
    mean, std = moments.mean_and_std()
    if low < 0 < high and abs(mean) < std * 2.0 ** (-20 if array.itemsize > 4 else -30):
        # The terms cancelled so far that float64's rounding may show in what is left.
        mean = _exact_sum(xp, array, max(-low, high)) / moments.count
    return Summary(low, high, min(max(float(mean), float(low)), float(high)), std, *counts)


def scale_for(reach: float) -> int:
    """The power of two to divide by, so that squares neither overflow nor vanish in float64."""
    return 0 if 2.0**-400 < reach < 2.0**400 else max(-1000, min(math.frexp(reach)[1], 1000))


def is_off_centre(count: int, total: float, squares: float) -> bool:
    """Whether the spread is so small beside the mean that these sums would lose it."""
    return total * (total / count) > 0.99 * squares


def _accumulate(
    moments: Moments, chunk: Any, least: float, most: float, centre: float, wide: Any
) -> float:
    """Add a finite chunk, shifted by `centre` if that suits it. Returns the centre that did."""
    if least == most:
        moments.add(chunk.size, 0.0, 0.0, least, 0)
        return centre
    base, reach = 0, max(-least, most)
    if isinstance(least, int) and reach > 2**53:
        # Differences from the least fit uint64, and keep the low bits that float64 would drop.
        base, chunk, least, most = least, (chunk - least).view(np.uint64), 0, most - least
    scale = scale_for(reach)

    def sums_about(origin: float) -> tuple[float, float]:
        wide[:] = chunk
        if scale:
            np.multiply(wide, 2.0**-scale, out=wide)
        if origin:
            np.subtract(wide, origin * 2.0**-scale, out=wide)
        return _sums(wide)

    centre = centre if least <= centre <= most else 0.0
    total, squares = sums_about(centre)
    if is_off_centre(chunk.size, total, squares):
        centre = float(min(max(centre + total / chunk.size * 2.0**scale, least), most))
        total, squares = sums_about(centre)
    moments.add(chunk.size, total, squares, base + Fraction(centre) if base else centre, scale)
    return centre


def _sums(wide: NDArray[np.float64]) -> tuple[float, float]:
    """The sum, and the sum of squares."""
    whole = wide.size - wide.size % _ROW
    total = squares = 0.0
    if whole:
        rows = wide[:whole].reshape(-1, _ROW)
        total, squares = sum(np.vecdot(rows, _ONES).tolist()), sum(np.vecdot(rows, rows).tolist())
    if whole < wide.size:
        rest = wide[whole:]
        total, squares = total + float(rest.sum()), squares + float(rest.dot(rest))
    return total, squares


def _exact_sum(xp: Any, array: Any, reach: float) -> Fraction:
    """The sum of the finite values, none of them beyond `reach`, with no rounding at all."""
    total = Fraction(0)
    for chunk in chunks(xp, array):
        if chunk.dtype.kind in "iu":
            wide = chunk.astype(np.int64)
            total += (int((wide >> 32).sum()) << 32) + int((wide & 0xFFFFFFFF).sum())
            continue
        rest = chunk.astype(np.float64)
        rest[~xp.isfinite(chunk)] = 0
        left, bits = reach, 53 - chunk.size.bit_length()
        while left:
            # Peel off each value's top bits, as whole units so small that their sum is exact.
            unit = 2.0 ** max(math.frexp(left)[1] - bits, -1074)
            units = xp.trunc(rest / unit)
            total += int(units.sum()) * Fraction(unit)
            units *= unit
            rest -= units
            left = max(-float(rest.min()), float(rest.max()))
    return total
