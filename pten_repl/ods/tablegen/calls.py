"""An operator, and a call of one that waits for its operands."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ods.tablegen.conversion import convert
from pten_repl.ods.tablegen.values import (
    Compound,
    Env,
    Expr,
    Type,
    Value,
    Variable,
    any_waiting,
    resolve_all,
    show,
    size_of,
    type_of,
)


class Operator(NamedTuple):
    """`fold` returns `NotImplemented` while it cannot tell. A `None` parameter takes anything."""

    name: str
    fold: Callable[..., Any]
    parameters: tuple[Type, ...]
    result: "Type | Callable[..., Type]"  # A function is given the operands' types.
    optional: int = 0
    variadic: bool = False
    takes_unset: bool = False
    spelling: str | None = None

    def __call__(self, *operands: Value, result: Type = None) -> Value:
        """Check the operands, and give the result or the expression that will."""
        most = len(self.parameters)
        if len(operands) < most - self.optional or (len(operands) > most and not self.variadic):
            wanted = f"{most - self.optional} to " * bool(self.optional) + counted(most, "operand")
            raise PtenError(f"!{self.name} takes {wanted}{' or more' * self.variadic}")
        checked = [convert(v, self.parameters[min(i, most - 1)]) for i, v in enumerate(operands)]
        if result is None:
            result = self.result(*map(type_of, checked)) if callable(self.result) else self.result
        return self.apply(checked, result)

    def apply(self, operands: Sequence[Value], result: Type) -> Value:
        for operand in operands:
            if isinstance(operand, Expr):
                if not isinstance(operand, Compound):
                    break
            elif operand is None and not self.takes_unset:
                break
        else:
            folded: Value = self.fold(*operands)
            if folded is not NotImplemented:
                return folded
        return Call(self, operands, result)


class Call(Expr):
    __slots__ = ("operands", "operator", "size", "type")

    def __init__(self, operator: Operator, operands: Sequence[Value], type: Type) -> None:
        self.operator = operator
        self.operands = operands
        self.size = size_of(operands)
        self.type = type

    def resolve(self, env: Env) -> Value:
        return self.operator.apply(resolve_all(self.operands, env), self.type)

    def is_waiting(self, bound: frozenset[Variable] = frozenset()) -> bool:
        return any_waiting(self.operands, bound)

    def __str__(self) -> str:
        name, shown = self.operator.name, list(map(show, self.operands))
        if self.operator.spelling:
            bare = [o if isinstance(o, str) else show(o) for o in self.operands]
            return self.operator.spelling.format(*bare)
        if self.operator.variadic:
            return functools.reduce(lambda rest, one: f"!{name}({one}, {rest})", reversed(shown))
        return f"!{name}({', '.join(shown)})"
