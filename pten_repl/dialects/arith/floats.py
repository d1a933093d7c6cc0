"""The floating-point ops of `arith`, with IEEE 754's NaNs and signed zeros."""

import operator
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from pten_repl.dialects.arith.core import (
    BOOLS,
    FASTMATH,
    FLOATS,
    ROUNDING,
    GivesBools,
    check_shapes,
    define,
    enum_constraint,
)
from pten_repl.ir import traits
from pten_repl.ir.definitions import AttributeDef, Trait
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import dtype_of
from pten_repl.ir.operation import Value
from pten_repl.ir.types import element_type_of
from pten_repl.tensors.backends import Array
from pten_repl.tensors.kernels import Frame

_BOTH = {"lhs": FLOATS, "rhs": FLOATS}
_ROUNDED = ("addf", "subf", "mulf", "divf")


def float_dtype(value: Value) -> np.dtype[Any]:
    element = element_type_of(value.type)
    if (dtype := dtype_of(element)) is None:
        raise PtenError(f"NumPy cannot compute in {element}", hint="use f64 or a narrower type")
    return dtype


def _binary(
    mnemonic: str, summary: str, compute: Callable[[Any, Array, Array], Array], *more: Trait
) -> None:
    all_traits = (traits.Pure, *more, traits.SameOperandsAndResultType)
    attributes = [ROUNDING, FASTMATH] if mnemonic in _ROUNDED else [FASTMATH]

    @define(mnemonic, summary, _BOTH, {"result": FLOATS}, attributes, all_traits).kernel
    def _(xp: Any, lhs: Array, rhs: Array, *, frame: Frame, **given: Any) -> Array:
        if given.get("roundingmode") not in (None, "to_nearest_even"):
            raise PtenError("it can only round to the nearest even number")
        check_shapes(lhs, rhs)
        return compute(xp, lhs, rhs).astype(float_dtype(frame.op.results[0]), copy=False)


def _maximum(xp: Any, a: Array, b: Array) -> Array:
    return xp.where(a == b, xp.where(xp.signbit(a), b, a), xp.maximum(a, b))


def _minimum(xp: Any, a: Array, b: Array) -> Array:
    return xp.where(a == b, xp.where(xp.signbit(a), a, b), xp.minimum(a, b))


_binary("addf", "Add floats.", lambda xp, a, b: a + b, traits.Commutative)
_binary("subf", "Subtract floats.", lambda xp, a, b: a - b)
_binary("mulf", "Multiply floats.", lambda xp, a, b: a * b, traits.Commutative)
_binary("divf", "Divide floats.", lambda xp, a, b: a / b)
_binary("remf", "The remainder, with the sign of the dividend.", lambda xp, a, b: xp.fmod(a, b))
_binary("maximumf", "The maximum. A NaN wins, and 0.0 beats -0.0.", _maximum, traits.Commutative)
_binary("minimumf", "The minimum. A NaN wins, and -0.0 beats 0.0.", _minimum, traits.Commutative)
_binary("maxnumf", "The maximum. A NaN loses.", lambda xp, a, b: xp.fmax(a, b), traits.Commutative)
_binary("minnumf", "The minimum. A NaN loses.", lambda xp, a, b: xp.fmin(a, b), traits.Commutative)


@define("negf", "Negate floats.", {"operand": FLOATS}, {"result": FLOATS}, [FASTMATH]).kernel
def _(xp: Any, operand: Array, **_: Any) -> Array:
    return xp.negative(operand)


@define(
    "flush_denormals",
    "Make subnormal floats zero.",
    {"operand": FLOATS},
    {"result": FLOATS},
    [FASTMATH],
).kernel
def _(xp: Any, operand: Array, **_: Any) -> Array:
    limits = ml_dtypes.finfo(operand.dtype)  # type: ignore[no-untyped-call]
    is_tiny = xp.abs(operand) < limits.smallest_normal
    return xp.where(is_tiny, xp.copysign(xp.zeros_like(operand), operand), operand)


_RELATIONS = ("eq", "gt", "ge", "lt", "le", "ne")
_PREDICATES = (
    *("false", *(f"o{each}" for each in _RELATIONS), "ord"),
    *(*(f"u{each}" for each in _RELATIONS), "uno", "true"),
)


@define(
    "cmpf",
    "Compare floats. With a NaN, an ordered predicate is false and an unordered one true.",
    _BOTH,
    {"result": BOOLS},
    [AttributeDef("predicate", enum_constraint("CmpFPredicate", _PREDICATES, 64)), FASTMATH],
    (traits.Pure, traits.SameTypeOperands, GivesBools("lhs", "result")),
    "type($lhs)",
).kernel
def _(xp: Any, lhs: Array, rhs: Array, *, predicate: str, **_: Any) -> Array:
    check_shapes(lhs, rhs)
    if predicate in ("false", "true"):
        return xp.full(lhs.shape, predicate == "true")
    unordered = xp.isnan(lhs) | xp.isnan(rhs)
    if predicate in ("ord", "uno"):
        return unordered == (predicate == "uno")
    return xp.where(unordered, predicate[0] == "u", getattr(operator, predicate[1:])(lhs, rhs))
