"""A tensor of any rank as two-dimensional slices, few and coarse enough to draw."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pten_kernels.statistics_sketch import SLAB, extremes
from pten_kernels.statistics_slabs import slabs

from pten_repl.tensors.backends import Array
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import Dims
from pten_repl.views.tensors.numbers import bracketed

_SMALLEST_IMAGE = 8
_OVERVIEW_CELLS = 350


class Planes(NamedTuple):
    """An array with the axes to draw moved last. There are always two, the first maybe of 1."""

    xp: Any
    array: Array
    pattern: tuple[int | None, ...]
    """For each of the tensor's axes, its place among the leading ones; None if it is drawn."""

    @staticmethod
    def of(tensor: DenseTensor, drawn: Sequence[int] | None = None) -> "Planes":
        drawn = drawn_axes(tensor) if drawn is None else drawn
        leading = [axis for axis in range(tensor.ndim) if axis not in drawn]
        array = tensor.array.transpose(*leading, *drawn) if tensor.ndim else tensor.array
        array = array[(slice(None),) * len(leading) + (None,) * (2 - len(drawn))]
        pattern = (leading.index(axis) if axis in leading else None for axis in range(tensor.ndim))
        return Planes(tensor.backend.xp, array, tuple(pattern))

    @property
    def leading(self) -> Dims:
        return tuple(self.array.shape[:-2])

    @property
    def total(self) -> int:
        return math.prod(self.leading)

    def peaks(self) -> Iterator[tuple[int, NDArray[np.float64]]]:
        """Each slice's NaN or value furthest from zero, in runs, each with its first position."""
        start = 0
        for slab in slabs(self.array, SLAB, whole_axes=2):
            run = extremes(self.xp, slab, (*(1 for _ in slab.shape[2:]), *slab.shape[-2:])).ravel()
            yield start, run
            start += len(run)

    def index_at(self, position: int) -> Dims:
        return tuple(map(int, np.unravel_index(position, self.leading)))

    def label(self, index: Sequence[object]) -> str:
        """How a user would take that slice, as in `[0, 2, :, :]`; nothing if it is the whole."""
        return bracketed(":" if at is None else index[at] for at in self.pattern) if index else ""


def channel_axis(tensor: DenseTensor) -> int | None:
    """The axis that holds the colours, if the tensor could be an image or a batch of them."""
    dims = tensor.shape
    if tensor.ndim not in (3, 4):
        return None
    first, last = tensor.ndim - 3, tensor.ndim - 1
    for axis in (last,) if tensor.layout.channels_last else (first, last):
        sides = [dims[side] for side in range(first, tensor.ndim) if side != axis]
        # Without a layout that says so, four planes are more often attention heads than RGBA.
        if dims[axis] in ((3, 4) if axis == last else (3,)) and min(sides) >= _SMALLEST_IMAGE:
            return axis
    return None


def drawn_axes(tensor: DenseTensor) -> list[int]:
    """The last two axes longer than 1, passing over channels that come last."""
    axes = [axis for axis, dim in enumerate(tensor.shape) if dim != 1]
    last = tensor.ndim - 1
    if len(axes) > 2 and axes[-1] == last:
        axes = axes[:-1] if tensor.layout.channels_last or channel_axis(tensor) == last else axes
    return axes[-2:] or list(range(tensor.ndim))[-2:]


class Panel(NamedTuple):
    position: int
    cells: NDArray[np.float64]


class Slices(NamedTuple):
    planes: Planes
    panels: list[Panel]
    block: tuple[int, int]
    """How many rows and columns of a slice each cell stands for."""
    overview: NDArray[np.float64]
    """The most extreme value of each run of slices, drawn or not."""

    @staticmethod
    def take(planes: Planes, cells: int, most: int = 64) -> "Slices":
        """At most `most` slices, with about `cells` cells between them."""
        rows, columns = planes.array.shape[-2:]
        count = min(planes.total, most, max(cells // (rows * columns) // 4 * 4, 12))
        block = block_for(rows, columns, cells // count, (200, 350))

        def panel(at: int) -> Panel:
            return Panel(at, extremes(planes.xp, planes.array[planes.index_at(at)], block))

        if count == planes.total:
            panels = list(map(panel, range(count)))
            return Slices(planes, panels, block, _peaks_of(panels))
        overview, chosen = _survey(planes, count)
        return Slices(planes, list(map(panel, chosen)), block, overview)

    def coarser(self, count: int, cells: int, limits: tuple[int, int]) -> "Slices":
        """At most `count` of the same slices, each of at most `cells` cells."""
        chosen = _most_telling([(0, _peaks_of(self.panels))], count)
        rows, columns = self.panels[0].cells.shape
        block = block_for(rows, columns, cells, limits)
        panels = [self.panels[at] for at in chosen]
        panels = [Panel(position, extremes(np, fine, block)) for position, fine in panels]
        combined = self.block[0] * block[0], self.block[1] * block[1]
        return Slices(self.planes, panels, combined, self.overview)

    @property
    def is_partial(self) -> bool:
        return len(self.panels) < self.planes.total

    def strip(self, width: int) -> NDArray[np.float64]:
        """The overview, as one row of at most `width` cells."""
        return extremes(np, self.overview, (math.ceil(len(self.overview) / width),))[None]

    def caption(self) -> str:
        notes = []
        if self.is_partial:
            spoilt = "" if np.isfinite(self.overview).all() else ", favouring those not finite"
            notes.append(f"{len(self.panels)} of {self.planes.total:,} slices{spoilt}")
        if self.block != (1, 1):
            rows, columns = map(min, self.block, self.planes.array.shape[-2:])
            size = f"{rows:,}×{columns:,}" if self.planes.array.shape[-2] > 1 else f"{columns:,}"
            notes.append(f"a cell is the most extreme of {size} values")
        return "; ".join(notes)


def _peaks_of(panels: Sequence[Panel]) -> NDArray[np.float64]:
    cells = np.stack([panel.cells.ravel() for panel in panels])
    return extremes(np, cells, (1, cells.shape[1])).ravel()


def _survey(planes: Planes, count: int) -> tuple[NDArray[np.float64], list[int]]:
    """The overview, and the `count` slices to draw, from one pass that keeps little."""
    group = math.ceil(planes.total / _OVERVIEW_CELLS)
    overview = np.zeros(math.ceil(planes.total / group))

    def runs() -> Iterator[tuple[int, NDArray[np.float64]]]:
        for start, run in planes.peaks():
            first, begun = divmod(start, group)
            # A group that the last run began goes on from the value it had reached.
            cells = extremes(np, np.append(overview[first].repeat(begun), run), (group,))
            overview[first : first + len(cells)] = cells
            yield start, run

    return overview, _most_telling(runs(), count)


def _most_telling(runs: Iterable[tuple[int, NDArray[np.float64]]], count: int) -> list[int]:
    """`count` positions in order. NaNs and each infinity claim them in turn, then the earliest."""
    claims: dict[Any, list[int]] = {np.isnan: [], np.isposinf: [], np.isneginf: []}
    for start, run in runs:
        for test, found in claims.items():
            found.extend((start + np.flatnonzero(test(run))[: count - len(found)]).tolist())
    in_turn = (at for turn in itertools.zip_longest(*claims.values()) for at in turn)
    ranked = dict.fromkeys([*(at for at in in_turn if at is not None), *range(count)])
    return sorted(list(ranked)[:count])


def block_for(rows: int, columns: int, cells: int, limits: tuple[int, int]) -> tuple[int, int]:
    """The block that brings a plane within `cells` and `limits`: square, unless it is thin."""
    side = max(math.ceil(math.sqrt(rows * columns / cells)), 1)
    side = max(side, math.ceil(rows / limits[0]), math.ceil(columns / limits[1]))
    # A thin plane keeps some breadth, and its long side pays for that.
    breadth = min(math.isqrt(cells) // 3 or 1, *limits)
    if rows < side * breadth and rows <= columns:
        tall = math.ceil(rows / breadth)
        return tall, math.ceil(columns / min(cells // math.ceil(rows / tall), limits[1]))
    if columns < side * breadth:
        return (
            block_for(columns, rows, cells, limits[::-1])[::-1] if columns < rows else (side, side)
        )
    return side, side
