"""The statistics of a CuPy array in one fused pass. Only eight numbers come back to the host.

Data that sits far from zero, or near the ends of float64's range, is read a second time, shifted
and scaled as it is on the CPU.
"""

import functools
from typing import Any

import numpy as np

from pten_kernels.statistics import (
    Moments,
    Summary,
    conclude,
    is_off_centre,
    real_values,
    scale_for,
)

# CuPy's own reductions to one number use a single block, so each thread keeps a tally instead.
_THREADS = 1 << 17
_SUMS = 6

_PREAMBLE = """
template <typename T>
__device__ double gap(T value, T origin, double factor) {
  return (double)value * factor - (double)origin * factor;
}
// 64-bit integers are subtracted before they are rounded to doubles.
template <typename T>
__device__ double wide_gap(T value, T origin) {
  unsigned long long a = value, b = origin;
  return value < origin ? -(double)(b - a) : (double)(a - b);
}
__device__ double gap(long long value, long long origin, double) {
  return wide_gap(value, origin);
}
__device__ double gap(unsigned long long value, unsigned long long origin, double) {
  return wide_gap(value, origin);
}
"""

_TALLY = """
T low = top, high = bottom;
double total = 0, squares = 0;
long long nans = 0, neg_infs = 0, pos_infs = 0, zeros = 0;
for (long long at = i; at < count; at += threads) {
  T value = x[at];
  if (value != value) {
    ++nans;
  } else if (value < bottom) {
    ++neg_infs;
  } else if (value > top) {
    ++pos_infs;
  } else {
    double step = gap(value, origin, factor);
    total += step;
    squares += step * step;
    zeros += value == 0;
    if (value < low) low = value;
    if (value > high) high = value;
  }
}
least[i] = low;
most[i] = high;
sums[i] = total;
sums[threads + i] = squares;
sums[2 * threads + i] = nans;
sums[3 * threads + i] = neg_infs;
sums[4 * threads + i] = pos_infs;
sums[5 * threads + i] = zeros;
"""


@functools.cache
def _kernel(xp: Any) -> Any:
    return xp.ElementwiseKernel(
        "raw T x, T origin, T bottom, T top, float64 factor, int64 count, int64 threads",
        "raw T least, raw T most, raw float64 sums",
        _TALLY,
        "pten_statistics",
        preamble=_PREAMBLE,
    )


@np.errstate(all="ignore")
def summarize_on_device(xp: Any, array: Any) -> Summary:
    if not array.size:
        return conclude(xp, array, Moments(), 0, 0, (0, 0, 0, 0))
    values = xp.atleast_1d(real_values(xp, array))
    low, high, (total, squares, *tallies) = _scan(xp, values, 0, 0)
    nans, neg_infs, pos_infs, zeros = map(int, tallies)
    count, origin, scale = array.size - nans - neg_infs - pos_infs, 0, 0
    if count and (scale := scale_for(max(-low, high))):
        total, squares = _scan(xp, values, 0, scale)[2][:2]
    if count and is_off_centre(count, total, squares):
        centre = total / count * 2.0**scale
        origin = values.dtype.type(min(max(type(low)(centre), low), high)).item()
        total, squares = _scan(xp, values, origin, scale)[2][:2]
    moments = Moments()
    moments.add(count, total, squares, origin, scale)
    return conclude(xp, array, moments, low, high, (nans, neg_infs, pos_infs, zeros))


def _scan(xp: Any, values: Any, origin: float, scale: int) -> tuple[Any, Any, list[float]]:
    dtype, threads = values.dtype, min(values.size, _THREADS)
    limits: Any = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    least, most = xp.empty(threads, dtype), xp.empty(threads, dtype)
    sums = xp.empty((_SUMS, threads), np.float64)
    scalars = *map(dtype.type, (origin, limits.min, limits.max)), 2.0**-scale, values.size, threads
    _kernel(xp)(values, *scalars, least, most, sums, size=threads)
    return least.min().item(), most.max().item(), sums.sum(axis=1).tolist()
