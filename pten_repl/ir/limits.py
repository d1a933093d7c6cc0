"""Keeping Python's own machinery out of the way of large and deep IR."""

import contextlib
import sys

from pten_repl.ir.collector import paused_collector
from pten_repl.ir.diagnostics import MAX_NESTING

_FRAMES_PER_LEVEL = 12


def allow_nesting() -> None:
    """Make room to recurse to the nesting limit."""
    # Never lowered again: another thread may be deep in the same kind of work.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + MAX_NESTING * _FRAMES_PER_LEVEL))


def bulk_work() -> contextlib.AbstractContextManager[None]:
    """Allow nesting, and pause the cycle collector."""
    allow_nesting()
    return paused_collector()
