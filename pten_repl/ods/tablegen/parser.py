"""The grammar of statements, and `read_records`, the way into the language."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pten_repl.ir import progress
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.limits import bulk_work
from pten_repl.ir.source import Source, Span
from pten_repl.ods.tablegen import forms, operators
from pten_repl.ods.tablegen.conversion import convert, describe
from pten_repl.ods.tablegen.expansion import Entry, Loop, Multiclass, expand, patterns, unrolled
from pten_repl.ods.tablegen.lexer import Token
from pten_repl.ods.tablegen.library import Library
from pten_repl.ods.tablegen.preprocessor import Preprocessor
from pten_repl.ods.tablegen.records import ArgumentEnv, Class, Records, assign, inherit
from pten_repl.ods.tablegen.value_parser import ValueParser, blamed
from pten_repl.ods.tablegen.values import (
    INT,
    STRING,
    Check,
    Env,
    Expr,
    ListOf,
    Record,
    Value,
    Variable,
    make_list,
    type_of,
)

_ANYWHERE = ("def", "defm", "defvar", "let", "foreach", "if", "assert", "dump")
_STATEMENTS = (*_ANYWHERE, "class", "multiclass", "defset", "deftype")


def read_records(
    source: Source,
    include_dirs: Sequence[Path] = (),
    folder: Path | None = None,
    library: Library | None = None,
) -> Records:
    """Evaluate `source`. Includes are sought in `folder`, `include_dirs`, then the library."""

    def load(keyword: str, name: str) -> str:
        if library is None:
            return name
        name = library.renamed.get(name, name)
        defined = records.classes if keyword == "class" else records.defs
        if name not in defined and (tokens := library.tokens(keyword, name)):
            _Parser(tokens, records, library).run()
        return name

    records = Records(load)
    with bulk_work(), progress.reporting(lambda: f"{len(records.defs):,} records read"):
        tokens = Preprocessor(include_dirs, library).run(source, folder or Path.cwd())
        _Parser(tokens, records, library).run()
    return records


class _Let(NamedTuple):
    name: Token
    bits: list[int] | None
    value: Value
    span: Span


class _Parser(ValueParser):
    def __init__(self, tokens: list[Token], records: Records, library: Library | None) -> None:
        super().__init__(tokens, records, library)
        self._multiclasses: dict[str, Multiclass] = {}
        self._open_multiclass: Class | None = None
        self._bodies: list[list[Entry]] = []  # Of the loops and the multiclass being read.
        self._lets: list[_Let] = []
        self._defsets: list[list[Value]] = []

    def run(self) -> None:
        while self.token.kind != "end":
            first = self.token
            try:
                self._statement()
            except RecursionError:
                raise PtenError("this nests too deeply to evaluate", at=first.span) from None

    def _statement(self) -> None:
        keyword = self.token
        if keyword.kind not in _STATEMENTS:
            error = self.unexpected("a statement such as `def`, `class` or `include`")
            error.hint = error.hint or did_you_mean(keyword.text, (*_STATEMENTS, "include"))
            raise error
        if self._bodies and keyword.kind not in _ANYWHERE:
            message = f"`{keyword.kind}` cannot stand in a loop, an `if` or a multiclass"
            raise PtenError(message, at=keyword.span)
        self.advance()
        try:
            getattr(self, f"_{keyword.kind}")(keyword)
        except PtenError as error:
            raise error.located(keyword.span) from None

    def _block(self, names: dict[str, Value]) -> None:
        """One statement, or several in braces, in a scope of their own."""
        self.descend()
        self.scopes.append(names)
        if self.accept("{"):
            while not self.accept("}"):
                self._statement()
        else:
            self._statement()
        self.scopes.pop()
        self.ascend()

    def _deferred_block(self, names: dict[str, Value]) -> list[Entry]:
        self._bodies.append([])
        self._block(names)
        return self._bodies.pop()

    def _emit(self, entry: Entry) -> None:
        if self._bodies:
            self._bodies[-1].append(entry)
        elif isinstance(entry, Loop):
            for each in unrolled(entry, self.records):
                self._emit(each)
        elif isinstance(entry, Check):
            self.records.check(entry)
        else:
            try:
                self.records.add(entry)
            except PtenError as error:
                raise blamed(error, entry.span) from None
            for members in self._defsets:
                members.append(entry)

    # Records

    def _class(self, keyword: Token) -> None:
        name = self.expect("name")
        cls = self.records.classes.setdefault(name.text, Class(name.text, name.span))
        if cls.fields or cls.classes or cls.parameters:  # Else it was only declared.
            notes = [f"it was defined at {cls.span}"]
            raise PtenError(f"class {name.text!r} is already defined", at=name.span, notes=notes)
        cls.spans = [name.span]
        self._parameters(cls)
        self._record_body(cls)
        self.scopes.pop()

    def _parameters(self, cls: Class) -> None:
        """Read `<int a, int b = 1>`, if it is there, into a new scope."""
        scope: dict[str, Value] = {"NAME": cls.name_variable}
        self.scopes.append(scope)
        for _ in self.separated(">") if self.accept("<") else ():
            type, name = self.parse_type(), self.expect("name")
            if name.text in scope:
                raise PtenError(f"the name {name.text!r} is taken", at=name.span)
            variable = Variable(f"{cls.name}:{name.text}", type)
            if self.accept("="):
                cls.defaults[variable] = self.value_of_type(type)
            scope[name.text] = cls.parameters[name.text] = variable

    def _def(self, keyword: Token) -> None:
        first = self.token
        if (name := self._record_name()) is None:
            record = Record(self.records.anonymous_name(), keyword.span, anonymous=True)
        else:
            record = Record(name, self.since(first))
        self._record_body(record)
        self._emit(record)

    def _record_name(self) -> Value:
        if self.token.kind in (":", ";", "{"):
            return None
        name = convert(self.value(naming=True), STRING)
        if self._open_multiclass and not _mentions(name, self._open_multiclass.name_variable):
            return operators.concatenate(self._open_multiclass.name_variable, name)
        return name

    def _parents(self) -> Iterator[Token]:
        if self.accept(":"):
            yield self.expect("name")
            while self.accept(","):
                yield self.expect("name")

    def _inherit(self, heirs: Sequence[Record], name: Token) -> None:
        cls = self.class_named(name)
        arguments = self.arguments(cls, name)
        try:
            for heir in heirs:
                self.records.spend_on(cls)
                inherit(heir, cls, arguments)
        except PtenError as error:
            raise blamed(error, self.since(name)) from None

    def _record_body(self, record: Record) -> None:
        self.scopes.append(record)
        for name in self._parents():
            self._inherit([record], name)
        for let in self._lets:
            self._apply(let, record)
        if not self.accept(";"):
            if not self.accept("{"):
                raise self.unexpected("'{' or ';'")
            self.scopes.append({})
            while not self.accept("}"):
                self._body_item(record)
            self.scopes.pop()
            self.accept(";")
        self.scopes.pop()

    def _body_item(self, record: Record) -> None:
        first = self.token
        if self.accept("let"):
            self._apply(self._binding("{", "}"), record)
            self.expect(";")
        elif self.accept("defvar"):
            self._defvar(first)
        elif self.accept("assert") or self.accept("dump"):
            record.checks.append(self._check(first))
        elif first.kind == "name" and self.peek().kind == "=":
            hint = f"write `let {first.text} = ...`"
            raise PtenError("a field is set with `let`", at=first.span, hint=hint)
        elif first.kind in (*_STATEMENTS, "end"):
            raise self.unexpected("'}'")
        else:
            self._declaration(record)

    def _declaration(self, record: Record) -> None:
        loose = self.accept("field")
        type, name = self.parse_type(), self.expect("name")
        if loose:
            record.loose_fields |= {name.text}
        record.field_types.setdefault(name.text, type)
        record.fields[name.text] = None
        first = self.peek()
        value = self.value() if self.accept("=") else None
        self._apply(_Let(name, None, value, self.since(first if value else name)), record)
        self.expect(";")

    def _binding(self, opener: str, closer: str) -> _Let:
        name = self.expect("name")
        bits = self.integers(closer) if self.accept(opener) else None
        self.expect("=")
        first = self.token
        return _Let(name, bits, self.value(), self.since(first))

    def _apply(self, let: _Let, record: Record) -> None:
        try:
            assign(record, let.name.text, let.value, let.bits)
        except PtenError as error:
            at = let.span if let.name.text in record.fields else let.name.span
            raise error.located(at) from None
        record.field_spans[let.name.text] = let.span

    def _let(self, keyword: Token) -> None:
        outer = self._lets
        self._lets = [*outer, *(self._binding("<", ">") for _ in self.separated("in"))]
        self._block({})
        self._lets = outer

    # Multiclasses

    def _multiclass_named(self, name: Token) -> Multiclass:
        if name.text in self._multiclasses:
            return self._multiclasses[name.text]
        hint = did_you_mean(name.text, self._multiclasses, "a class is used with `def`")
        raise PtenError(f"there is no multiclass {name.text!r}", at=name.span, hint=hint)

    def _instantiate(self, name: Token, prefix: Value) -> Iterator[Entry]:
        head, body = self._multiclass_named(name)
        env = ArgumentEnv(head, {**self.arguments(head, name), head.name_variable: prefix})
        return expand(body, env, self.records)

    def _multiclass(self, keyword: Token) -> None:
        name = self.expect("name")
        if name.text in self._multiclasses:
            raise PtenError(f"multiclass {name.text!r} is already defined", at=name.span)
        head = self._open_multiclass = Class(name.text, name.span)
        self._parameters(head)
        body = [
            e for parent in self._parents() for e in self._instantiate(parent, head.name_variable)
        ]
        if not self.accept(";"):
            body += self._deferred_block({})
        self.scopes.pop()
        self._open_multiclass = None
        self._multiclasses[name.text] = Multiclass(head, body)

    def _defm(self, keyword: Token) -> None:
        if (prefix := self._record_name()) is None:
            prefix = self.records.anonymous_name()
            if self._open_multiclass:
                prefix = operators.concatenate(self._open_multiclass.name_variable, prefix)
        entries: list[Entry] = []
        if self.token.kind != ":":
            raise self.unexpected("':'")
        for index, name in enumerate(self._parents()):
            if index and name.text not in self._multiclasses:
                self._inherit(list(patterns(entries)), name)
                continue
            made = list(self._instantiate(name, prefix))
            for record in patterns(made):
                record.spans.append(name.span)
            entries += made
        self.expect(";")
        for record in patterns(entries):
            for let in self._lets:
                self._apply(let, record)
        for entry in entries:
            self._emit(entry)

    # Control

    def _foreach(self, keyword: Token) -> None:
        name = self.expect("name")
        self.expect("=")
        values = make_list(self.integers("}"), INT) if self.accept("{") else self.range_piece()
        if type_of(values) == INT:
            values = make_list([values], INT)
        if not isinstance(type := type_of(values), ListOf):
            raise PtenError(f"foreach runs over a list or a range, but {describe(values)}")
        self.expect("in")
        variable = Variable(name.text, type.element)
        body = self._deferred_block({name.text: variable})
        self._emit(Loop(variable, values, body, keyword.span))

    def _if(self, keyword: Token) -> None:
        condition = self.value_of_type(INT)
        self.expect("then")
        turns = [make_list([1], INT), make_list([], INT)]
        arms = [(turns, self._deferred_block({}))]
        if self.accept("else"):
            arms.append((turns[::-1], self._deferred_block({})))
        for counts, body in arms:
            values = forms.choose([condition, True], counts)
            self._emit(Loop(Variable("", INT), values, body, keyword.span))

    def _check(self, keyword: Token) -> Check:
        condition = None
        if keyword.kind == "assert":
            condition = self.value_of_type(INT) or 0
            self.expect(",")
        message = self.value()
        self.expect(";")
        if type_of(message) != STRING:
            message = operators.BANG["repr"](message)
        return Check(condition, message, keyword.span)

    def _assert(self, keyword: Token) -> None:
        self._emit(self._check(keyword))

    _dump = _assert

    # Names

    def _define(self, name: Token, value: Value, scope: dict[str, Value]) -> None:
        if name.text in scope or (scope is self.globals and name.text in self.records.defs):
            raise PtenError(f"{name.text!r} is already defined", at=name.span)
        scope[name.text] = value

    def _defvar(self, keyword: Token) -> None:
        name = self.expect("name")
        self.expect("=")
        scope = self.scopes[-1] if self.scopes else self.globals
        assert isinstance(scope, dict)
        self._define(name, self.value(), scope)
        self.expect(";")

    def _defset(self, keyword: Token) -> None:
        type, name = self.parse_type(), self.expect("name")
        if not isinstance(type, ListOf):
            raise PtenError("a defset is a list of records", at=name.span)
        self.expect("=")
        self._defsets.append([])
        self._block({})
        members = [convert(member, type.element) for member in self._defsets.pop()]
        self._define(name, make_list(members, type.element), self.globals)

    def _deftype(self, keyword: Token) -> None:
        name = self.expect("name")
        if name.text in self.type_aliases or name.text in self.records.classes:
            raise PtenError(f"the type {name.text!r} is already defined", at=name.span)
        self.expect("=")
        self.type_aliases[name.text] = self.parse_type()
        self.expect(";")


class _Watch(Env):
    """Notes the variables that a value reads."""

    def variable(self, variable: Variable) -> Value:
        return self.bindings.setdefault(variable, variable)


def _mentions(value: Value, variable: Variable) -> bool:
    watch = _Watch({})
    if isinstance(value, Expr):
        value.resolve(watch)
    return variable in watch.bindings
