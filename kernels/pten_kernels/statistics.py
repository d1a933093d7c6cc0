"""Exact statistics of NumPy arrays, in one pass and a few cache-sized buffers.

Each chunk is summed in float64 as it is. Only where that would lose digits is it first shifted to
its own mean, or scaled by a power of two. Chunks are combined as exact fractions.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pten_kernels.statistics_slabs import CHUNK, chunks

# BLAS starts threads for longer dot products, which costs more than it saves.
_ROW = 1 << 12
_ONES = np.ones(_ROW)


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


class Totals:
    """The range, sum and sum of squares of some finite values, added up without rounding."""

    def __init__(self) -> None:
        self.count, self.low, self.high = 0, math.inf, -math.inf
        self.counts = np.zeros(4, np.int64)
        """Of NaNs, negative and positive infinities, and zeros."""
        self._sums: dict[tuple[Fraction | float, int], list[tuple[int, float, float]]] = {}

    def widen(self, low: float, high: float) -> None:
        self.low, self.high = min(self.low, low), max(self.high, high)

    def add(
        self, count: int, total: float, squares: float, origin: Fraction | float, scale: int
    ) -> None:
        """Take in values whose sums were formed from `(x - origin) / 2**scale`."""
        self.count += count
        self._sums.setdefault((origin, scale), []).append((count, total, squares))

    def conclude(self, xp: Any, parts: Iterable[Any], error: float | None = None) -> Summary:
        """`error` bounds what the sums have lost, if they were not plain float64 sums."""
        low, high, counts = self.low, self.high, self.counts.tolist()
        if not self.count:
            return Summary(math.nan, math.nan, math.nan, math.nan, *counts)
        mean, std = self._mean_and_std()
        if error is None:
            is_wide = next(iter(parts)).itemsize > 4
            cancelled = abs(mean) < std * 2.0 ** (-20 if is_wide else -30)
        else:
            cancelled = abs(mean) < error / self.count * 2.0**50
        if low < 0 < high and cancelled:  # Rounding may show in what is left.
            mean = _exact_sum(xp, parts, max(-low, high)) / self.count
        return Summary(low, high, min(max(float(mean), float(low)), float(high)), std, *counts)

    def _mean_and_std(self) -> tuple[Fraction, float]:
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


@np.errstate(all="ignore")
def summarize(parts: Iterable[NDArray[Any]]) -> Summary:
    """The summary of all the elements of some arrays, which can be iterated more than once."""
    totals, centre, scratch = Totals(), 0.0, np.empty(CHUNK)
    for chunk in chunks(np, parts):
        finite, least = chunk, chunk.min().item()
        if not (math.isfinite(least) and math.isfinite(most := chunk.max().item())):
            finite, least, most = _mended(chunk, totals, centre)
        if least <= 0 <= most:
            totals.counts[3] += np.count_nonzero(chunk == 0)
        if finite.size:
            totals.widen(least, most)
            centre = _accumulate(totals, finite, least, most, centre, scratch[: finite.size])
    return totals.conclude(np, parts)


def _mended(chunk: Any, totals: Totals, centre: float) -> tuple[Any, float, float]:
    """Count what is not finite, and return finite values to add in its place, with their range."""
    totals.counts[0] += (holes := int(np.count_nonzero(chunk != chunk)))
    if not totals.count:
        totals.counts[1:3] += _infinities(chunk)
        finite = chunk[np.isfinite(chunk)]
        return finite, finite.min(initial=np.inf).item(), finite.max(initial=-np.inf).item()
    # Filling the holes is much quicker than gathering the rest. The filler changes no range,
    # adds little to the shifted sums, and is taken out of them again.
    filler = chunk.dtype.type(min(max(centre, totals.low), totals.high))
    filled = np.full_like(chunk, filler)
    np.fmin(chunk, np.fmax(chunk, filled, out=filled), out=filled)
    least, most = filled.min().item(), filled.max().item()
    if not (math.isfinite(least) and math.isfinite(most)):
        (rest,) = (~np.isfinite(filled)).nonzero()
        totals.counts[1:3] += (infinities := _infinities(filled.take(rest)))
        holes += sum(infinities)
        filled[rest] = filler
        least, most = filled.min().item(), filled.max().item()
    totals.add(-holes, 0.0, 0.0, filler.item(), 0)
    return filled, least, most


def _infinities(values: NDArray[Any]) -> list[int]:
    return [int(np.count_nonzero(values == end)) for end in (-np.inf, np.inf)]


def scale_for(reach: float) -> int:
    """The power of two to divide by, so that squares neither overflow nor vanish in float64."""
    return 0 if 2.0**-400 < reach < 2.0**400 else max(-1000, min(math.frexp(reach)[1], 1000))


def _accumulate(
    totals: Totals, chunk: Any, least: float, most: float, centre: float, wide: Any
) -> float:
    """Add a finite chunk, shifted by `centre` if that suits it. Returns the centre that did."""
    count = chunk.size
    if least == most:
        totals.add(count, 0.0, 0.0, least, 0)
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
    if total * (total / count) > 0.99 * squares:  # The spread would be lost beside the mean.
        centre = float(min(max(centre + total / count * 2.0**scale, least), most))
        total, squares = sums_about(centre)
    totals.add(count, total, squares, base + Fraction(centre) if base else centre, scale)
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


def _exact_sum(xp: Any, parts: Iterable[Any], reach: float) -> Fraction:
    """The sum of the finite values, none of them beyond `reach`, with no rounding at all."""
    total = Fraction(0)
    for chunk in chunks(xp, parts):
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
