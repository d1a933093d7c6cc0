"""Heat maps and images for a terminal: two cells to a character, or shades without colour."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pten_kernels.statistics_sketch import means
from rich.console import Console, ConsoleOptions, RenderResult
from rich.style import Style
from rich.text import Text

from pten_repl.views.tensors.colours import LEVELS, MARKS, PALETTE, cell_style, hex_colour
from pten_repl.views.tensors.heat_map import HeatMap
from pten_repl.views.tensors.images import Images
from pten_repl.views.tensors.slices import block_for
from pten_repl.views.tensors.summary import sparkline, spike_share
from pten_repl.views.tensors.values import side_by_side
from pten_repl.views.theme import GREY

_SHADES = "·░▒▓█"
_WIDEST = 76


class TerminalHeatMap(NamedTuple):
    heat_map: HeatMap
    cells: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        fine, _, counts, scale = self.heat_map
        room = max(min(options.max_width, _WIDEST), 20)

        def draw(codes: NDArray[np.uint8], zoom: int = 1) -> list[Text]:
            codes = codes.repeat(zoom, 0).repeat(zoom, 1)
            shades = (codes.astype(float) - scale.first) / max(scale.last - scale.first, 1)
            return list(_lines(console, PALETTE[codes], codes, shades))

        if counts:
            low, high = self.heat_map.scale_ends()
            fits = len(counts) + len(low) + max(len(high), 14) + 2 <= options.max_width
            bars = counts if fits else np.add.reduceat(counts, range(0, len(counts), 2)).tolist()
            bars = np.repeat(bars, max(16 // len(bars), 1)).tolist()
            ramp = np.linspace(scale.first, scale.last, len(bars)).round().astype(np.uint8)
            note = f" tallest: {share}" if (share := spike_share(bars)) else ""
            yield Text.assemble(" " * (len(low) + 1), sparkline(bars, GREY), (note, GREY))
            yield Text.assemble((f"{low} ", GREY), draw(ramp[None])[0], (f" {high}", GREY))
        count = min(len(fine.panels), 4 if fine.panels[0].cells.size > 64 else 8)
        slices = fine.coarser(count, self.cells // count, (32, room))
        rows, columns = slices.panels[0].cells.shape
        zoom = 2 if rows * columns * count * 4 <= self.cells and columns * 2 <= room else 1
        blocks = []
        for position, cells in slices.panels:
            label = fine.planes.label(fine.planes.index_at(position))
            blocks.append([Text(label, GREY)] * bool(label) + draw(scale.codes(cells), zoom))
        yield from side_by_side(blocks, options.max_width)
        if slices.is_partial:
            strip = draw(scale.codes(slices.strip(room - 11)))[0]
            yield Text.assemble(("all slices ", GREY), strip)
        if caption := slices.caption():
            yield Text(caption, GREY)


class TerminalImages(NamedTuple):
    images: Images

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        values = self.images.values[:2]
        rows, columns = values.shape[1:3]
        block = block_for(rows, columns, 600 // len(values), (24, max(options.max_width // 2, 8)))
        pixels, codes = self.images.paint(means(np, values, (1, *block, 1)))
        blocks = [
            [Text(label, GREY)] * bool(label) + list(_lines(console, rgb, at, rgb.mean(-1) / 255))
            for label, rgb, at in zip(self.images.labels, pixels, codes, strict=False)
        ]
        yield from side_by_side(blocks, options.max_width)


def _lines(
    console: Console, rgb: NDArray[np.uint8], codes: NDArray[np.uint8], shades: NDArray[np.float64]
) -> Iterator[Text]:
    coloured = console.color_system is not None and not console.no_color
    for top in range(0, len(codes), 2):
        line, pair = Text(), slice(top, top + 2)
        for column in range(codes.shape[1]):
            marks = [code for code in codes[pair, column].tolist() if code >= LEVELS]
            if marks:  # It takes the whole character, as a letter that needs no colour.
                line.append(MARKS[min(marks) - LEVELS].letter, cell_style(PALETTE[min(marks)]))
            elif coloured:
                upper, *lower = map(hex_colour, rgb[pair, column])
                line.append("▀", Style(color=upper, bgcolor=lower[0] if lower else None))
            else:
                line.append(_SHADES[round(shades[pair, column].mean() * (len(_SHADES) - 1))])
        yield line
