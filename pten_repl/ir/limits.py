"""Keeping Python's own machinery out of the way of large and deep IR."""

import contextlib
import gc
import sys
from collections.abc import Iterator

from pten_repl.ir.diagnostics import MAX_NESTING

_FRAMES_PER_LEVEL = 12


def allow_nesting() -> None:
    """Make room to recurse to the nesting limit."""
    # Never lowered again: another thread may be deep in the same kind of work.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + MAX_NESTING * _FRAMES_PER_LEVEL))


@contextlib.contextmanager
def bulk_work() -> Iterator[None]:
    """Allow nesting, and pause the cycle collector.

    Building IR frees nothing, yet the collector would scan it again and again as it grows.
    """
    allow_nesting()
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
