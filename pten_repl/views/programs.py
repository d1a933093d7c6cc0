"""The views of programs and their parts."""

from rich.console import RenderableType
from rich.text import Text

from pten_repl.ir import traits
from pten_repl.ir.diagnostics import counted
from pten_repl.ir.operation import Block, Operation, Region, Value
from pten_repl.ir.program import Program
from pten_repl.ir.uniqued import Uniqued
from pten_repl.paddle.summary import summary
from pten_repl.text.printing import to_text
from pten_repl.views.describing import describe
from pten_repl.views.highlighting import Listing, ir_text
from pten_repl.views.parts import Folded, faint, fields, first_of, heading, stack
from pten_repl.views.storage.sharing import parameter_text

ELIDED_ABOVE = 32
"""A constant with more elements than this is shown without them."""


def op_listing(op: Operation) -> Listing:
    return Listing.of(to_text(op, elide=ELIDED_ABOVE))


def _is_model(program: Program) -> bool:
    found = {name for op in program.body.ops for name in op.definition.trait_names}
    ports = traits.ProgramInput.name, traits.ProgramOutput.name
    return traits.Weight.name in found and not found.isdisjoint(ports)


@describe.register
def _(program: Program) -> RenderableType:
    listing = op_listing(program.module)
    if _is_model(program):
        # A model's text is long, and says less at a glance than its summary.
        title = faint("its text: %pten ir")
        return stack(describe(summary(program)), Folded(title, listing, in_terminal=False))
    ops = list(program.walk())[1:]
    opaque = sum(op.definition.opaque for op in ops)
    is_stale = not all(op.definition.is_current for op in ops)
    return stack(
        heading(
            program.name,
            counted(len(ops), "op"),
            opaque and f"{opaque:,} opaque",
            is_stale and "made with definitions that have since been replaced",
        ),
        listing,
    )


@describe.register
def _(op: Operation) -> RenderableType:
    if op.erased:
        return faint(f"this '{op.name}' op was erased")
    place = op.location.brief()
    return stack(op_listing(op), faint(f"from {place}") if place else None)


@describe.register
def _(part: Block | Region) -> RenderableType:
    blocks = part.blocks if isinstance(part, Region) else [part]
    ops = [op for block in blocks for op in block.ops]
    shown, rest = first_of(ops)
    arguments = counted(sum(len(block.arguments) for block in blocks), "argument")
    title = heading(type(part).__name__.lower(), arguments, counted(len(ops), "op"))
    return stack(title, *map(op_listing, shown), rest)


@describe.register
def _(value: Value) -> RenderableType:
    if value.op and value.op.erased:
        return faint(f"{value!r}: its op was erased")
    users = ", ".join(op.name for op in value.users[:8]) + ", …" * (len(value.users) > 8)
    source = op_listing(value.op) if value.op else f"block argument {value.index}"
    return fields(
        [("type", ir_text(value.type)), ("from", source), ("used by", users or "nothing")]
    )


@describe.register
def _(handle: Uniqued) -> RenderableType:
    named = zip(handle.parameters, handle.params, strict=True)
    parameters = ", ".join(f"{each.name}={parameter_text(value, 40)}" for each, value in named)
    spelt = ir_text(to_text(handle, elide=ELIDED_ABOVE), 2000)
    return Text.assemble(spelt, faint(f"  {type(handle).__name__}({parameters})"))
