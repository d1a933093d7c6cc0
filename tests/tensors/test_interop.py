import subprocess
from pathlib import Path

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.dtypes import DTYPES, as_dtype
from tests.oracles import paddle_python, require_module


class Producer:
    """An array that speaks nothing but DLPack."""

    def __init__(self, source):
        self.__dlpack__, self.__dlpack_device__ = source.__dlpack__, source.__dlpack_device__


@pytest.mark.parametrize("dtype", DTYPES)
def test_dlpack_carries_every_dtype_without_a_copy(dtype):
    ours = tensor(np.arange(12).reshape(3, 4).astype(DTYPES[dtype]))[1:, ::2]
    back = tensor(Producer(ours))
    assert (back.dtype, back.meta.strides) == (ours.dtype, (4, 2))
    assert back.array.ctypes.data == ours.array.ctypes.data


def test_numpy_sees_the_logical_array():
    array = np.arange(6.0).reshape(1, 3, 2, 1)
    ours = tensor(array)
    assert np.shares_memory(np.asarray(ours), array)
    assert (np.transpose(ours).shape, np.size(ours)) == ((1, 2, 3, 1), 6)
    assert not np.shares_memory(np.array(ours), array)
    np.testing.assert_array_equal(np.from_dlpack(ours.to_format("nChw8c")), array)
    with pytest.raises(BufferError):
        ours.to_format("nChw8c").__dlpack__(copy=False)
    assert not hasattr(ours, "__cuda_array_interface__")


def test_memory_that_strides_cannot_describe_is_copied():
    records = np.array([(1, 2.5), (3, 4.5)], "u1,f4")
    assert tensor(records["f1"]).meta.strides == (1,)
    assert tensor(records["f1"]).tolist() == [2.5, 4.5]
    assert tensor(np.array([1, 2], ">i4")).dtype == np.dtype("=i4")


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        ([[1], [2, 3]], "from_nested"),
        ("text", "holds numbers"),
        (None, "holds numbers"),
        ({"w": [1]}, "its keys: 'w'"),
        ([2**70], "64 bits"),
        (np.ma.array([1, 2], mask=[0, 1]), "masked"),
        (tensor([1]).meta, "has no data"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_array_is_refused(thing, message):
    with pytest.raises(PtenError, match=message):
        tensor(thing)


@pytest.mark.oracle
@pytest.mark.parametrize("dtype", DTYPES)
def test_pytorch_shares_memory_both_ways(dtype):
    torch = require_module("torch")
    theirs = torch.arange(12).reshape(3, 4).to(getattr(torch, dtype)).T[1:]
    ours = tensor(theirs)
    assert (ours.dtype, ours.meta.strides) == (as_dtype(theirs.dtype), theirs.stride())
    assert ours.tolist() == theirs.tolist()
    back = torch.from_dlpack(ours)
    assert (back.dtype, back.data_ptr()) == (theirs.dtype, theirs.data_ptr())


@pytest.mark.oracle
def test_pytorch_survives_a_reversed_view():
    assert require_module("torch").from_dlpack(tensor([1, 2, 3])[::-1]).tolist() == [3, 2, 1]


@pytest.mark.oracle
def test_pytorchs_lazy_tensors_give_their_values():
    torch = require_module("torch")
    conjugate = torch.tensor([1 + 2j]).conj()
    assert tensor(conjugate).tolist() == [1 - 2j]
    assert tensor(conjugate.imag).tolist() == [-2]
    assert tensor(torch.ones(1, requires_grad=True)).tolist() == [1]
    with pytest.raises(PtenError, match="cannot make a tensor"):
        tensor(torch.eye(2).to_sparse())


@pytest.mark.oracle
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e4m3fn", "bool"])
def test_jax_shares_memory_and_stays_immutable(dtype):
    jax = require_module("jax")
    theirs = jax.device_put(np.arange(6).astype(DTYPES[dtype]))
    ours = tensor(theirs)
    assert (ours.dtype, ours.array.ctypes.data) == (theirs.dtype, theirs.unsafe_buffer_pointer())
    with pytest.raises(PtenError, match="read-only"):
        ours[0] = 1
    back = jax.dlpack.from_dlpack(ours)
    assert (back.dtype, back.tolist()) == (theirs.dtype, theirs.tolist())


PADDLE_SCRIPT = """
import sys
import paddle
sys.path += sys.argv[1:]
from pten_repl.tensors.dense_tensor import tensor
for dtype in ("float32", "bfloat16", "int64", "bool", "complex64", "float8_e4m3fn"):
    theirs = paddle.to_tensor([[0.0, 1.0], [1.0, 1.0]], stop_gradient=False).astype(dtype)
    ours = tensor(theirs)
    back = paddle.from_dlpack(ours)
    same = ours.array.ctypes.data == theirs.data_ptr() == back.data_ptr()
    print(ours.dtype == dtype, ours.tolist() == [[0, 1], [1, 1]], back.dtype == theirs.dtype, same)
"""


@pytest.mark.oracle
def test_paddle_shares_memory_both_ways():
    root = Path(__file__).parents[2]
    # Paddle's environment borrows ml_dtypes from ours.
    folders = root, root / "kernels", Path(np.__file__).parents[1]
    command = [paddle_python(3), "-c", PADDLE_SCRIPT, *folders]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout.split() == ["True"] * 24, result.stderr


@pytest.mark.oracle
def test_pytorchs_views_keep_their_offsets_in_one_allocation():
    whole = require_module("torch").arange(24.0).reshape(4, 6)
    views = whole[2:, 1::2], whole[3, 5], whole[1].expand(3, 6), whole[4:]
    for theirs, ours in zip(views, map(tensor, views), strict=True):
        assert ours.allocation is tensor(whole).allocation
        assert ours.meta.offset == (theirs.storage_offset() * 4 if theirs.numel() else 0)
        assert (ours.shape, ours.tolist()) == (theirs.shape, theirs.tolist())


def test_dlpack_copies_on_request():
    array = np.arange(3.0)
    copied = np.from_dlpack(tensor(array), copy=True)
    assert copied.tolist() == [0, 1, 2]
    assert not np.shares_memory(copied, array)


def test_one_element_is_a_python_number():
    assert (list(range(tensor(3))), complex(tensor(2j))) == ([0, 1, 2], 2j)
    assert f"{tensor([0.125]):.1%}" == "12.5%"
    with pytest.raises(TypeError, match="not one integer"):
        range(tensor(3.0))


def test_a_stand_in_gives_its_tensor_whole():
    ragged = tensor([1, 2, 3], lod=[[0, 1, 3]])

    class StandIn:
        def __tensor__(self):
            return ragged

    assert (tensor(StandIn()).lod, tensor(StandIn()).allocation) == (ragged.lod, ragged.allocation)
