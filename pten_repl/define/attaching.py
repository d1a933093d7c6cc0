"""Decorators that attach behaviour to an op by its name, however the op was declared."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from pten_repl.ir.callers import caller
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.rules import Rule, Verifier
from pten_repl.tensors.inference import ShapeRule
from pten_repl.tensors.kernels import Kernel
from pten_repl.text.hooks import Directive, Syntax

F = TypeVar("F", bound=Callable[..., Any])


class Named(Protocol):
    @property
    def name(self) -> str: ...


def kernel(
    op: str | Named,
    *,
    backend: str | None = None,
    layout: str | None = None,
    dtype: Any = None,
    writes: str | Sequence[str] = (),
    context: IrContext | None = None,
) -> Callable[[F], F]:
    """Attach `function(xp, *operands, **attributes)` as a kernel, for the given key only."""

    def make(definition: OpDef, function: Any) -> Rule:
        return Kernel(
            definition.name, function, backend=backend, layout=layout, dtype=dtype, writes=writes
        )

    return _attaching(op, context, make)


def infer(op: str | Named, *, context: IrContext | None = None) -> Callable[[F], F]:
    """Attach `function(*operands, **attributes)`, which gives the results' metadata or types."""
    return _attaching(op, context, lambda found, function: ShapeRule(found.name, function))


def verifier(op: str | Named, *, context: IrContext | None = None) -> Callable[[F], F]:
    """Attach `function(op)`, which raises a `ValueError` or a `PtenError` at a bad op."""
    return _attaching(op, context, Verifier)


def directive(
    name: str,
    parse: Callable[..., Any],
    print: Callable[..., str],
    *,
    context: IrContext | None = None,
) -> None:
    """Say what `custom<name>(...)` means in assembly formats."""
    (context or current_context()).rules.attach(Directive(name, parse, print))


def syntax(
    op: str | Named,
    parse: Callable[..., None],
    print: Callable[..., str],
    *,
    context: IrContext | None = None,
) -> None:
    """Attach the whole syntax of an op that has no assembly format."""
    _attaching(op, context, lambda found, _: Syntax(found, parse, print))(parse)


def check_fit(rule: Rule, definition: OpDef) -> None:
    if why := rule.misfit(definition):
        message = f"this {rule.noun} does not fit '{definition.name}'"
        raise PtenError(message, at=caller(), hint=why)


def _attaching(
    op: str | Named, context: IrContext | None, make: Callable[[OpDef, Any], Rule]
) -> Callable[[F], F]:
    if not isinstance(op, str) and not hasattr(op, "name"):
        hint = 'name the op, as in @pten.kernel("toy.square")'
        raise PtenError("this decorator needs an op", at=caller(), hint=hint)
    owner = context or (op.context if isinstance(op, OpDef) else current_context())

    def decorate(function: F) -> F:
        try:
            definition = owner.find_op(op if isinstance(op, str) else op.name)
            rule = make(definition, function)
        except PtenError as error:
            raise error.located(caller()) from None
        check_fit(rule, definition)
        owner.rules.attach(rule)
        return function

    return decorate
