"""What `show` draws for a tensor: its values if they are few, and pictures of them if not."""

from collections.abc import Callable, Iterator

from pten_kernels.statistics_sketch import first_matches
from rich.console import RenderableType
from rich.text import Text

from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import is_complex
from pten_repl.tensors.statistics import Stats, reported, stats
from pten_repl.views.parts import Gap, Picture, faint, stack
from pten_repl.views.tensors.colours import Scale
from pten_repl.views.tensors.heat_map import BINS, HeatMap, scale_for_bulk
from pten_repl.views.tensors.images import Images
from pten_repl.views.tensors.lod_tree import lod_tree
from pten_repl.views.tensors.mosaic import TerminalHeatMap, TerminalImages
from pten_repl.views.tensors.numbers import bracketed, rounded
from pten_repl.views.tensors.slices import Planes, Slices, channel_axis
from pten_repl.views.tensors.summary import (
    badge,
    figures,
    heading,
    mark_counts,
    summary_line,
    value_counts,
    with_values,
)
from pten_repl.views.tensors.values import MAX_VALUES

# With the images' pixels, these keep a view of pure noise under 200 kB.
_CELLS, _CELLS_BESIDE_IMAGES = 44_000, 20_000
_POSITIONS = 4


def describe_tensor(tensor: DenseTensor, scale: Scale | None = None) -> RenderableType:
    """`scale` fixes the colours, which otherwise span this tensor's values."""
    tree = stack(Gap(), lod_tree(tensor.lod, tensor)) if tensor.lod else None
    if not tensor.initialized or tensor.numel <= 1:
        return stack(summary_line(tensor), tree)
    if tensor.numel <= MAX_VALUES:
        return stack(with_values(tensor, scale), tree)
    title = heading(tensor).append("  ")
    found = stats(tensor)
    with reported(tensor, lambda: "drawing"):
        pictures = _pictures(tensor.to_plain() if tensor.is_blocked else tensor, found, scale)
    return stack(title + figures(found), *pictures, tree)


def _pictures(tensor: DenseTensor, found: Stats, scale: Scale | None) -> list[RenderableType]:
    channels = channel_axis(tensor) if found.min < found.max else None
    channels = None if is_complex(tensor.dtype) else channels
    slices = Slices.take(Planes.of(tensor), _CELLS if channels is None else _CELLS_BESIDE_IMAGES)
    scale = scale or scale_for_bulk(slices, found)
    heat_map = HeatMap(slices, found, value_counts(tensor, scale.low, scale.high, BINS), scale)
    parts: list[RenderableType] = []
    if channels is not None:
        images = Images.of(tensor, channels, found)
        parts.append(svg_picture(images.svg, "the tensor as images", TerminalImages(images)))
    in_terminal = TerminalHeatMap(heat_map, 1600 if channels is None else 600)
    parts.append(svg_picture(heat_map.svg, "a histogram and heat maps", in_terminal))
    return [*parts, *_positions(tensor, found, scale)]


def svg_picture(draw: Callable[[], str], alt: str, terminal: RenderableType) -> Picture:
    return Picture(lambda: draw().encode(), "image/svg+xml", alt, terminal)


def _positions(tensor: DenseTensor, found: Stats, scale: Scale) -> Iterator[Text]:
    """Where the NaNs and infinities are, and any extreme that is off the scale."""
    sought = [(badge(mark, count), mark.value, count) for mark, count in mark_counts(found)]
    for name, value in ("min", found.min), ("max", found.max):
        if value < scale.low or value > scale.high:
            sought.append((Text.assemble(faint(f"{name} "), rounded(value)), value, 1))
    for label, value, count in sought:
        first = first_matches(tensor.backend.xp, tensor.array, value, min(count, _POSITIONS))
        rest = faint(f" and {count - len(first):,} more" if count > len(first) else "")
        yield Text.assemble(label, faint(" at "), " ".join(map(bracketed, first)), rest)
