import random

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.formats import FORMAT_NAMES
from pten_repl.tensors.storage_properties import NPUStorageProperties, OneDNNStorageProperties

# Where element (n, c, h, w) of a tensor of shape `d` is stored, written out from each definition.
POSITIONS = {
    "NCHW": lambda d, n, c, h, w: (n, c, h, w),
    "NHWC": lambda d, n, c, h, w: (n, h, w, c),
    "nChw8c": lambda d, n, c, h, w: (n, c // 8, h, w, c % 8),
    "nChw16c": lambda d, n, c, h, w: (n, c // 16, h, w, c % 16),
    "NC1HWC0": lambda d, n, c, h, w: (n, c // 16, h, w, c % 16),
    "FRACTAL_Z": lambda d, n, c, h, w: ((c // 16 * d[2] + h) * d[3] + w, n // 16, n % 16, c % 16),
    "FRACTAL_NZ": lambda d, n, c, h, w: (n, c, w // 16, h // 16, h % 16, w % 16),
    "OIhw4i8o2i": lambda d, o, i, h, w: (o // 8, i // 8, h, w, i % 8 // 2, o % 8, i % 2),
    "cdBa4b": lambda d, a, b, c, e: (c, e, b // 4, a, b % 4),
}


def numbered(*dims):
    return np.arange(1, np.prod(dims) + 1, dtype=np.float32).reshape(dims)


@pytest.mark.parametrize("name", POSITIONS)
def test_each_element_goes_where_the_format_says(backend, name):
    rng = random.Random(name)
    for _ in range(12):
        array = numbered(*(rng.choice((1, 2, 3, 8, 17)) for _ in range(4)))[:, ::-1]
        source = tensor(array).to_backend(backend).to_format(rng.choice(list(POSITIONS)))
        stored = source.to_format(name)
        position = POSITIONS[name](array.shape, *np.indices(array.shape))
        physical = stored.backend.to_numpy(stored.physical())
        assert stored.physical().flags.c_contiguous
        np.testing.assert_array_equal(physical[position], array)
        assert np.count_nonzero(physical) == array.size
        assert (stored.format, stored.meta.dims) == (name, array.shape)
        np.testing.assert_array_equal(np.asarray(stored), array, strict=True)
        assert stored.to_format("NCHW").is_plain


@pytest.mark.parametrize(
    ("name", "strides", "size", "channels"),
    [("nChw8c", (480, 160, 32, 8), 3840, 24), ("nChw16c", (640, 320, 64, 16), 5120, 32)],
)
def test_the_memory_descriptor_is_onednns(name, strides, size, channels):
    stored = tensor(numbered(2, 17, 5, 4)).to_format(name)
    properties = stored.storage_properties
    assert OneDNNStorageProperties.classof(properties)
    assert (properties.format, properties.mem_desc.padded_dims) == (name, (2, channels, 5, 4))
    assert properties.mem_desc.strides == stored.meta.strides == strides
    assert properties.mem_desc.size == stored.allocation.nbytes == size


@pytest.mark.parametrize(
    ("name", "dims", "c0", "expected"),
    [
        ("NC1HWC0", (2, 17, 5, 4), None, NPUStorageProperties(3, 0, (2, 2, 5, 4, 16))),
        ("NC1HWC0", (2, 17, 5, 4), 32, NPUStorageProperties(3, 0, (2, 1, 5, 4, 32))),
        ("FRACTAL_Z", (20, 17, 3, 3), None, NPUStorageProperties(4, 0, (18, 2, 16, 16))),
        ("FRACTAL_NZ", (17, 70), 32, NPUStorageProperties(29, 2, (3, 2, 16, 32))),
    ],
)
def test_npu_formats_have_ascends_numbers_and_shapes(name, dims, c0, expected):
    stored = tensor(numbered(*dims)).to_format(name, c0=c0)
    assert stored.storage_properties == expected
    assert stored.physical().shape == expected.storage_dims
    assert stored.to_plain().storage_properties is None


@pytest.mark.parametrize("name", ["NCHW", "NHWC", "nChw8c", "NC1HWC0", "FRACTAL_Z"])
def test_a_format_is_the_same_bytes_from_either_layout(name):
    array = numbered(2, 9, 3, 4)
    first, last = tensor(array), tensor(array.transpose(0, 2, 3, 1), layout="NHWC")
    stored = last.to_format(name)
    np.testing.assert_array_equal(stored.physical(), first.to_format(name).physical())
    assert (stored.shape, stored.layout, stored.format) == ((2, 3, 4, 9), "NHWC", name)


@pytest.mark.parametrize("name", [name for name in FORMAT_NAMES if "D" not in name])
def test_empty_tensors_take_every_format(name):
    assert tensor(np.zeros((2, 0, 3, 1))).to_format(name).numpy().shape == (2, 0, 3, 1)


def test_a_write_reaches_blocked_memory_or_is_refused():
    stored = tensor(np.zeros((1, 3, 1, 1))).to_format("nChw8c")
    stored[0, 2] = 5
    assert stored.physical().ravel().tolist() == [0, 0, 5, 0, 0, 0, 0, 0]
    with pytest.raises(PtenError, match="read-only"):
        stored[0][1] = 5
    with pytest.raises(ValueError, match="has to be copied"):
        np.asarray(stored, copy=False)


@pytest.mark.parametrize(
    ("dims", "name", "options", "message"),
    [
        ((2, 3), "nChw8c", {}, r"4 dims, but shape \[2, 3\] has 2"),
        ((2,), "FRACTAL_NZ", {}, "at least 2 dims"),
        ((2, 3), "fractal_nz", {}, "did you mean 'FRACTAL_NZ'"),
        ((2, 3), "aB", {}, "no storage format"),
        ((2, 3), "aB8b", {"c0": 8}, "has no C0"),
        ((2, 3), "FRACTAL_NZ", {"c0": 0}, "cannot be 0"),
        ((2, 3), "aB1000000000000000b", {}, "of memory free"),
    ],
)
def test_a_format_that_does_not_fit_is_refused(dims, name, options, message):
    with pytest.raises(PtenError, match=message):
        tensor(np.zeros(dims)).to_format(name, **options)


@pytest.mark.parametrize("name", ["nChw8c", "FRACTAL_Z", "FRACTAL_NZ", "OIhw4i16o4i"])
def test_indexing_blocks_matches_numpy(backend, name):
    rng = np.random.default_rng(0)
    array = rng.standard_normal((18, 21, 3, 19))
    blocked = tensor(array).to_backend(backend).to_format(name)
    for _ in range(40):
        choices = [
            [int(rng.integers(-dim, dim))] * 3 + [slice(1, None, 2), [2, 0], None]
            for dim in array.shape[: rng.integers(1, 5)]
        ]
        index = tuple(parts[rng.integers(5 if at else 6)] for at, parts in enumerate(choices))
        index = index[:1] if index[0] is None else index
        np.testing.assert_array_equal(blocked[index], array[index])
        blocked[index] = array[index] = rng.standard_normal(array[index].shape)
    expected = tensor(array).to_format(name).physical()
    np.testing.assert_array_equal(blocked.to_backend("numpy").physical(), expected)


def test_a_write_to_a_slice_of_blocks_is_refused_not_lost(backend):
    blocked = tensor(np.ones((2, 3, 4, 5))).to_backend(backend).to_format("nChw8c")
    with pytest.raises(PtenError, match=r"t\[0, 1\] = value"):
        blocked[0][1][2] = 5


def test_a_matrix_comes_back_as_nd():
    array = np.arange(600.0).reshape(20, 30)
    back = tensor(array).to_format("FRACTAL_NZ").to_format("ND")
    assert back.storage_properties is None
    np.testing.assert_array_equal(back.physical(), array)
