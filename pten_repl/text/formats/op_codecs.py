"""The syntax of an op's operands, attributes, regions and successors inside a format."""

from typing import Any

from pten_repl.ir import traits
from pten_repl.ir.attributes import (
    ArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
    type_of,
)
from pten_repl.ir.constraints import AttributeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.elements import DenseArrayAttr
from pten_repl.ir.types import NoneType
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.constant_parser import parse_bare_array
from pten_repl.text.formats.elements import Codec, read_list
from pten_repl.text.formats.parameter_codecs import ATTRIBUTE, enum_codec, instance_codec
from pten_repl.text.hooks import Unprintable
from pten_repl.text.literals import name_text
from pten_repl.text.starts import STARTS_NUMBER, STARTS_TYPE, any_keyword

OPERAND = Codec("%", lambda parser: parser.operand(), lambda printer, value: printer.value(value))
SUCCESSOR = Codec(r"\^", lambda parser: parser.successor(), lambda p, block: p.successor(block))

_STARTS: dict[type[Attribute] | None, str] = {
    ArrayAttr: r"[#\[]",
    DictionaryAttr: "[#{]",
    StringAttr: '[#"]',
    SymbolRefAttr: "@",
    TypeAttr: STARTS_TYPE,
    IntegerAttr: f"#|{STARTS_NUMBER}|{any_keyword('true', 'false')}",
}


def parenthesized(item: Codec) -> Codec:
    """One list of a list of lists."""

    def read(parser: Any) -> list[Any]:
        parser.expect("(")
        items = read_list(parser, item)
        parser.expect(")")
        return items

    return Codec(r"\(", read, lambda p, items: f"({', '.join([item.write(p, i) for i in items])})")


def region_codec(definition: OpDef) -> Codec:
    terminator = implicit_terminator(definition)
    has_block = terminator is not None or definition.has_trait(traits.SingleBlock)
    return Codec(
        r"\{",
        lambda parser: parser.region(has_block=has_block, terminator=terminator),
        lambda printer, region: printer.region(region, has_block=has_block, terminator=terminator),
    )


def implicit_terminator(definition: OpDef) -> str | None:
    named = (t for t in definition.all_traits if t.name == "SingleBlockImplicitTerminator")
    return next((str(trait.arguments[0]) for trait in named if trait.arguments), None)


def attribute_codec(constraint: AttributeConstraint, *, qualified: bool) -> Codec:
    """As little as the constraint leaves open: no class name, no type, a keyword for a case."""
    cls = constraint.cls
    general = ATTRIBUTE._replace(starts=_STARTS.get(cls, ATTRIBUTE.starts))
    if cls is UnitAttr:
        return general._replace(starts=any_keyword("unit"), is_flag=True)
    if constraint.enum and cls in (None, IntegerAttr):
        return _integer_enum(constraint)
    if constraint.is_symbol_name:
        return Codec("@", _read_symbol_name, _symbol_name_text)
    if cls and cls.dialect_name != "builtin":
        return instance_codec(None if qualified else cls, general)
    if cls is DenseArrayAttr and constraint.wrap and not qualified:
        return _bare_array(constraint)
    return _untyped(constraint, general.starts) if constraint.value_type else general


def _integer_enum(constraint: AttributeConstraint) -> Codec:
    enum = constraint.enum
    assert enum is not None
    keyword = enum_codec(enum, as_one_token=True)

    def attribute(context: IrContext, value: int) -> Attribute:
        if constraint.wrap is None and constraint.value_type:
            return IntegerAttr.get(context, value, constraint.value_type(context))
        return to_attribute(context, value, constraint)

    def write(printer: Any, given: Attribute) -> str:
        if not isinstance(given, IntegerAttr):
            raise Unprintable
        value = given.value % (1 << given.type.width) if enum.separator else given.value
        if enum.spelling_of(value) is None or given is not attribute(given.context, value):
            raise Unprintable
        return keyword.write(printer, value)

    return Codec(keyword.starts, lambda p: attribute(p.context, keyword.read(p)), write)


def _read_symbol_name(parser: Any) -> StringAttr:
    return StringAttr.get(parser.context, parser.symbol_name(), None)


def _symbol_name_text(printer: object, name: Attribute) -> str:
    if not isinstance(name, StringAttr) or name.type:
        raise Unprintable
    return "@" + name_text(name.value)


def _bare_array(constraint: AttributeConstraint) -> Codec:
    def element(context: IrContext) -> Type:
        empty = to_attribute(context, [], constraint)
        assert isinstance(empty, DenseArrayAttr)
        return empty.element_type

    def read(parser: Any) -> Any:
        is_bare = parser.peek("[")
        return parse_bare_array(parser, element(parser.context)) if is_bare else parser.attribute()

    def write(printer: Any, array: Attribute) -> str:
        if isinstance(array, DenseArrayAttr) and array.element_type is element(array.context):
            return f"[{printer.array_elements(array)}]"
        raise Unprintable

    return Codec(r"[#\[]|" + any_keyword("array"), read, write)


def _untyped(constraint: AttributeConstraint, starts: str) -> Codec:
    value_type = constraint.value_type
    assert value_type is not None

    def write(printer: Any, attribute: Attribute) -> str:
        wanted, own = value_type(attribute.context), type_of(attribute)
        # A class that has no type, such as an affine map, takes no notice of the one it is given.
        gains_type = isinstance(attribute, StringAttr | OpaqueAttr) and type(wanted) is not NoneType
        if own is not wanted and (own or gains_type):
            raise Unprintable
        text: str = printer.untyped(attribute)
        return text

    return Codec(starts, lambda parser: parser.attribute(value_type(parser.context)), write)
