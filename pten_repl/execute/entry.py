"""Where a program starts, and the inputs and outputs that it has there."""

from typing import NamedTuple

from pten_repl.ir import traits
from pten_repl.ir.definitions import Trait
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.operation import Block, Operation, Value
from pten_repl.ir.program import Program
from pten_repl.ir.symbols import symbol_name
from pten_repl.ir.types import NoneType


class Entry(NamedTuple):
    """`function` is None where the top-level block is run."""

    function: Operation | None
    block: Block
    inputs: dict[str, Value]
    outputs: list[Value]


def is_function(op: Operation) -> bool:
    return "function_type" in op.attributes and len(op.regions) == 1


def ends_block(op: Operation) -> bool:
    return traits.Terminator.name in op.definition.trait_names


def body_of(function: Operation) -> Block:
    if not function.regions or not function.regions[0].blocks:
        raise function.error(f"@{symbol_name(function)} has no body to run")
    return function.regions[0].blocks[0]


def find_entry(program: Program, function: str | None = None) -> Entry:
    """The named function, or `@main`, or the only function, or the top-level block."""
    block = program.body
    while block.first and block.first is block.last and block.first.name == "builtin.module":
        block = body_of(block.first)
    functions = {symbol_name(op) or "": op for op in block.ops if is_function(op)}
    defined = [name for name, op in functions.items() if op.regions[0].blocks]
    listed = ", ".join(f"@{name}" for name in defined[:12]) or "none"
    if function is not None:
        name = str(function).removeprefix("@")
        if name not in functions:
            hint = did_you_mean(name, functions, f"its functions are: {listed}")
            raise PtenError(f"the program has no function @{name}", hint=hint)
    elif "main" in functions or len(defined) == 1:
        name = "main" if "main" in functions else defined[0]
    elif defined and len(functions) == len(block.ops):
        hint = f"choose among {listed} with --function NAME, or function= in Python"
        raise PtenError("the program has several functions, and none is @main", hint=hint)
    else:
        return _entry(None, block)
    return _entry(functions[name], body_of(functions[name]))


def _entry(function: Operation | None, block: Block) -> Entry:
    inputs = {value.name or f"arg{value.index}": value for value in block.arguments}
    ops = block.ops
    for op in _by_column(ops, traits.ProgramInput):
        inputs.setdefault(op.attrs["name"], op.results[0])
    if ops and ends_block(ops[-1]):
        outputs = list(ops[-1].operands)
    elif fetches := _by_column(ops, traits.ProgramOutput):
        outputs = [op.operands[0] for op in fetches]
    else:  # A bare list of ops yields whatever it makes and does not use.
        outputs = [result for op in ops for result in _left_over(op)]
    return Entry(function, block, inputs, outputs)


def _left_over(op: Operation) -> list[Value]:
    """Beside a result that is used, one that was never even named is a mere side output."""
    made = [result for result in op.results if not isinstance(result.type, NoneType)]
    is_used = op.has_uses
    return [result for result in made if not result.has_uses and (result.name or not is_used)]


def _by_column(ops: list[Operation], trait: Trait) -> list[Operation]:
    marked = [op for op in ops if trait.name in op.definition.trait_names]
    return sorted(marked, key=lambda op: op.attrs.get("col") or 0)
