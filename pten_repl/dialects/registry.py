"""The built-in dialects. Each is imported, and declared in a context, when first needed."""

import importlib

from pten_repl.define.spec import DialectSpec
from pten_repl.ir.collector import paused_collector
from pten_repl.ir.context import IrContext

_NAMES = ("builtin", "func", "arith", "scf", "infrt", "pten_dt", "pd_op", "cf")


def names() -> tuple[str, ...]:
    return _NAMES


def install(context: IrContext, name: str) -> None:
    if name in _NAMES:
        with paused_collector():
            spec: DialectSpec = getattr(importlib.import_module(f"{__package__}.{name}"), name)
            spec.mark_declared()
            context.declare(spec.declaration())
