import math
import tracemalloc

import numpy as np
import pytest
from pten_kernels import statistics_slabs

from pten_repl.ir import progress
from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.statistics import Sweep, stats
from tests.tensors.exact import assert_exact, hard_arrays

ARRAYS = hard_arrays()


@pytest.mark.parametrize("name", ARRAYS)
@pytest.mark.parametrize("chunk", [64, statistics_slabs.CHUNK])
def test_statistics_match_rational_arithmetic(backend, name, chunk, monkeypatch):
    if backend == "cupy" and "float8" in name:
        pytest.skip("CuPy has no float8")
    monkeypatch.setattr(statistics_slabs, "CHUNK", chunk)
    assert_exact(stats(tensor(ARRAYS[name]).to_backend(backend)), ARRAYS[name])


@pytest.mark.parametrize("values", [[], [math.nan, math.inf]])
def test_with_no_finite_values_there_are_only_counts(backend, values):
    found = stats(tensor(values).to_backend(backend))
    assert all(map(math.isnan, (found.min, found.max, found.mean, found.std)))
    assert (found.nan_count + found.inf_count, found.finite_count) == (len(values), 0)


def test_padding_is_not_counted(backend):
    found = stats(tensor(np.ones((2, 17, 5, 4))).to_backend(backend).to_format("nChw16c"))
    assert (found.count, found.min, found.mean, found.zero_count) == (680, 1, 1, 0)


def test_a_large_strided_array_is_not_copied():
    array = np.random.default_rng(0).standard_normal((2001, 4001), np.float32)[:, ::2]
    array[1234, 567] = np.nan
    tracemalloc.start()
    found = stats(array)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 8
    assert (found.nan_count, found.max) == (1, np.nanmax(array))
    assert found.mean == pytest.approx(np.nanmean(array.astype(float)), rel=1e-10)
    assert found.std == pytest.approx(np.nanstd(array.astype(float)), rel=1e-12)


@pytest.mark.parametrize("name", ["nChw16c", "FRACTAL_Z", "FRACTAL_NZ"])
def test_blocks_are_read_in_place_whatever_their_padding_holds(name):
    array = np.random.default_rng(0).uniform(1, 2, (19, 37, 70, 90)).astype(np.float32)
    blocked = tensor(array).to_format(name)
    blocked.physical()[blocked.physical() == 0] = np.nan
    tracemalloc.start()
    found = stats(blocked)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 8
    assert (found.nan_count, found.min, found.max) == (0, array.min(), array.max())
    assert found.std == pytest.approx(array.std(dtype=float), rel=1e-12)


def test_a_long_read_reports_its_progress():
    sweep = Sweep(tensor(np.broadcast_to(1.0, (4, 2**22))))
    with sweep.reported():
        seen = [progress.status() for _ in sweep]
    assert seen == ["0% read", "25% read", "50% read", "75% read"]
