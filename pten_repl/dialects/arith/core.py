"""What the ops of `arith` share: their flags, their constraints and the shape of their schemas."""

from collections.abc import Callable, Sequence
from typing import Any

from pten_repl.define.op import Op
from pten_repl.define.spec import DialectSpec
from pten_repl.dialects.builtin.constraints import (
    attribute_of,
    i1,
    is_bool,
    is_signless,
    is_signless_or_index,
)
from pten_repl.ir import traits
from pten_repl.ir.attributes import IntegerAttr, UnitAttr
from pten_repl.ir.constraints import AttributeConstraint, TypeConstraint
from pten_repl.ir.definitions import AttributeDef, OpDef, Trait, TypeLink, ValueDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.enums import Enumeration
from pten_repl.ir.operation import Operation
from pten_repl.ir.parameters import Parameter
from pten_repl.ir.types import FloatType, IntegerType, ShapedType, TensorType, VectorType
from pten_repl.ir.uniqued import Attribute, Type

arith = DialectSpec("arith", "Integer and floating-point arithmetic on scalars and tensors.")


def _flags(name: str, keywords: Sequence[str], separator: str, *groups: Any) -> Enumeration:
    bits = [(keyword, 1 << index) for index, keyword in enumerate(keywords)]
    return Enumeration(name, (("none", 0), *bits, *groups), separator)


_FASTMATH = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")


@arith.attribute(name="fastmath", format="`<` $value `>`")
class FastMathAttr(Attribute):
    """Liberties that a compiler may take with floats. The interpreter takes none."""

    cpp_name = "mlir::arith::FastMathFlagsAttr"
    parameters = (Parameter("value", _flags("FastMathFlags", _FASTMATH, ",", ("fast", 127))),)


@arith.attribute(name="overflow", format="`<` $value `>`")
class OverflowAttr(Attribute):
    """A promise that there is no signed or no unsigned overflow. The interpreter wraps round."""

    cpp_name = "mlir::arith::IntegerOverflowFlagsAttr"
    parameters = (Parameter("value", _flags("IntegerOverflowFlags", ("nsw", "nuw"), ", ")),)


def _flag_attribute(name: str, cls: type[Attribute], *, filled: bool) -> AttributeDef:
    enum = cls.parameters[0].kind
    constraint = attribute_of(
        cls, cls.full_name(), wrap=lambda context, text: cls.get(context, enum.value_of(text))
    )
    if not filled:
        return AttributeDef(name, constraint, optional=True)
    return AttributeDef(name, constraint, True, lambda c: cls.get(c, 0), "none", filled=True)


def enum_constraint(name: str, keywords: Sequence[str], width: int) -> AttributeConstraint:
    return attribute_of(
        IntegerAttr,
        f"one of {', '.join(keywords)}",
        lambda case: case.type.params == (width, "signless") and 0 <= case.value < len(keywords),
        enum=Enumeration(name, tuple((keyword, n) for n, keyword in enumerate(keywords))),
        wrap=lambda context, n: IntegerAttr.get(context, n, IntegerType.get(context, width)),
    )


_FLAG = attribute_of(UnitAttr, "a flag")
_ROUNDINGS = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")

FASTMATH = _flag_attribute("fastmath", FastMathAttr, filled=True)
OPTIONAL_FASTMATH = _flag_attribute("fastmath", FastMathAttr, filled=False)
OVERFLOW = _flag_attribute("overflowFlags", OverflowAttr, filled=True)
OPTIONAL_OVERFLOW = _flag_attribute("overflowFlags", OverflowAttr, filled=False)
ROUNDING = AttributeDef("roundingmode", enum_constraint("RoundingMode", _ROUNDINGS, 32), True)
EXACT = AttributeDef("isExact", _FLAG, optional=True)
NON_NEGATIVE = AttributeDef("nonNeg", _FLAG, optional=True)

_CLAUSES = {
    "fastmath": "(`fastmath` `` $fastmath^)?",
    "overflowFlags": "(`overflow` `` $overflowFlags^)?",
    "roundingmode": "($roundingmode^)?",
    "isExact": "(`exact` $isExact^)?",
    "nonNeg": "(`nneg` $nonNeg^)?",
}


def like(summary: str, test: Callable[[Type], bool], *more: type[ShapedType]) -> TypeConstraint:
    """A scalar that passes `test`, or a vector or a tensor of such."""

    def accepts(type_: Type) -> bool:
        is_container = isinstance(type_, (TensorType, VectorType, *more))
        return test(type_.params[1] if is_container else type_)

    return TypeConstraint(summary, accepts)


INTEGERS = like("signless-integer-like", is_signless_or_index)
FIXED_INTEGERS = like("signless-fixed-width-integer-like", is_signless)
FLOATS = like("floating-point-like", lambda type_: isinstance(type_, FloatType))
BOOLS = like("bool-like", is_bool)


def bools_like(type_: Type) -> Type:
    bool_type = i1(type_.context)
    return type_.with_element_type(bool_type) if isinstance(type_, ShapedType) else bool_type


def GivesBools(source: str, target: str) -> Trait:
    def check(op: Operation) -> None:
        groups = op.groups()
        if groups[target][0].type is not (wanted := bools_like(groups[source][0].type)):
            raise op.error(f"must have a ${target} of type {wanted}")

    summary = f"${target} is i1, in the shape of ${source}"
    links = [TypeLink(source, target, bools_like)]
    return Trait("GivesBools", (source, target), summary, check=check, links=lambda _: links)


def define(
    mnemonic: str,
    summary: str,
    operands: dict[str, TypeConstraint],
    results: dict[str, TypeConstraint],
    attributes: Sequence[AttributeDef] = (),
    own_traits: Sequence[Trait] = (traits.Pure, traits.SameOperandsAndResultType),
    types: str = "type($result)",
) -> Op:
    """An elementwise op, written as its operands, its flags and then `types`."""
    required = [f"${each.name}" for each in attributes if not each.optional]
    listed = " `,` ".join([*required, *(f"${name}" for name in operands)])
    clauses = [_CLAUSES[each.name] for each in attributes if each.optional]
    return arith.add_op(
        OpDef(
            f"arith.{mnemonic}",
            tuple(ValueDef(*each) for each in operands.items()),
            tuple(ValueDef(*each) for each in results.items()),
            tuple(attributes),
            traits=(*own_traits, traits.Elementwise),
            assembly_format=" ".join([listed, *clauses, "attr-dict `:`", types]),
            summary=summary,
        )
    )


def check_shapes(*arrays: Any) -> None:
    """Dynamic dims must agree when the op runs: arith does not broadcast."""
    if any(array.shape != arrays[0].shape for array in arrays):
        shapes = " and ".join(str(list(array.shape)) for array in arrays)
        raise PtenError(f"its operands must have one shape, but have {shapes}")
