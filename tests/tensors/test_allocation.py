import gc
import weakref

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.allocation import Allocation
from pten_repl.tensors.backends import check_allocation, format_bytes, get_backend
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.meta import DenseTensorMeta


def test_two_metas_read_one_allocation(backend):
    memory = Allocation.zeros(16, backend)
    floats = DenseTensor(memory, DenseTensorMeta("float32", (4,)))
    bits = DenseTensor(memory, DenseTensorMeta("uint32", (2,), offset=12, strides=(-2,)))
    floats[3] = 1.0
    assert bits.tolist() == [0x3F800000, 0]
    assert bits.allocation is floats.allocation is memory
    del bits
    assert [id(view) for view in memory.tensors] == [id(floats)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"offset": 4}, "bytes 4 to 28 of an allocation of 24"),
        ({"strides": (-3, 1)}, "bytes -12 to 12"),
        ({"offset": 2}, "2 bytes is not aligned"),
        ({"dims": (-1, 3)}, "dim 0 is unknown"),
        ({"dims": (2**70,), "strides": (0,)}, "no array can have"),
    ],
)
def test_a_view_must_fit_its_allocation(fields, message):
    with pytest.raises(PtenError, match=message):
        DenseTensor(Allocation.zeros(24), DenseTensorMeta("float32", (2, 3)).replace(**fields))


def test_stride_tricks_lead_back_to_the_same_allocation():
    array = np.arange(10)
    windows = tensor(np.lib.stride_tricks.sliding_window_view(array[2:], 3))
    assert windows.allocation is tensor(array).allocation
    assert (windows.meta.offset, windows.meta.strides) == (16, (1, 1))


def test_memory_goes_with_its_last_tensor_without_a_collection():
    gc.disable()
    try:
        made = DenseTensor.uninitialized((4,), "int8")
        memory, view = weakref.ref(made.backend.owner(made.array)), made[1:]
        del made
        assert memory() is not None
        del view
        assert memory() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("dims", "message"),
    [
        ((10**6, 10**6, 10**3), r"\[1000000, 1000000, 1000\] needs 4 PB, but the CPU has \d"),
        ((np.int64(2**40), np.int64(2**40)), r"needs about 10\^25 B"),
        ((-2, -3), "-3 is not a size"),
        ((0, 2**70), "overflow"),
        ((1,) * 65, "65 dims"),
    ],
)
def test_an_impossible_allocation_names_the_numbers(dims, message):
    with pytest.raises(PtenError, match=message):
        check_allocation(dims, np.dtype("float32"))


def test_sizes_read_well():
    sizes = [format_bytes(count) for count in (3840, 123_456, 999_999, 4 * 10**8)]
    assert sizes == ["3,840 B", "123 kB", "1 MB", "400 MB"]


def test_an_unknown_backend_gets_a_suggestion():
    with pytest.raises(PtenError, match="did you mean 'numpy'"):
        get_backend("nunpy")


def test_a_write_through_another_library_initialises():
    made = DenseTensor.uninitialized((2, 3), "float32")
    row = made[0]
    assert not row.initialized
    np.asarray(made)[1, 2] = -0.0
    assert row.initialized
    assert (made + 1).tolist() == [[1] * 3] * 2


def test_a_copy_beyond_the_memory_is_refused():
    huge = tensor(np.broadcast_to(np.arange(100.0), (10**6, 10**6, 100)))
    for copy in (lambda: huge.to_format("NCHW"), lambda: huge.reshape(-1), lambda: huge[..., [1]]):
        with pytest.raises(PtenError, match="memory"):
            copy()


def test_two_arrays_over_one_buffer_share_an_allocation():
    buffer = bytearray(16)
    floats, integers = (tensor(np.frombuffer(buffer, dtype)) for dtype in ("float32", "int16"))
    assert floats.allocation is integers.allocation
