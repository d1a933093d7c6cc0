"""What a run settles before its first op, kept for as long as the program stays as it is."""

import weakref
from collections.abc import Sequence

from pten_repl.execute.entry import Entry
from pten_repl.execute.schedule import Step, check_runnable, check_weights, reachable_ops
from pten_repl.ir import traits
from pten_repl.ir.operation import Block
from pten_repl.ir.program import Program
from pten_repl.ir.symbols import SymbolTables
from pten_repl.tensors.backends import Backend
from pten_repl.tensors.kernels import Kernel


class Preparation:
    """`writes` says whether any kernel may change an operand. Runs fill in `schedules`."""

    def __init__(self, entry: Entry, state: Sequence[object]) -> None:
        ops = list(reachable_ops(entry.block, SymbolTables()))
        check_runnable(ops)
        definitions = {op.definition for op in ops}
        self.state = state
        self.writes = any(kernel.writes for each in definitions for kernel in each.rules(Kernel))
        self.weights = {
            op.attrs["parameter_name"]: op for op in ops if op.definition.has_trait(traits.Weight)
        }
        self.schedules: dict[Block, list[Step]] = {}


_latest: weakref.WeakKeyDictionary[Program, Preparation] = weakref.WeakKeyDictionary()


def prepare(program: Program, entry: Entry, backend: Backend) -> Preparation:
    # Ops can be edited by plain assignment, so only looking at them all shows that none was.
    state: list[object] = [entry.block, backend, program.context.rules.version]
    for op in program.walk():
        state += op, op.parent, op.definition, op.attributes, op.operands
        state += [value.type for value in op.results + op.operands]
    known = _latest.get(program)
    if known is None or known.state != state:
        known = _latest[program] = Preparation(entry, state)
    check_weights(known.weights, program.weights)
    return known
