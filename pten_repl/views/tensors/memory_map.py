"""Memory in address order, with the logical index that each slot holds."""

import itertools
from typing import Literal, NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from pten_repl.tensors.addressing import Address, Addressing
from pten_repl.tensors.meta import Dims
from pten_repl.views.tensors.colours import cell_style, hex_colour, ink_on
from pten_repl.views.tensors.drawing import CHAR, Drawing
from pten_repl.views.theme import GREY

_HUES = (
    *((166, 203, 240), (250, 205, 150), (176, 222, 176), (226, 190, 232)),
    *((246, 228, 150), (160, 220, 220), (244, 182, 182), (204, 204, 236)),
)
_CHOSEN = (26, 95, 208)
_ROWS = 12
_CELL_HEIGHT = 22


class Slot(NamedTuple):
    kind: Literal["element", "chosen", "padding", "gap"]
    label: str
    colour: tuple[int, int, int] = _CHOSEN


class MemoryMap:
    def __init__(
        self, addressing: Addressing, nbytes: int, colour_axis: int, chosen: Address | None
    ) -> None:
        self._addressing, self._colour_axis, self._chosen = addressing, colour_axis, chosen
        # Elements are numbered from the tensor's first, so the allocation may start below zero.
        self._first = -(addressing.offset // addressing.itemsize)
        self._end = (nbytes - addressing.offset) // addressing.itemsize

    def _rows(self, room: int) -> tuple[list[tuple[int, list[Slot]] | None], int]:
        """Rows of at most `room` characters with their bytes, None where some are left out."""
        addressing = self._addressing
        margin = len(f"{addressing.byte_of(self._end):,}") + 2
        widest = len(",".join(str(dim - 1) for dim in addressing.dims))
        columns = self._columns(max((room - margin) // (max(widest, 3) + 2), 1))
        total = -((self._first - self._end) // columns)
        wanted = range(total) if total <= _ROWS else self._telling_rows(columns, total)
        rows: list[tuple[int, list[Slot]] | None] = []
        for before, row in itertools.pairwise([-1, *wanted]):
            rows += [None] * (row > before + 1)
            start = self._first + row * columns
            slots = map(self._slot, range(start, min(start + columns, self._end)))
            rows.append((addressing.byte_of(start), list(slots)))
        return rows + [None] * (wanted[-1] < total - 1), max(widest, 3)

    def _columns(self, most: int) -> int:
        """A row length that lines up with a step of the tensor, so that its pattern shows."""
        most = min(most, 16)
        steps = [abs(axis.stride) for axis in self._addressing.nested] + [self._end - self._first]
        for step in sorted(steps):
            fitting = [count for count in range(4, most + 1) if step % count == 0]
            if fitting:
                return fitting[-1]
        return max((step for step in steps if 1 < step <= most), default=min(most, 8))

    def _telling_rows(self, columns: int, total: int) -> list[int]:
        """The rows of the first elements, of the last, of the first padding and of the chosen."""
        addressing = self._addressing
        steps = itertools.product(*(range(min(axis.size, 128)) for axis in addressing.nested))
        strides = [abs(axis.stride) for axis in addressing.nested]
        early = (sum(map(int.__mul__, step, strides)) for step in itertools.islice(steps, 128))
        last = sum((axis.size - 1) * abs(axis.stride) for axis in addressing.nested)

        def row_of(element: int) -> int:
            return (element - self._first) // columns

        rows = sorted({row_of(addressing.lowest + distance) for distance in early})[:6]
        rows.append(row_of(addressing.lowest + last))
        for axis, dim in enumerate(addressing.dims):
            index = [dim * (other == axis) for other in range(len(addressing.dims))]
            element = sum(each.coordinate(index) * each.stride for each in addressing.axes)
            if self._slot(element).kind == "padding":
                rows += [row_of(element), row_of(element) + 1]
        rows += [row_of(self._chosen.element)] if self._chosen else []
        return sorted({row for row in rows if row < total})

    def _slot(self, element: int) -> Slot:
        index: Dims | None = self._addressing.index_of(element)
        if self._chosen and element == self._chosen.element:
            return Slot("chosen", ",".join(map(str, self._chosen.index)) or "()")
        if index is None:
            return Slot("gap", "·")
        if self._addressing.is_padding(index):
            return Slot("padding", "pad")
        hue = _HUES[index[self._colour_axis] % len(_HUES) if index else 0]
        return Slot("element", ",".join(map(str, index)) or "()", hue)

    def svg(self) -> str:
        drawing = Drawing()
        rows, width = self._rows(136)
        left = max(len(f"{row[0]:,}") for row in rows if row) * CHAR + 8
        pitch, y = round(width * CHAR) + 12, 0
        for row in rows:
            if row is None:
                drawing.text(left - 10, y + 11, "⋮", "end")
                y += 16
                continue
            drawing.text(left - 8, y + 15, f"{row[0]:,}", "end")
            for column, slot in enumerate(row[1]):
                x = round(left) + column * pitch
                if slot.kind in ("element", "chosen"):
                    look, ink = {"fill": hex_colour(slot.colour)}, ink_on(slot.colour)
                elif slot.kind == "padding":
                    look, ink = {"fill": "none", "stroke": GREY, "stroke_dasharray": "3 2"}, GREY
                else:
                    look, ink = {"fill": GREY, "opacity": "0.14"}, GREY
                drawing.box(x + 0.5, y + 0.5, pitch - 3, _CELL_HEIGHT - 1, rx=3, **look)
                drawing.text(x + pitch / 2 - 1, y + 15, slot.label, "middle", fill=ink)
            y += _CELL_HEIGHT + 2
        return drawing.svg()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        rows, width = self._rows(options.max_width)
        margin = max(len(f"{row[0]:,}") for row in rows if row)
        for row in rows:
            start = f"{row[0]:,}" if row else "⋮"
            line = Text.assemble((f"{start:>{margin}} ", GREY), no_wrap=True)
            for slot in row[1] if row else ():
                text = f"[{slot.label}]" if slot.kind == "chosen" else slot.label
                is_held = slot.kind in ("element", "chosen")
                line.append(f"{text:^{width + 2}}", cell_style(slot.colour) if is_held else GREY)
            yield line
