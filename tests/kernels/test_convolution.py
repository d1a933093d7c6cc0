import numpy as np
import pytest
from pten_kernels import convolution
from pten_kernels.windows import Window

WINDOW = Window((3, 2), (2, 1), ((1, 0), (2, 1)), (1, 2))


@pytest.mark.parametrize("strides", [(1, 1), (2, 1), (2, 3)])
@pytest.mark.parametrize("pads", [((0, 0), (0, 0)), ((1, 0), (2, 1))])
def test_wide_depthwise_is_a_convolution_with_a_diagonal_filter(strides, pads):
    rng = np.random.default_rng(0)
    weight = rng.standard_normal((9, 1, 3, 2))
    x = rng.standard_normal((2, 70, 80, 9)).transpose(0, 3, 1, 2)
    window = WINDOW._replace(strides=strides, pads=pads)
    want = convolution.convolve(np, x, weight * np.eye(9)[:, :, None, None], window, 1)
    np.testing.assert_allclose(convolution.convolve(np, x, weight, window, 9), want, atol=1e-12)


@pytest.mark.parametrize("band", [100, 2000, 20_000])
def test_working_in_bands_changes_nothing(band, monkeypatch):
    rng = np.random.default_rng(0)
    x, weight = rng.standard_normal((5, 4, 11, 6)), rng.standard_normal((6, 2, 3, 2))
    whole = convolution.convolve(np, x, weight, WINDOW, 2)
    monkeypatch.setitem(convolution._BAND_BYTES, "numpy", band)
    np.testing.assert_allclose(convolution.convolve(np, x, weight, WINDOW, 2), whole, atol=1e-12)
