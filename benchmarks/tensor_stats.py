"""Exact statistics of 100M float32 values, beside NumPy's nan-functions and lovely-numpy."""

import timeit
import tracemalloc

import numpy as np
from lovely_numpy import lovely

from pten_repl.tensors.statistics import stats

COUNT = 100_000_000


def with_numpy(array):
    summary = np.nanmin(array), np.nanmax(array), np.nanmean(array), np.nanstd(array)
    return summary, np.isnan(array).sum(), np.isinf(array).sum()


def arrays():
    noise = np.random.default_rng(0).standard_normal(COUNT, np.float32)
    yield "normal", noise
    yield "transposed", noise.reshape(10_000, -1).T
    yield "after ReLU", np.maximum(noise, 0)
    yield "mean 1000, std 1", noise + 1000
    yield "standardised", noise - np.float32(noise.mean(dtype=np.float64))
    noise[COUNT // 3] = np.nan
    yield "one NaN", noise
    noise[::100] = np.nan
    yield "1% NaN", noise


def seconds(function, array, repeat=3):
    return min(timeit.repeat(lambda: function(array), number=1, repeat=repeat))


def main():
    print(f"{'data':18}{'ours':>9}{'memory':>9}{'NumPy':>18}{'lovely-numpy':>18}")
    for name, array in arrays():
        ours = seconds(stats, array)
        peers = seconds(with_numpy, array, 2), seconds(lambda x: str(lovely(x)), array)
        tracemalloc.start()
        stats(array)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        ratios = "".join(f"{peer * 1e3:7.0f} ms {peer / ours:6.1f}x" for peer in peers)
        print(f"{name:18}{ours * 1e3:6.0f} ms{peak / 1e6:6.1f} MB{ratios}")


if __name__ == "__main__":
    main()
