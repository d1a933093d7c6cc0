"""Slices side by side as heat maps, under a histogram and a colour scale."""

import math
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pten_repl.tensors.statistics import Stats
from pten_repl.views.tensors.colours import MARKS, PALETTE, Scale, hex_colour
from pten_repl.views.tensors.drawing import CHAR, WIDTH, Drawing, png
from pten_repl.views.tensors.numbers import digits_between, rounded
from pten_repl.views.tensors.slices import Slices
from pten_repl.views.tensors.summary import bar_heights, spike_share

BINS = 64

_GAP, _LABEL = 12, 16
_CHART_WIDTH, _CHART_HEIGHT = 448, 44
_PANELS_HEIGHT = 420
_MAX_RINGS = 48


class HeatMap(NamedTuple):
    slices: Slices
    found: Stats
    counts: Sequence[int]
    scale: Scale

    def scale_ends(self) -> tuple[str, str]:
        low, high, _, _ = self.scale
        digits = digits_between(low, high)
        return (
            ("≤ " if low > self.found.min else "") + rounded(low, digits),
            ("≥ " if high < self.found.max else "") + rounded(high, digits),
        )

    def svg(self) -> str:
        drawing = Drawing()
        if self.counts:
            self._draw_legend(drawing)
        top = round(drawing.height) + _GAP if self.counts else 0
        planes, panels = self.slices.planes, self.slices.panels
        indices = [planes.index_at(panel.position) for panel in panels]
        labels = [planes.label(index) for index in indices]
        if len(panels) > 12:
            labels = [",".join(map(str, index)) for index in indices]
            drawing.text(0, top + 10, planes.label(string.ascii_lowercase[8:] * 4))
            top += _LABEL
        boxes = arrange(labels, panels[0].cells.shape, top)
        codes = np.stack([self.scale.codes(panel.cells) for panel in panels])
        for label, box, panel_codes in zip(labels, boxes, codes, strict=True):
            if label:
                drawing.text(box.x, box.y - 5, label)
            drawing.bitmap(*box, _indexed_png(panel_codes))
        ring_marks(drawing, codes, boxes)
        if self.slices.is_partial:
            box = Box(0, round(drawing.height) + _GAP + _LABEL, WIDTH - 20, 12)
            strip = self.scale.codes(self.slices.overview[None])
            drawing.text(0, box.y - 5, f"the most extreme values of all {planes.total:,} slices")
            drawing.bitmap(*box, _indexed_png(strip))
            ring_marks(drawing, strip[None], [box])
        if caption := self.slices.caption():
            drawing.text(0, drawing.height + 16, caption)
        return drawing.svg()

    def _draw_legend(self, drawing: Drawing) -> None:
        """The histogram, standing on the colour scale."""
        step, heights = _CHART_WIDTH / len(self.counts), bar_heights(self.counts)
        for position, share in enumerate(heights):
            if share:  # A lone value among millions still gets a bar that can be seen.
                height = max(share * _CHART_HEIGHT, 1.5)
                drawing.box(position * step, _CHART_HEIGHT - height, step - 1, height, opacity=0.8)
        if label := spike_share(self.counts):
            position = self.counts.index(max(self.counts))
            if position * 2 < len(self.counts):
                drawing.text((position + 1) * step + 3, 8, label)
            else:
                drawing.text(position * step - 4, 8, label, "end")
        low, high, first, last = self.scale
        ramp = np.arange(first, last + 1, dtype=np.uint8)[None]
        drawing.bitmap(0, _CHART_HEIGHT + 3, _CHART_WIDTH - 1, 9, _indexed_png(ramp))
        y, (left, right) = _CHART_HEIGHT + 26, self.scale_ends()
        drawing.text(0, y, left)
        drawing.text(_CHART_WIDTH, y, right, "end")
        zero = _CHART_WIDTH / (1 - high / low) if low < 0 < high else 0
        if (len(left) + 2) * CHAR < zero < _CHART_WIDTH - (len(right) + 2) * CHAR:
            drawing.text(zero, y, "0", "middle")


def scale_for_bulk(slices: Slices, found: Stats) -> Scale:
    """A scale over all the values, or over the bulk of them if a few would wash out the rest."""
    low, high = found.min, found.max
    cells = np.stack([panel.cells for panel in slices.panels])
    sizes = np.abs(cells[np.isfinite(cells)])
    limit = 2 * float(np.quantile(sizes, 0.99, method="lower")) if sizes.size else 0
    if 0 < limit * 4 < max(-low, high):
        limit = type(low)(limit)
        low, high = max(low, -limit), min(high, limit)
    return Scale.covering(low, high)


def _indexed_png(codes: NDArray[np.uint8]) -> bytes:
    # The whole palette would be most of a small bitmap.
    used, indices = np.unique(codes, return_inverse=True)
    return png(indices.reshape(codes.shape).astype(np.uint8), PALETTE[used])


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def arrange(
    labels: Sequence[str], shape: Sequence[int], top: float, room: int = _PANELS_HEIGHT
) -> list[Box]:
    """A box for each labelled panel, with cells as large as fit the width and the `room` below."""
    rows, columns = shape[:2]
    above = _LABEL if any(labels) else 0
    for cell in range(20, 0, -1):
        width, height = columns * max(cell, 24 // columns), rows * max(cell, 24 // rows)
        pitch = max(width, math.ceil(max(map(len, labels)) * CHAR)) + _GAP
        abreast = max((WIDTH + _GAP) // pitch, 1)
        tall = math.ceil(len(labels) / abreast) * (height + above + _GAP // 2)
        if width <= WIDTH and tall <= room:
            break
    places = (divmod(position, abreast) for position in range(len(labels)))
    return [
        Box(column * pitch, top + above + row * (height + above + _GAP // 2), width, height)
        for row, column in places
    ]


def ring_marks(drawing: Drawing, codes: NDArray[np.uint8], boxes: Sequence[Box]) -> None:
    """Circle the cells that are not finite, if they are small and few enough to be missed."""
    _, rows, columns = codes.shape
    width, height = boxes[0].width / columns, boxes[0].height / rows
    for mark in MARKS if min(width, height) < 10 else ():
        cells = np.argwhere(codes == mark.code)
        for panel, row, column in cells.tolist() if len(cells) <= _MAX_RINGS else ():
            x, y = boxes[panel].x + (column + 0.5) * width, boxes[panel].y + (row + 0.5) * height
            drawing.ring(x, y, 8, stroke="#fff", stroke_width=4)
            drawing.ring(x, y, 8, stroke=hex_colour(PALETTE[mark.code]), stroke_width=2)
