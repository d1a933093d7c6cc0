"""The statistics of CuPy arrays in one fused pass. Only one small tally comes back to the host.

Each thread tallies its share of the elements, and the tallies are merged on the device. Only
float64 near the ends of its range, and a sum that cancels beyond 106 bits, are read again.
"""

import functools
import math
import struct
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from pten_kernels.statistics import Summary, Totals, scale_for

# CuPy's own reductions to one number use a single block, so each thread keeps a tally instead.
_THREADS = 1 << 17
_FAN_IN = 64
_FIELDS = 13

_PREAMBLE = r"""
#define LARGEST 1.7976931348623157e308

__device__ double widen(double value) { return value; }
__device__ double widen(float value) {
  double wide = value;
#ifdef __CUDA_ARCH__
  // CuPy compiles with -ftz, under which a plain cast makes a subnormal zero.
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(value));
#endif
  return wide;
}

__device__ double magnitude(double real, double imaginary) {
  if (real != real || imaginary != imaginary) return real + imaginary;
  double longer = fmax(fabs(real), fabs(imaginary));
  return longer > LARGEST ? longer : fmin(hypot(real, imaginary), LARGEST);
}

// Integers are subtracted before they are rounded to doubles.
template <typename V>
__device__ double gap(V value, V origin, double) {
  unsigned long long a = value, b = origin;
  return value < origin ? -(double)(b - a) : (double)(a - b);
}
__device__ double gap(double value, double origin, double factor) {
  return value * factor - origin * factor;
}

// Adds `term` to `total`, and returns what rounding took away.
__device__ double two_sum(double& total, double term) {
  double before = total;
  total += term;
  double taken = total - before;
  return (before - (total - taken)) + (term - taken);
}

// The sum is `head + tail`, give or take `lost`.
struct Sum {
  double head, tail, lost;

  __device__ void add(double term) { lost += fabs(two_sum(tail, two_sum(head, term))); }
  __device__ void add(double value, double factor) { add(value * factor); }
  template <typename V>
  __device__ void add(V value, double) {
    V low_bits = value & 0xFFFFFFFF;
    add((double)(value - low_bits));
    add((double)low_bits);
  }
};

template <typename V>
struct Tally {
  V low, high, origin;
  long long count, nans, neg_infs, pos_infs, zeros;
  // About `origin` while values are added. Once closed, `shift` is from there to the mean, and
  // `squares` is about the mean.
  double shift, squares;
  Sum sum;

  __device__ void add(V value, double factor) {
    double real = value;
    if (real != real) {
      ++nans;
    } else if (real < -LARGEST) {
      ++neg_infs;
    } else if (real > LARGEST) {
      ++pos_infs;
    } else {
      if (!count++) low = high = origin = value;
      if (value < low) low = value;
      if (value > high) high = value;
      zeros += value == 0;
      double step = gap(value, origin, factor);
      shift += step;
      squares += step * step;
      sum.add(value, factor);
    }
  }

  __device__ void close() {
    if (!count) return;
    squares -= shift * (shift / count);
    shift /= count;
  }

  __device__ void merge(const Tally& other, double factor) {
    nans += other.nans;
    neg_infs += other.neg_infs;
    pos_infs += other.pos_infs;
    zeros += other.zeros;
    if (!other.count) return;
    if (!count) low = high = origin = other.origin;
    if (other.low < low) low = other.low;
    if (other.high > high) high = other.high;
    double apart = gap(other.origin, origin, factor) + other.shift - shift;
    double share = (double)other.count / (count + other.count);
    shift += apart * share;
    squares += other.squares + apart * apart * count * share;
    count += other.count;
    sum.add(other.sum.head);
    sum.add(other.sum.tail);
    sum.lost += other.sum.lost;
  }
};
"""

_EACH_THREAD = """
Tally<V> tally = {};
for (long long at = i; at < count; at += threads) STEP;
FINISH;
((Tally<V>*)&tallies[0])[i] = tally;
"""
_MERGE = "tally.merge(((const Tally<V>*)&x[0])[at], factor)"


@functools.cache
def _kernel(xp: Any, step: str, finish: str = "") -> Any:
    return xp.ElementwiseKernel(
        "raw T x, raw float64 table, float64 factor, int64 count, int64 threads",
        "raw V tallies",
        _EACH_THREAD.replace("STEP", step).replace("FINISH", finish),
        "pten_statistics",
        preamble=_PREAMBLE,
    )


def summarize_on_device(xp: Any, parts: Iterable[Any]) -> Summary:
    """The summary of all the elements of some arrays, which can be iterated more than once."""
    totals, error = Totals(), 0.0
    for part in parts:
        low, high, _, count, *counts, _, squares, head, tail, lost = _tally(xp, part, 0)
        totals.counts += counts
        if not count:
            continue
        if scale := scale_for(max(-low, high)):
            *_, squares, head, tail, lost = _tally(xp, part, scale)
        mean = (Fraction(head) + Fraction(tail)) * Fraction(2) ** scale / count
        totals.widen(low, high)
        totals.add(count, 0.0, squares, mean, scale)
        # Scaling down can make the smallest values vanish.
        error += (lost + (count * math.ulp(0) if scale > 0 else 0)) * 2.0**scale
    return totals.conclude(xp, parts, error)


def _tally(xp: Any, array: Any, scale: int) -> tuple[Any, ...]:
    """The fields of the `Tally` of an array whose values are divided by `2**scale`."""
    dtype = array.dtype
    code = "Q" if dtype == np.uint64 else "q" if dtype.kind in "biu" else "d"
    table = _decoded(xp, dtype if code == "d" and dtype.itemsize < 4 else None)
    if table.size > 1:
        array, value = array.view(f"u{dtype.itemsize}"), "table[x[at]]"
    elif dtype.kind == "c":
        value = "magnitude(widen(x[at].real()), widen(x[at].imag()))"
    else:
        value = "widen(x[at])" if code == "d" else "(V)x[at]"
    kernel = _kernel(xp, f"tally.add({value}, factor)", "tally.close()")
    source, count, threads = xp.atleast_1d(array), array.size, min(array.size, _THREADS)
    while True:
        tallies = xp.empty(threads * _FIELDS, code)
        kernel(source, table, 2.0**-scale, count, threads, tallies, size=threads)
        if threads == 1:
            return struct.unpack(f"3{code}5q5d", tallies.tobytes())
        kernel, source = _kernel(xp, _MERGE), tallies
        count, threads = threads, -(-threads // _FAN_IN)


@functools.cache
@np.errstate(all="ignore")
def _decoded(xp: Any, narrow: np.dtype[Any] | None) -> Any:
    """The value of each bit pattern of a narrow float, so that no wider copy is needed."""
    if narrow is None:
        return xp.zeros(1)
    patterns = np.arange(256**narrow.itemsize, dtype=f"u{narrow.itemsize}")
    return xp.asarray(patterns.view(narrow).astype(np.float64))
