"""Exact statistics of 100M float32 values, beside NumPy's nan-functions and lovely-numpy."""

import time
import timeit
import tracemalloc

import numpy as np
from lovely_numpy import lovely

import pten_repl as pten

COUNT = 100_000_000


@np.errstate(invalid="ignore")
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
    draws = np.random.default_rng(1).random(COUNT, np.float32)
    noise[draws < 0.01] = np.nan
    yield "1% NaN", noise
    yield "1% NaN, nChw16c", pten.tensor(noise.reshape(20, 50, 250, 400)).to_format("nChw16c")
    yield "1% -inf", np.where(draws < 0.01, -np.inf, noise)
    noise[draws < 0.5] = np.nan
    yield "half NaN", noise


def seconds(function, array, repeat=3):
    times = timeit.repeat(lambda: function(array), timer=time.process_time, number=1, repeat=repeat)
    return min(times)


def megabytes(function, array):
    tracemalloc.start()
    function(array)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def shown(thing):
    return pten.show(thing)._repr_mimebundle_()


def main():
    print(f"{'CPU time':18}{'stats':>18}{'NumPy':>18}{'lovely-numpy':>18}{'show':>18}")
    for name, thing in arrays():
        ours, array = seconds(pten.stats, thing), np.asarray(thing)
        peers = seconds(with_numpy, array, 2), seconds(lambda x: str(lovely(x)), array)
        print(
            f"{name:18}{ours * 1e3:6.0f} ms{megabytes(pten.stats, thing):6.1f} MB"
            + "".join(f"{peer * 1e3:7.0f} ms {peer / ours:6.1f}x" for peer in peers)
            + f"{seconds(shown, thing, 2) * 1e3:6.0f} ms{megabytes(shown, thing):6.0f} MB"
        )


if __name__ == "__main__":
    main()
