"""The views of `storage`'s three reports."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text
from rich.tree import Tree

from pten_repl.ir.diagnostics import counted
from pten_repl.ir.uniqued import Uniqued
from pten_repl.tensors.backends import format_bytes
from pten_repl.views import theme
from pten_repl.views.describing import describe
from pten_repl.views.graphs.diagram import Drawn
from pten_repl.views.highlighting import ir_text
from pten_repl.views.parts import (
    Folded,
    Gap,
    Picture,
    faint,
    fields,
    first_of,
    heading,
    prose,
    section,
    stack,
    table,
    text,
)
from pten_repl.views.storage.census import (
    Instance,
    SharingReport,
    StorageDetail,
    StorageReport,
    StorageRow,
    User,
)
from pten_repl.views.storage.sharing import Chain, Fan, parameter_text, spelling, user_title

_LEGEND = (
    "Equal types and attributes are one object. The first request for a key makes its storage, "
    "and later ones find it. `saved` is the memory of the copies that there would be if each "
    "request or use had its own. Follow one with `%pten storage f32`."
)


def _instances_table(instances: Sequence[Instance], limit: int) -> RenderableType:
    shown, rest = first_of(instances, limit)
    rows = [
        (
            ir_text(spelling(each.handle)),
            each.uses,
            each.requests,
            format_bytes(each.bytes),
            format_bytes(each.saved),
        )
        for each in shown
    ]
    numbers = ("uses", "requests", "size", "saved")
    return stack(table(("instance", *numbers), rows, right=numbers), rest)


def _definitions_table(rows: Sequence[StorageRow]) -> RenderableType:
    def cells(row: StorageRow) -> tuple[object, ...]:
        name = text(row.name, theme.TYPE if row.kind == "type" else theme.ATTRIBUTE)
        name = Text.assemble(name, faint("" if row.is_current else " (replaced)"))
        example = ir_text(spelling(row.instances[0].handle, 30)) if row.instances else ""
        storage = "parametric" if row.parametric else "singleton"
        return name, row.type_id, storage, row.live, row.requests, format_bytes(row.saved), example

    headers = ("definition", "TypeId", "storage", "live", "requests", "saved", "most shared")
    return table(headers, map(cells, rows), right=("TypeId", "live", "requests", "saved"))


def _dialect_section(name: str, rows: list[StorageRow]) -> RenderableType:
    # The builtin dialect has dozens of definitions, and most sittings touch a few.
    used = [row for row in rows if row.requests or row.live or len(rows) <= 8]
    idle = [row for row in rows if row not in used]
    listed = ", ".join(f"{row.name} ({row.type_id})" for row in idle)
    title = faint(f"{counted(len(idle), 'more parametric definition')}, never requested")
    return section(
        f"dialect {name}",
        _definitions_table(used) if used else None,
        Folded(title, faint(f"With their TypeIds: {listed}")) if idle else None,
    )


@describe.register
def _(report: StorageReport) -> RenderableType:
    if not (rows := report.rows):
        return prose("It defines no type or attribute. `%pten storage` lists those that others do.")
    title = heading(
        "Uniqued storage",
        counted(sum(row.live for row in rows), "live instance"),
        f"{counted(sum(row.requests for row in rows), 'request')} served",
        f"{format_bytes(sum(row.saved for row in rows))} saved",
    )
    dialects = dict.fromkeys(row.dialect for row in rows)
    sections = [
        _dialect_section(name, [row for row in rows if row.dialect == name]) for name in dialects
    ]
    instances = sorted(
        (each for row in rows for each in row.instances), key=lambda each: -each.saved
    )
    if len(dialects) == 1 and len(rows) <= 8 and instances:
        sections.append(section("instances", _instances_table(instances, 20)))
    return stack(title, *sections, Gap(), prose(_LEGEND, theme.FAINT))


def _picture(drawn: Drawn, alt: str, terminal: RenderableType | None = None) -> Picture:
    return Picture(lambda: drawn.svg().encode(), "image/svg+xml", alt, terminal)


def _users_table(users: Sequence[User]) -> RenderableType:
    def cells(user: User) -> tuple[object, ...]:
        if isinstance(user.holder, Uniqued):
            return user_title(user), user.role, ir_text(spelling(user.holder, 44)), ""
        place = faint((user.op and user.op.location.brief()) or "")
        return ir_text(user_title(user)), user.role, user.program and user.program.name, place

    shown, rest = first_of(users, 12)
    return stack(table(("user", "as", "in", "from"), map(cells, shown)), rest)


def _parts_tree(handle: Uniqued, depth: int = 0) -> Tree:
    tree = Tree(
        Text.assemble(ir_text(spelling(handle)), faint(f"  at {id(handle):#x}")),
        guide_style=theme.FAINT,
    )
    for part in list(dict.fromkeys(handle.parts()))[: 6 if depth < 3 else 0]:
        tree.children.append(_parts_tree(part, depth + 1))
    return tree


@describe.register
def _(detail: StorageDetail) -> RenderableType:
    handle, abstract, instance = detail.handle, detail.abstract, detail.instance
    named = zip(handle.parameters, handle.params, strict=True)
    key = ", ".join(f"{parameter.name} = {parameter_text(value)}" for parameter, value in named)
    kind = "parametric" if abstract.parametric else "parameterless, so a singleton"
    state = "" if abstract.is_current else ", since replaced"
    stored = f"{type(detail.storage).__name__} at {id(detail.storage):#x}"
    defined = f"{type(abstract).__name__} {abstract.name}, TypeId {abstract.type_id.number}"
    chain = fields(
        [
            ("handle", f"{type(handle).__name__} at {id(handle):#x}"),
            ("→ storage", f"{stored}, {format_bytes(instance.bytes)}"),
            ("    key", ir_text(key or "()", 400)),
            ("→ abstract", f"{defined}, {kind}"),
            ("→ dialect", f"{detail.dialect.name} ({abstract.origin}{state})"),
        ]
    )
    counts = counted(instance.requests, "request"), counted(instance.uses, "use")
    has_parts = any(True for _ in handle.parts())
    return stack(
        heading(spelling(handle), "one object", *counts, f"{format_bytes(instance.saved)} saved"),
        _picture(Chain(detail), "Its users all point at one handle, which leads to its storage"),
        chain,
        section("made of", _parts_tree(handle)) if has_parts else None,
        section(
            "used by", _users_table(detail.users) if detail.users else faint("no live program")
        ),
    )


@describe.register
def _(report: SharingReport) -> RenderableType:
    uses = sum(instance.uses for instance in report.instances)
    shared = f"{counted(uses, 'use')} of {counted(len(report.instances), 'storage')}"
    if not report.instances:
        return heading(report.subject, "holds no type or attribute")
    return stack(
        heading(report.subject, shared),
        _instances_table(report.instances, 15),
        _picture(Fan(report), "Ops pointing at the types and attributes that they share"),
    )
