"""A view as terminal text, or as the bundle that IPython displays."""

import io
import shutil
import sys

from rich.console import Console, RenderableType

from pten_repl.views.html import page

_NOTEBOOK_COLUMNS = 110


def terminal_text(renderable: RenderableType, *, color: bool, width: int | None = None) -> str:
    console = Console(
        file=io.StringIO(),
        width=width or shutil.get_terminal_size((_NOTEBOOK_COLUMNS, 40)).columns,
        force_terminal=color,
        force_jupyter=False,
        color_system="auto" if color else None,
        markup=False,
        emoji=False,
        highlight=False,
    )
    with console.capture() as captured:
        console.print(renderable, crop=False)
    return "\n".join(line.rstrip() for line in captured.get().rstrip("\n").split("\n"))


def bundle(renderable: RenderableType) -> dict[str, str]:
    if not _shows_html():
        return {"text/plain": terminal_text(renderable, color=sys.stdout.isatty())}
    plain = terminal_text(renderable, color=False, width=_NOTEBOOK_COLUMNS)
    return {"text/plain": plain, "text/html": page(renderable)}


def _shows_html() -> bool:
    """IPython asks for a bundle in a terminal too, where drawing pictures would be wasted."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell is None or "text/html" in shell.display_formatter.active_types
