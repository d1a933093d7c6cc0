"""Finding the user's own line among Python's frames."""

import linecache
import sys
from pathlib import Path

from pten_repl.ir import services
from pten_repl.ir.source import Source, Span

_PACKAGE = str(Path(__file__).parent.parent)


def caller() -> Span:
    """The innermost line that is running outside this package."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return line_span(frame.f_code.co_filename, frame.f_lineno)


def line_span(filename: str, number: int) -> Span:
    line = linecache.getline(filename, number).rstrip()
    source = Source(line, services.cell_name(filename), number)
    return source.span(len(line) - len(line.lstrip()), len(line))
