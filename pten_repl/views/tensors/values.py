"""A small tensor's values, as grids of coloured cells."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pten_kernels.statistics_slabs import real_values
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from pten_repl.tensors.backends import backend_of
from pten_repl.views.html import to_html
from pten_repl.views.parts import faint
from pten_repl.views.tensors.colours import PALETTE, Scale, cell_style, hex_colour, ink_on
from pten_repl.views.tensors.numbers import digits_between, spelt
from pten_repl.views.tensors.slices import Planes
from pten_repl.views.theme import GREY

MAX_VALUES = 256

_GAP = 3
_PAGE_CHARACTERS = 120


class Grid(NamedTuple):
    """One slice, or as many of its columns as fit."""

    label: str
    columns: range
    texts: NDArray[Any]
    codes: NDArray[np.uint8]

    def lines(self, width: int) -> list[Text]:
        margin = len(str(len(self.texts) - 1)) + 1 if len(self.texts) > 1 else 0
        lines = [Text(self.label, GREY)] if self.label else []
        lines.append(Text(" " * margin + "".join(f" {at:>{width}} " for at in self.columns), GREY))
        for row, (texts, codes) in enumerate(zip(self.texts, self.codes, strict=True)):
            line = Text.assemble((f"{row:>{margin - 1}} " if margin else "", GREY))
            for text, code in zip(texts, codes, strict=True):
                line.append(f" {text:>{width}} ", cell_style(PALETTE[code]))
            lines.append(line)
        return lines

    def html(self, width: int) -> str:
        def cell(text: object, rgb: NDArray[np.uint8] | None = None) -> str:
            look = f"color:{GREY};font-size:11px"
            if rgb is not None:
                look = f"color:{ink_on(rgb)};background-color:{hex_colour(rgb)};border-radius:3px"
            return f'<div style="padding:1px 7px;{look}">{text}</div>'

        is_tall = len(self.texts) > 1
        cells = [cell("")] * is_tall + [cell(at) for at in self.columns]
        for row, (texts, codes) in enumerate(zip(self.texts, self.codes, strict=True)):
            cells += [cell(row)] * is_tall + list(map(cell, texts, PALETTE[codes]))
        tracks = "auto " * is_tall + f"repeat({len(self.columns)},{width * 7.6 + 14:.0f}px)"
        style = f"display:grid;grid-template-columns:{tracks};gap:1px;text-align:right"
        label = to_html(faint(self.label)) if self.label else ""
        return f'<div>{label}<div style="{style};white-space:nowrap">{"".join(cells)}</div></div>'


class ValueGrids:
    def __init__(self, planes: Planes, scale: Scale) -> None:
        self._planes, self._scale = planes, scale
        self._array = np.array(backend_of(planes.array).to_numpy(planes.array))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        grids, width = self.layout(options.max_width)
        yield from side_by_side([grid.lines(width) for grid in grids], options.max_width)

    @np.errstate(invalid="ignore")
    def layout(self, room: int) -> tuple[list[Grid], int]:
        """Grids of at most `room` characters across, and the characters that a value takes."""
        array = self._array
        rows, columns = array.shape[-2:]
        texts = np.reshape(self._texts(room), array.shape)
        codes = self._scale.codes(real_values(np, array).astype(np.float64))
        width = max(map(len, [*texts.flat, str(columns - 1)]))
        step = max((room - len(str(rows)) - 1) // (width + 2), 1)
        step = min(step - step % 5, 20) if 5 < step < columns else step
        grids = [
            Grid(
                self._planes.label(index),
                range(columns)[start : start + step],
                texts[index][:, start : start + step],
                codes[index][:, start : start + step],
            )
            for index in np.ndindex(self._planes.leading)
            for start in range(0, columns, step)
        ]
        return grids, width

    def _texts(self, room: int) -> list[str]:
        """Exact where the values are few or short, and otherwise rounded so that a row fits."""
        array = self._array
        space = (room - 4) // min(array.shape[-1], 16) - 2
        exact = spelt(array)
        if max(map(len, exact)) <= (space if array.size <= 16 else min(space, 7)):
            return exact
        digits = digits_between(self._scale.low, self._scale.high)
        choices = [spelt(array, count) for count in (digits, digits - 1, digits - 2)]
        # A few values near zero take more characters than the rest; they give up digits instead.
        usual = sorted(map(len, choices[1]))[array.size * 3 // 4]
        limit = max(min(space, usual + 2), usual)
        return [
            next((text for text in texts if len(text) <= limit), texts[-1])
            for texts in zip(*choices, strict=True)
        ]


@to_html.register
def _(values: ValueGrids) -> str:
    grids, width = values.layout(_PAGE_CHARACTERS)
    flow = "column" if any(grid.columns.start for grid in grids) else "row"
    style = f"display:flex;flex-direction:{flow};flex-wrap:wrap;gap:4px 20px;margin:2px 0 4px"
    return f'<div style="{style}">{"".join(grid.html(width) for grid in grids)}</div>'


def side_by_side(blocks: Sequence[Sequence[Text]], room: int) -> Iterator[Text]:
    """Blocks of equally many lines, as many abreast as there is room for."""
    width = max(len(line) for block in blocks for line in block)
    abreast = max((room + _GAP) // (width + _GAP), 1)
    for start in range(0, len(blocks), abreast):
        for pieces in zip(*blocks[start : start + abreast], strict=True):
            line = Text(no_wrap=True)
            for position, piece in enumerate(pieces):
                line.append(" " * (position * (width + _GAP) - len(line))).append(piece)
            yield line
