"""The integer ops of `arith`. Results wrap round; what MLIR leaves undefined is an error."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from pten_repl.dialects.arith.bits import as_ints, signed, unsigned, width_of, wrapped
from pten_repl.dialects.arith.core import (
    BOOLS,
    EXACT,
    INTEGERS,
    OVERFLOW,
    GivesBools,
    check_shapes,
    define,
    enum_constraint,
)
from pten_repl.ir import traits
from pten_repl.ir.definitions import AttributeDef, Trait
from pten_repl.ir.diagnostics import PtenError
from pten_repl.tensors.backends import Array
from pten_repl.tensors.kernels import Frame

Reading = Callable[[Array, int], Array]
_BOTH = {"lhs": INTEGERS, "rhs": INTEGERS}
_PURE, _COMMUTATIVE = (traits.Pure,), (traits.Pure, traits.Commutative)
_MAY_TRAP = (traits.NoMemoryEffect,)


def _operands(frame: Frame, reading: Reading, lhs: Array, rhs: Array) -> tuple[Array, Array, int]:
    """Flat, because arithmetic on arrays without dims gives scalars."""
    check_shapes(lhs, rhs)
    width = width_of(frame.op.operands[0])
    return reading(lhs.reshape(-1), width), reading(rhs.reshape(-1), width), width


def _binary(
    mnemonic: str,
    summary: str,
    reading: Reading,
    compute: Callable[[Any, Array, Array, int], Array],
    own_traits: Sequence[Trait] = _PURE,
    attributes: Sequence[AttributeDef] = (),
) -> None:
    all_traits = (*own_traits, traits.SameOperandsAndResultType)

    @define(mnemonic, summary, _BOTH, {"result": INTEGERS}, attributes, all_traits).kernel
    def _(xp: Any, lhs: Array, rhs: Array, *, frame: Frame, **_: Any) -> Array:
        a, b, width = _operands(frame, reading, lhs, rhs)
        return wrapped(compute(xp, a, b, width), width).reshape(lhs.shape)


def _plain(function: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda xp, a, b, width: function(a, b)


def _dividing(rounding: str, *, remainder: bool = False) -> Callable[..., Array]:
    def compute(xp: Any, a: Array, b: Array, width: int) -> Array:
        if (b == 0).any():
            raise PtenError("it divides by zero")
        is_signed = a.dtype.kind != "u"
        if is_signed and not remainder and ((b == -1) & (a == -(1 << width - 1))).any():
            raise PtenError(f"the quotient of the least i{width} and -1 overflows")
        rest = a % b
        rounds_up = (rest != 0) & ((a < 0) != (b < 0) if rounding == "zero" else rounding == "up")
        return xp.where(rounds_up, rest - b, rest) if remainder else a // b + rounds_up

    return compute


def _shifting(function: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    def compute(xp: Any, a: Array, b: Array, width: int) -> Array:
        """A shift by the width or more is poison in MLIR. Here it shifts every bit out."""
        too_far = (b < 0) | (b >= width)
        shifted = function(a, xp.where(too_far, width - 1, b).astype(a.dtype))
        return function(shifted, too_far.astype(a.dtype))

    return compute


_binary("addi", "Add integers.", signed, _plain(operator.add), _COMMUTATIVE, [OVERFLOW])
_binary("subi", "Subtract integers.", signed, _plain(operator.sub), _PURE, [OVERFLOW])
_binary("muli", "Multiply integers.", signed, _plain(operator.mul), _COMMUTATIVE, [OVERFLOW])
_binary("andi", "Bitwise and.", signed, _plain(operator.and_), _COMMUTATIVE)
_binary("ori", "Bitwise or.", signed, _plain(operator.or_), _COMMUTATIVE)
_binary("xori", "Bitwise exclusive or.", signed, _plain(operator.xor), _COMMUTATIVE)
_binary("shli", "Shift left.", unsigned, _shifting(operator.lshift), _PURE, [OVERFLOW])
_binary("floordivsi", "Signed division, rounded down.", signed, _dividing("down"), _MAY_TRAP)

for _letter, _reading in (("s", signed), ("u", unsigned)):
    _how = _reading.__name__.capitalize()
    for _stem, _what, _compute, _traits, _attributes in (
        ("div", "division, rounded toward zero", _dividing("zero"), _MAY_TRAP, [EXACT]),
        ("ceildiv", "division, rounded up", _dividing("up"), _MAY_TRAP, []),
        ("rem", "remainder", _dividing("zero", remainder=True), _MAY_TRAP, []),
        ("shr", "shift right", _shifting(operator.rshift), _PURE, [EXACT]),
        ("max", "maximum", lambda xp, a, b, _: xp.maximum(a, b), _COMMUTATIVE, []),
        ("min", "minimum", lambda xp, a, b, _: xp.minimum(a, b), _COMMUTATIVE, []),
    ):
        _binary(f"{_stem}{_letter}i", f"{_how} {_what}.", _reading, _compute, _traits, _attributes)


def _with_carry(mnemonic: str, summary: str, result: str, carry: str, *more: Trait) -> None:
    adds = mnemonic.startswith("add")
    same_types = traits.AllTypesMatch("lhs", "rhs", result)

    @define(
        mnemonic,
        summary,
        _BOTH,
        {result: INTEGERS, carry: BOOLS},
        own_traits=(traits.Pure, *more, same_types, GivesBools(result, carry)),
        types=f"type(${result}) `,` type(${carry})",
    ).kernel
    def _(xp: Any, lhs: Array, rhs: Array, *, frame: Frame) -> tuple[Array, Array]:
        a, b, width = _operands(frame, unsigned, lhs, rhs)
        value = wrapped(a + b if adds else a - b, width)
        carried = unsigned(value, width) < a if adds else a < b
        return value.reshape(lhs.shape), carried.reshape(lhs.shape)


_with_carry("addui_extended", "Add, with the carry.", "sum", "overflow", traits.Commutative)
_with_carry("subui_extended", "Subtract, with the borrow.", "diff", "borrow")


def _extended_product(mnemonic: str, reading: Reading) -> None:
    @define(
        mnemonic,
        f"Multiply {reading.__name__} integers, giving the low and the high half.",
        _BOTH,
        {"low": INTEGERS, "high": INTEGERS},
        own_traits=(*_COMMUTATIVE, traits.AllTypesMatch("lhs", "rhs", "low", "high")),
        types="type($lhs)",
    ).kernel
    def _(xp: Any, lhs: Array, rhs: Array, *, frame: Frame) -> tuple[Array, ...]:
        a, b, width = _operands(frame, reading, lhs, rhs)
        product = (
            a.astype(xp.int64) * b.astype(xp.int64) if width <= 32 else as_ints(a) * as_ints(b)
        )
        halves = wrapped(product, width), wrapped(product >> width, width)
        return tuple(xp.asarray(half).reshape(lhs.shape) for half in halves)


_extended_product("mulsi_extended", signed)
_extended_product("mului_extended", unsigned)

_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


@define(
    "cmpi",
    "Compare integers.",
    _BOTH,
    {"result": BOOLS},
    [AttributeDef("predicate", enum_constraint("CmpIPredicate", _PREDICATES, 64))],
    (traits.Pure, traits.SameTypeOperands, GivesBools("lhs", "result")),
    "type($lhs)",
).kernel
def _(xp: Any, lhs: Array, rhs: Array, *, predicate: str, frame: Frame) -> Array:
    a, b, _ = _operands(frame, unsigned if predicate[0] == "u" else signed, lhs, rhs)
    return getattr(operator, predicate[-2:])(a, b).reshape(lhs.shape)
