"""Constraints that the ops of builtin, func, arith and scf share."""

from collections.abc import Callable
from typing import Any

from pten_repl.ir.attributes import StringAttr, SymbolRefAttr
from pten_repl.ir.constraints import ANY_TYPE, AttributeConstraint, Constraint, TypeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import Arity, ValueDef
from pten_repl.ir.elements import DenseArrayAttr
from pten_repl.ir.types import IndexType, IntegerType, NoneType
from pten_repl.ir.uniqued import Attribute, Type


def i1(context: IrContext) -> IntegerType:
    return IntegerType.get(context, 1, "signless")


def i64(context: IrContext) -> IntegerType:
    return IntegerType.get(context, 64, "signless")


def is_signless(type_: Type) -> bool:
    return isinstance(type_, IntegerType) and type_.signedness == "signless"


def is_bool(type_: Type) -> bool:
    return isinstance(type_, IntegerType) and type_.params == (1, "signless")


def is_index(type_: Type) -> bool:
    return isinstance(type_, IndexType)


def is_signless_or_index(type_: Type) -> bool:
    return is_signless(type_) or is_index(type_)


def variadic(name: str, constraint: TypeConstraint = ANY_TYPE) -> ValueDef:
    return ValueDef(name, constraint, Arity.VARIADIC)


def attribute_of(
    cls: type[Attribute], summary: str, test: Callable[[Any], bool] = lambda _: True, **more: Any
) -> AttributeConstraint:
    return AttributeConstraint(summary, lambda a: isinstance(a, cls) and test(a), cls=cls, **more)


ONE_BLOCK = Constraint("a region of one block", lambda region: len(region.blocks) == 1)
BOOL = TypeConstraint("i1", is_bool, build=i1)
INDEX = TypeConstraint("index", is_index, build=IndexType.get)
STRING = attribute_of(StringAttr, "a string", value_type=NoneType.get)
SYMBOL_NAME = attribute_of(StringAttr, "a symbol's name", is_symbol_name=True)
SYMBOL = attribute_of(
    SymbolRefAttr,
    "a flat symbol reference",
    lambda symbol: not symbol.nested,
    wrap=lambda context, name: SymbolRefAttr.get(context, name.removeprefix("@")),
)
I64_ARRAY = attribute_of(
    DenseArrayAttr,
    "an array of i64",
    lambda array: array.element_type is i64(array.context),
    wrap=lambda context, values: DenseArrayAttr.of(values, i64(context)),
)
