"""Boxes and arrows, as DOT and as pictures."""

import functools
import html
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pten_repl.ir.diagnostics import printable, shortened
from pten_repl.views import theme
from pten_repl.views.graphs.layout import lay_out

_INK, _FAINT_INK, _TYPE_INK = "#1f2328", "#57606a", "#05606b"
_LINE_LENGTH = 64
_SIZE = re.compile(r'"(\d+)pt"')


class Shade(NamedTuple):
    """Boxes bring their own background, so their text reads on any page."""

    fill: str
    border: str


BLUE = Shade("#dfebfa", theme.BLUE)
GREEN = Shade("#dcf2e3", theme.GREEN)
ORANGE = Shade("#fbead6", theme.ORANGE)
PURPLE = Shade("#ebe2fa", theme.PURPLE)
TEAL = Shade("#d8f1f3", theme.TEAL)
GREY = Shade("#eceef0", theme.GREY)


def new_graph(**attributes: str) -> Any:
    import graphviz

    # Layout measures text with the installed fonts; Courier's widths are the same everywhere.
    font = {"fontname": "Courier", "fontsize": "10", "fontcolor": theme.GREY}
    return graphviz.Digraph(
        graph_attr={"bgcolor": "transparent", "nodesep": "0.25", "ranksep": "0.25"}
        | font
        | attributes,
        node_attr={
            "shape": "box",
            "style": "rounded,filled",
            "margin": "0.12,0.05",
            "height": "0.3",
        }
        | font,
        edge_attr={"color": theme.GREY, "arrowsize": "0.6"} | font,
    )


def label(line: str) -> str:
    """`line` for an HTML-like label. Graphviz expands backslash escapes even there."""
    one_line = printable(shortened(line, _LINE_LENGTH)).replace("\n", "\\n").replace("\t", " ")
    return html.escape(one_line).replace("\\", "\\\\").replace("]", "&#93;") or " "


def add_box(
    graph: Any,
    node_id: str,
    title: str,
    lines: Sequence[str],
    shade: Shade,
    types: Sequence[str] = (),
) -> None:
    rows = [f'<font color="{_INK}" point-size="11"><b>{label(title)}</b></font>']
    rows += [f'<font color="{_FAINT_INK}">{label(line)}</font>' for line in lines]
    rows += [f'<font color="{_TYPE_INK}">{label(line)}</font>' for line in types]
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    content = f'<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>'
    graph.node(node_id, content, id=node_id, fillcolor=shade.fill, color=shade.border)


class Drawn:
    """Something that has a picture. A subclass gives `dot`."""

    def dot(self) -> str:
        raise NotImplementedError

    def svg(self) -> str:
        return self._svg

    def png(self) -> bytes:
        return lay_out(self.dot().replace("bgcolor=transparent", "bgcolor=white dpi=144", 1), "png")

    @functools.cached_property
    def _svg(self) -> str:
        drawn = lay_out(self.dot(), "svg").decode()
        # A point is a third more than a pixel, which would dwarf the text around the picture.
        return _SIZE.sub(
            lambda size: f'"{int(size[1]) * 1.15:.0f}"', drawn[drawn.index("<svg") :], 2
        )
