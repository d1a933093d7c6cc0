"""A line of progress, for work that has gone on for more than a second."""

import contextlib
import contextvars
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from pten_repl.ir import progress

_PATIENCE_SECONDS = 1.0
_TICK_SECONDS = 0.25


@contextlib.contextmanager
def ticking(write: Callable[[str], None]) -> Iterator[None]:
    """Call `write` with the progress now and then, and at the end with "" if it was ever called."""
    done, started = threading.Event(), time.monotonic()

    def tick() -> None:
        if done.wait(_PATIENCE_SECONDS):
            return
        while not done.is_set():
            write(f"{progress.status()} … {time.monotonic() - started:.0f} s")
            done.wait(_TICK_SECONDS)
        write("")

    # The kernel finds the cell that output belongs to through context variables.
    thread = threading.Thread(target=contextvars.copy_context().run, args=[tick], daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def in_terminal() -> contextlib.AbstractContextManager[None]:
    def write(line: str) -> None:
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)

    return ticking(write) if sys.stderr.isatty() else contextlib.nullcontext()


def in_notebook() -> contextlib.AbstractContextManager[None]:
    from IPython.display import display

    handles: list[Any] = []

    def write(line: str) -> None:
        if handles:
            handles[0].update({"text/plain": line}, raw=True)
        else:
            handles.append(display({"text/plain": line}, raw=True, display_id=True))

    return ticking(write)
