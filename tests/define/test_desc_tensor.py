import numpy as np
import pytest

import pten_repl as pten
from pten_repl import DescTensor, VarDesc, pd_op


def test_it_is_a_live_view_with_no_data():
    desc = VarDesc("x", [None, 3], "float32")
    x = DescTensor(desc)
    assert (x.name, x.shape, x.dims, x.dtype, x.initialized) == (
        "x",
        (-1, 3),
        (-1, 3),
        "float32",
        True,
    )
    desc.name, desc.shape, desc.dtype = "y", [4, 5], "int64"
    assert (x.name, x.shape, x.meta.dims, x.dtype) == ("y", (4, 5), (4, 5), "int64")
    assert not DescTensor().initialized
    for ask in (np.asarray, float, DescTensor.numpy, lambda t: t.array, pten.stats, np.from_dlpack):
        with pytest.raises(pten.PtenError, match="no data"):
            ask(x)


def test_the_same_function_computes_or_appends(backend):
    def layer(x, w):
        return pd_op.softmax(pd_op.relu(x @ w + 1.0).reshape(-1, 2), axis=-1)

    rng = np.random.default_rng(0)
    data = {
        "x": rng.standard_normal((5, 3), "float32"),
        "w": rng.standard_normal((3, 4), "float32"),
    }
    hidden = np.exp(np.maximum(data["x"] @ data["w"] + 1, 0).reshape(-1, 2))
    expected = hidden / hidden.sum(-1, keepdims=True)
    eager = layer(*(pten.tensor(array).to_backend(backend) for array in data.values()))
    static = layer(DescTensor(VarDesc("x", [-1, 3])), DescTensor(VarDesc("w", [3, 4])))
    assert static.shape == (-1, 2)
    static.program.verify()
    for got in (eager, pten.run(static.program, data, backend)[0]):
        np.testing.assert_allclose(got.numpy(), expected, rtol=1e-5)


def test_separate_expressions_stay_apart_until_an_op_joins_them():
    a, b = (pd_op.relu(DescTensor(VarDesc(name, [2]))) for name in "ab")
    assert a.program.module is not b.program.module
    (total,) = pten.run((a + b).program, {"a": [1, -1], "b": [2, 2]})
    assert total.numpy().tolist() == [3, 2]


def test_a_changed_description_is_used_by_later_ops_only():
    desc = VarDesc("x", [2])
    before = pd_op.relu(DescTensor(desc))
    desc.shape = [7]
    assert (before.shape, pd_op.relu(DescTensor(desc)).shape) == ((2,), (7,))
    before.program.verify()


def test_a_failing_call_appends_nothing():
    x = pd_op.relu(DescTensor(VarDesc("x", [2, 3])))
    before = x.program.text()
    with pytest.raises(pten.PtenError, match=r"test_desc_tensor\.py:\d+"):
        pd_op.reshape(x, [5])
    assert x.program.text() == before


def test_a_values_description_reads_and_writes_the_ir():
    program = pten.parse('%v = "a.make"() {persistable = [true]} : () -> tensor<?x2xf16>')
    value = DescTensor(program.body.first.result)
    assert (value.name, value.shape, value.desc.persistable) == ("v", (-1, 2), True)
    value.desc.shape = [3, 2]
    assert "tensor<3x2xf16>" in program.text()


def test_a_renamed_description_is_fed_by_its_new_name():
    x = DescTensor(VarDesc("x", [2]))
    pd_op.relu(x)
    x.desc.name = "y"
    assert pten.run((-x).program, {"y": [1, 2]})[0].tolist() == [-1, -2]
