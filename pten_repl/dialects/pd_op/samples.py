"""Example calls of an op. Each is compared with Paddle by the tests."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pten_repl.tensors.dense_tensor import tensor
from pten_repl.tensors.lod import LoDLike


class Drawn(NamedTuple):
    """A tensor that is made when a sample is used, so that defining an op costs nothing."""

    draw: Callable[[Any], Any]
    dtype: str
    lod: LoDLike | None = None


def normal(*shape: int, dtype: str = "float32", lod: LoDLike | None = None) -> Drawn:
    return Drawn(lambda rng: 2 * rng.standard_normal(shape), dtype, lod)


def between(low: float, high: float, *shape: int) -> Drawn:
    return Drawn(lambda rng: rng.uniform(low, high, shape), "float32")


def ints(low: int, high: int, *shape: int, dtype: str = "int64") -> Drawn:
    return Drawn(lambda rng: rng.randint(low, high, shape), dtype)


def bools(*shape: int) -> Drawn:
    return ints(0, 2, *shape, dtype="bool")


def rectangles(*shape: int) -> Drawn:
    return Drawn(lambda rng: rng.uniform([0, 0, 4, 4], [3, 3, 8, 8], (*shape, 4)), "float32")


def given(values: Any, dtype: str = "int64") -> Drawn:
    return Drawn(lambda rng: values, dtype)


class Sample(NamedTuple):
    """Among the operands a tuple is the shape of a random float32 tensor."""

    operands: tuple[Any, ...]
    attrs: dict[str, Any]

    def arguments(self, floats: str = "float32") -> list[Any]:
        """The operands with their tensors drawn, and with `floats` for "float32" (not "single")."""
        rng = np.random.RandomState(0)  # Its stream is the same in every NumPy.
        return [_made(operand, rng, floats) for operand in self.operands]


def case(*operands: Any, **attrs: Any) -> Sample:
    return Sample(operands, attrs)


def _made(operand: Any, rng: Any, floats: str) -> Any:
    if isinstance(operand, list):
        return [_made(member, rng, floats) for member in operand]
    if type(operand) is tuple:
        operand = normal(*operand)
    if not isinstance(operand, Drawn):
        return operand
    array = np.asarray(operand.draw(rng)).astype(operand.dtype)
    return tensor(array.astype(floats) if operand.dtype == "float32" else array, operand.lod)
