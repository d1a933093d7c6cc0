"""The view of a program's summary."""

from rich.console import RenderableType
from rich.text import Text

from pten_repl.ir.diagnostics import counted
from pten_repl.paddle.summary import Port, Summary
from pten_repl.tensors.backends import format_bytes
from pten_repl.tensors.meta import Dims
from pten_repl.views import theme
from pten_repl.views.describing import describe
from pten_repl.views.highlighting import ir_text
from pten_repl.views.parts import Gap, faint, fields, first_of, heading, section, stack, table, text

_BAR_CELLS = 16


def _scaled(count: int) -> str:
    for power, unit in ((12, "T"), (9, "G"), (6, "M"), (3, "k")):
        if count >= 0.9995 * 10**power:
            return f"{count / 10**power:.3g} {unit}"
    return f"{count} "


def _port(port: Port) -> Text:
    lod = faint(f"  LoD level {port.lod_level}" if port.lod_level else "")
    return Text.assemble(text(port.name, theme.VALUE), ": ", ir_text(port.type), lod)


def _facts(summary: Summary) -> list[tuple[str, object]]:
    rows: list[tuple[str, object]] = []
    for label, ports in (("input", summary.inputs), ("output", summary.outputs)):
        shown, rest = first_of(ports, 8)
        rows += [(label, _port(port)) for port in shown] + ([("", rest)] if rest else [])
    if summary.parameter_tensors:
        held = counted(summary.parameter_tensors, "tensor")
        size = format_bytes(summary.parameter_bytes)
        rows.append(("parameters", f"{summary.parameter_count:,} in {held}, {size}"))
    return rows + (_cost(summary) if summary.flops or summary.uncounted_ops else [])


def _dims(dims: Dims | None, gap: str) -> str:
    return (
        f"[{gap.join('?' if dim < 0 else str(dim) for dim in dims)}]" if dims is not None else "?"
    )


def _cost(summary: Summary) -> list[tuple[str, object]]:
    shapes, amount = summary.flops_shapes, f"{_scaled(summary.flops)}FLOPs"
    shown, rest = first_of(list(shapes), 8)
    given = ", ".join(f"{name} {_dims(shapes[name], ', ')}" for name in shown) + ", …" * bool(rest)
    basis = faint(f"  for {given}" if given else "")
    if not summary.uncounted_ops:
        return [("cost", Text.assemble(amount, basis))]
    left_out = counted(summary.uncounted_ops, "op")
    if unsized := [name for name in shown if min(shapes[name] or [0]) < 0]:
        example = " ".join(f"{name}={_dims(shapes[name], ',')}" for name in unsized)
        why = f"to count {left_out}, fill in the sizes: summary MODEL {example}"
    else:
        why = f"only a run can tell the sizes in {left_out}"
    amount = f"at least {amount}" if summary.flops else "not known"
    return [("cost", Text.assemble(amount, basis)), ("", faint(why))]


def _ops_table(summary: Summary) -> RenderableType:
    kinds, rest = first_of(sorted(summary.ops, key=lambda kind: -kind.flops), 30)
    rows: list[tuple[object, ...]] = [(text(kind.name, theme.OP), kind.count) for kind in kinds]
    if not summary.flops:
        return stack(table(("op", "count"), rows, right=["count"]), rest)
    for index, kind in enumerate(kinds):
        bar = text("■" * round(_BAR_CELLS * kind.flops / summary.flops), theme.BLUE)
        rows[index] += (_scaled(kind.flops).strip() if kind.flops else "", bar)
    return stack(table(("op", "count", "FLOPs", ""), rows, right=["count", "FLOPs"]), rest)


def _obstacles(summary: Summary) -> RenderableType:
    stuck, rest = first_of(summary.cannot_run, 20)
    rows = [(f"{each.name} ×{each.count}", each.reason, faint(each.where or "")) for each in stuck]
    if missing := summary.missing_weights:
        names = ", ".join(missing[:3]) + ", …" * (len(missing) > 3)
        rows.append((counted(len(missing), "weight"), "not found", faint(names)))
    return section(
        "cannot run", fields((name, text(why, theme.ALARM), at) for name, why, at in rows), rest
    )


@describe.register
def _(summary: Summary) -> RenderableType:
    return stack(
        heading(summary.name, counted(summary.op_count, "op")),
        fields(_facts(summary)),
        Gap(),
        _ops_table(summary),
        None if summary.can_run else _obstacles(summary),
    )
