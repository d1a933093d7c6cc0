import base64
import random
import re
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

import pten_repl.views.tensors.registered  # noqa: F401
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.dtypes import DTYPES
from pten_repl.tensors.statistics import stats
from pten_repl.views.describing import describe
from pten_repl.views.html import page
from pten_repl.views.rendering import bundle, terminal_text
from pten_repl.views.tensors import slices
from pten_repl.views.tensors.colours import MARKS, NAN, PALETTE
from pten_repl.views.tensors.numbers import spelt
from pten_repl.views.tensors.summary import compact, summary_line
from tests.tensors.exact import hard_arrays

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def plain(shown):
    return terminal_text(shown, color=False, width=100)


def noise(*dims):
    return np.random.default_rng(0).standard_normal(dims, np.float32)


def bitmaps(html):
    """The pixels of each bitmap in each picture."""
    for svg in re.findall(r"data:image/svg\+xml;base64,([^\"]+)", html):
        for image in ElementTree.fromstring(base64.b64decode(svg)).iterfind("{*}image"):
            data, chunks = base64.b64decode(image.get("href").partition(",")[2])[8:], {}
            while data:
                (size,) = struct.unpack(">I", data[:4])
                chunks[data[4:8]], data = np.frombuffer(data[8 : 8 + size], "u1"), data[12 + size :]
            width, height = struct.unpack(">II", chunks[b"IHDR"][:8])
            rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, -1)[:, 1:]
            palette = chunks.get(b"PLTE")
            yield (
                rows.reshape(height, width, 3) if palette is None else palette.reshape(-1, 3)[rows]
            )


def test_a_small_tensor_shows_its_values():
    small = tensor(np.array([[0.1, -2], [np.nan, 1234567]], np.float32))
    assert summary_line(small).plain == "float32[2, 2]  [[0.1, -2], [NaN, 1234567]]"
    assert plain(describe(small)).split()[-6:] == ["0", "0.1", "-2", "1", "NaN", "1234567"]
    assert ">1234567<" in page(describe(small))
    assert plain(compact(np.arange(100, 115))).split()[-15:] == list(map(str, range(100, 115)))


@pytest.mark.parametrize("dtype", [name for name in DTYPES if "float" in name])
def test_values_are_spelt_so_that_they_read_back(dtype):
    values = (noise(200) * 10.0 ** np.linspace(-4, 2, 200)).astype(DTYPES[dtype])
    assert (
        np.array(list(map(float, spelt(values)))).astype(values.dtype).tobytes() == values.tobytes()
    )


def test_close_values_get_enough_digits_to_differ():
    assert len(set(plain(describe(1e6 + np.arange(40).reshape(8, 5) / 64)).split())) > 45


def test_downsampling_never_hides_a_value_that_is_not_finite():
    rng = random.Random(0)
    shapes = [(800, 1000), (300_001,), (70_000, 3), (2, 150, 9, 9), (40, 130, 130), (12, 3, 70, 70)]
    for dims in shapes:
        for mark in MARKS:
            array, index = noise(*dims), [rng.choice((dim - 1, rng.randrange(dim))) for dim in dims]
            array[tuple(index)] = mark.value
            shown = describe(array)
            assert any(
                (bitmap == PALETTE[mark.code]).all(-1).any() for bitmap in bitmaps(page(shown))
            )
            assert f"1 {mark.name}  at {index}" in plain(shown)
            assert re.search(
                f"[·░▒▓█]{re.escape(mark.letter)}|{re.escape(mark.letter)}[·░▒▓█]", plain(shown)
            )


def test_a_nan_is_drawn_where_it_is():
    array = np.zeros((800, 800))
    array[123, 456] = np.nan
    (bitmap,) = bitmaps(page(describe(array)))
    assert np.argwhere((bitmap == PALETTE[NAN.code]).all(-1)).tolist() == [[123 // 4, 456 // 4]]


def test_an_outlier_is_named_and_does_not_wash_out_the_rest():
    array = noise(100, 100)
    array[40, 80] = 1e6
    assert "max 1e6 at [40, 80]" in plain(describe(array))
    *_, bitmap = bitmaps(page(describe(array)))
    assert len(np.unique(bitmap.reshape(-1, 3), axis=0)) > 40


def test_a_bar_that_is_cut_short_says_how_tall_it_is():
    array = np.append(np.zeros(3000), np.linspace(0.1, 1, 1000))
    assert re.search(r"█.*▆▆▆.* tallest: 75.0%", plain(describe(array)))


def test_an_image_looks_the_same_in_either_layout():
    image = np.random.default_rng(0).integers(0, 256, (1, 20, 30, 3), np.uint8)
    first = tensor(image.transpose(0, 3, 1, 2))
    for same in (image, image[0], tensor(image, layout="NHWC"), first, first.to_format("nChw8c")):
        np.testing.assert_allclose(next(bitmaps(page(describe(same)))), image[0], atol=2)


@pytest.mark.parametrize(
    "dims",
    [
        (200, 220),
        (64, 26, 26),
        (64, 3, 3, 3, 3),
        (1, 3, 134, 134),
        (8, 3, 47, 47),
        (256,),
        (2,) * 8,
    ],
)
def test_a_view_of_pure_noise_stays_small(dims):
    array = np.random.default_rng(0).uniform(-1, 1, dims)
    array.flat[:: array.size // 140] = np.resize(
        [np.nan, np.inf, -np.inf], array.flat[:: array.size // 140].size
    )
    assert sum(map(len, bundle(describe(array)).values())) < 190_000


@pytest.mark.parametrize("name", hard_arrays())
def test_any_values_can_be_shown(name):
    array = hard_arrays()[name]
    for part in (array, array.ravel()[:30], array.ravel()[:3], np.resize(array, (3, 11, 12))):
        for shown in (describe(part), compact(part), describe(stats(part))):
            assert str(part.dtype) in plain(shown)
            assert all(bitmap.size for bitmap in bitmaps(page(shown)))


def test_a_terminal_gets_colour(monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = terminal_text(describe(noise(4, 40, 40)), color=True, width=60)
    assert re.search(r"38;2;[\d;]+48;2;[\d;]+m▀", shown)
    assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines())) <= 60


def test_tensors_with_nothing_to_show_say_so():
    fresh = DenseTensor.uninitialized((300, 2), "float32")
    for shown in (describe(fresh), compact(fresh[:2]), describe(stats(fresh))):
        assert plain(shown).endswith("2]  uninitialised")
    assert plain(describe(np.zeros((0, 3)))) == "float64[0, 3]  empty"
    assert "300 NaN" in plain(describe(np.full(300, np.nan)))


def test_a_rare_infinity_is_drawn_among_masks_of_the_other_sign(monkeypatch):
    monkeypatch.setattr(slices, "SLAB", 1000)
    array = np.random.default_rng(0).standard_normal((40, 50, 3, 3))
    array[:30, :, 0, 1], array[25, 7, 2, 2], array[39, 49, 0, 0] = -np.inf, np.inf, np.nan
    taken = slices.Slices.take(slices.Planes.of(tensor(array)), 1000)
    assert {25 * 50 + 7, 1999} <= {panel.position for panel in taken.panels}
    groups = np.array_split(array.ravel(), range(6 * 9, array.size, 6 * 9))
    expected = [group[np.abs(group).argmax()] for group in groups]
    expected[(25 * 50 + 7) // 6] = np.inf
    np.testing.assert_array_equal(taken.overview, expected)


@pytest.mark.parametrize("count", [9, 900])
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.filterwarnings("error")
def test_signalling_nans_raise_no_warning(dtype, count):
    array = np.full(count * 2, 0x7F800001, np.uint32).view(dtype)
    assert f"{array.size:,} NaN" in bundle(describe(array))["text/plain"]
