import operator

import numpy as np
import pytest

from pten_repl.ir import services
from pten_repl.tensors.dense_tensor import tensor

ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and_ or_ xor"


@pytest.fixture(autouse=True)
def echo(monkeypatch):
    monkeypatch.setattr(services, "tensor_operator", lambda name, *args: (name, *map(id, args)))


@pytest.mark.parametrize("name", ARITHMETIC.split())
@pytest.mark.parametrize("other", [2, np.ones(2), [1, 2]], ids=["number", "array", "list"])
def test_operands_arrive_in_mathematical_order(name, other):
    ours, apply = tensor([1, 2]), getattr(operator, name)
    assert apply(ours, other) == (name, id(ours), id(other))
    assert apply(other, ours) == (name, id(other), id(ours))


def test_numpy_yields_comparisons_and_scalars_to_the_tensor():
    ours, array, scalar = tensor([1, 2]), np.ones(2), np.float32(2)
    assert (array < ours) == ("gt", id(ours), id(array))
    assert (array == ours) == ("eq", id(ours), id(array))
    assert (scalar - ours) == ("sub", id(scalar), id(ours))
    assert [result[0] for result in (-ours, abs(ours), ~ours)] == ["neg", "abs", "invert"]


def test_other_objects_are_not_operands():
    ours = tensor([1, 2])
    assert ours not in (None, "x")
    assert {ours: 1}[ours] == 1
    with pytest.raises(TypeError):
        ours + None
