"""`show`, and the services through which things render themselves."""

from typing import Any

from rich.console import RenderableType

from pten_repl.ir.services import Displayable
from pten_repl.views.describing import describe
from pten_repl.views.rendering import bundle, terminal_text


class View(Displayable):
    """A renderable that displays itself. `thing` is what it shows."""

    def __init__(self, thing: Any, shown: RenderableType) -> None:
        self.thing = thing
        self._shown = shown

    def __rich__(self) -> RenderableType:
        return self._shown

    def __repr__(self) -> str:
        return terminal_text(self._shown, color=False)


def renderable(thing: Any) -> RenderableType:
    return thing.__rich__() if isinstance(thing, View) else describe(thing)


def mime_bundle(thing: Any) -> dict[str, str]:
    return bundle(renderable(thing))


def show(thing: Any) -> View:
    return View(thing, renderable(thing))
