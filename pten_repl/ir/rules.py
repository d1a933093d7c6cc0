"""Behaviour that attaches to an op by name, and so outlives a redeclaration."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pten_repl.ir.diagnostics import PtenError, kind_of

if TYPE_CHECKING:
    from pten_repl.ir.attributes import DictionaryAttr
    from pten_repl.ir.definitions import OpDef
    from pten_repl.ir.operation import Operation, Value
    from pten_repl.ir.uniqued import Type

R = TypeVar("R", bound="Rule")


class Rule:
    """A function attached to the ops of one name. A newer rule replaces one with the same key."""

    noun: ClassVar[str] = "rule"
    _serials: ClassVar[itertools.count[int]] = itertools.count()

    def __init__(self, name: str, function: Callable[..., Any], key: Hashable = ()) -> None:
        if not callable(function):
            raise PtenError(f"a {self.noun} must be a function, not {kind_of(function)}")
        self.name = name
        self.function = function
        self.key = key
        self.serial = next(self._serials)

    def misfit(self, definition: OpDef) -> str | None:
        """Why this rule cannot serve `definition`, or None if it can."""
        return None


class OpRule(Rule):
    """A rule that takes the whole op, so it fits the operands and attributes it was made for."""

    def __init__(self, definition: OpDef, function: Callable[..., Any]) -> None:
        self.arities = tuple(operand.arity for operand in definition.operands)
        self.needs = frozenset(a.name for a in definition.attributes if not a.optional)
        super().__init__(definition.name, function, (self.arities, self.needs))

    def misfit(self, definition: OpDef) -> str | None:
        if self.arities != tuple(operand.arity for operand in definition.operands):
            return "it was written for other operands"
        if missing := self.needs - definition.attribute_defs.keys():
            return f"it needs the attribute {min(missing)!r}"
        return None


class Verifier(OpRule):
    """`function(op)` raises where an op breaks a rule that constraints cannot express."""

    noun = "verifier"

    def check(self, op: Operation) -> None:
        try:
            self.function(op)
        except PtenError as error:
            raise error.located(op.where) from None
        except Exception as error:
            raise op.error(f"is refused by its verifier: {reason(error)}") from error


class TypeRule(Rule):
    """Infers result types from operands and attributes."""

    noun = "type inference"

    def result_types(
        self, definition: OpDef, operands: Sequence[Value], attributes: DictionaryAttr
    ) -> list[Type]:
        raise NotImplementedError

    def check(self, op: Operation) -> None:
        """Raise unless the result types that `op` declares agree with the inferred ones."""
        raise NotImplementedError


class RuleBook:
    """A context's rules, by op name."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[Rule]] = {}
        self.version = 0

    def attach(self, rule: Rule) -> None:
        rules = sorted([rule, *self._by_name.get(rule.name, ())], key=lambda each: each.serial)
        newest = {(type(each), each.key): each for each in rules}
        self._by_name[rule.name] = sorted(newest.values(), key=lambda each: -each.serial)
        self.version += 1

    def detach(self, name: str, kind: type[Rule]) -> None:
        rules = self._by_name.get(name, ())
        self._by_name[name] = [rule for rule in rules if not isinstance(rule, kind)]
        self.version += 1

    def named(self, name: str, kind: type[R]) -> list[R]:
        """The rules of that kind under `name`, newest first, whether they fit or not."""
        return [rule for rule in self._by_name.get(name, ()) if isinstance(rule, kind)]


def reason(error: Exception) -> str:
    """What went wrong in a function that a user may have written."""
    if isinstance(error, PtenError):
        return error.message
    if type(error) in (ValueError, AssertionError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}"
