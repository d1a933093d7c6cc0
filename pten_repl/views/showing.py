"""`show` and `doc`, and the services through which things render themselves."""

import contextlib
from collections.abc import Mapping
from typing import Any

from rich.console import RenderableType

from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.limits import allow_nesting
from pten_repl.ir.services import Displayable
from pten_repl.ir.uniqued import Uniqued
from pten_repl.tensors.dense_tensor import as_tensor
from pten_repl.tensors.interop import is_array
from pten_repl.views import models, programs, reference, results
from pten_repl.views.describing import describe
from pten_repl.views.rendering import bundle, terminal_text
from pten_repl.views.storage import tables
from pten_repl.views.tensors import registered

# Importing these is what adds their views to `describe`.
_VIEWS = models, programs, reference, registered, results, tables


class View(Displayable):
    """How `thing` looked when it was shown."""

    def __init__(self, thing: Any, shown: RenderableType) -> None:
        self.thing = thing
        self.shown = shown

    def __repr__(self) -> str:
        return terminal_text(self.shown, color=False)


def show(thing: Any) -> View:
    """A view of a program, an op, a type, a tensor or an array, or of a dict or list of them."""
    return View(thing, renderable(thing))


def doc(thing: Any = None, *, context: IrContext | None = None) -> View:
    """The reference page of a dialect, an op, a type or an attribute, or of the name of one."""
    return show(reference.find_definition(thing, context or current_context()))


def renderable(thing: Any) -> RenderableType:
    allow_nesting()
    if isinstance(thing, View):
        return thing.shown
    if describe.dispatch(type(thing)) is not describe.dispatch(object):
        return describe(thing)
    if isinstance(thing, type) and issubclass(thing, Uniqued):
        return reference.class_page(thing)
    if isinstance(thing, Mapping) and thing:
        return results.named_values(thing)
    if isinstance(thing, list | tuple) and thing:
        if isinstance(thing[0], int | float | complex | list | tuple):
            with contextlib.suppress(PtenError):  # It may be ragged, or hold more than numbers.
                return describe(as_tensor(thing))
        return results.named_values(dict(enumerate(thing)))
    return describe(as_tensor(thing) if is_array(thing) else thing)


def mime_bundle(thing: Any) -> dict[str, str]:
    return bundle(renderable(thing))
