"""Reading `dense<...>`, `sparse<...>`, `array<...>` and `dense_resource<...>`."""

from __future__ import annotations

import binascii
import functools
import io
import math
from typing import TYPE_CHECKING

import numpy as np

from pten_repl.ir import floats
from pten_repl.ir.attributes import IntegerAttr
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, shortened
from pten_repl.ir.elements import (
    DenseArrayAttr,
    DenseElementsAttr,
    DenseResourceElementsAttr,
    DenseStringElementsAttr,
    SparseElementsAttr,
    is_numeric,
    item_size,
    pack_integers,
)
from pten_repl.ir.types import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TensorType,
)
from pten_repl.ir.uniqued import Type
from pten_repl.text.decimals import read_decimals
from pten_repl.text.literals import float_bits, integer_value
from pten_repl.text.scanner import number_token

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser

Dense = DenseElementsAttr | DenseStringElementsAttr
_BOOLEANS = ("true", "false")
_BULK_LENGTH = 512
_HEX_PIECE = 1 << 16


_Scalar = tuple[str, int]
"""A number, `true` or `false` as written, or `"` and then a string's value; and where it starts."""


class _Literal:
    """Nested lists of scalars, read before their type is known. A splat has no `shape`."""

    def __init__(self, parser: AttributeParser) -> None:
        self.parser = parser
        self.start = parser.pos
        self.scalars: list[_Scalar] = []
        self.pairs = 0
        self.shape: tuple[int, ...] | None = None
        if parser.peek("["):
            self.shape = self._list(1)
        elif not parser.peek(">"):
            self._element()

    def _list(self, depth: int) -> tuple[int, ...]:
        parser, start = self.parser, self.parser.pos
        if depth > MAX_NESTING:
            raise parser.error(f"lists may nest at most {MAX_NESTING} deep")
        shapes = parser.delimited("[]", functools.partial(self._item, depth))
        if len(set(shapes)) > 1:
            raise parser.error("the items of this list differ in shape", start)
        return len(shapes), *(shapes[0] if shapes else ())

    def _item(self, depth: int) -> tuple[int, ...]:
        start = self.parser.pos
        if number := self.parser.take(number_token):
            self.scalars.append((number, start))
            return ()
        return self._list(depth + 1) if self.parser.peek("[") else self._element()

    def _element(self) -> tuple[int, ...]:
        parser = self.parser
        if parser.accept("("):
            self.scalars.append(_scalar(parser))
            parser.expect(",")
            self.scalars.append(_scalar(parser))
            parser.expect(")")
            self.pairs += 1
        else:
            self.scalars.append(_scalar(parser))
        return ()

    def attribute(self, type_: ShapedType) -> Dense:
        parser, element = self.parser, type_.element_type
        if self.shape is not None and self.shape != type_.shape:
            message = f"the elements have shape {list(self.shape)}, but the type is {type_}"
            raise parser.error(message, self.start)
        if not self.scalars and type_.element_count:
            raise parser.error(f"there are no elements, but the type is {type_}", self.start)
        if not is_numeric(element):
            for text, start in self.scalars:
                if not text.startswith('"'):
                    raise parser.error(f"an element of type {element} must be a string", start)
            strings = [text[1:] for text, _ in self.scalars]
            return parser.make(self.start, DenseStringElementsAttr, strings, type_)
        if self.shape is None and self.scalars and self.scalars[0][0].startswith('"'):
            data = parser.located(self.start, _from_hex, self.scalars[0][0][1:], type_)
            return parser.make(self.start, DenseElementsAttr, data, type_)
        part = element.element_type if isinstance(element, ComplexType) else element
        if self.pairs * 2 != (0 if part is element else len(self.scalars)):
            wanted = "a plain number" if part is element else "a pair, such as (1.0, 2.0)"
            raise parser.error(f"each element of {type_} must be {wanted}", self.start)
        return parser.make(self.start, DenseElementsAttr, _pack(parser, self.scalars, part), type_)


def _scalar(parser: AttributeParser) -> _Scalar:
    start = parser.pos
    if parser.peek('"'):
        return '"' + parser.string(), start
    if parser.peek(_BOOLEANS) and parser.peek_keyword() in _BOOLEANS:
        return parser.keyword(), start
    return parser.number(), start


def _pack(parser: AttributeParser, scalars: list[_Scalar], element: Type) -> bytes:
    is_bit = isinstance(element, IntegerType) and element.width == 1
    for text, start in scalars:
        if text.startswith('"') or (text in _BOOLEANS and not is_bit):
            raise parser.error(f"this is not a number of type {element}", start)
    if isinstance(element, FloatType):
        if len(scalars) > 1 and all("." in text for text, _ in scalars):
            return floats.encode(element.name, [float(text) for text, _ in scalars])
        return b"".join([parser.located(at, float_bits, text, element) for text, at in scalars])
    assert isinstance(element, IntegerType | IndexType)
    values = [parser.located(at, _integer, text, element) for text, at in scalars]
    return pack_integers(values, element)


def _integer(text: str, element: IntegerType | IndexType) -> int:
    if text in _BOOLEANS:
        return text == "true"
    value: int = IntegerAttr.canonical(integer_value(text), element)[0]
    return value


def hex_bytes(text: str, start: int = 0, end: int | None = None) -> bytes:
    """The bytes that `0x...` spells, between `start` and `end`."""
    end = len(text) if end is None else end
    try:
        if text.startswith("0x", start, end):
            # A piece at a time, since a copy of all the digits would cost as much as reading them.
            data = io.BytesIO(bytes((end - start - 2) // 2))
            for at in range(start + 2, end, _HEX_PIECE):
                data.write(binascii.unhexlify(text[at : min(at + _HEX_PIECE, end)]))
            return data.getvalue()
    except ValueError:
        pass
    found = shortened(text[start : min(end, start + 25)], 24)
    raise PtenError(f"expected 0x and then pairs of hexadecimal digits, but found {found!r}")


def _from_hex(text: str, type_: ShapedType, start: int = 0, end: int | None = None) -> bytes:
    data, element = hex_bytes(text, start, end), type_.element_type
    part = element.element_type if isinstance(element, ComplexType) else element
    assert isinstance(part, IntegerType | IndexType | FloatType)
    size, count = item_size(part), type_.element_count or 0
    if part.width == 8 * size or len(data) % size:
        return data
    raw = np.frombuffer(data, np.uint8)
    if element is part and part.width == 1:
        if data in (b"\x00", b"\xff"):
            return bytes([data[0] & 1])
        if len(data) == (count + 7) // 8:  # Eight to a byte.
            return np.unpackbits(raw, count=count, bitorder="little").tobytes()
        if len(data) != count:
            raise PtenError(f"{len(data):,} bytes are not the bits of {type_}")
    mask = np.frombuffer(((1 << part.width) - 1).to_bytes(size, "little"), np.uint8)
    return (raw.reshape(-1, size) & mask).tobytes()


def _shaped_type(parser: AttributeParser, given: Type | None) -> ShapedType:
    start = parser.pos
    if given is None:
        parser.expect(":")
        start, given = parser.pos, parser.type()
    if not isinstance(given, ShapedType) or given.element_count is None:
        hint = "give it a type such as tensor<2x3xf32>"
        raise parser.error(f"a constant needs a static shape, which {given} lacks", start, hint)
    return given


def parse_dense(parser: AttributeParser, given: Type | None) -> Dense:
    parser.expect("<")
    if large := _large_dense(parser, given):
        return large
    literal = _Literal(parser)
    parser.expect(">")
    return literal.attribute(_shaped_type(parser, given))


def _large_dense(parser: AttributeParser, given: Type | None) -> Dense | None:
    """A long run of hex or decimals, converted whole. In any doubt, `_Literal` decides."""
    text, start, depth = parser.text, parser.pos, parser.depth
    end = text.find(">", start)
    if end - start < _BULK_LENGTH:
        return None
    try:
        parser.move_to(end + 1)
        type_, data = _shaped_type(parser, given), None
        if is_numeric(type_.element_type) and text[start] == text[end - 1] == '"':
            data = _from_hex(text, type_, start + 1, end - 1)
        elif math.prod(type_.shape or ()) < end - start:
            data = read_decimals(text[start:end], type_)
        if data is not None:
            return DenseElementsAttr.get(parser.context, data, type_)
    except PtenError:
        pass
    parser.pos, parser.depth = start, depth
    return None


def parse_sparse(parser: AttributeParser, given: Type | None) -> SparseElementsAttr:
    start, context = parser.pos, parser.context
    parser.expect("<")
    is_empty = parser.peek(">")
    indices = _Literal(parser)
    if not is_empty:
        parser.expect(",")
    values = _Literal(parser)
    parser.expect(">")
    type_ = _shaped_type(parser, given)
    index_shape = indices.shape or (0 if is_empty else 1, len(type_.shape or ()))
    index_type = TensorType.get(context, index_shape, IntegerType.get(context, 64))
    value_type = TensorType.get(context, values.shape or index_shape[:1], type_.element_type)
    parts = indices.attribute(index_type), values.attribute(value_type)
    return parser.make(start, SparseElementsAttr, *parts, type_)


def parse_array(parser: AttributeParser, given: Type | None) -> DenseArrayAttr:
    parser.expect("<")
    start, element = parser.pos, parser.type()
    if not isinstance(element, IntegerType | FloatType) or (
        element.width % 8 and element.width > 1
    ):
        raise parser.error(f"an array holds i1, or numbers of whole bytes, not {element}", start)
    scalars = parser.separated(lambda: _scalar(parser)) if parser.accept(":") else []
    parser.expect(">")
    return DenseArrayAttr.get(parser.context, _pack(parser, scalars, element), element)


def parse_bare_array(parser: AttributeParser, element: Type) -> DenseArrayAttr:
    """`[1, 2]`, as a format spells an array whose element type it knows."""
    scalars = parser.delimited("[]", lambda: _scalar(parser))
    return DenseArrayAttr.get(parser.context, _pack(parser, scalars, element), element)


def parse_resource(parser: AttributeParser, given: Type | None) -> DenseResourceElementsAttr:
    parser.expect("<")
    start, name = parser.pos, parser.name("the name of a resource")
    parser.expect(">")
    type_ = _shaped_type(parser, given)
    blob = parser.resource(name) or (None, 1)
    return parser.make(start, DenseResourceElementsAttr, name, type_, *blob)
