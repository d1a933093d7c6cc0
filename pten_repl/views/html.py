"""The parts of a view as HTML.

Styles are inline and literal, and pictures are data URIs, since that is what survives in an
untrusted notebook. The text colour is inherited, so both themes work.
"""

import base64
import functools
from collections.abc import Iterable, Sequence
from html import escape

from rich.console import Console, Group
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from pten_repl.ir.diagnostics import printable
from pten_repl.views import theme
from pten_repl.views.highlighting import Listing
from pten_repl.views.parts import Beside, Folded, Gap, Index, Picture, Prose

_MONO = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace;font-size:12.5px"
_SANS = "font-family:system-ui,sans-serif;font-size:13.5px"
_CELL = "padding:1px 16px 1px 0;vertical-align:top;max-width:none"
_RULE = "1px solid rgba(128,128,128,0.35)"


def page(renderable: object) -> str:
    style = f"{_MONO};line-height:1.5;overflow-x:auto;max-width:100%"
    return f'<div class="pten" style="{style}">{to_html(renderable)}</div>'


@functools.singledispatch
def to_html(renderable: object) -> str:
    """Any other renderable looks as it does in a terminal."""
    if hasattr(renderable, "__rich__"):
        return to_html(renderable.__rich__())
    segments = Console(width=110).render(renderable)  # type: ignore[arg-type]
    return f'<div style="white-space:pre;line-height:1.2">{_spans(segments)}</div>'


@functools.lru_cache(maxsize=1024)
def _css(style: Style) -> str:
    rules = []
    if style.color and not style.color.is_default:
        rules.append(f"color:{style.color.get_truecolor().hex}")
    if style.bgcolor and not style.bgcolor.is_default:
        rules.append(f"background-color:{style.bgcolor.get_truecolor().hex}")
    rules += ["font-weight:bold"] * bool(style.bold) + ["font-style:italic"] * bool(style.italic)
    return ";".join(rules)


def _spans(segments: Iterable[Segment]) -> str:
    styled = ((escape(text), _css(style) if style else "") for text, style, _ in segments)
    return "".join(f'<span style="{css}">{text}</span>' if css else text for text, css in styled)


@functools.cache
def _console() -> Console:
    return Console(force_jupyter=False)


def _inline(text: Text) -> str:
    own = Style.parse(text.style) if isinstance(text.style, str) else text.style
    segments = text.render(_console()) if text.spans else [Segment(text.plain, own)]
    return _untypeset(_spans(segments))


def _untypeset(body: str) -> str:
    if "$" not in body and "\\" not in body:
        return body
    # MathJax would typeset whatever stands between two dollar signs, but it skips <code>.
    plain = (
        "font-family:inherit;font-size:inherit;white-space:inherit;background:none;color:inherit"
    )
    return f'<code style="{plain};padding:0">{body}</code>'


@to_html.register
def _(text: Text) -> str:
    font = f"{_SANS};max-width:60em;" if isinstance(text, Prose) else ""
    space = "pre" if text.no_wrap else "pre-wrap"
    return f'<div style="{font}white-space:{space}">{_inline(text)}</div>'


@to_html.register
def _(listing: Listing) -> str:
    pieces = ((escape(piece), color) for piece, color in listing.pieces())
    body = "".join(f'<span style="color:{c}">{piece}</span>' if c else piece for piece, c in pieces)
    space = "pre" if "\n" in listing.source else "pre-wrap"
    style = f"{_MONO};margin:2px 0;white-space:{space};overflow:auto;background:none;color:inherit"
    return f'<pre style="{style}">{body}</pre>'


@to_html.register
def _(group: Group) -> str:
    return "".join(map(to_html, group.renderables))


@to_html.register
def _(gap: Gap) -> str:
    return '<div style="height:0.7em"></div>'


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]], styles: Sequence[str]) -> str:
    """Cells are HTML already, and `styles` has the CSS of each column."""

    def row(tag: str, cells: Sequence[str], extra: str = "") -> str:
        made = (
            f'<{tag} style="{_CELL};{style}{extra}">{content}</{tag}>'
            for style, content in zip(styles, cells, strict=True)
        )
        return f'<tr style="background:none">{"".join(made)}</tr>'

    ruled = f";color:{theme.FAINT};font-weight:normal;border-bottom:{_RULE}"
    body = (row("th", headers, ruled) if headers else "") + "".join(row("td", r) for r in rows)
    style = f"{_MONO};border-collapse:collapse;table-layout:auto;margin:2px 0;color:inherit"
    return f'<table style="{style}">{body}</table>'


@to_html.register
def _(table: Table) -> str:
    columns = table.columns
    headers = [to_html(column.header) for column in columns if table.show_header]
    rows = zip(*(map(to_html, column.cells) for column in columns), strict=True)
    return _table(headers, rows, [f"text-align:{column.justify}" for column in columns])


@to_html.register
def _(index: Index) -> str:
    rows = ([_untypeset(escape(printable(content))) for content in row] for row in index.rows)
    styles = [f"text-align:left;color:{style or 'inherit'}" for style in index.styles]
    return _table(index.headers, rows, styles)


@to_html.register
def _(tree: Tree) -> str:
    children = "".join(map(to_html, tree.children))
    nested = f'<div style="margin-left:5px;padding-left:14px;border-left:{_RULE}">{children}</div>'
    return to_html(tree.label) + (nested if children else "")


@to_html.register
def _(picture: Picture) -> str:
    source = f"data:{picture.mime};base64,{base64.b64encode(picture.draw()).decode()}"
    width = f' width="{picture.width}"' if picture.width else ""
    style = f"display:block;margin:4px 0;max-width:{'none' if picture.scrolls else '100%'}"
    image = f'<img src="{source}" alt="{escape(printable(picture.alt))}"{width} style="{style}">'
    return (
        f'<div style="overflow:auto;max-height:1800px">{image}</div>' if picture.scrolls else image
    )


@to_html.register
def _(folded: Folded) -> str:
    title = _inline(folded.title)
    summary = f'<summary style="cursor:pointer">{title}</summary>'
    return f"<details{' open' * folded.is_open}>{summary}{to_html(folded.body)}</details>"


@to_html.register
def _(beside: Beside) -> str:
    parts = "".join(f'<div style="max-width:100%">{to_html(part)}</div>' for part in beside.parts)
    return f'<div style="display:flex;flex-wrap:wrap;gap:8px 28px">{parts}</div>'
