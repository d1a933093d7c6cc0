import numpy as np
import pytest

import pten_repl.views.tensors.registered  # noqa: F401
from pten_repl.tensors.dense_tensor import DenseTensor, tensor
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc
from pten_repl.tensors.meta import DenseTensorMeta
from pten_repl.views.describing import describe
from pten_repl.views.rendering import bundle
from pten_repl.views.tensors.metadata import meta


def plain(thing):
    return " ".join(bundle(describe(thing))["text/plain"].split())


def test_the_report_gives_the_address_and_its_arithmetic():
    stored = tensor(np.arange(680, dtype=np.float32).reshape(2, 17, 5, 4)).to_format("nChw8c")
    report = meta(stored, (1, 16, -3, 3))
    assert (report.address.byte, report.allocation_bytes) == (3552, 3840)
    assert (report.meta, report.physical_dims) == (stored.meta, (2, 3, 5, 4, 8))
    for part in ("c // 8 2 160 320", "c % 8 0 1 0", "888 × 4 = 3,552, which holds 671"):
        assert part in plain(report)
    assert "3,552 [1,16,2,3] pad pad" in plain(report)


def test_views_of_the_same_memory_are_listed_by_name():
    base = np.zeros((6, 8), np.float32)
    view, nameless = tensor(base[1:, ::2]), tensor(base[5])
    names = {"base": base, "view": view, "copy": base.copy(), "words": np.array(["a"]), "_": base}
    report = meta(view, names=names)
    assert [(name, other.offset) for name, other, _ in report.shared_with] == [
        ("base", 0),
        ("", nameless.meta.offset),
    ]
    assert report.name == "view"
    assert "32 0,0 · 0,1 · 0,2 · 0,3 ·" in plain(report)


def test_the_lod_is_a_tree_over_the_rows():
    words = DenseTensor.from_nested([[[1, 2], []], [[3]]], levels=2)
    assert "├─ 0 rows 0:2 │ ├─ 0 rows 0:2 1, 2 │ └─ 1 empty └─ 1 rows 2:3" in plain(meta(words))


def test_a_tensor_without_data_has_fields_and_addresses():
    desc = VarDesc("<b>[x]\x1b", [-1, 3], lod_level=1)
    report = meta(DescTensor(desc))
    assert (report.dims, report.valid, report.declared["lod_level"]) == ((-1, 3), False, 1)
    assert plain(report).startswith("<b>[x]\\x1b float32[?, 3]")
    assert "<b>" not in bundle(describe(report))["text/html"]
    desc.shape = [2, 3]
    assert "4 × 4 = 16" in plain(meta(desc, (1, 1)))
    assert "dtype is undefined" in plain(DenseTensorMeta())


AWKWARD = {
    "scalar": lambda: tensor(1.5),
    "empty": lambda: tensor(np.zeros((0, 3)), [[0, 0]]),
    "huge broadcast": lambda: tensor(np.broadcast_to(np.float32(1), (10**6, 10**6))),
    "column": lambda: tensor(np.zeros((1000, 1001))[::-1, 7]),
    "windows": lambda: tensor(
        np.lib.stride_tricks.sliding_window_view(np.zeros(10**5)[::2], 10**4)
    ),
    "rank 30": lambda: tensor(np.zeros((1, 2, 1) * 10)),
    "wide LoD": lambda: tensor(np.zeros(10**4), [range(0, 10**4 + 1, 100), range(10**4 + 1)]),
    "deep LoD": lambda: tensor([1, 2], [[0, 1, 2]] * 200),
    "uninitialised": lambda: DenseTensor.uninitialized((3, 20), "int8").to_format("FRACTAL_NZ"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_any_tensor_gets_a_small_report(name):
    subject = AWKWARD[name]()
    shown = bundle(describe(meta(subject, (-1,) * subject.ndim if subject.numel else None)))
    assert str(subject.dtype) in shown["text/plain"]
    assert sum(map(len, shown.values())) < 100_000
