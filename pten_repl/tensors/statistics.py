"""Statistics of every logical element of a tensor, and of none of its padding."""

from dataclasses import dataclass
from typing import Any

from pten_kernels.statistics import summarize
from pten_kernels.statistics_cuda import summarize_on_device

from pten_repl.ir.services import Displayable
from pten_repl.tensors.backends import NUMPY
from pten_repl.tensors.dense_tensor import as_tensor
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.meta import Dims


@dataclass(frozen=True)
class Stats(Displayable):
    """`min`, `max`, `mean` and `std` cover the finite values, and are NaN if there are none.

    `std` divides by the count, as NumPy's does. For complex numbers, all are of the magnitudes.
    """

    dtype: DType
    shape: Dims
    count: int
    min: float
    max: float
    mean: float
    std: float
    nan_count: int
    inf_count: int
    neg_inf_count: int
    pos_inf_count: int
    zero_count: int
    initialized: bool

    @property
    def finite_count(self) -> int:
        return self.count - self.nan_count - self.inf_count


def stats(thing: Any) -> Stats:
    """The range, mean, spread, and counts of NaNs, infinities and zeros of a tensor or array."""
    data = as_tensor(thing)
    # The order of the elements does not matter, so only padding makes a reorder necessary.
    array = data.physical() if data.physical().size == data.numel else data.array
    on_host = data.backend is NUMPY
    summary = summarize(array) if on_host else summarize_on_device(data.backend.xp, array)
    return Stats(
        dtype=data.dtype,
        shape=data.shape,
        count=data.numel,
        inf_count=summary.neg_inf_count + summary.pos_inf_count,
        initialized=data.initialized,
        **summary._asdict(),
    )
