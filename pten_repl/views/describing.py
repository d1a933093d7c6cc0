"""The table from a class to its view. Each file of views registers its own."""

import functools

from rich.console import RenderableType

from pten_repl.ir.diagnostics import shortened
from pten_repl.views.parts import text


@functools.singledispatch
def describe(thing: object) -> RenderableType:
    return text(shortened(repr(thing), 2000))
