"""The grammar of types and values. A value is evaluated as far as it can be while it is read."""

import functools
from collections.abc import Iterable

from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, counted, did_you_mean
from pten_repl.ir.source import Span
from pten_repl.ods.tablegen import forms, operators
from pten_repl.ods.tablegen.conversion import common_type, convert, describe
from pten_repl.ods.tablegen.cursor import Cursor
from pten_repl.ods.tablegen.lexer import Token
from pten_repl.ods.tablegen.library import Library
from pten_repl.ods.tablegen.records import Arguments, Class, Records
from pten_repl.ods.tablegen.values import (
    BIT,
    DAG,
    INT,
    STRING,
    BitsOf,
    Code,
    Env,
    FieldRef,
    List,
    ListOf,
    Record,
    Type,
    Value,
    Variable,
    check_size,
    make_bits,
    make_dag,
    make_list,
    type_of,
)

_SIMPLE_TYPES = {"bit": BIT, "int": INT, "string": STRING, "code": STRING, "dag": DAG}
_CONSTANTS = {"true": 1, "false": 0, "?": None}
_FORMS = ("cast", "isa", "exists", "if", "cond", "foreach", "filter", "foldl")


class ValueParser(Cursor):
    def __init__(self, tokens: list[Token], records: Records, library: Library | None) -> None:
        super().__init__(tokens)
        self.records = records
        self.library = library
        self.globals: dict[str, Value] = {}
        self.type_aliases: dict[str, Type] = {}
        # Innermost last. A record stands for its fields.
        self.scopes: list[dict[str, Value] | Record] = []
        self._depth = 0

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING + 1:
            raise PtenError(f"this nests deeper than {MAX_NESTING}", at=self.token.span)

    def ascend(self) -> None:
        self._depth -= 1

    def parse_type(self) -> Type:
        kind = self.token.kind
        if kind in _SIMPLE_TYPES:
            return _SIMPLE_TYPES[self.advance().kind]
        if kind == "name":
            name = self.advance()
            return self.type_aliases.get(name.text) or self.class_named(name).type
        if self.accept("list"):
            return ListOf(self._type_in_angles())
        if not self.accept("bits"):
            raise self.unexpected("a type")
        self.expect("<")
        check_size(width := self.integer())
        self.expect(">")
        if width < 0:
            raise PtenError("a count of bits cannot be negative")
        return BitsOf(width)

    def _type_in_angles(self) -> Type:
        self.expect("<")
        self.descend()
        type = self.parse_type()
        self.ascend()
        self.expect(">")
        return type

    def class_named(self, name: Token) -> Class:
        if found := self.records.find_class(name.text):
            return found
        hint = did_you_mean(name.text, self._known("class", self.records.classes))
        if self.records.find_def(name.text):
            hint = f"{name.text!r} is a def: it takes no arguments, and nothing derives from it"
        raise PtenError(f"there is no class {name.text!r}", at=name.span, hint=hint)

    def _known(self, keyword: str, names: Iterable[str]) -> list[str]:
        bundled = self.library.statements if self.library else {}
        return [*names, *(name for kind, name in bundled if kind == keyword)]

    def arguments(self, cls: Class, name: Token) -> Arguments:
        """The `<a, b, c = d>` after the name of a class, if there is one."""
        given: Arguments = {}
        parameters = list(cls.parameters.values())
        by_name = False
        for _ in self.separated(">") if self.accept("<") else ():
            first = self.token
            if first.kind == "name" and self.peek().kind == "=":
                parameter, by_name = self._named_parameter(cls, given), True
            elif by_name:
                raise PtenError("an argument by position follows one by name", at=first.span)
            elif len(given) < len(parameters):
                parameter = parameters[len(given)]
            else:
                message = f"{cls.name!r} takes {counted(len(parameters), 'argument')}"
                raise PtenError(message, at=first.span, hint=_signature(cls))
            given[parameter] = self.value_of_type(parameter.type)
        for label, parameter in cls.parameters.items():
            if parameter not in given and parameter not in cls.defaults:
                message = f"{cls.name!r} needs a value for {label!r}"
                raise PtenError(message, at=self.since(name), hint=_signature(cls))
        return given

    def _named_parameter(self, cls: Class, given: Arguments) -> Variable:
        name, _ = self.advance(), self.advance()
        if name.text not in cls.parameters:
            hint = did_you_mean(name.text, cls.parameters, _signature(cls))
            raise PtenError(f"{cls.name!r} has no argument {name.text!r}", at=name.span, hint=hint)
        if cls.parameters[name.text] in given:
            raise PtenError(f"argument {name.text!r} is given twice", at=name.span)
        return cls.parameters[name.text]

    def value_of_type(self, type: Type) -> Value:
        first = self.token
        value = self.value()
        try:
            return convert(value, type)
        except PtenError as error:
            raise error.located(self.since(first)) from None

    def value(self, *, naming: bool = False) -> Value:
        """A value. While `naming` a record, or after `#`, a name that is not local is text."""
        first = self.token
        self.descend()
        try:
            value = self._suffixed(naming)
            if self.token.kind == "#":
                value = self._paste(value)
        except PtenError as error:
            raise blamed(error, self.since(first)) from None
        self.ascend()
        return value

    def _paste(self, first: Value) -> Value:
        parts, of_lists = [first], isinstance(type_of(first), ListOf)
        while self.accept("#"):
            if self.token.kind not in (":", ";", "{"):
                parts.append(self._suffixed(naming=not of_lists))
        if of_lists:
            return operators.concatenate_lists(*parts) if parts[1:] else first
        texts = [forms.cast(self.records, part, STRING) for part in parts]
        return operators.concatenate.apply(texts, STRING)

    def _suffixed(self, naming: bool) -> Value:
        value = self._simple(naming)
        while True:
            kind = self.token.kind
            if kind == ".":
                self.advance()
                value = operators.field_of(value, self.expect("name").text)
            elif kind == "[":
                value = self._slice(value)
            elif kind == "{" and not naming:
                self.advance()
                width, indices = operators.width_of(value), self.integers("}")
                if not all(0 <= index < width for index in indices):
                    raise PtenError(f"a value of {counted(width, 'bit')} has no such bit")
                value = make_bits([operators.bit_at(value, index) for index in reversed(indices)])
            else:
                return value

    def _slice(self, value: Value) -> Value:
        self.advance()
        piece = self.range_piece()
        if not isinstance(type_of(piece), ListOf) and self.accept("]"):
            return operators.list_item(value, piece)
        pieces = [piece]
        while self.accept(",") and self.token.kind != "]":
            pieces.append(self.range_piece())
        self.expect("]")
        return operators.list_slice(value, _flattened(pieces))

    def range_piece(self) -> Value:
        """A value, or the list that `1...3` or `1-3` stands for."""
        first = self.value()
        if self.accept("...") or self.accept("-"):
            last = self.value()
        elif self.token.text[:1] == "-":
            last = -self.integer()
        else:
            return first
        return operators.closed_range(first, last)

    def integers(self, closer: str) -> list[int]:
        numbers = _flattened([self.range_piece() for _ in self.separated(closer)])
        known = [n for n in numbers if isinstance(n, int)] if isinstance(numbers, List) else []
        if not isinstance(numbers, List) or not known or len(known) != len(numbers.items):
            raise PtenError("expected known numbers, or ranges such as 0...3")
        return known

    def _simple(self, naming: bool) -> Value:
        token = self.token
        kind = token.kind
        if kind == "name":
            self.advance()
            if self.token.kind != "<":
                return self._named(token, naming)
            cls = self.class_named(token)
            return self.records.instance(cls, self.arguments(cls, token))
        if kind == "text":
            return self.text()
        if kind == "block":
            if not token.text.endswith("}]", 2):
                at = token.source.span(token.start, token.start + 2)
                raise PtenError("this text is never closed", at=at, hint="end it with }]")
            return Code(self.advance().text[2:-2])
        if kind == "number":
            number = self.integer()
            return (
                convert(number, BitsOf(len(token.text) - 2)) if token.text[:2] == "0b" else number
            )
        if kind in _CONSTANTS:
            return _CONSTANTS[self.advance().kind]
        if kind not in ("[", "(", "{", "bang"):
            raise self.unexpected("a value")
        self.advance()
        if kind == "bang":
            return self._bang(token)
        return self._list() if kind == "[" else self._dag() if kind == "(" else self._bits()

    def _named(self, token: Token, naming: bool) -> Value:
        name = token.text
        for scope in reversed(self.scopes):
            if isinstance(scope, Record):
                if name in scope.fields:
                    return FieldRef(name, scope.field_types[name])
            elif name in scope:
                return scope[name]
        if naming:
            return name
        if name in self.globals:
            return self.globals[name]
        for scope in self.scopes:
            if type(scope) is Record and scope.pending_name == name:
                return forms.Lookup(self.records, name, scope.type)
        if found := self.records.find_def(name):
            return found
        local = [n for s in self.scopes for n in (s.fields if isinstance(s, Record) else s)]
        named = (each.name for each in self.records.defs.values() if not each.anonymous)
        hint = did_you_mean(name, self._known("def", [*local, *self.globals, *named]))
        if cls := self.records.find_class(name):
            hint = f"it is a class: {_signature(cls)}"
        raise PtenError(f"{name!r} is not defined", at=token.span, hint=hint)

    def _list(self) -> Value:
        items = [self.value() for _ in self.separated("]")]
        element: Type
        if self.token.kind == "<":
            element = self._type_in_angles()
        else:
            element = functools.reduce(common_type, map(type_of, items), None)
        return make_list([convert(item, element) for item in items], element)

    def _bits(self) -> Value:
        bits: list[Value] = []
        for _ in self.separated("}"):
            value = self.value()
            if isinstance(type := type_of(value), BitsOf):
                bits += reversed(operators.bits_of(value, type.width))
            else:
                bits.append(convert(value, BIT))
        return make_bits(bits[::-1])

    def _dag(self) -> Value:
        if self.token.kind not in ("name", "bang", "?"):
            raise self.unexpected("an operator such as `ins` or `outs`")
        items, labels = [self.value()], [self._label()]
        for _ in self.separated(")"):
            bare = self.token.kind == "label"
            items.append(None if bare else self.value())
            labels.append(self.advance().text[1:] if bare else self._label())
        return make_dag(items, labels)

    def _label(self) -> str | None:
        return self.expect("label").text[1:] if self.accept(":") else None

    def _bang(self, token: Token) -> Value:
        name = token.text[1:]
        if name not in operators.BANG and name not in _FORMS:
            hint = did_you_mean(token.text, (f"!{each}" for each in (*operators.BANG, *_FORMS)))
            raise PtenError(f"there is no operator {token.text}", at=token.span, hint=hint)
        typed = name in ("cast", "isa", "exists", "getdagarg") or (
            name in ("getdagop", "getop") and self.token.kind == "<"
        )
        type = self._type_in_angles() if typed else None
        self.expect("(")
        if name in ("foreach", "filter", "foldl"):
            return self._comprehension(name)
        if name == "cond":
            cases = [(self.value(), self.expect(":"), self.value()) for _ in self.separated(")")]
            if not cases:
                raise PtenError("!cond needs at least one case")
            return forms.choose([case[0] for case in cases], [case[2] for case in cases])
        operands = [self.value() for _ in self.separated(")")]
        if name in operators.BANG:
            result = operators.BANG[name](*operands)
            if name == "getdagarg":
                return forms.if_instance(result, type)
            return forms.cast(self.records, result, type) if typed else result
        if len(operands) != (wanted := 3 if name == "if" else 1):
            raise PtenError(f"!{name} takes {counted(wanted, 'operand')}")
        if name == "if":
            return forms.choose([operands[0], True], operands[1:])
        if name == "exists":
            lookup = forms.Lookup(self.records, convert(operands[0], STRING), type, test=True)
            return lookup.resolve(Env({}))
        if name == "isa":
            return forms.is_instance(operands[0], type)
        return forms.cast(self.records, operands[0], type)

    def _comprehension(self, name: str) -> Value:
        operands: list[Value] = []
        names: list[str] = []
        for is_name in (False, False, True, True) if name == "foldl" else (True, False):
            if is_name:
                names.append(self.expect("name").text)
            else:
                operands.append(self.value())
            self.expect(",")
        over = type_of(operands[-1])
        if not isinstance(over, ListOf) and (over, name) != (DAG, "foreach"):
            raise PtenError(f"!{name} runs over a list, but {describe(operands[-1])}")
        types = [*map(type_of, operands[:-1]), operators.element_type(over)]
        variables = [Variable(*pair) for pair in zip(names, types, strict=True)]
        self.scopes.append({variable.name: variable for variable in variables})
        body = self.value_of_type(INT) if name == "filter" else self.value()
        self.scopes.pop()
        self.expect(")")
        if name == "foldl":
            result = common_type(type_of(body), types[0])
            body = convert(body, result)
        else:
            result = ListOf(type_of(body)) if name == "foreach" and over != DAG else over
        return forms.Comprehension(self.records, name, variables, operands, body, result).run(
            Env({})
        )


def _flattened(pieces: list[Value]) -> Value:
    lists = [p if isinstance(type_of(p), ListOf) else make_list([p], type_of(p)) for p in pieces]
    return operators.concatenate_lists(make_list([], INT), make_list([], INT), *lists)


def _signature(cls: Class) -> str:
    names = [name + "?" * (each in cls.defaults) for name, each in cls.parameters.items()]
    return f"write {cls.name}<{', '.join(names)}>"


def blamed(error: PtenError, at: Span) -> PtenError:
    """`error` at the text `at` that led to it, with a note if it arose in another file."""
    if isinstance(error.at, Span) and error.at.source is not at.source:
        error.notes.append(f"it arose at {error.at}")
        error.at = at
    return error.located(at)
