"""Python's operators give the same on data and, through a program, on descriptions."""

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.desc_tensor import DescTensor, VarDesc

X = np.random.default_rng(0).standard_normal((3, 4, 5), np.float32)
N = np.arange(-6, 6, dtype=np.int32).reshape(3, 4)


def both_ways(function, array):
    described = function(DescTensor(VarDesc("x", (-1, *array.shape[1:]), array.dtype)))
    described.program.verify()
    return function(tensor(array)).numpy(), run(described.program, [array])[-1].numpy()


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (2 - x) * x / 3 + 1,
        lambda x: 1 / x + x**2 + 2**x,
        lambda x: -abs(x) // 0.3 + x % 0.7,
        lambda x: x @ x.transpose(0, 2, 1),
        lambda x: (x > 0) & ~(x >= 1) | (x == x) ^ (x != 0),
        lambda x: X[0] + x * X[0, 0],
        lambda x: x.reshape(-1, 10).T,
        lambda x: x[1],
        lambda x: x[-1, 1:3, ::-2],
        lambda x: x[..., None, -2],
        lambda x: x[None, :2, [3, -1]],
        lambda x: x[np.array([[0, 2], [1, 1]])],
        lambda x: x[x > 0],
        lambda x: x[:, 5:],
    ],
)
def test_floats_agree_with_numpy(function):
    for got in both_ways(function, X):
        np.testing.assert_allclose(got, function(X), rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (lambda n: n * 2 + 1, "int32"),
        (lambda n: n // -4 + n % -4 - n**2, "int32"),
        (lambda n: n / 4, "float32"),
        (lambda n: n * 0.5, "float32"),
        (lambda n: n + np.ones(4, "int64"), "int64"),
        (lambda n: n + np.ones(4, "float16"), "float16"),
        (lambda n: n.astype("float32") * np.array(2.0), "float32"),
        (lambda n: (n > 0) + 1, "int64"),
        (lambda n: n < 0.5, "bool"),
        (lambda n: n * 1j, "complex64"),
    ],
)
def test_dtypes_follow_paddle(function, dtype):
    for got in both_ways(function, N):
        np.testing.assert_array_equal(got, function(N).astype(dtype), strict=True)


def test_a_large_integer_stays_exact():
    for got in both_ways(lambda n: -(n + (2**60 + 1)), np.zeros(1, np.int64)):
        assert got.tolist() == [-(2**60) - 1]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda n: n + 2**40, "does not fit int32"),
        (lambda n: n + np.ones(3), "do not broadcast"),
        (lambda n: n[0, 0, 0], "too many indices"),
        (lambda n: n[:, 4], "index 4 is out of range"),
        (lambda n: n[[0], [1]], "only beside slices"),
    ],
)
def test_a_failure_appends_nothing(function, message):
    n = DescTensor(VarDesc("n", N.shape, N.dtype)) + 1
    before = n.program.text()
    with pytest.raises(PtenError, match=message):
        function(n)
    assert n.program.text() == before
