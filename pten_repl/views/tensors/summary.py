"""A tensor in one line."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pten_kernels.statistics_sketch import histogram
from rich.console import Group, RenderableType
from rich.text import Text

from pten_repl.ir.diagnostics import counted
from pten_repl.tensors.backends import Place
from pten_repl.tensors.base import TensorBase
from pten_repl.tensors.dense_tensor import DenseTensor, as_tensor
from pten_repl.tensors.dtypes import is_complex, is_integer
from pten_repl.tensors.meta import DataLayout, DenseTensorMeta
from pten_repl.tensors.statistics import Stats, Sweep, stats
from pten_repl.views.parts import fields
from pten_repl.views.tensors.colours import MARKS, PALETTE, Mark, Scale, cell_style
from pten_repl.views.tensors.numbers import bracketed, digits_between, rounded, spelt
from pten_repl.views.tensors.slices import Planes
from pten_repl.views.tensors.values import ValueGrids
from pten_repl.views.theme import GREY

_INLINE_VALUES = 12
_COMPACT_VALUES = 64
_BARS = " ▁▂▃▄▅▆▇█"


def summary_line(thing: Any) -> Text:
    """Its type, then its values if they are few or its statistics if not, then any NaNs."""
    if isinstance(thing, TensorBase) and not isinstance(thing, DenseTensor):
        return Text.assemble(type_text(thing.meta), ("  no data", GREY))
    tensor = as_tensor(thing)
    return Text("  ").join([heading(tensor), _contents(tensor)])


def compact(thing: Any) -> RenderableType:
    """For a list of results: one line, and below it the values if they are few but did not fit."""
    if not isinstance(thing, TensorBase) or isinstance(thing, DenseTensor):
        tensor = as_tensor(thing)
        if tensor.initialized and 0 < tensor.numel <= _COMPACT_VALUES and not _inline(tensor):
            return with_values(tensor)
    return summary_line(thing)


def with_values(tensor: DenseTensor, scale: Scale | None = None) -> RenderableType:
    found = stats(tensor)
    grids = ValueGrids(Planes.of(tensor), scale or Scale.covering(found.min, found.max))
    return Group(Text("  ").join([heading(tensor), figures(found)]), grids)


def type_text(meta: DenseTensorMeta | DenseTensor | Stats) -> Text:
    dims = bracketed("?" if dim == -1 else dim for dim in meta.shape)
    return Text(f"{'undefined' if meta.dtype is None else meta.dtype}{dims}", "bold")


def heading(tensor: DenseTensor) -> Text:
    """Its type, and whatever is unusual about how it is kept."""
    notes = [] if tensor.layout is DataLayout.NCHW else [str(tensor.layout)]
    notes += [] if tensor.is_plain else [f"stored as {tensor.format}"]
    notes += [counted(len(tensor.lod[0]) - 1, "sequence")] if tensor.lod else []
    notes += ["on the GPU"] if tensor.place is Place.GPU else []
    return Text.assemble(type_text(tensor), (f" {', '.join(notes)}" if notes else "", GREY))


def _contents(tensor: DenseTensor) -> Text:
    if not tensor.initialized or not tensor.numel:
        return Text("empty" if tensor.initialized else "uninitialised", f"italic {GREY}")
    if values := _inline(tensor):
        return values
    found = stats(tensor)
    return figures(found, value_counts(tensor, found.min, found.max, 8))


def _inline(tensor: DenseTensor) -> Text | None:
    """The values as nested lists, if they fit on a line."""
    if tensor.numel > _INLINE_VALUES:
        return None
    array = tensor.numpy()
    values = Text(_nested(np.reshape(spelt(array), array.shape).tolist()))
    for mark in MARKS:
        values.highlight_words([mark.name], cell_style(PALETTE[mark.code]))
    return values if len(values) <= 64 or tensor.numel == 1 else None


def _nested(cells: Any) -> str:
    return cells if isinstance(cells, str) else bracketed(map(_nested, cells))


def value_counts(tensor: DenseTensor, low: float, high: float, bins: int) -> list[int]:
    sweep = Sweep(tensor)
    with sweep.reported():
        return histogram(tensor.backend.xp, sweep, low, high, bins) if low < high else []


def _ceiling(counts: Sequence[int]) -> float:
    """One towering bar, as ReLU's zeros make, is cut short so that the rest show."""
    *_, second, tallest = 0, *sorted(counts)
    return 1.5 * second if sum(map(bool, counts)) > 16 and tallest > 3 * second else tallest or 1


def bar_heights(counts: Sequence[int]) -> list[float]:
    ceiling = _ceiling(counts)
    return [min(count / ceiling, 1) for count in counts]


def spike_share(counts: Sequence[int]) -> str:
    """The share of the values in the bar that was cut short, if one was."""
    return _percent(max(counts), sum(counts)) if _ceiling(counts) < max(counts) else ""


def sparkline(counts: Sequence[int], colour: str = "#d9833b") -> Text:
    bars = (_BARS[math.ceil(height * 8)] for height in bar_heights(counts))
    return Text("".join(bars), colour)


def mark_counts(found: Stats) -> list[tuple[Mark, int]]:
    counts = found.nan_count, found.pos_inf_count, found.neg_inf_count
    return [(mark, count) for mark, count in zip(MARKS, counts, strict=True) if count]


def badge(mark: Mark, count: int) -> Text:
    return Text(f" {count:,} {mark.name} ", cell_style(PALETTE[mark.code]))


def figures(found: Stats, counts: Sequence[int] = ()) -> Text:
    """The range, with a sparkline of any `counts` inside it, the mean, the spread and the NaNs."""
    parts = [Text("|z|", GREY)] if is_complex(found.dtype) else []
    digits = digits_between(found.min, found.max)
    low, high = rounded(found.min, digits), rounded(found.max, digits)
    if found.dtype.kind == "b":
        parts.append(_figure("true", f"{found.count - found.zero_count:,} of {found.count:,}"))
    elif found.min == found.max:
        parts.append(_figure("all" if found.finite_count == found.count else "finite ones", low))
    elif found.finite_count:
        between = sparkline(counts) if counts else Text("to", GREY)
        parts.append(Text(" ").join([Text(low), between, Text(high)]))
        parts += [_figure("mean", rounded(found.mean, digits)), _figure("std", rounded(found.std))]
        if found.zero_count * 20 > found.count and not is_integer(found.dtype):
            parts.append(_figure("zeros", _percent(found.zero_count, found.count)))
    return Text("  ").join(parts + [badge(mark, count) for mark, count in mark_counts(found)])


def _figure(name: str, value: str) -> Text:
    return Text.assemble((f"{name} ", GREY), value)


def _percent(count: int, total: int) -> str:
    return f"{min(count / total, 0.999):.1%}"


def describe_stats(found: Stats) -> RenderableType:
    if not found.initialized:
        return Text.assemble(type_text(found), ("  uninitialised", f"italic {GREY}"))
    rows: list[tuple[str, object]] = [("count", found.count)]
    digits = max(digits_between(found.min, found.max), 7)
    for name in ("min", "max", "mean", "std") if found.finite_count else ():
        label = f"{name} |z|" if is_complex(found.dtype) else name
        rows.append((label, rounded(getattr(found, name), digits)))
    rows.append(("zeros", found.zero_count))
    rows.append(("not finite", Text(" ").join(badge(*each) for each in mark_counts(found)) or 0))
    return Group(type_text(found), fields(rows))
