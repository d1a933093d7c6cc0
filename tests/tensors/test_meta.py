import pickle

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.meta import DataLayout, DenseTensorMeta


def test_the_defaults_are_undefined_and_invalid():
    meta = DenseTensorMeta()
    assert meta.fields() == {
        "dtype": None,
        "dims": (),
        "layout": DataLayout.NCHW,
        "lod": (),
        "offset": 0,
        "is_scalar": False,
        "strides": (),
    }
    assert not meta.valid()
    assert meta != DenseTensorMeta("float64")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"dtype": None}, "dtype is undefined"),
        ({"layout": "UNDEFINED"}, "layout is undefined"),
        ({"dims": (-1, -1)}, "dim 0 is unknown"),
        ({"dims": (0, -3)}, "dim 1 is negative (-3)"),
        ({"strides": (1,)}, "1 stride for 2 dims"),
        ({"offset": -4}, "-4"),
        ({"offset": "x"}, "'x'"),
        ({"lod": [[0, 1]]}, "ends at 1, but the tensor has 2 rows"),
        ({"lod": [[]]}, "is empty"),
    ],
)
def test_an_invalid_meta_says_why(changes, reason):
    meta = DenseTensorMeta("float32", (2, 3)).replace(**changes)
    assert not meta.valid()
    assert reason in meta.why_invalid()


def test_scalars_and_empty_tensors_are_valid_and_distinct():
    metas = [DenseTensorMeta("int8", dims) for dims in ((), (1,), (0,), (0, 1))]
    assert all(meta.valid() for meta in metas)
    assert len(set(metas)) == 4
    assert [meta.numel for meta in metas] == [1, 1, 0, 0]
    assert DenseTensorMeta("int8", (-1,), is_scalar=True).valid()


@pytest.mark.parametrize(
    "change",
    [
        {"dtype": "int32"},
        {"dims": (3, 2)},
        {"layout": "nhwc"},
        {"lod": [[0, 2]]},
        {"offset": 4},
        {"is_scalar": True},
        {"strides": (1, 2)},
    ],
)
def test_every_field_counts_for_equality(change):
    meta = DenseTensorMeta("float32", [2, 3])
    changed = meta.replace(**change)
    assert changed != meta
    assert pickle.loads(pickle.dumps(changed)) == changed == eval(repr(changed))


def test_strides_that_address_the_same_elements_are_equal():
    given = DenseTensorMeta("float32", (1, 2, 3), strides=(99, 3, 1))
    assert {given} == {DenseTensorMeta("float32", (1, 2, 3))}


def test_unknown_dims_leave_counts_unknown():
    meta = DenseTensorMeta("float32", (2, -1, -1, 4))
    assert (meta.numel, meta.strides) == (-1, (-1, -1, 4, 1))


def test_fields_are_fixed():
    with pytest.raises(PtenError, match=r"replace\(dims=") as caught:
        DenseTensorMeta().dims = (1,)
    assert isinstance(caught.value, AttributeError)


def test_inferred_metadata_is_contiguous_and_keeps_the_lod_with_the_rows():
    meta = DenseTensorMeta("float32", (2, 3), "NHWC", [[0, 2]], 8, strides=(1, 2))
    assert meta.with_shape((2, 5)) == DenseTensorMeta("float32", (2, 5), "NHWC", [[0, 2]])
    assert meta.with_shape((6,)).lod == ()
    assert meta.with_dtype("bool") == DenseTensorMeta("bool", (2, 3), "NHWC", [[0, 2]])


@pytest.mark.parametrize(
    "fields",
    [{"dims": (2.5,)}, {"dims": 3}, {"layout": "NWHC"}, {"dim": 1}, {"dtype": np.dtype(object)}],
)
def test_nonsense_is_our_error(fields):
    with pytest.raises(PtenError):
        DenseTensorMeta().replace(**fields)
