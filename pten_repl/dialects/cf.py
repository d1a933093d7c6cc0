"""`cf`: the terminator of Paddle's regions. MLIR's ops of the same dialect name stay opaque."""

from pten_repl.define.spec import DialectSpec
from pten_repl.ir.operation import Value
from pten_repl.ir.traits import Pure, ReturnLike, Terminator

cf = DialectSpec("cf", "The terminator of the regions of pd_op.if and pd_op.while.", is_open=True)


@cf.op(Pure, Terminator, ReturnLike, name="yield")
def yield_(values: list[Value]) -> None:
    """End a region, and hand `values` to the op around it."""
