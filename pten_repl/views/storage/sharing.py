"""Pictures of many users pointing at one storage."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pten_repl.ir.diagnostics import counted, shortened
from pten_repl.ir.uniqued import Type, Uniqued
from pten_repl.text.printing import to_text
from pten_repl.views.graphs import diagram
from pten_repl.views.storage.census import SharingReport, StorageDetail, User

_MAX_USERS = 6
_MAX_EACH = 4


def spelling(handle: Uniqued, limit: int = 60) -> str:
    return shortened(to_text(handle, elide=8), limit)


def user_title(user: User) -> str:
    if isinstance(user.holder, Uniqued):
        return user.holder.full_name()
    return user.op.name if user.op else ""


def parameter_text(value: Any, limit: int = 60) -> str:
    if isinstance(value, Uniqued):
        return spelling(value, limit)
    if isinstance(value, bytes):
        return f"0x{value[::-1].hex()}" if len(value) <= 16 else counted(len(value), "byte")
    if isinstance(value, tuple):
        items = [parameter_text(item, limit) for item in value[:12]] + ["…"] * (len(value) > 12)
        return shortened(f"({', '.join(items)})", limit)
    return shortened(repr(value), limit)


def _add_users(graph: Any, users: Sequence[User], target: str, limit: int) -> None:
    for index, user in enumerate(users[:limit]):
        shade = diagram.BLUE if user.op else _shade(user.holder)
        diagram.add_box(graph, f"{target}_{index}", user_title(user), [user.role], shade)
        graph.edge(f"{target}_{index}", target)
    if len(users) > limit:
        diagram.add_box(graph, f"{target}_rest", f"… {len(users) - limit:,} more", [], diagram.GREY)
        graph.edge(f"{target}_rest", target)


def _shade(handle: object) -> diagram.Shade:
    return diagram.TEAL if isinstance(handle, Type) else diagram.PURPLE


class Chain(diagram.Drawn):
    """Users, then handle, storage, abstract definition and dialect."""

    def __init__(self, detail: StorageDetail) -> None:
        self.detail = detail

    def dot(self) -> str:
        detail, handle = self.detail, self.detail.handle
        graph = diagram.new_graph(rankdir="LR", nodesep="0.1", ranksep="0.3")
        named = zip(handle.parameters, handle.params, strict=True)
        key = [f"{each.name} = {parameter_text(value, 24)}" for each, value in named]
        abstract = detail.abstract
        boxes = [
            ("handle", spelling(handle, 28), ["the one handle"], _shade(handle)),
            ("storage", type(detail.storage).__name__, key[:8] or ["no key"], diagram.ORANGE),
            (
                "abstract",
                type(abstract).__name__,
                [abstract.name, f"TypeId {abstract.type_id.number}"],
                diagram.GREEN,
            ),
            ("dialect", "Dialect", [detail.dialect.name], diagram.GREY),
        ]
        for box in boxes:
            diagram.add_box(graph, *box)
        graph.edges([("handle", "storage"), ("storage", "abstract"), ("abstract", "dialect")])
        _add_users(graph, detail.users, "handle", _MAX_USERS)
        return str(graph.source)


class Fan(diagram.Drawn):
    """Each kind of op on the left, and the most shared types and attributes on the right."""

    def __init__(self, report: SharingReport) -> None:
        self.report = report

    def dot(self) -> str:
        graph = diagram.new_graph(rankdir="LR", nodesep="0.1", ranksep="1.2")
        types = [each for each in self.report.instances if isinstance(each.handle, Type)]
        attributes = [each for each in self.report.instances if not isinstance(each.handle, Type)]
        kinds: dict[str, str] = {}
        for index, instance in enumerate(types[:_MAX_EACH] + attributes[:_MAX_EACH]):
            target, handle = f"s{index}", instance.handle
            uses = counted(instance.uses, "use")
            diagram.add_box(graph, target, spelling(handle, 40), [uses], _shade(handle))
            counts = Counter(user_title(user) for user in self.report.users[handle])
            drawn = counts.most_common(_MAX_USERS)
            if rest := instance.uses - sum(count for _, count in drawn):
                drawn.append(("other ops", rest))
            for name, count in drawn:
                if name not in kinds:
                    kinds[name] = f"n{len(kinds)}"
                    diagram.add_box(graph, kinds[name], name, [], diagram.BLUE)
                graph.edge(kinds[name], target, penwidth=f"{1 + math.log2(count) / 2:.1f}")
        return str(graph.source)
