import math

import numpy as np
import pytest
from pten_kernels import special

POINTS = np.concatenate([np.linspace(-12, 12, 70_001), np.geomspace(1e-30, 26, 500)])


def exact(function, points):
    return np.array([function(float(point)) for point in points])


@pytest.fixture(autouse=True)
def quietly():
    with np.errstate(all="ignore"):
        yield


def test_erf_and_erfc_are_accurate_in_float64():
    np.testing.assert_allclose(special.erf(np, POINTS), exact(math.erf, POINTS), rtol=1e-13)
    np.testing.assert_allclose(special.erfc(np, POINTS), exact(math.erfc, POINTS), rtol=1e-12)


@pytest.mark.parametrize(("dtype", "error"), [("float32", 2e-7), ("float64", 1e-14)])
def test_gelu_is_exact_to_rounding(dtype, error):
    points = POINTS.astype(dtype)
    want = exact(lambda x: x * math.erfc(-x / math.sqrt(2)) / 2, points)
    assert (np.abs(special.gelu(np, points) - want) <= error * np.abs(points)).all()


def test_gelu_of_huge_numbers():
    huge = np.float32([1e20, -1e20, np.inf, np.nan])
    np.testing.assert_array_equal(special.gelu(np, huge), np.float32([1e20, 0, np.inf, np.nan]))


def test_erfinv_undoes_erf():
    points = np.concatenate([np.linspace(-3, 3, 601), np.geomspace(1e-20, 1, 50)])
    np.testing.assert_allclose(special.erfinv(np, exact(math.erf, points)), points, rtol=1e-11)
    np.testing.assert_array_equal(special.erfinv(np, np.array([-1, 2.0])), [-np.inf, np.nan])


def test_lgamma_and_its_derivative():
    points = np.linspace(-7.3, 40, 474) + 0.013
    np.testing.assert_allclose(special.lgamma(np, points), exact(math.lgamma, points), atol=1e-12)
    slopes = exact(lambda x: (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6, points)
    np.testing.assert_allclose(special.digamma(np, points), slopes, rtol=1e-6, atol=1e-7)
