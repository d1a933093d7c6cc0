import numpy as np
import pytest
from pten_kernels import convolution
from pten_kernels.windows import Window

WINDOW = Window((3, 2), (2, 1), ((1, 0), (2, 1)), (1, 2))


@pytest.mark.parametrize("band", [100, 2000, 20_000])
def test_working_in_bands_changes_nothing(band, monkeypatch):
    rng = np.random.default_rng(0)
    x, weight = rng.standard_normal((5, 4, 11, 6)), rng.standard_normal((6, 2, 3, 2))
    whole = convolution.convolve(np, x, weight, WINDOW, 2)
    monkeypatch.setitem(convolution._BAND_BYTES, "numpy", band)
    np.testing.assert_allclose(convolution.convolve(np, x, weight, WINDOW, 2), whole, atol=1e-12)
