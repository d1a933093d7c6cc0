"""`graph`: a program's dataflow as a picture."""

from typing import Any

from rich.console import RenderableType

from pten_repl.ir.diagnostics import PtenError, counted, kind_of
from pten_repl.ir.limits import allow_nesting
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.services import Displayable
from pten_repl.views import theme
from pten_repl.views.describing import describe
from pten_repl.views.graphs import diagram
from pten_repl.views.graphs.dataflow import Dataflow, Node, Scope
from pten_repl.views.graphs.lanes import lanes
from pten_repl.views.parts import Picture, faint, heading, stack

DEFAULT_LIMIT = 400

_SHADES = {
    "input": diagram.GREEN,
    "output": diagram.ORANGE,
    "op": diagram.BLUE,
    "constant": diagram.PURPLE,
    "opaque": diagram.GREY,
}
_MANY_NODES = 120
_MANY_USERS = 8


class Graph(diagram.Drawn, Displayable):
    """A snapshot of a program's dataflow. `nodes` lists what is drawn, in program order."""

    def __init__(self, program: Program, limit: int) -> None:
        self.name = program.name
        self.flow = Dataflow(program.module, limit)
        self.nodes = self.flow.nodes

    def dot(self) -> str:
        # Placing nodes well is what makes a large layout slow.
        effort = {"nslimit": "1", "mclimit": "0.3"} if len(self.nodes) > _MANY_NODES else {}
        graph = diagram.new_graph(**effort)
        _add_scope(graph, self.flow.root, "cluster")
        _add_edges(graph, self.flow)
        if self.flow.left_out:
            title = f"… {counted(self.flow.left_out, 'more op')}"
            diagram.add_box(graph, "rest", title, ["not drawn"], diagram.GREY)
            graph.edge(self.nodes[-1].id, "rest", style="dotted")
        return str(graph.source)

    def __repr__(self) -> str:
        return f"<Graph of {self.name!r}, {counted(len(self.nodes), 'node')}>"


def graph(program: Any, limit: int = DEFAULT_LIMIT) -> Graph:
    """Draw a program, or the one that an op or a result belongs to, up to `limit` nodes."""
    program = program.owner if isinstance(program, Value) and program.op else program
    program = Program.around(program) if isinstance(program, Operation) else program
    program = getattr(program, "program", program)
    if not isinstance(program, Program):
        hint = "make one with %%pten ir, %pten op or %pten load"
        raise PtenError(f"only a program has a graph, not {kind_of(program)}", hint=hint)
    if not isinstance(limit, int) or limit < 1:
        raise PtenError(f"a graph needs a limit of at least one node, not {limit!r}")
    allow_nesting()
    return Graph(program, limit)


def _add_scope(graph: Any, scope: Scope, name: str) -> None:
    for index, item in enumerate(scope.items):
        if isinstance(item, Node):
            results = [f"{n}: {t}" for n, t in zip(item.names, item.types, strict=False)]
            shade, types = _SHADES[item.role], (results or item.types)[:4]
            diagram.add_box(graph, item.id, item.title, item.details, shade, types)
            continue
        with graph.subgraph(name=f"{name}_{index}") as cluster:
            title = f"<{diagram.label(item.title)}>"
            cluster.attr(label=title, labeljust="l", style="rounded,dashed", color=theme.GREY)
            _add_scope(cluster, item, f"{name}_{index}")


def _add_edges(graph: Any, flow: Dataflow) -> None:
    users: dict[Node, list[Node]] = {}
    for node in flow.nodes:
        for source in dict.fromkeys(node.sources):
            users.setdefault(source, []).append(node)
        for target in filter(None, map(_first_node, node.branches)):
            graph.edge(node.id, target.id, style="dashed")
    for source, targets in users.items():
        for count, target in enumerate(targets):
            tail = source.id
            if count and len(targets) > _MANY_USERS:  # Long edges cost far more than nodes do.
                tail = f"{source.id}_{count}"
                name = source.names[0] if source.names else source.title
                diagram.add_box(graph, tail, name, [], diagram.GREY)
            graph.edge(tail, target.id)
    _link_regions(graph, flow.root)


def _link_regions(graph: Any, scope: Scope) -> None:
    """A dashed arrow from the end of each region to the op whose results it gives."""
    for nested in (item for item in scope.items if isinstance(item, Scope)):
        last = next((item for item in reversed(nested.items) if isinstance(item, Node)), None)
        if nested.owner and last:
            graph.edge(last.id, nested.owner.id, style="dashed")
        _link_regions(graph, nested)


def _first_node(scope: Scope) -> Node | None:
    return next((item for item in scope.items if isinstance(item, Node)), None)


@describe.register
def _(view: Graph) -> RenderableType:
    flow = view.flow
    title = heading(view.name, counted(flow.op_count, "op"))
    if not flow.nodes:
        return stack(title, faint("nothing to draw yet"))
    alt = f"The dataflow graph of {view.name}"
    picture = Picture(lambda: view.svg().encode(), "image/svg+xml", alt, lanes(flow), scrolls=True)
    rest = f"… and {counted(flow.left_out, 'more op')}; draw them with a higher --limit"
    return stack(title, picture, faint(rest) if flow.left_out else None)
