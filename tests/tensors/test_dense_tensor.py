import copy
import pickle
import random

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.dtypes import DTYPES


def random_view(rng, shape):
    """A function that takes the same view of an array and of a tensor."""
    kind = rng.random()
    if kind < 0.25:
        perm = rng.sample(range(len(shape)), len(shape))
        return lambda x: x.transpose(perm)
    if kind < 0.4 and shape:
        cut = rng.randrange(len(shape))
        return lambda x: x.reshape(*shape[:cut], int(np.prod(shape[cut:])))
    index = [None] * (rng.random() < 0.2)
    for dim in shape:
        ends = [rng.choice((None, None, rng.randint(-dim, dim))) for _ in range(2)]
        whole = slice(*ends, rng.choice((1, 1, 2, -1)))
        index.append(rng.randrange(-dim, dim) if dim and rng.random() < 0.2 else whole)
    return lambda x: x[(*index, ...)]


def test_views_have_numpys_offsets_and_strides():
    rng = random.Random(1)
    for _ in range(400):
        shape = [rng.randint(1, 6) for _ in range(rng.randint(0, 4))]
        dtype = rng.choice(list(DTYPES.values()))
        array = root = np.arange(int(np.prod(shape))).reshape(shape).astype(dtype)
        view = whole = tensor(root)
        for _ in range(3):
            take = random_view(rng, array.shape)
            array, view = take(array), take(view)
            assert (view.shape, view.numpy().tobytes()) == (array.shape, array.tobytes())
            rebuilt = DenseTensor(view.allocation, view.meta)
            assert (rebuilt.meta, rebuilt.numpy().tobytes()) == (view.meta, array.tobytes())
            if np.shares_memory(array, root):
                assert view.allocation is whole.allocation
                assert view.meta.offset == array.ctypes.data - root.ctypes.data
                assert tuple(step * dtype.itemsize for step in view.meta.strides) == array.strides


def test_a_tensor_shares_a_strided_arrays_memory():
    array = np.zeros((4, 6), np.float32)
    view = tensor(array[1:, ::2])
    view[0, 1] = 7
    assert array[1, 2] == 7
    assert (view.meta.offset, view.meta.strides, view.allocation.nbytes) == (24, (6, 2), 96)


def test_scalars_and_empty_tensors_work(backend):
    scalar, one, empty = (tensor(x).to_backend(backend) for x in (2.0, [2.0], np.zeros((0, 3))))
    assert [t.meta.is_scalar for t in (scalar, one, empty)] == [True, False, False]
    assert (float(scalar), one[0].shape, list(empty), empty.T.shape) == (2.0, (), [], (3, 0))
    assert DenseTensor.wrap(np.float32(1)).array.shape == ()
    with pytest.raises(TypeError, match="no known length"):
        len(scalar)
    with pytest.raises(PtenError, match="not one number"):
        bool(empty)


def test_masks_and_tensors_index(backend):
    values = tensor([5, 6, 7]).to_backend(backend)
    assert values[tensor([2, 0]).to_backend(backend)].tolist() == [7, 5]
    assert values[np.array([True, False, True])].tolist() == [5, 7]


@pytest.mark.parametrize("index", [3, [0, 3], (0, 0), 1.5, "a", slice(0, 1, 0), [[0], [0, 1]]])
def test_a_bad_index_names_the_shape(backend, index):
    with pytest.raises(PtenError, match=r"shape \[3\]"):
        tensor([5, 6, 7], [[0, 3]]).to_backend(backend)[index]


def test_bad_reshapes_and_transposes_name_the_numbers():
    matrix = tensor(np.zeros((2, 3)))
    for dims in ((4, 2), (-2, 3), (-1, -1)):
        with pytest.raises(PtenError, match=r"6 elements of \[2, 3\]"):
            matrix.reshape(dims)
    with pytest.raises(PtenError, match=r"\[0, 0\] does not name each axis"):
        matrix.transpose(0, 0)


def test_a_transpose_renames_the_layout():
    images = tensor(np.zeros((1, 3, 4, 5))).transpose(0, 2, 3, 1)
    assert (images.layout, images[0].layout, images[..., 0].layout) == ("NHWC", "NHWC", "NCHW")
    assert images.transpose(0, 3, 1, 2).layout == "NCHW"


def test_uninitialised_memory_stays_so_through_views_and_copies(backend):
    fresh = DenseTensor.uninitialized((2, 3), "float32", backend)
    views = [fresh[1], fresh.T, DenseTensor.wrap(fresh.array[0])]
    copies = [fresh.copy(), fresh.T.reshape(6), pickle.loads(pickle.dumps(fresh))]
    assert not any(t.initialized or t.numpy().any() for t in (fresh, *views, *copies))
    fresh[...] = 1
    assert [t.initialized for t in (*views, *copies)] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["NHWC", "nChw8c"])
def test_copies_keep_everything_and_share_nothing(dtype, name):
    array = np.arange(24).reshape(2, 2, 2, 3).astype(DTYPES[dtype])
    original = tensor(array, [[0, 0, 2]], "NHWC").to_format(name)
    for clone in (original.copy(), copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        assert (clone.meta, clone.format) == (original.meta, name)
        assert clone.storage_properties == original.storage_properties
        assert clone.numpy().tobytes() == array.tobytes()
        assert not np.shares_memory(clone.physical(), original.physical())


def test_read_only_memory_is_not_written():
    frozen = tensor(np.frombuffer(b"abcd", np.uint8))
    for view in (frozen, DenseTensor(frozen.allocation, frozen.meta)):
        with pytest.raises(PtenError, match="read-only"):
            view[0] = 1
