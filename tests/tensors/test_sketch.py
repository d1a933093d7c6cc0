import numpy as np
import pytest
from pten_kernels import statistics_sketch as sketch

from pten_repl.tensors.backends import get_backend


def test_a_histogram_matches_numpys(backend):
    xp, values = get_backend(backend).xp, np.random.default_rng(0).standard_normal(100_000)
    expected = np.histogram(values.clip(-2, 3), 40, (-2, 3))[0].tolist()
    spoilt = xp.asarray(np.append(values, [np.nan, np.inf]))
    assert sketch.histogram(xp, [spoilt], -2.0, 3.0, 40) == expected


def test_integers_get_equally_wide_bins():
    narrow, wide = np.arange(-128, 128, dtype=np.int8), np.array([-(2**63), 2**63 - 1])
    assert sketch.histogram(np, [narrow], -128, 127, 60) == [5] * 51 + [1]
    assert sketch.histogram(np, [wide], -(2**63), 2**63 - 1, 2) == [1, 1]


@pytest.mark.parametrize("block", [(1, 1, 1), (2, 3, 4), (1, 11, 50), (7, 2, 40), (99, 99, 99)])
@pytest.mark.parametrize("order", "CF")
def test_pooling_matches_a_loop_over_blocks(backend, block, order, monkeypatch):
    monkeypatch.setattr(sketch, "SLAB", 64)
    xp, array = get_backend(backend).xp, np.random.default_rng(0).standard_normal((7, 11, 50))
    array[3, 10, 49], array[6, 0, 0] = np.nan, -np.inf
    extremes, means = (
        pool(xp, xp.asarray(array, order=order), block) for pool in (sketch.extremes, sketch.means)
    )
    assert extremes.shape == means.shape == tuple(-(-np.array(array.shape) // block))
    blocks = [
        array[
            tuple(slice(at * size, (at + 1) * size) for at, size in zip(index, block, strict=True))
        ]
        for index in np.ndindex(extremes.shape)
    ]
    np.testing.assert_array_equal(extremes.ravel(), [b.flat[np.abs(b).argmax()] for b in blocks])
    np.testing.assert_allclose(means.ravel(), [b.mean() for b in blocks])


def test_matches_come_in_logical_order(monkeypatch):
    monkeypatch.setattr(sketch, "SLAB", 8)
    array = np.random.default_rng(0).integers(0, 9, (5, 6, 7)).T
    assert sketch.first_matches(np, array, 3, 12) == list(map(tuple, np.argwhere(array == 3)[:12]))
