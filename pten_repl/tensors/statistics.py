"""Statistics of every logical element of a tensor, and of none of its padding."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pten_kernels.reorder import pieces
from pten_kernels.statistics import summarize
from pten_kernels.statistics_cuda import summarize_on_device
from pten_kernels.statistics_slabs import memory_order, slabs

from pten_repl.ir import progress
from pten_repl.ir.services import Displayable
from pten_repl.tensors.backends import NUMPY, Array
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.meta import Dims

_QUICKLY_READ = 1 << 22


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


class Sweep:
    """Views that cover a tensor's logical elements in memory order. Reading them is reported."""

    def __init__(self, tensor: DenseTensor) -> None:
        self._tensor, self._done = tensor, 0

    def __iter__(self) -> Iterator[Array]:
        tensor, self._done = self._tensor, 0
        views = [tensor.physical()] if tensor.numel else []
        if (format := tensor.storage_format) and tensor.physical().size > tensor.numel:
            views = [view for _, view in pieces(tensor.physical(), format.blocking, format.dims)]
        # A GPU is quickest with all there is in one launch.
        limit = _QUICKLY_READ if tensor.backend is NUMPY else tensor.numel
        for view in views:
            for slab in slabs(view.transpose(memory_order(view)), limit):
                yield slab
                self._done += slab.size

    def reported(self) -> contextlib.AbstractContextManager[None]:
        return reported(self._tensor, lambda: f"{self._done / self._tensor.numel:.0%} read")


def reported(
    tensor: DenseTensor, describe: Callable[[], str]
) -> contextlib.AbstractContextManager[None]:
    """Report progress, unless the tensor is too small to be worth a watcher."""
    is_small = tensor.numel <= _QUICKLY_READ
    return contextlib.nullcontext() if is_small else progress.reporting(describe)


def stats(thing: Any) -> Stats:
    """The range, mean, spread, and counts of NaNs, infinities and zeros of a tensor or array."""
    data = as_tensor(thing)
    sweep, backend = Sweep(data), data.backend
    with sweep.reported():
        summary = summarize(sweep) if backend is NUMPY else summarize_on_device(backend.xp, sweep)
    return Stats(
        dtype=data.dtype,
        shape=data.shape,
        count=data.numel,
        inf_count=summary.neg_inf_count + summary.pos_inf_count,
        initialized=data.initialized,
        **summary._asdict(),
    )
