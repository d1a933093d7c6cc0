"""What an object may ask of a later folder, which it cannot import.

An op prints itself, a tensor adds to another and a report renders through these. The package's
`__init__` names each provider, and the provider is imported on first use.
"""

import pkgutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeVar

R = TypeVar("R")


class Service(Generic[R]):
    def __init__(self) -> None:
        self._provider: str | Callable[..., R] = ""

    def provide(self, provider: str | Callable[..., R]) -> None:
        """Name the provider, as a function or as `"module:function"`."""
        self._provider = provider

    def __call__(self, *args: Any, **kwargs: Any) -> R:
        if isinstance(self._provider, str):
            self._provider = pkgutil.resolve_name(self._provider)
        provider: Any = self._provider
        result: R = provider(*args, **kwargs)
        return result


to_text: Service[str] = Service()
"""(op, type or attribute, *, generic=False, locations=False): its MLIR text."""

install_builtin: Service[None] = Service()
"""(context, name): declare the built-in dialect of that name, if there is one."""

builtin_names: Service[tuple[str, ...]] = Service()
"""(): the names of the built-in dialects."""

tensor_operator: Service[Any] = Service()
"""(name, *operands): apply the Python operator of that name, such as "add", to tensors."""

cell_name: Service[str] = Service()
"""(filename): what the user calls the cell or file that Python knows by that name."""

watch_progress: Service[AbstractContextManager[Any]] = Service()
"""(): a context that shows `progress.status()` if it stays open for long."""

describe: Service[Any] = Service()
"""(thing): a rich renderable."""

mime_bundle: Service[dict[str, str]] = Service()
"""(thing): what a notebook or a terminal displays."""


class Displayable:
    """Renders itself in a notebook, in IPython's terminal and through `rich.print`."""

    __slots__ = ()

    def __rich__(self) -> Any:
        return describe(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return mime_bundle(self)


class DisplayableBuiltin(Displayable):
    """The first base for a list or a string, whose own look IPython would prefer to our bundle."""

    __slots__ = ()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(mime_bundle(self)["text/plain"])
