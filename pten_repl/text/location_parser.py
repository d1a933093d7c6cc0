"""Reading what stands inside `loc(...)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pten_repl.ir.locations import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    Location,
    NameLoc,
    UnknownLoc,
)

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser


def parse_location(parser: AttributeParser) -> Location:
    parser.descend()
    location = _location(parser)
    parser.depth -= 1
    return location


def _location(parser: AttributeParser) -> Location:
    start = parser.pos
    if parser.peek("#"):
        aliased = parser.attribute()
        if not isinstance(aliased, Location):
            raise parser.error("this is not a location", start)
        return aliased
    if parser.peek('"'):
        name = parser.string()
        if parser.accept(":"):
            return _position(parser, name)
        child = None
        if parser.accept("("):
            child = parse_location(parser)
            parser.expect(")")
        return parser.make(start, NameLoc, name, child)
    if parser.accept_keyword("callsite"):
        parser.expect("(")
        callee = parse_location(parser)
        parser.expect_keyword("at")
        caller = parse_location(parser)
        parser.expect(")")
        return parser.make(start, CallSiteLoc, callee, caller)
    if parser.accept_keyword("fused"):
        metadata = None
        if parser.accept("<"):
            metadata = parser.attribute()
            parser.expect(">")
        locations = parser.delimited("[]", lambda: parse_location(parser))
        return parser.make(start, FusedLoc, locations, metadata)
    if parser.accept_keyword("unknown"):
        return UnknownLoc.get(parser.context)
    raise parser.expected("a location", 'such as "file.py":3:1, "name" or unknown')


def _position(parser: AttributeParser, file: str) -> FileLineColLoc:
    line, column, end = parser.integer(), None, None
    if parser.accept(":"):
        column = parser.integer()
        if parser.accept_keyword("to"):
            end_line = line if parser.peek(":") else parser.integer()
            parser.expect(":")
            end = end_line, parser.integer()
    return FileLineColLoc.get(parser.context, file, line, column, end)
