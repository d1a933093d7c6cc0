"""Reading the builtin types."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pten_repl.ir.affine import AffineMapAttr
from pten_repl.ir.floats import FLOAT_WIDTHS
from pten_repl.ir.memrefs import MemRefType, StridedLayoutAttr
from pten_repl.ir.types import (
    DYNAMIC,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    NoneType,
    TensorType,
    TupleType,
    VectorType,
)
from pten_repl.ir.uniqued import Type
from pten_repl.text.scanner import Scanner, token

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser

Made = tuple[Any, ...]
"""A class, and then its parameters."""

SIGNEDNESS = {"i": "signless", "si": "signed", "ui": "unsigned"}
_INTEGER = re.compile(r"([su]?i)(\d{1,9})")
_dim = token(r"\?|\d++")
_DIM_STARTS = tuple("?0123456789")
_MAX_DIM = 2**63 - 1


def parse_builtin_type(parser: AttributeParser) -> Type | None:
    """The type that the next keyword starts, if it starts one."""
    start, word = parser.pos, parser.peek_keyword()
    if word in _BRACKETED:
        parser.accept(word)
        parser.expect("<")
        cls, *params = _BRACKETED[word](parser)
        parser.expect(">")
    elif word in FLOAT_WIDTHS:
        cls, params = FloatType, [parser.keyword()]
    elif integer := _INTEGER.fullmatch(word):
        parser.accept(word)
        cls, params = IntegerType, [int(integer[2]), SIGNEDNESS[integer[1]]]
    elif word in ("index", "none"):
        cls, params = IndexType if parser.keyword() == "index" else NoneType, []
    else:
        return None
    made: Type = parser.make(start, cls, *params)
    return made


def parse_dims(scanner: Scanner) -> list[int]:
    """The `2x?x` of `2x?xf32`."""
    dims = []
    while scanner.peek(_DIM_STARTS):
        dims.append(parse_dim(scanner))
        scanner.expect("x")
    return dims


def parse_dim(scanner: Scanner) -> int:
    start, dim = scanner.pos, scanner.require(_dim, "a dim")
    if dim == "?":
        return DYNAMIC
    if len(dim) > 30 or int(dim) > _MAX_DIM:
        raise scanner.error("this dim does not fit in 64 bits", start)
    return int(dim)


def _shape(parser: AttributeParser) -> list[int] | None:
    if parser.accept("*"):
        parser.expect("x")
        return None
    dims = parse_dims(parser)
    if parser.peek("-"):
        raise parser.error("a dim cannot be negative", hint="write an unknown dim as ?")
    return dims


def _tensor(parser: AttributeParser) -> Made:
    shape, element = _shape(parser), parser.type()
    return TensorType, shape, element, parser.attribute() if parser.accept(",") else None


def _vector(parser: AttributeParser) -> Made:
    shape, scalable = parse_dims(parser), []
    while parser.accept("["):
        scalable.append(len(shape))
        shape.append(parser.integer())
        parser.expect("]")
        parser.expect("x")
        shape += parse_dims(parser)
    return VectorType, shape, parser.type(), scalable


def _memref(parser: AttributeParser) -> Made:
    shape, element = _shape(parser), parser.type()
    layout = parser.attribute() if parser.accept(",") else None
    if parser.accept(","):
        return MemRefType, shape, element, layout, parser.attribute()
    if isinstance(layout, AffineMapAttr | StridedLayoutAttr):
        return MemRefType, shape, element, layout, None
    return MemRefType, shape, element, None, layout


_BRACKETED: dict[str, Callable[[AttributeParser], Made]] = {
    "tensor": _tensor,
    "vector": _vector,
    "memref": _memref,
    "complex": lambda parser: (ComplexType, parser.type()),
    "tuple": lambda parser: (TupleType, [] if parser.peek(">") else parser.separated(parser.type)),
}
