"""The ops of `arith` that change an element's type."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pten_repl.define.op import Op
from pten_repl.dialects.arith.bits import signed, unsigned, width_of, wrapped
from pten_repl.dialects.arith.core import (
    FIXED_INTEGERS,
    FLOATS,
    NON_NEGATIVE,
    OPTIONAL_FASTMATH,
    OPTIONAL_OVERFLOW,
    ROUNDING,
    define,
    like,
)
from pten_repl.dialects.arith.floats import float_dtype
from pten_repl.dialects.arith.integers import Reading
from pten_repl.dialects.builtin.constraints import is_index, is_signless, is_signless_or_index
from pten_repl.ir import floats, traits
from pten_repl.ir.constraints import TypeConstraint
from pten_repl.ir.definitions import AttributeDef, Trait
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.elements import dtype_of
from pten_repl.ir.memrefs import MemRefType
from pten_repl.ir.operation import Operation
from pten_repl.ir.types import FloatType, element_type_of
from pten_repl.tensors.backends import Array
from pten_repl.tensors.kernels import Frame

_INDICES = like("signless-integer-like", is_signless_or_index, MemRefType)
_BITS = like("integer-or-float-like", lambda t: is_signless(t) or type(t) is FloatType, MemRefType)


def _relating(what: str, holds: Callable[[Any, Any], bool]) -> Trait:
    def check(op: Operation) -> None:
        source, target = op.operands[0].type, op.results[0].type
        if not holds(element_type_of(source), element_type_of(target)):
            raise op.error(f"{what}, so it cannot cast {source} to {target}")

    return Trait("Casts", (what,), what, check=check)


def _by_width(what: str, relation: Callable[[int, int], bool]) -> Trait:
    return _relating(what, lambda source, target: relation(source.width, target.width))


_WIDENS, _NARROWS = _by_width("widens", operator.lt), _by_width("narrows", operator.gt)
_KEEPS_WIDTH = _by_width("keeps the width", operator.eq)
_INDEX_CAST = _relating("casts to or from index", lambda a, b: is_index(a) != is_index(b))


def _cast(
    mnemonic: str,
    summary: str,
    source: TypeConstraint,
    target: TypeConstraint,
    relation: Trait | None = None,
    attributes: Sequence[AttributeDef] = (),
) -> Op:
    own_traits = (traits.Pure, traits.SameOperandsAndResultShape, *filter(None, [relation]))
    types = "type($in) `to` type($out)"
    return define(mnemonic, summary, {"in": source}, {"out": target}, attributes, own_traits, types)


def _resizing(reading: Reading) -> Callable[..., Array]:
    def kernel(xp: Any, x: Array, *, frame: Frame, **_: Any) -> Array:
        value = reading(x.reshape(-1), width_of(frame.op.operands[0]))
        return wrapped(value, width_of(frame.op.results[0])).reshape(x.shape)

    return kernel


def _nearest(xp: Any, x: Array, dtype: np.dtype[Any]) -> Array:
    is_direct = xp is not np or (dtype.type.__module__ == "numpy" and x.dtype.kind in "fiu")
    return x.astype(dtype) if is_direct else floats.rounded(x.astype(np.float64), dtype)


def _to_float(reading: Reading) -> Callable[..., Array]:
    def kernel(xp: Any, x: Array, *, frame: Frame, **_: Any) -> Array:
        value = reading(x.reshape(-1), width_of(frame.op.operands[0]))
        dtype = float_dtype(frame.op.results[0])
        if value.dtype == object or (value.itemsize == 8 and dtype.type.__module__ != "numpy"):
            value = xp.asarray([_as_double(each, dtype) for each in value.tolist()], xp.float64)
        return _nearest(xp, value, dtype).reshape(x.shape)

    return kernel


def _as_double(number: int, target: np.dtype[Any]) -> float:
    """A double that rounds to `target` as `number` does, though that is to round twice."""
    magnitude = abs(number)
    if target != np.float64 and (spare := magnitude.bit_length() - 53) > 0:
        magnitude = (magnitude >> spare | bool(magnitude % (1 << spare))) << spare
    double = float(magnitude) if magnitude < floats.DOUBLE_OVERFLOW else math.inf
    return -double if number < 0 else double


def _to_integer(dtype: str) -> Callable[..., Array]:
    def kernel(xp: Any, x: Array, *, frame: Frame) -> Array:
        """A value that does not fit is poison in MLIR, and here is some integer."""
        width, doubles = width_of(frame.op.results[0]), x.reshape(-1).astype(xp.float64)
        if width > 64:
            whole = np.array([int(each) for each in xp.nan_to_num(doubles).tolist()], object)
        else:
            whole = doubles.astype(dtype)
        return wrapped(whole, width).reshape(x.shape)

    return kernel


def _convert_float(
    xp: Any, x: Array, *, frame: Frame, roundingmode: str | None = None, **_: Any
) -> Array:
    float_dtype(frame.op.operands[0])
    dtype = float_dtype(frame.op.results[0])
    nearest = _nearest(xp, x, dtype)
    if roundingmode in (None, "to_nearest_even"):
        return nearest
    # Neighbouring magnitudes have neighbouring bits.
    exact, bits = xp.abs(x.astype(xp.float64)), nearest.view(f"uint{8 * dtype.itemsize}")
    rounded = xp.abs(nearest.astype(xp.float64))
    inner = xp.asarray(bits - (rounded > exact)).view(dtype)
    outer = xp.asarray(bits + (rounded < exact)).view(dtype)
    if roundingmode == "to_nearest_away":
        is_tie = 2 * exact == xp.abs(inner.astype(xp.float64) + outer.astype(xp.float64))
        return xp.where(is_tie, outer, nearest)
    goes_out = roundingmode != "toward_zero" and (x < 0) == (roundingmode == "downward")
    return xp.where(goes_out, outer, inner)


def _bitcast(xp: Any, x: Array, *, frame: Frame) -> Array:
    source, target = (element_type_of(v.type) for v in (frame.op.operands[0], frame.op.results[0]))
    if source is target:
        return x
    if dtype_of(source) is None or dtype_of(target) is None:
        raise PtenError(f"NumPy cannot read the bits of {source} as {target}")
    return x.view(dtype_of(target))


_INTEGER_PAIR, _FLOAT_PAIR = (FIXED_INTEGERS, FIXED_INTEGERS), (FLOATS, FLOATS)
_ROUNDED = [ROUNDING, OPTIONAL_FASTMATH]

for _op, _kernel in (
    (_cast("extsi", "Widen, repeating the sign.", *_INTEGER_PAIR, _WIDENS), _resizing(signed)),
    (
        _cast("extui", "Widen with zeros.", *_INTEGER_PAIR, _WIDENS, [NON_NEGATIVE]),
        _resizing(unsigned),
    ),
    (
        _cast("trunci", "Keep the low bits.", *_INTEGER_PAIR, _NARROWS, [OPTIONAL_OVERFLOW]),
        _resizing(signed),
    ),
    (
        _cast("index_cast", "To or from index, signed.", _INDICES, _INDICES, _INDEX_CAST),
        _resizing(signed),
    ),
    (
        _cast(
            "index_castui",
            "To or from index, unsigned.",
            _INDICES,
            _INDICES,
            _INDEX_CAST,
            [NON_NEGATIVE],
        ),
        _resizing(unsigned),
    ),
    (_cast("sitofp", "A signed integer as a float.", FIXED_INTEGERS, FLOATS), _to_float(signed)),
    (
        _cast(
            "uitofp",
            "An unsigned integer as a float.",
            FIXED_INTEGERS,
            FLOATS,
            None,
            [NON_NEGATIVE],
        ),
        _to_float(unsigned),
    ),
    (
        _cast("fptosi", "Truncate to a signed integer.", FLOATS, FIXED_INTEGERS),
        _to_integer("int64"),
    ),
    (
        _cast("fptoui", "Truncate to an unsigned integer.", FLOATS, FIXED_INTEGERS),
        _to_integer("uint64"),
    ),
    (_cast("extf", "Widen a float.", *_FLOAT_PAIR, _WIDENS, [OPTIONAL_FASTMATH]), _convert_float),
    (_cast("truncf", "Narrow a float.", *_FLOAT_PAIR, _NARROWS, _ROUNDED), _convert_float),
    (
        _cast(
            "convertf", "To another float of the same width.", *_FLOAT_PAIR, _KEEPS_WIDTH, _ROUNDED
        ),
        _convert_float,
    ),
    (_cast("bitcast", "The same bits as another type.", _BITS, _BITS, _KEEPS_WIDTH), _bitcast),
):
    _op.kernel(_kernel)

for _mnemonic, _summary, _attributes in (
    ("scaling_extf", "Widen floats, and multiply them by scales.", [OPTIONAL_FASTMATH]),
    ("scaling_truncf", "Divide floats by scales, and narrow them.", _ROUNDED),
):
    _operands, _types = (
        {"in": FLOATS, "scale": FLOATS},
        "type($in) `,` type($scale) `to` type($out)",
    )
    define(_mnemonic, _summary, _operands, {"out": FLOATS}, _attributes, [traits.Pure], _types)
