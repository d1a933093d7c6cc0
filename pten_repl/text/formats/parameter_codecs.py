"""The syntax of a parameter of a type or an attribute, chosen by its kind."""

from __future__ import annotations

import math
import re
import struct
import types
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pten_repl.ir.attributes import OpaqueAttr, StringAttr
from pten_repl.ir.enums import Enumeration
from pten_repl.ir.parameters import Keyword
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.text.constant_parser import hex_bytes
from pten_repl.text.formats.elements import Codec
from pten_repl.text.literals import BARE_NAME, integer_text, integer_value, name_text, quoted
from pten_repl.text.scanner import SPACE, Scanner, token
from pten_repl.text.starts import STARTS_ATTRIBUTE, STARTS_NUMBER, STARTS_TYPE, any_keyword

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser
    from pten_repl.text.attribute_printer import AttributePrinter

_CONSTANTS = {"true": True, "false": False, "null": None}
_STARTS_NAME = f'"|{BARE_NAME}'


def _read_number(scanner: Scanner, *, hex_is_float: bool = False) -> float:
    start, word = scanner.pos, scanner.peek_keyword()
    if word in ("true", "false"):
        return scanner.keyword() == "true"
    literal = scanner.number()
    if "." in literal:
        return float(literal)
    value = scanner.located(start, integer_value, literal)
    if hex_is_float and "x" in literal and 0 <= value < 1 << 64:
        return float(struct.unpack(">d", value.to_bytes(8))[0])
    return value


def _number_text(printer: object, value: float) -> str:
    """1, 1.0 and True are three different parameters, so each has its own text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return integer_text(value)
    if not math.isfinite(value):
        return "0x" + struct.pack(">d", value).hex().upper()
    return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")


def _read_plain(parser: AttributeParser) -> Any:
    parser.descend()
    value: Any
    word = parser.peek_keyword()
    if parser.peek("["):
        value = tuple(parser.delimited("[]", lambda: _read_plain(parser)))
    elif parser.peek('"'):
        value = parser.string()
    elif word in _CONSTANTS:
        value = _CONSTANTS[parser.keyword()]
    elif word in _WRAPPED:
        parser.keyword()
        parser.expect("<")
        value = _WRAPPED[word](parser)
        parser.expect(">")
    elif _starts(parser, STARTS_NUMBER):
        value = _read_number(parser)
    else:
        value = parser.type() if _starts(parser, STARTS_TYPE) else parser.attribute()
    parser.depth -= 1
    return value


def _read_complex(parser: AttributeParser) -> complex:
    real = FLOAT.read(parser)
    parser.expect(",")
    return complex(real, FLOAT.read(parser))


def _plain_text(printer: AttributePrinter, value: Any) -> str:
    """Any value that a parameter can hold. What could be misread is wrapped in a keyword."""
    match value:
        case None:
            return "null"
        case str():
            return quoted(value)
        case bytes():
            return f'bytes<"0x{value.hex().upper()}">'
        case tuple():
            return f"[{', '.join([_plain_text(printer, item) for item in value])}]"
        case complex(real=real, imag=imag):
            return f"cmplx<{_number_text(printer, real)}, {_number_text(printer, imag)}>"
        case float() if not math.isfinite(value):
            return f"float<{_number_text(printer, value)}>"
        case Type():
            return printer.text(value)
        case Attribute():
            return f"attr<{printer.text(value)}>"
    return _number_text(printer, value)


def _starts(scanner: Scanner, pattern: str) -> bool:
    return token(pattern)(scanner.text, scanner.pos) is not None


def _type_may_follow(attribute: Attribute) -> str | None:
    is_untyped = isinstance(attribute, StringAttr | OpaqueAttr) and attribute.type is None
    return ":" if is_untyped else None


_STARTS_SCALAR = f"{STARTS_NUMBER}|{any_keyword('true', 'false')}"
_WRAPPED: dict[str, Callable[[AttributeParser], Any]] = {
    "attr": lambda parser: parser.attribute(),
    "bytes": lambda parser: parser.located(parser.pos, hex_bytes, parser.string()),
    "cmplx": _read_complex,
    "float": lambda parser: FLOAT.read(parser),
}
INTEGER = Codec(_STARTS_SCALAR, _read_number, _number_text)
FLOAT: Codec = Codec(_STARTS_SCALAR, lambda p: _read_number(p, hex_is_float=True), _number_text)
STRING = Codec('"', lambda parser: parser.name("a string"), lambda _, text: quoted(text))
NAME = Codec(_STARTS_NAME, lambda parser: parser.name(), lambda _, text: name_text(text))
PLAIN = Codec(f"{STARTS_ATTRIBUTE}|{any_keyword('null', *_WRAPPED)}", _read_plain, _plain_text)
TYPE = Codec(STARTS_TYPE, lambda parser: parser.type(), lambda printer, t: printer.text(t))
ATTRIBUTE = Codec(
    STARTS_ATTRIBUTE,
    lambda parser: parser.attribute(),
    lambda printer, attribute: printer.text(attribute),
    _type_may_follow,
)
_BY_KIND = {int: INTEGER, bool: INTEGER, float: FLOAT, str: STRING, Keyword: NAME}


def enum_codec(enum: Enumeration, *, as_one_token: bool = False) -> Codec:
    """Flags are joined by their separator; `as_one_token` then puts them in a string."""
    cases = '"|' + any_keyword(*(keyword for keyword, _ in enum.cases))
    separator = re.escape((enum.separator or "").strip())
    more = f"{separator}(?={SPACE}(?:{cases}))" if separator else None
    if separator == r"\|":  # Nothing else starts with a bar, so a slip after it can be named.
        more = separator

    def read(scanner: Scanner) -> int:
        value = 0
        while True:
            start, spelling = scanner.pos, scanner.name(f"a case of {enum.name}")
            if spelling or not enum.separator:
                value |= scanner.located(start, enum.value_of, spelling)
            if as_one_token or more is None or not scanner.take(token(more)):
                return value

    def write(printer: object, value: int) -> str:
        spelling = enum.spelling_of(value) or ""
        if as_one_token or not enum.separator:
            return name_text(spelling)
        return enum.separator.join(map(name_text, spelling.split(enum.separator)))

    return Codec(cases, read, write)


def instance_codec(cls: type[Uniqued] | None, base: Codec) -> Codec:
    """A known class of a dialect is written without its name, and read either way."""
    if cls is None or cls.dialect_name == "builtin" or not cls.parameters:
        return base
    return Codec(
        f"{cls.sigil}|{_body_start(cls)}",
        lambda parser: base.read(parser) if parser.peek(cls.sigil) else parser.stripped(cls),
        lambda printer, thing: printer.stripped(thing, cls),
        base.continues,
    )


def _body_start(cls: type[Uniqued]) -> str:
    kind = cls.parameters[0].kind
    leading = re.match(r"\s*(?:\(\s*)?(?:` ?`\s*)*(?:`([^`]+)`|\$)", cls.assembly_format or "`<`")
    if leading and leading[1]:
        return re.escape(leading[1])
    return parameter_codec(kind).starts if leading else "<"


def without_none(kind: Any) -> tuple[Any, bool]:
    """`X` and True for `X | None`."""
    options = typing.get_args(kind)
    is_union = typing.get_origin(kind) in (types.UnionType, typing.Union)
    if is_union and len(options) == 2 and type(None) in options:
        return options[options[0] is type(None)], True
    return kind, False


def item_kind(kind: Any) -> Any:
    """`X` for `tuple[X, ...]`, and otherwise None."""
    arguments = typing.get_args(kind)
    return arguments[0] if typing.get_origin(kind) is tuple and arguments[-1:] == (...,) else None


def parameter_codec(kind: Any, *, stripped: bool = False) -> Codec:
    if isinstance(kind, Enumeration):
        return enum_codec(kind)
    if isinstance(kind, type) and issubclass(kind, Uniqued):
        base = TYPE if issubclass(kind, Type) else ATTRIBUTE
        return instance_codec(kind if stripped else None, base)
    if typing.get_origin(kind) is typing.Literal:
        return NAME if all(isinstance(each, str) for each in typing.get_args(kind)) else PLAIN
    if item := item_kind(kind):
        return _list_codec(self_contained(item))
    inner, is_optional = without_none(kind)
    if is_optional and (codec := self_contained(inner)) not in (NAME, PLAIN):
        return _nullable(codec)
    return _BY_KIND.get(kind, PLAIN)


def self_contained(kind: Any) -> Codec:
    """A codec that a comma may follow."""
    is_enum = isinstance(kind, Enumeration)
    return enum_codec(kind, as_one_token=True) if is_enum else parameter_codec(kind)


def _list_codec(item: Codec) -> Codec:
    return Codec(
        r"\[",
        lambda parser: tuple(parser.delimited("[]", lambda: item.read(parser))),
        lambda printer, values: f"[{', '.join([item.write(printer, v) for v in values])}]",
    )


def _nullable(inner: Codec) -> Codec:
    return Codec(
        f"{inner.starts}|{any_keyword('null')}",
        lambda parser: None if parser.accept_keyword("null") else inner.read(parser),
        lambda printer, value: "null" if value is None else inner.write(printer, value),
    )
