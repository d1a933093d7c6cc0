"""Syntax written in Python. Both kinds attach by name, so they outlive a redeclaration."""

from collections.abc import Callable
from typing import Any, TypeVar

from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.rules import OpRule, Rule, reason

T = TypeVar("T")


class Unprintable(Exception):
    """Raised where custom syntax would not read back as this op. It is printed generically."""


class Syntax(OpRule):
    """The whole syntax of an op that has no usable `assemblyFormat`.

    `parse(parser, state)` reads what follows the op's name into an `OpState`.
    `print(printer, op)` returns that text. Unless the op has regions, the text may depend only
    on its operands' names, its types and its attributes.
    """

    noun = "syntax"

    def __init__(
        self, definition: OpDef, parse: Callable[..., None], print: Callable[..., str]
    ) -> None:
        super().__init__(definition, parse)
        self.print = print
        self.regions = len(definition.regions)

    def misfit(self, definition: OpDef) -> str | None:
        if self.regions != len(definition.regions):
            return "it was written for other regions"
        return super().misfit(definition)


class Directive(Rule):
    """What `custom<Name>(...)` means, in the format of any op, type or attribute.

    `parse(parser, *refs)` gets the `ref` arguments, and returns the value of the one other
    argument, or a tuple of the values of several. `print(printer, *arguments)` gets them all.
    """

    noun = "custom directive"

    def __init__(self, name: str, parse: Callable[..., Any], print: Callable[..., str]) -> None:
        super().__init__(f"custom<{name}>", parse)
        self.print = print

    @staticmethod
    def find(context: IrContext, name: str) -> "Directive | None":
        return next(iter(context.rules.named(f"custom<{name}>", Directive)), None)


def call_hook(rule: Rule, function: Callable[..., T], *arguments: Any) -> T:
    """Call a function that a user may have written, and report its failure as ours."""
    try:
        return function(*arguments)
    except (PtenError, Unprintable, RecursionError):
        raise
    except Exception as error:
        raise PtenError(f"the {rule.noun} {rule.name} failed: {reason(error)}") from error


def hook_text(rule: Rule, function: Callable[..., object], *arguments: Any) -> str:
    text = call_hook(rule, function, *arguments)
    if not isinstance(text, str):
        raise PtenError(f"the {rule.noun} {rule.name} must return its text as a string")
    return text
