"""What views are made of. Each part is a rich renderable that `html.py` can also turn to HTML."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from pten_repl.ir.diagnostics import printable, shortened
from pten_repl.views import theme

T = TypeVar("T")

MAX_ROWS = 40


def text(content: object, style: str = "") -> Text:
    """`content` as text, whatever markup or control characters it holds."""
    return Text(printable(str(content)), style)


def faint(content: object) -> Text:
    return text(content, theme.FAINT)


def heading(title: object, *details: object) -> Text:
    """A bold title, with faint details after it."""
    shown = [str(detail) for detail in details if detail]
    return Text.assemble(text(title, "bold"), faint("  " + " · ".join(shown) if shown else ""))


class Prose(Text):
    """Sentences: they wrap, and a notebook sets them in its own typeface."""


def prose(content: str, style: str = "") -> Prose:
    """A paragraph, in which `backticks` mark code."""
    made = Prose(style=style)
    for index, piece in enumerate(re.split(r"`([^`\n]+)`", printable(content))):
        made.append(piece, theme.TYPE if index % 2 else "")
    return made


def cell(content: Any) -> RenderableType:
    if isinstance(content, Text | Group | Table) or hasattr(content, "__rich_console__"):
        renderable: RenderableType = content
        return renderable
    return text(f"{content:,}" if type(content) is int else content)


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], *, right: Iterable[str] = ()
) -> Table:
    """A table of any values; the columns named in `right` are aligned as numbers."""
    made = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 0, 0, 1),
        border_style=theme.FAINT,
        header_style=theme.FAINT,
    )
    numeric = set(right)
    for header in headers:
        made.add_column(
            text(header), justify="right" if header in numeric else "left", overflow="fold"
        )
    for row in rows:
        made.add_row(*map(cell, row))
    return made


@dataclass
class Index:
    """A long table of plain strings, in a style for each column: a tenth of `table`'s cost."""

    headers: Sequence[str]
    styles: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        rows = [self.headers, *([printable(each) for each in row] for row in self.rows)]
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        widths[-1] = max(20, options.max_width - sum(widths[:-1]))
        styles = [console.get_style(style or "none") for style in self.styles]
        for row in rows:
            for content, width, style in zip(row, widths, styles, strict=True):
                style = console.get_style(theme.FAINT) if row is self.headers else style
                yield Segment(shortened(content, width).ljust(width), style)
            yield Segment.line()


def fields(rows: Iterable[Sequence[Any]]) -> Table:
    """Rows of a faint label and its values, with no header."""
    made = Table.grid(padding=(0, 2, 0, 0))
    for label, *values in rows:
        made.add_row(faint(label), *map(cell, values))
    for column in made.columns:
        column.overflow = "fold"
    return made


def stack(*parts: RenderableType | None) -> Group:
    """Parts, one below another. None is left out."""
    return Group(*(part for part in parts if part is not None))


def section(title: str, *parts: RenderableType | None) -> Group:
    return stack(Gap(), text(title, "bold"), *parts)


def first_of(items: Sequence[T], limit: int = MAX_ROWS) -> tuple[Sequence[T], Text | None]:
    """The first `limit` items, and a line that admits to the rest if there are any."""
    left_out = len(items) - limit
    return items[:limit], faint(f"… and {left_out:,} more") if left_out > 0 else None


class Gap:
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text()


@dataclass
class Picture:
    """An image in a notebook, and `terminal` elsewhere. `draw` is called only if it is shown."""

    draw: Callable[[], bytes]
    mime: str
    alt: str
    terminal: RenderableType | None = None
    width: int | None = None
    """In CSS pixels, where it is not the image's own."""
    scrolls: bool = False
    """Whether a large one keeps its size and scrolls, rather than shrink to fit."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.terminal is not None:
            yield self.terminal


@dataclass
class Folded:
    """Detail that a notebook hides behind its title until it is clicked."""

    title: Text
    body: RenderableType
    is_open: bool = False
    in_terminal: bool = True
    """Whether a terminal, which cannot fold, shows the body."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.title
        if self.in_terminal:
            yield self.body


@dataclass
class Beside:
    """Parts side by side in a notebook, wrapping as they must; a terminal stacks them."""

    parts: Sequence[RenderableType]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self.parts
