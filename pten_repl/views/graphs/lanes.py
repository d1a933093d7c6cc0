"""A dataflow graph in a terminal: an op a row, and each live value a lane down the left.

A hollow dot takes nothing from the rows above it.
"""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from pten_repl.ir.diagnostics import shortened
from pten_repl.views import theme
from pten_repl.views.graphs.dataflow import Dataflow, Node, Scope
from pten_repl.views.parts import faint, text

_MAX_LANES = 12
_DOT_COLORS = {"input": theme.GREEN, "output": theme.ORANGE, "op": theme.BLUE}


def lanes(flow: Dataflow) -> Text:
    rows = list(_rows(flow.root, 0))
    pending = Counter(source for node in flow.nodes for source in set(node.sources))
    live: list[Node | None] = []
    gutters = [_gutter(item, live, pending) for item, _ in rows]
    width = min(max(map(len, gutters), default=0), 2 * _MAX_LANES)
    lines = []
    for (item, depth), gutter in zip(rows, gutters, strict=True):
        line = faint(shortened(gutter, 2 * _MAX_LANES).ljust(width + 1) + "  " * depth)
        line = Text.assemble(line, _caption(item))
        if isinstance(item, Node):
            line.highlight_words(["●", "○"], _DOT_COLORS.get(item.role, theme.GREY))
        lines.append(line)
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


def _rows(scope: Scope, depth: int) -> Iterator[tuple[Node | Scope, int]]:
    for item in scope.items:
        yield item, depth
        if isinstance(item, Scope):
            yield from _rows(item, depth + 1)


def _gutter(item: Node | Scope, live: list[Node | None], pending: Counter[Node]) -> str:
    """Draw one row's lanes, and update them: a lane ends at its node's last user."""
    if isinstance(item, Scope):
        return " ".join("│" if lane else " " for lane in live)
    sources = set(item.sources)
    pending.subtract(sources)
    joining = [index for index, lane in enumerate(live) if lane in sources]
    ending = [i for i, lane in enumerate(live) if lane and lane in sources and not pending[lane]]
    free = (index for index, lane in enumerate([*live, None]) if lane is None)
    own = ending[0] if ending else next(free)
    live += [None] * (own + 1 - len(live))
    left, right = min([own, *joining]), max([own, *joining])
    cells = []
    for index, lane in enumerate(live):
        side = 0 if index == left else 1 if index == right else 2
        if index == own:
            cell = "●" if joining else "○"
        elif index in joining:
            cell = ("╰╯┴" if index in ending else "├┤┼")[side]
        else:  # A lane that is only crossed stays unbroken.
            cell = "│" if lane else "─" if left < index < right else " "
        cells.append(cell + ("─" if left <= index < right else " "))
    for index in ending:
        live[index] = None
    live[own] = item if pending[item] > 0 else None
    while live and live[-1] is None:
        live.pop()
    return "".join(cells).rstrip()


def _caption(item: Node | Scope) -> Text:
    if isinstance(item, Scope):
        return text(item.title, "bold")
    if item.op is None:
        return Text.assemble(
            text(item.title, theme.VALUE), ": ", text("".join(item.types), theme.TYPE)
        )
    results = Text(", ").join(
        Text.assemble(text(name, theme.VALUE), ": ", text(type_, theme.TYPE))
        for name, type_ in zip(item.names, item.types, strict=True)
    )
    operands = shortened(", ".join(item.operands or item.details), 80).replace("\n", " ")
    call = Text.assemble(text(item.title, theme.OP), text(f"({operands})"))
    return Text.assemble(results, " = ", call) if item.names else call
