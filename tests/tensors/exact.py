"""Arrays on which statistics go wrong, and their true statistics by rational arithmetic."""

import math
import statistics
from fractions import Fraction

import numpy as np
import pytest

from pten_repl.tensors.dtypes import DTYPES


def hard_arrays():
    rng = np.random.default_rng(0)
    noise = rng.standard_normal(700)
    largest = np.finfo(np.float64).max
    spoilt = noise.astype(np.float32)
    spoilt[[0, 5, 300, 301, 699]] = np.nan, np.inf, -np.inf, 0, np.nan
    return {
        **{name: (abs(noise) * 9).astype(dtype) for name, dtype in DTYPES.items()},
        "non-finite": spoilt,
        "mostly masked": np.where(noise > 0.5, noise, np.where(noise > 0, np.nan, -np.inf)),
        "a hole among zeros": np.array([0, 0, np.nan, 0, 2, 0, 0, 1] * 30, np.float32),
        "a hole, far from zero": np.where(noise > 2, np.nan, 1e15 + np.round(noise)),
        "holes in positive data": np.where(noise > 1, np.nan, 3 + noise / 9).astype(np.float32),
        "holes after an outlier": np.r_[1e30, [np.nan] * 200, noise[:99] ** 2, [np.inf] * 99],
        "holes in a constant": np.where(noise > 0, np.nan, 0.1),
        "signalling NaNs": np.uint32([0x3F800000, 0x7F800001, 0xC0000000] * 233).view(np.float32),
        "an outlier first": np.append(1e9, 1 + noise / 1000),
        "float32 subnormal": np.arange(700, dtype=np.uint32).view(np.float32),
        "complex, not finite": np.array([3 + 4j, complex(np.inf, 1), complex(1, np.nan), 0]),
        "three scales": np.array([1e90, 1e45, 1, -1e90, -1e45] * 100) * 1e11,
        "float16 near its limit": np.full(700, 60000, np.float16) - (noise > 0) * np.float16(992),
        "float32 near its limit": (noise * 5e37).astype(np.float32),
        "float64 at its limit": np.array([largest, -largest] * 150 + [largest]),
        "float64 high and close": largest - abs(noise) * 1e295,
        "tiny": noise * 1e-300,
        "subnormal": np.arange(700) * 5e-324 * 2**30,
        "far from zero": 1e15 + np.round(noise),
        "far from zero, sorted": np.sort(1e6 + noise).astype(np.float32),
        "cancelling": np.array([1e30, 1, -1e30] * 200, np.float32),
        "cancelling float64": np.array([1e300, 1e-300, np.nan, -1e300] * 100),
        "standardised": noise - noise.mean(),
        "constant": np.full(700, 0.1),
        "wide int64": np.array([2**63 - 1, -(2**63), 4] * 100),
        "close int64": 2**63 - 1 - rng.integers(0, 5, 700),
        "close uint64": np.uint64(2**64 - 1) - rng.integers(0, 5, 700, np.uint64),
        "strided": noise.reshape(7, 10, 10)[::-1, 1::2].T,
        "broadcast": np.broadcast_to(noise[:30], (20, 30)),
        "scalar": np.array(-2.5),
    }


def assert_exact(summary, array):
    numbers = [abs(x) if isinstance(x, complex) else x for x in array.ravel().tolist()]
    finite = [Fraction(x) for x in numbers if math.isfinite(x)]
    assert (summary.min, summary.max) == (min(finite), max(finite))
    assert summary.mean == pytest.approx(float(statistics.mean(finite)), rel=1e-12, abs=0)
    assert summary.std == pytest.approx(statistics.pstdev(finite), rel=1e-12, abs=0)
    assert summary.nan_count == sum(map(math.isnan, numbers))
    counts = summary.neg_inf_count, summary.pos_inf_count, summary.zero_count
    assert counts == tuple(map(numbers.count, (-math.inf, math.inf, 0)))
