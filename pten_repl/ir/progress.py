"""How far long work has come. Whoever shows progress polls `status`."""

import contextlib
from collections.abc import Callable, Iterator

_reporters: list[Callable[[], str]] = []


@contextlib.contextmanager
def reporting(describe: Callable[[], str]) -> Iterator[None]:
    """While the body runs, `describe` may be called from another thread."""
    _reporters.append(describe)
    try:
        yield
    finally:
        _reporters.remove(describe)


def status() -> str:
    return "".join(describe() for describe in _reporters[-1:])
