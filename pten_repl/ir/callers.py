"""Finding the user's own line among Python's frames."""

import linecache
import sys
import traceback
from pathlib import Path

from pten_repl.ir import services
from pten_repl.ir.source import Source, Span

_PACKAGE = str(Path(__file__).parent.parent / "_")[:-1]  # With the separator that ends it.


def caller() -> Span:
    """The innermost line that is running outside this package."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return line_span(frame.f_code.co_filename, frame.f_lineno)


def line_that_led_to(error: BaseException) -> Span | None:
    """The last line outside this package that ran before `error`'s call entered it."""
    last = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(_PACKAGE):
            break
        last = frame.f_code.co_filename, number
    return line_span(*last) if last else None


def is_users(function: object) -> bool:
    """Whether `function`, under any decorator or `partial`, was written outside this project."""
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return module.partition(".")[0] not in ("pten_repl", "pten_kernels")


def line_span(filename: str, number: int) -> Span:
    line = linecache.getline(filename, number).rstrip()
    source = Source(line, services.cell_name(filename), number)
    return source.span(len(line) - len(line.lstrip()), len(line))
