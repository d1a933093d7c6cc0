"""The parts of a format. Each reads text into `fields`, and writes text from them."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from pten_repl.ir.attributes import UnitAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import Arity
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.operation import Region
from pten_repl.ir.storage import exact
from pten_repl.text.formats.output import Output
from pten_repl.text.hooks import Directive, call_hook, hook_text
from pten_repl.text.literals import is_bare_name
from pten_repl.text.scanner import SPACE, Scanner, token
from pten_repl.text.starts import any_keyword

Fields = dict[Hashable, Any]


class Codec(NamedTuple):
    """The syntax of one value: `read(parser)`, and `write(printer, value)`."""

    starts: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], str]
    continues: Callable[[Any], str | None] | None = None
    """How text starts that would be read as more of this value."""
    is_flag: bool = False


class Element:
    starts: str | None = None
    """A regular expression for its first token, where that is known."""

    def read(self, parser: Any, fields: Fields) -> None:
        raise NotImplementedError

    def write(self, out: Output, fields: Fields) -> None:
        raise NotImplementedError

    def children(self) -> Sequence["Element"]:
        return ()

    def is_next(self, scanner: Scanner) -> bool:
        return self.starts is None or token(self.starts)(scanner.text, scanner.pos) is not None

    def is_present(self, context: IrContext, fields: Fields) -> bool:
        """Whether it has something to say that its absence would not."""
        return any(child.is_present(context, fields) for child in self.children())

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children():
            yield from child.walk()


class Series(Element):
    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements
        self.first = next((e for e in elements if not isinstance(e, Whitespace)), None)
        self.starts = self.first.starts if self.first else None

    def children(self) -> Sequence[Element]:
        return self.elements

    def read(self, parser: Any, fields: Fields) -> None:
        for element in self.elements:
            element.read(parser, fields)

    def write(self, out: Output, fields: Fields) -> None:
        for element in self.elements:
            element.write(out, fields)


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text
        self.is_keyword = bool(is_bare_name(text))
        self.starts = any_keyword(text) if self.is_keyword else re.escape(text)

    def read(self, parser: Any, fields: Fields) -> None:
        if self.is_keyword:
            parser.expect_keyword(self.text)
        else:
            parser.expect(self.text)

    def write(self, out: Output, fields: Fields) -> None:
        out.literal(self.text)


class Whitespace(Element):
    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, parser: Any, fields: Fields) -> None:
        pass

    def write(self, out: Output, fields: Fields) -> None:
        indent = getattr(out.printer, "line_break", None)
        out.whitespace((indent() if indent else " ") if self.text == "\n" else self.text)


class Variable(Element):
    """One field. A variadic one holds a list, and an optional one may hold None."""

    def __init__(
        self,
        key: Hashable,
        codec: Codec,
        arity: Arity = Arity.ONE,
        default: Callable[[IrContext], Any] | None = None,
    ) -> None:
        self.key: Any = key
        self.codec = codec
        self.arity = arity
        self.default = default
        """Gives a value that is as good as absent."""
        self.starts = codec.starts
        self.is_implied = False
        """True for a flag that the keyword of its group stands for."""
        self.is_reference = False
        """True under `ref`, where it is passed to a hook and not read."""

    @property
    def may_be_absent(self) -> bool:
        return self.arity is not Arity.ONE or self.default is not None

    def is_present(self, context: IrContext, fields: Fields) -> bool:
        value = fields.get(self.key)
        if self.is_reference or value is None:
            return False
        if isinstance(value, Region):
            return bool(value.blocks)
        if self.default and exact(value) == exact(self.default(context)):
            return False
        return self.arity is not Arity.VARIADIC or len(value) > 0

    def read(self, parser: Any, fields: Fields) -> None:
        read = self.codec.read
        if self.is_implied:
            fields[self.key] = UnitAttr.get(parser.context)
        elif self.arity is Arity.ONE:
            fields[self.key] = read(parser)
        elif self.arity is Arity.VARIADIC:
            fields[self.key] = read_list(parser, self.codec)
        elif self.is_next(parser):
            fields[self.key] = read(parser)

    def write(self, out: Output, fields: Fields) -> None:
        if self.is_implied:
            return
        value, codec = fields.get(self.key), self.codec
        items = value or () if self.arity is Arity.VARIADIC else () if value is None else (value,)
        if not items:
            out.is_ambiguous |= self.arity is Arity.ONE
            out.forbid(codec.starts)
            return
        out.value(", ".join([codec.write(out.printer, item) for item in items]))
        if codec.continues:
            out.forbid(codec.continues(items[-1]))
        if self.arity is Arity.VARIADIC:
            out.end_list(codec.starts)


def read_list(scanner: Scanner, codec: Codec) -> list[Any]:
    """Any number of items. A comma that no item follows is left for the next element."""
    if not token(codec.starts)(scanner.text, scanner.pos):
        return []
    items, more = [codec.read(scanner)], token(f",(?={SPACE}(?:{codec.starts}))")
    while scanner.take(more):
        items.append(codec.read(scanner))
    return items


class OptionalGroup(Element):
    """`(then)?` or `(then):(otherwise)?`. The first element of `then` tells them apart."""

    def __init__(self, then: Series, otherwise: Series, anchor: Element, inverted: bool) -> None:
        self.then = then
        self.otherwise = otherwise
        self.anchor = anchor
        self.inverted = inverted

    def children(self) -> Sequence[Element]:
        return self.then, self.otherwise

    def read(self, parser: Any, fields: Fields) -> None:
        then, start = self.then, parser.pos
        if then.first is None or then.starts is not None:
            (then if then.is_next(parser) else self.otherwise).read(parser, fields)
            return
        then.first.read(parser, fields)  # Only a hook knows whether it is there.
        rest = Series(then.elements[then.elements.index(then.first) + 1 :])
        (rest if parser.pos > start else self.otherwise).read(parser, fields)

    def write(self, out: Output, fields: Fields) -> None:
        context = out.printer.context
        taken, skipped = self.then, self.otherwise
        if self.anchor.is_present(context, fields) == self.inverted:
            taken, skipped = skipped, taken
            out.forbid(self.then.starts)
        elif isinstance(first := taken.first, Variable) and first is not self.anchor:
            out.is_ambiguous |= fields.get(first.key) in (None, [], ())
        out.is_ambiguous |= skipped.is_present(context, fields)
        taken.write(out, fields)


class OrderIndependent(Element):
    """`oilist(...)`: optional clauses, each led by its keyword, in any order."""

    def __init__(self, clauses: Sequence[Series]) -> None:
        self.clauses = clauses

    def children(self) -> Sequence[Element]:
        return self.clauses

    def read(self, parser: Any, fields: Fields) -> None:
        seen = set()
        while clause := next((each for each in self.clauses if each.is_next(parser)), None):
            if clause in seen:
                raise parser.error("this clause may be given only once")
            seen.add(clause)
            clause.read(parser, fields)

    def write(self, out: Output, fields: Fields) -> None:
        for clause in self.clauses:
            if clause.is_present(out.printer.context, fields):
                clause.write(out, fields)
        for clause in self.clauses:
            out.forbid(clause.starts)


class Custom(Element):
    """`custom<Name>(...)`. A string among its arguments is C++, and is passed as it is."""

    def __init__(self, name: str, arguments: Sequence[Variable | str]) -> None:
        self.name = name
        self.arguments = arguments
        self.variables = [each for each in arguments if isinstance(each, Variable)]

    def children(self) -> Sequence[Element]:
        return self.variables

    def _hook(self, context: IrContext) -> Directive:
        hook = Directive.find(context, self.name)
        if hook is None:
            hint = f"attach it with pten.directive({self.name!r}, parse, print)"
            raise PtenError(f"this needs the hook custom<{self.name}>", hint=hint)
        return hook

    @staticmethod
    def _value(context: IrContext, argument: Variable | str, fields: Fields) -> Any:
        if isinstance(argument, str):
            return argument
        absent: Any = [] if argument.arity is Arity.VARIADIC else None
        return fields.get(argument.key, argument.default(context) if argument.default else absent)

    def read(self, parser: Any, fields: Fields) -> None:
        start, context = parser.pos, parser.context
        hook = parser.located(start, self._hook, context)
        bound = [each for each in self.variables if not each.is_reference]
        given = [self._value(context, a, fields) for a in self.arguments if a not in bound]
        found = parser.located(start, call_hook, hook, hook.function, parser, *given)
        values = (found,) if len(bound) == 1 else (None,) * len(bound) if found is None else found
        if not isinstance(values, tuple) or len(values) != len(bound):
            message = f"the hook custom<{self.name}> must return a tuple of {len(bound)} values"
            raise parser.error(message, start)
        for variable, value in zip(bound, values, strict=True):
            if value is not None:
                fields[variable.key] = value

    def write(self, out: Output, fields: Fields) -> None:
        context = out.printer.context
        hook = self._hook(context)
        given = [self._value(context, argument, fields) for argument in self.arguments]
        text = hook_text(hook, hook.print, out.printer, *given)
        out.value(text)
