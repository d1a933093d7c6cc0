"""The ops of `arith` that serve any element type: `constant` and `select`."""

from typing import Any

import numpy as np

from pten_repl.dialects.arith.core import BOOLS, arith, bools_like, check_shapes
from pten_repl.dialects.builtin.constraints import i1, is_bool
from pten_repl.ir import traits
from pten_repl.ir.attributes import FloatAttr, IntegerAttr
from pten_repl.ir.constraints import AttributeConstraint
from pten_repl.ir.definitions import AttributeDef, OpDef, Trait, ValueDef
from pten_repl.ir.elements import ElementsAttr, dtype_of
from pten_repl.ir.operation import Operation
from pten_repl.ir.types import IntegerType
from pten_repl.tensors.backends import Array, check_allocation
from pten_repl.tensors.kernels import Frame
from pten_repl.text.hooks import Syntax
from pten_repl.text.op_parser import OpParser
from pten_repl.text.op_printer import OpPrinter
from pten_repl.text.op_state import OpState

_NUMBERS = AttributeConstraint(
    "an integer, a float or a constant tensor",
    lambda value: isinstance(value, IntegerAttr | FloatAttr | ElementsAttr),
)


def _check_signless(op: Operation) -> None:
    type_ = op.results[0].type
    if isinstance(type_, IntegerType) and type_.signedness != "signless":
        raise op.error(f"cannot make a scalar {type_}", f"use the signless i{type_.width}")


constant = arith.add_op(
    OpDef(
        "arith.constant",
        results=(ValueDef("result"),),
        attributes=(AttributeDef("value", _NUMBERS),),
        traits=(
            traits.Pure,
            traits.ConstantLike,
            traits.AllTypesMatch("value", "result"),
            Trait("Signless", summary="a scalar integer is signless", check=_check_signless),
        ),
        assembly_format="attr-dict $value",
        summary="A number, or a tensor of numbers.",
    )
)


@constant.kernel
def _(xp: Any, *, value: Any, frame: Frame) -> Array:
    if isinstance(value, np.ndarray):
        check_allocation(value.shape, value.dtype, frame.backend)
        return xp.asarray(value)
    type_ = frame.op.results[0].type
    is_wide = isinstance(type_, IntegerType) and type_.width > 64
    return xp.asarray(value, object if is_wide else dtype_of(type_))


def _check_condition(op: Operation) -> None:
    condition, wanted = op.operands[0].type, bools_like(op.results[0].type)
    if not is_bool(condition) and condition is not wanted:
        raise op.error(f"needs a condition of type i1 or {wanted}, not {condition}")


select = arith.add_op(
    OpDef(
        "arith.select",
        operands=(ValueDef("condition", BOOLS), ValueDef("true_value"), ValueDef("false_value")),
        results=(ValueDef("result"),),
        traits=(
            traits.Pure,
            traits.AllTypesMatch("true_value", "false_value", "result"),
            Trait(
                "Chooses", summary="its condition is i1, or of its shape", check=_check_condition
            ),
        ),
        summary="One of two values, as a whole or element by element.",
    )
)


@select.kernel
def _(xp: Any, condition: Array, true_value: Any, false_value: Any) -> Any:
    if condition.ndim == 0:
        return true_value if condition else false_value
    check_shapes(condition, true_value, false_value)
    return xp.where(condition, true_value, false_value)


def _parse_select(parser: OpParser, state: OpState) -> None:
    operands = parser.operands()
    state.add_attributes(parser.optional_entries())
    parser.expect(":")
    result = parser.type()
    condition, result = (
        (result, parser.type()) if parser.accept(",") else (i1(parser.context), result)
    )
    state.add_operands(operands, [condition, result, result])
    state.result_types = [result]


def _print_select(printer: OpPrinter, op: Operation) -> str:
    typed = op.results if is_bool(op.operands[0].type) else (op.operands[0], *op.results)
    return f" {printer.values(op.operands)}{printer.attr_dict(op)} : {printer.types(typed)}"


select.attach(Syntax(select.schema, _parse_select, _print_select))
