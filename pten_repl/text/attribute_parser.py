"""Reading types and attributes."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pten_repl.ir.attributes import (
    ArrayAttr,
    DictionaryAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
)
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, did_you_mean
from pten_repl.ir.locations import Location
from pten_repl.ir.memrefs import StridedLayoutAttr
from pten_repl.ir.source import Source
from pten_repl.ir.types import FloatType, FunctionType, IndexType, IntegerType, NoneType, OpaqueType
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.text import affine, constant_parser, opaque, resources
from pten_repl.text.aliases import Aliases, sigil_name
from pten_repl.text.formats.class_format import VERBATIM, class_format
from pten_repl.text.literals import float_bits, integer_value, is_bare_name
from pten_repl.text.location_parser import parse_location
from pten_repl.text.scanner import Scanner, token
from pten_repl.text.starts import STARTS_TYPE, TYPE_KEYWORDS
from pten_repl.text.type_parser import parse_builtin_type

U = TypeVar("U", bound=Uniqued)

# Guesses at where a piece of text ends, for `Scanner.remembered`.
TYPE_EXTENT = r"!?[\w$.-]++(?:<[^<>]{0,400}+(?:<[^<>]{0,400}+>[^<>]{0,400}+){0,8}>)?(?!<)"
_type_extent = token(TYPE_EXTENT)
_dictionary_extent = token(r"\{[^{}]{0,2000}+(?:\{[^{}]{0,2000}+\}[^{}]{0,2000}+){0,8}\}")
_NUMBER_STARTS = frozenset("-0123456789")


class AttributeParser(Scanner):
    def __init__(self, source: Source, context: IrContext) -> None:
        super().__init__(source)
        self.context = context
        self.depth = 0
        self.aliases = Aliases(self)
        self._types: dict[str, Type] = {}
        self._dictionaries: dict[str, DictionaryAttr] = {}
        self._entry_sets: dict[str, Mapping[str, Attribute]] = {}
        self._numbers: dict[tuple[str, Type | None], Attribute] = {}
        self._distinct: dict[int, DistinctAttr] = {}
        self._resources: dict[resources.Path, resources.Blob | str] = {}
        self._claimed: set[resources.Path] = set()
        self._section_ends: dict[int, int] | None = None

    def make(self, start: int, cls: builtins.type[U], *params: Any) -> U:
        """The instance of `cls` that the text at `start` spells."""
        try:
            return cls.get(self.context, *params)
        except PtenError as error:
            raise error.located(self.span(start)) from None

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING + 1:
            raise self.error(f"types and attributes may nest at most {MAX_NESTING} deep")

    def type(self) -> Type:
        return self.remembered(_type_extent, self._types, self._type)

    def _type(self) -> Type:
        self.descend()
        found: Type | None
        if self.peek("!"):
            found = self._dialect_instance(None)
        elif self.peek("("):
            found = self.make(self.pos, FunctionType, *self.function_signature())
        elif (found := parse_builtin_type(self)) is None:
            raise self.expected("a type", _type_hint(self.peek_keyword()))
        self.depth -= 1
        return found

    def function_signature(self) -> tuple[list[Type], list[Type]]:
        inputs = self.delimited("()", self.type)
        self.expect("->")
        return inputs, self.result_types()

    def result_types(self) -> list[Type]:
        """What follows an arrow: one type, or any number in parentheses."""
        return self.delimited("()", self.type) if self.peek("(") else [self.type()]

    def attribute(self, type_: Type | None = None) -> Attribute:
        """With `type_`, the text does not give the attribute's type after a colon."""
        self.descend()
        start, first = self.pos, self.text[self.pos : self.pos + 1]
        found: Attribute
        if first in _NUMBER_STARTS:
            found = self._number(type_)
        elif first == '"':
            found = self.make(start, StringAttr, self.string(), self._optional_type(type_))
        elif first == "#":
            found = self._dialect_instance(type_)
        elif first == "[":
            found = self.make(start, ArrayAttr, self.delimited("[]", self.attribute))
        elif first == "{":
            found = self.dictionary()
        elif first == "@":
            found = self._symbol_reference()
        elif (word := self.peek_keyword()) in _KEYWORDS:
            self.accept(word)
            found = _KEYWORDS[word](self, type_)
        elif token(STARTS_TYPE)(self.text, start):
            found = self.make(start, TypeAttr, self.type())
        else:
            hint = did_you_mean(
                word,
                [*_KEYWORDS, *TYPE_KEYWORDS],
                f'a string needs quotes: "{word}"' if word else None,
            )
            raise self.expected("an attribute", hint)
        self.depth -= 1
        return found

    def dictionary(self) -> DictionaryAttr:
        return self.remembered(_dictionary_extent, self._dictionaries, self._dictionary)

    def _dictionary(self) -> DictionaryAttr:
        return self.make(self.pos, DictionaryAttr, self._entries())

    def entries(self) -> Mapping[str, Attribute]:
        """A dictionary, for a caller who may yet merge it with others."""
        return self.remembered(_dictionary_extent, self._entry_sets, self._entries)

    def _entries(self) -> Mapping[str, Attribute]:
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            at, name = self.pos, self.name("the name of an attribute")
            if name in entries or not name:
                raise self.error(f"{name!r} is given twice" if name else "this name is empty", at)
            entries[name] = self.attribute() if self.accept("=") else UnitAttr.get(self.context)

        self.delimited("{}", entry)
        return entries

    def _optional_type(self, given: Type | None) -> Type | None:
        if given is None and self.accept(":"):
            given = self.type()
        return None if isinstance(given, NoneType) else given

    def _number(self, given: Type | None) -> Attribute:
        start, literal = self.pos, self.number()
        key = literal, self._optional_type(given)
        if (found := self._numbers.get(key)) is None:
            found = self._numbers[key] = self._new_number(start, *key)
        return found

    def _new_number(self, start: int, literal: str, type_: Type | None) -> Attribute:
        if type_ is None:
            type_ = self._builtin("f64" if "." in literal else "i64")
        if isinstance(type_, FloatType):
            return self.make(
                start, FloatAttr, self.located(start, float_bits, literal, type_), type_
            )
        if not isinstance(type_, IntegerType | IndexType):
            hint = f"for a constant of that type, write dense<{literal}>"
            raise self.error(f"a number cannot have type {type_}", start, hint)
        return self.make(start, IntegerAttr, self.located(start, integer_value, literal), type_)

    def _builtin(self, keyword: str) -> Type:
        if keyword not in self._types:
            self._types[keyword] = AttributeParser(Source(keyword), self.context).type()
        return self._types[keyword]

    def _symbol_reference(self) -> SymbolRefAttr:
        names = [self.symbol_name()]
        while self.accept("::"):
            names.append(self.symbol_name())
        return SymbolRefAttr.get(self.context, names[0], names[1:])

    def _dialect_instance(self, given: Type | None) -> Any:
        """`!alias`, `!dialect.mnemonic<...>` or `!dialect<mnemonic ...>`; likewise with `#`."""
        start, name = self.pos, self.require(sigil_name, "a name after the sigil")
        has_body = self.text.startswith("<", start + len(name))
        if "." not in name and not has_body:
            return self.aliases.require(name, start)
        dialect_name, dot, mnemonic = name[1:].partition(".")
        if not is_bare_name(dialect_name) or dialect_name == "builtin":
            raise self.error(f"{name} does not name a dialect's type or attribute", start)
        body_start, is_type = self.pos, name.startswith("!")
        if (dialect := self.context.find_dialect(dialect_name)) is not None:
            if not dot:
                self.expect("<")
                mnemonic = self.peek_keyword()
                self.accept(mnemonic)
            # With none declared, they may be written in C++, or in another file.
            declared = dialect.types if is_type else dialect.attributes
            if mnemonic in declared or (declared and not dialect.is_open):
                find: Any = dialect.find_type if is_type else dialect.find_attribute
                syntax = class_format(self.located(start, find, mnemonic))
                fields = syntax.read(self, has_body=has_body if dot else not self.peek(">"))
                if not dot:
                    self.expect(">")
                return syntax.finish(self, fields, start, given)
        self.pos = body_start
        body = opaque.take_bracketed(self) if has_body else ""
        body = f".{mnemonic}{body}" if dot else opaque.after_dialect(body[1:-1])
        named = ((each, self.aliases.find(each)) for each in opaque.alias_names(body))
        aliases = [(each, value) for each, value in named if value is not None]
        if is_type:
            return self.make(start, OpaqueType, dialect_name, body, aliases)
        return self.make(start, OpaqueAttr, dialect_name, body, self._optional_type(given), aliases)

    def stripped(self, cls: builtins.type[U]) -> U:
        """An instance of a dialect's class, written without the class's name."""
        start, syntax = self.pos, class_format(cls)
        self.descend()
        has_body = cls.assembly_format != VERBATIM or self.peek("<")
        found: U = syntax.finish(self, syntax.read(self, has_body=has_body), start)
        self.depth -= 1
        return found

    def location(self) -> Location:
        """What follows `loc`."""
        self.expect("(")
        location = parse_location(self)
        self.expect(")")
        return location

    def _distinct_attribute(self, given: Type | None) -> DistinctAttr:
        self.expect("[")
        start, number = self.pos, self.integer()
        self.expect("]")
        self.expect("<")
        referenced = UnitAttr.get(self.context) if self.peek(">") else self.attribute()
        self.expect(">")
        if number not in self._distinct:
            self._distinct[number] = self.located(start, DistinctAttr.fresh, referenced, number)
        if self._distinct[number].referenced is not referenced:
            raise self.error(f"distinct[{number}] held another attribute before", start)
        return self._distinct[number]

    def _strided_layout(self, given: Type | None) -> StridedLayoutAttr:
        def number() -> int | None:
            return None if self.accept("?") else self.integer()

        self.expect("<")
        strides = self.delimited("[]", number)
        offset: int | None = 0
        if self.accept(","):
            self.expect_keyword("offset")
            self.expect(":")
            offset = number()
        self.expect(">")
        return StridedLayoutAttr.get(self.context, strides, offset)

    def resource(self, name: str) -> resources.Blob | None:
        """Resources follow their uses, so the first use reads them all."""
        if self._section_ends is None:
            self._section_ends, resume = {}, self.pos
            for start in resources.section_starts(self.text):
                self.pos = start
                self.read_resources()
                self._section_ends[start] = self.pos
            self.pos = resume
        self._claimed.add(path := (*resources.BUILTIN, name))
        found = self._resources.get(path)
        return found if isinstance(found, resources.Blob) else None

    def read_resources(self) -> None:
        if self._section_ends and self.pos in self._section_ends:
            self.pos = self._section_ends[self.pos]
        else:
            self._resources |= resources.parse_section(self)

    def unclaimed_resources(self) -> dict[resources.Path, object]:
        """Those that no attribute holds. Other tools, or opaque attributes, may need them."""
        return {path: each for path, each in self._resources.items() if path not in self._claimed}


def _type_hint(word: str) -> str | None:
    for prefix, ours in (("float", "f"), ("bfloat", "bf"), ("int", "i"), ("uint", "ui")):
        if word.removeprefix(prefix).isdigit():
            return f"did you mean {word.replace(prefix, ours)!r}?"
    if "." in word:
        return f"a dialect's type starts with !, as in !{word}"
    return did_you_mean(word, TYPE_KEYWORDS, "such as i32, f32 or tensor<2x3xf32>")


def _affine(read: Callable[[Scanner, IrContext], Attribute]) -> _KeywordReader:
    def bracketed(parser: AttributeParser, given: Type | None) -> Attribute:
        parser.expect("<")
        found = read(parser, parser.context)
        parser.expect(">")
        return found

    return bracketed


_KeywordReader = Callable[[AttributeParser, Type | None], Attribute]
_KEYWORDS: dict[str, _KeywordReader] = {
    "true": lambda parser, _: IntegerAttr.get(parser.context, 1, parser._builtin("i1")),
    "false": lambda parser, _: IntegerAttr.get(parser.context, 0, parser._builtin("i1")),
    "unit": lambda parser, _: UnitAttr.get(parser.context),
    "loc": lambda parser, _: parser.location(),
    "dense": constant_parser.parse_dense,
    "dense_resource": constant_parser.parse_resource,
    "sparse": constant_parser.parse_sparse,
    "array": constant_parser.parse_array,
    "affine_map": _affine(affine.parse_map),
    "affine_set": _affine(affine.parse_set),
    "distinct": AttributeParser._distinct_attribute,
    "strided": AttributeParser._strided_layout,
}
