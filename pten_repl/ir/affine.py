"""Affine expressions, and the maps and integer sets that are made of them.

An expression is plain data: an int, `("d", i)` for a dim, `("s", i)` for a symbol, or
`(operator, left, right)` with one of `+`, `*`, `mod`, `floordiv` and `ceildiv`.
"""

from collections.abc import Callable
from typing import Any

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.uniqued import Attribute

AffineExpr = int | tuple[Any, ...]

_DIVISIONS: dict[str, Callable[[int, int], int]] = {
    "mod": lambda a, b: a % b,
    "floordiv": lambda a, b: a // b,
    "ceildiv": lambda a, b: -(-a // b),
}


def is_symbolic(expr: AffineExpr) -> bool:
    """Whether it uses no dim."""
    if isinstance(expr, int):
        return True
    return expr[0] == "s" if len(expr) == 2 else is_symbolic(expr[2]) and is_symbolic(expr[1])


def add(left: AffineExpr, right: AffineExpr) -> AffineExpr:
    left, right = _constant_last(left, right)
    match left, right:
        case int(a), int(b):
            return a + b
        case _, 0:
            return left
        case ("+", rest, int(a)), int(b):
            return add(rest, a + b)
        case ("+", rest, int(a)), _:
            return add(add(rest, right), a)
    return "+", left, right


def multiply(left: AffineExpr, right: AffineExpr) -> AffineExpr:
    left, right = _constant_last(left, right)
    match left, right:
        case int(a), int(b):
            return a * b
        case _, 0:
            return 0
        case _, 1:
            return left
        case ("*", rest, int(a)), int(b):
            return multiply(rest, a * b)
    if not is_symbolic(right):
        raise PtenError("this is not affine: one factor must be a constant or a symbol")
    return "*", left, right


def divide(operator: str, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    if not is_symbolic(right):
        raise PtenError(f"this is not affine: {operator} takes a constant or a symbol")
    if isinstance(left, int) and isinstance(right, int) and right > 0:
        return _DIVISIONS[operator](left, right)
    return operator, left, right


def _constant_last(left: AffineExpr, right: AffineExpr) -> tuple[AffineExpr, AffineExpr]:
    swap = isinstance(left, int) or (not is_symbolic(right) and is_symbolic(left))
    return (right, left) if swap else (left, right)


class AffineMapAttr(Attribute):
    """A function of dims and symbols: `affine_map<(d0)[s0] -> (d0 + s0)>`."""

    dim_count: int
    symbol_count: int
    results: tuple[object, ...]

    @property
    def is_identity(self) -> bool:
        return self.results == tuple(("d", index) for index in range(self.dim_count))


class IntegerSetAttr(Attribute):
    """The points where each expression is zero (`True` beside it) or at least zero."""

    dim_count: int
    symbol_count: int
    constraints: tuple[tuple[object, bool], ...]
