"""What the ops on images and volumes share: where the channels are, and how windows slide."""

from collections.abc import Callable, Sequence
from typing import Any

from pten_kernels.arrays import Array, ArrayModule
from pten_kernels.windows import Window

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import channels_last
from pten_repl.dialects.pd_op.shapes import Meta, like, require, require_rank
from pten_repl.tensors.meta import Dims


def image_dims(x: Tensor, data_format: str, *ranks: int) -> tuple[int, int, Dims]:
    """The batch size, the channels, and the spatial dims, whose number is one of `ranks`."""
    require_rank(x, *(rank + 2 for rank in ranks))
    if channels_last(data_format):
        return x.shape[0], x.shape[-1], x.shape[1:-1]
    return x.shape[0], x.shape[1], x.shape[2:]


def image_meta(x: Tensor, data_format: str, batch: int, channels: int, dims: Sequence[int]) -> Meta:
    return like(
        x, (batch, *dims, channels) if channels_last(data_format) else (batch, channels, *dims)
    )


def on_channels_first(kernel: Callable[..., Array]) -> Callable[..., Array]:
    """Give a kernel for [N, C, ...] arrays a `data_format` attribute."""

    def run(xp: ArrayModule, x: Array, *operands: Any, data_format: str, **attrs: Any) -> Array:
        if not channels_last(data_format):
            return kernel(xp, x, *operands, **attrs)
        return xp.moveaxis(kernel(xp, xp.moveaxis(x, -1, 1), *operands, **attrs), 1, -1)

    return run


def window_of(
    dims: Sequence[int],
    sizes: Sequence[int],
    strides: Sequence[int],
    paddings: Sequence[int],
    padding_algorithm: str = "EXPLICIT",
    dilations: Sequence[int] | None = None,
) -> Window:
    rank = len(dims)
    if dilations is None or padding_algorithm == "SAME":
        dilations = (1,) * rank
    for name, numbers in (("window", sizes), ("strides", strides), ("dilations", dilations)):
        if len(numbers) != rank or min(numbers) < 1:
            raise ValueError(f"the {name} must be {rank} positive numbers, not {list(numbers)}")
    if padding_algorithm == "SAME":
        axes = zip(dims, sizes, strides, strict=True)
        needed = [max(0, (dim - 1) // stride * stride + size - dim) for dim, size, stride in axes]
        pads = [(total // 2, total - total // 2) for total in needed]
    elif padding_algorithm == "VALID":
        pads = [(0, 0)] * rank
    else:
        fits = len(paddings) in (rank, 2 * rank) and min(paddings) >= 0
        require(fits, f"the paddings must be {rank} or {2 * rank} sizes, not {list(paddings)}")
        step = len(paddings) // rank
        pads = list(zip(paddings[::step], paddings[step - 1 :: step], strict=True))
    return Window(tuple(sizes), tuple(strides), tuple(pads), tuple(dilations))
