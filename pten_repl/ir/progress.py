"""How far long work has come. Whoever shows progress polls `status`."""

import contextlib
from collections.abc import Callable, Iterator

from pten_repl.ir import services

_reporters: list[Callable[[], str]] = []


@contextlib.contextmanager
def reporting(describe: Callable[[], str]) -> Iterator[None]:
    """While the body runs, `describe` may be called from another thread."""
    watcher = contextlib.nullcontext() if _reporters else services.watch_progress()
    _reporters.append(describe)
    try:
        with watcher:
            yield
    finally:
        _reporters.remove(describe)


def status() -> str:
    return ": ".join(describe() for describe in list(_reporters))
