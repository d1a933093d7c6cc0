"""MLIR text out: ops, types and attributes."""

import weakref
from collections.abc import Mapping

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.operation import Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.uniqued import Uniqued
from pten_repl.text.attribute_printer import AttributePrinter
from pten_repl.text.naming import name_values
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.resources import BUILTIN, Path, section_text


def to_text(
    thing: Operation | Uniqued,
    *,
    generic: bool = False,
    locations: bool = False,
    elide: int | None = None,
) -> str:
    """An op inside a program names its values as the program's own text does.

    `elide` leaves out each constant of more elements than that. It is for views: such text cannot
    be read back.
    """
    try:
        with bulk_work():
            if isinstance(thing, Uniqued):
                return AttributePrinter(thing.context, elide=elide).text(thing)
            return _op_text(thing, generic, locations, elide)
    except RecursionError:
        raise PtenError(f"text may nest at most {MAX_NESTING} deep") from None


def value_names(root: Operation) -> dict[Value, str]:
    """The values that `root` defines or uses, as its text writes them: `%x`, `%3#1`."""
    with bulk_work():
        return name_values(root)


def _op_text(op: Operation, generic: bool, locations: bool, elide: int | None) -> str:
    is_root = op.parent is None
    printer = OpPrinter(
        op.context,
        name_values(op) if is_root else _names_around(op),
        generic=generic,
        locations=locations,
        whole_file=is_root,
        elide=elide,
    )
    lines: list[str] = []
    printer.append_ops(lines, op, op.next)
    if is_root and elide is None:
        program = _program_of(op)
        held: dict[Path, object]
        held = {(*BUILTIN, name): blob for name, blob in printer.blobs.items()}
        if resources := {**(program.resources if program else {}), **held}:
            lines += ["", section_text(resources)]
    return "\n".join([f"{name} = {text}" for name, text in printer.aliases.items()] + lines)


def _program_of(module: Operation) -> Program | None:
    return next((each for each in module.context.programs if each.module is module), None)


def _names_around(op: Operation) -> Mapping[Value, str]:
    """The names of the whole program, kept until the next edit so that a view can print each op."""
    root = op
    while outer := root.parent_op:
        root = outer
    if (program := _program_of(root)) is None:
        return name_values(root)
    edits, given, names = _kept_names.get(program, (-1, {}, {}))
    shown = (value for inner in op.walk() for value in inner.operands + inner.results)
    arguments = (a for o in op.walk() for r in o.regions for b in r.blocks for a in b.arguments)
    is_fresh = all(given.get(value, 0) == value.name for value in (*shown, *arguments))
    if edits != op.context.edits or not is_fresh:
        names = name_values(root)
        _kept_names[program] = op.context.edits, {value: value.name for value in names}, names
    return names


_kept_names: weakref.WeakKeyDictionary[
    Program, tuple[int, dict[Value, str | None], dict[Value, str]]
] = weakref.WeakKeyDictionary()
