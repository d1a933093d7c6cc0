"""The format string of an op: what its variables and directives mean, and whether it is sound."""

from collections.abc import Iterator, Sequence
from typing import Any

from pten_repl.ir.constraints import ANY_ATTRIBUTE
from pten_repl.ir.definitions import Arity, AttributeDef, OpDef, ValueDef
from pten_repl.ir.diagnostics import did_you_mean
from pten_repl.text.formats import op_codecs
from pten_repl.text.formats.elements import (
    Codec,
    Element,
    Fields,
    Literal,
    OptionalGroup,
    OrderIndependent,
    Series,
    Variable,
    Whitespace,
)
from pten_repl.text.formats.output import Output
from pten_repl.text.formats.parameter_codecs import TYPE, instance_codec
from pten_repl.text.formats.reader import FormatReader
from pten_repl.text.scanner import token
from pten_repl.text.starts import any_keyword

# A field's key is its kind and its name. The name ALL stands for every one of that kind.
ALL = "*"
ATTR_DICT, PROP_DICT = ("attr-dict", ALL), ("prop-dict", ALL)
_value_name = token(r"\$\w+")


class FunctionalType(Element):
    starts = r"\("

    def __init__(self, inputs: Variable, results: Variable) -> None:
        self.lists = inputs, results

    def children(self) -> Sequence[Element]:
        return self.lists

    def read(self, parser: Any, fields: Fields) -> None:
        start = parser.pos
        for variable, types in zip(self.lists, parser.signature(), strict=True):
            if variable.arity is Arity.VARIADIC:
                fields[variable.key] = types
            elif len(types) == 1:
                fields[variable.key] = types[0]
            elif types or variable.arity is Arity.ONE:
                raise parser.error(f"expected one type for {_label(variable.key)}", start)

    def write(self, out: Output, fields: Fields) -> None:
        lists = [as_list(fields.get(variable.key)) for variable in self.lists]
        out.value(out.printer.function_type(*lists))


def as_list(field: Any) -> Sequence[Any]:
    return field if isinstance(field, list | tuple) else () if field is None else [field]


def _label(key: Any) -> str:
    kind, name = key
    part = f"{kind.removesuffix(' type')}s" if name == ALL else f"${name}"
    return kind if "dict" in kind else f"type({part})" if kind.endswith("type") else part


def _dictionary(before: str = "", after: str = "") -> Codec:
    def read(parser: Any) -> Any:
        parser.expect(before.strip())
        entries = parser.entries()
        parser.expect(after)
        return entries

    starts = any_keyword(before.strip()) if before.strip().isalpha() else before or r"\{"
    return Codec(starts, read, lambda p, entries: before + p.dictionary(entries.items()) + after)


class _Dictionary(Variable):
    def write(self, out: Output, fields: Fields) -> None:
        if fields.get(self.key):  # MLIR puts a space before it, whatever precedes.
            out.whitespace(" ")
            out.whitespace("")
        super().write(out, fields)


_DICTIONARIES = {
    "attr-dict": (ATTR_DICT, _dictionary()),
    "attr-dict-with-keyword": (ATTR_DICT, _dictionary("attributes ")),
    "prop-dict": (PROP_DICT, _dictionary("<", ">")),
}
_LISTS = ("operands", "regions", "successors")


class OpFormatReader(FormatReader):
    directives = (*_DICTIONARIES, *_LISTS, "results", "type", "functional-type", "oilist")

    def __init__(self, definition: OpDef) -> None:
        super().__init__(definition.assembly_format or "")
        self.definition = definition
        self.parts: dict[str, Sequence[Any]] = {
            "operand": definition.operands,
            "result": definition.results,
            "attribute": definition.attributes,
            "region": definition.regions,
            "successor": definition.successors,
        }

    def _find(self, name: str, start: int) -> tuple[str, Any]:
        named = {p.name: (kind, p) for kind in reversed(self.parts) for p in self.parts[kind]}
        if name not in named:
            hint = did_you_mean(name, named, f"it has {', '.join(named) or 'no named parts'}")
            raise self.error(f"the op has nothing named ${name}", start, hint)
        return named[name]

    def _bind(self, kind: str, name: str, start: int) -> tuple[str, str]:
        key = kind, name
        if not self.is_referring:
            for other in self.bound:
                if isinstance(other, tuple) and other[0] == kind and ALL in (other[1], name):
                    raise self.error(f"{_label(key)} is already bound by {_label(other)}", start)
        self.bind(key, _label(key), start)
        return key

    def variable(self, name: str, start: int, *, qualified: bool = False) -> Variable:
        kind, part = self._find(name, start)
        if kind == "result":
            hint = f"write type(${name})"
            raise self.error("only the type of a result can stand in a format", start, hint)
        key = self._bind(kind, name, start)
        if isinstance(part, AttributeDef):
            codec = op_codecs.attribute_codec(part.constraint, qualified=qualified)
            arity = Arity.OPTIONAL if part.optional else Arity.ONE
            return Variable(key, codec, arity, part.default if part.filled else None)
        codec = self._codec(kind)
        if isinstance(part, ValueDef):
            return Variable(
                key, op_codecs.parenthesized(codec) if part.segments else codec, part.arity
            )
        if part.variadic:
            return Variable(key, codec, Arity.VARIADIC)
        return Variable(
            key, codec, Arity.OPTIONAL if kind == "region" and self.depth > 1 else Arity.ONE
        )

    def _codec(self, kind: str) -> Codec:
        if kind == "region":
            return op_codecs.region_codec(self.definition)
        return op_codecs.OPERAND if kind == "operand" else op_codecs.SUCCESSOR

    def directive(self, name: str, start: int) -> Element:
        if name in _DICTIONARIES:
            key, codec = _DICTIONARIES[name]
            self.bind(key, name, start)
            return _Dictionary(key, codec, Arity.OPTIONAL)
        if name in _LISTS:
            kind = name.removesuffix("s")
            return Variable(self._bind(kind, ALL, start), self._codec(kind), Arity.VARIADIC)
        if name == "results":
            raise self.error(
                "only the types of results can stand here", start, "write type(results)"
            )
        self.expect("(")
        found: Element = self._types()
        if name == "functional-type":
            assert isinstance(found, Variable)
            self.expect(",")
            found = FunctionalType(found, self._types())
        self.expect(")")
        return found

    def _types(self) -> Variable:
        start = self.pos
        for kind in ("operand", "result"):
            if self.accept_keyword(kind + "s"):
                return Variable(self._bind(f"{kind} type", ALL, start), TYPE, Arity.VARIADIC)
        name = self.require(_value_name, "an operand, a result, `operands` or `results`")[1:]
        kind, part = self._find(name, start)
        if not isinstance(part, ValueDef):
            raise self.error(f"${name} is an {kind}: only operands and results have a type", start)
        is_stripped = part.arity is Arity.ONE and not self.is_qualified
        codec = instance_codec(part.constraint.cls if is_stripped else None, TYPE)
        codec = op_codecs.parenthesized(codec) if part.segments else codec
        return Variable(self._bind(f"{kind} type", name, start), codec, part.arity)

    def check_optional(self, element: Element, start: int) -> None:
        if isinstance(element, Variable) and not element.may_be_absent:
            kind, name = element.key
            if kind == "operand" or (kind == "attribute" and self.peek("^")):
                raise self.error(f"${name} is required, so no optional group may hold it", start)

    def checked(self) -> Series:
        root = self.whole()
        if ATTR_DICT not in self.bound:
            raise self.error("the format has no attr-dict", 0, "add it, often before the types")
        for kind in ("operand", "region", "successor"):
            for part in self.parts[kind]:
                if not self.is_bound(kind, part.name):
                    hint = f"add ${part.name}, or the directive `{kind}s`"
                    raise self.error(f"the format leaves out the {kind} ${part.name}", 0, hint)
        self._check_neighbours(root.elements, [])
        return root

    def is_bound(self, kind: str, name: str) -> bool:
        return (kind, name) in self.bound or (kind, ALL) in self.bound

    def _check_neighbours(self, elements: Sequence[Element], after: list[Element]) -> None:
        for index, element in enumerate(elements):
            rest = [*elements[index + 1 :], *after]
            if isinstance(element, OptionalGroup | OrderIndependent):
                for branch in element.children():
                    self._check_neighbours(branch.children(), rest)
            if isinstance(element, Variable) and not element.is_implied:
                self._check_variable(element, rest)
            elif isinstance(element, OrderIndependent):
                keywords = {clause.starts for clause in element.clauses}
                for each in _may_come_first(rest):
                    if isinstance(each, Literal) and each.starts in keywords:
                        message = (
                            f"`{each.text}` is ambiguous: it also starts a clause of the oilist"
                        )
                        raise self.error(message, 0)

    def _check_variable(self, variable: Variable, rest: list[Element]) -> None:
        kind, name = variable.key
        start = self.bound[variable.key]
        is_any = (
            kind == "attribute"
            and self._find(name, 0)[1].constraint.summary == ANY_ATTRIBUTE.summary
        )
        if is_any and any(isinstance(e, Literal) and e.text == ":" for e in _may_come_first(rest)):
            hint = "put another literal between them, or give the attribute a narrower constraint"
            message = f"the `:` after ${name} is ambiguous: it could start the attribute's own type"
            raise self.error(message, start, hint)
        follower = next((each for each in rest if not isinstance(each, Whitespace)), None)
        is_open = kind == "operand" and variable.arity is not Arity.ONE
        if is_open and isinstance(follower, Variable) and follower.starts == variable.starts == "%":
            message = (
                f"{_label(variable.key)} is ambiguous: {_label(follower.key)} follows it at once"
            )
            raise self.error(message, start, "put a keyword or a bracket between them")


def _may_come_first(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        if isinstance(element, OptionalGroup | OrderIndependent):
            for branch in element.children():
                yield from _may_come_first(branch.children())
        elif not isinstance(element, Whitespace | _Dictionary):
            yield element
            return
