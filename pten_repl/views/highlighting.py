"""Coloured MLIR text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from pten_repl.ir.diagnostics import printable, shortened
from pten_repl.views import theme

MAX_LINES = 120
_MAX_LINE_LENGTH = 600

_TOKEN = re.compile(
    r"""(?P<op>"\w+\.[\w.$]+"(?=\s*\() | (?<![\w.!\#%@^$-])[a-z_]\w*\.[\w.$]+(?![\w.$]|\ =)
            | (?<![\w.%@"])(?:module|return|call)\b)
      | (?P<literal>"(?:[^"\\\n]|\\.)*" | (?<![\w<%\#^?.])-?\d[\w.+-]* | \b(?:true|false)\b)
      | (?P<value>[%^][\w.$\#-]+)
      | (?P<type>![\w.$]+(?:<[^<>\n]*>)? | \b(?:tensor|memref|vector|complex)<[^<>\n]*>
            | \b(?:tensor|tuple|[su]?i\d+|b?f\d\w*|index|none)\b)
      | (?P<attribute>[\#@][\w.$]+)
      | (?P<faint>//[^\n]*)""",
    re.VERBOSE,
)
_COLORS = {
    "op": theme.OP,
    "literal": theme.LITERAL,
    "value": theme.VALUE,
    "type": theme.TYPE,
    "attribute": theme.ATTRIBUTE,
    "faint": theme.FAINT,
}


def tokens(source: str) -> Iterator[tuple[str, str | None]]:
    """The pieces of `source`, each with its colour."""
    position = 0
    for match in _TOKEN.finditer(source):
        yield source[position : match.start()], None
        yield match.group(), _COLORS[match.lastgroup or ""]
        position = match.end()
    yield source[position:], None


def ir_text(thing: object, limit: int = 100) -> Text:
    """A type, an attribute or a name on one line."""
    pieces = tokens(printable(shortened(str(thing), limit)))
    return Text.assemble(*((piece, color or "") for piece, color in pieces))


@dataclass
class Listing:
    """Code. In a notebook, several lines scroll sideways and a lone one wraps."""

    source: str
    colored: bool = True

    @classmethod
    def of(cls, source: str, max_lines: int = MAX_LINES, *, colored: bool = True) -> "Listing":
        """`source`, with the middle of a long one and the ends of long lines visibly left out."""
        lines = source.rstrip("\n").split("\n")
        if len(lines) > max_lines:
            head, tail = max_lines * 3 // 4, max_lines // 4
            lines[head : len(lines) - tail] = [
                f"// … {len(lines) - head - tail:,} lines left out …"
            ]
        shown = "\n".join(shortened(line, _MAX_LINE_LENGTH) for line in lines)
        return cls(printable(shown), colored)

    def pieces(self) -> Iterator[tuple[str, str | None]]:
        return tokens(self.source) if self.colored else iter([(self.source, None)])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Segments cost a tenth of what `Text` does, and leave wrapping to the terminal.
        for piece, color in self.pieces():
            yield Segment(piece, Style.parse(color) if color else None)
        yield Segment.line()
