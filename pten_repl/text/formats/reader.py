"""The grammar of format strings, as far as ops, types and attributes share it."""

from pten_repl.ir.diagnostics import MAX_NESTING, did_you_mean
from pten_repl.ir.source import Source
from pten_repl.text.formats.elements import (
    Custom,
    Element,
    Literal,
    OptionalGroup,
    OrderIndependent,
    Series,
    Variable,
    Whitespace,
)
from pten_repl.text.literals import is_bare_name
from pten_repl.text.scanner import Scanner, token

_PUNCTUATION = ("->", "...", *":,=<>()[]{}?+*-|")
_WHITESPACE = {"": "", " ": " ", "\\n": "\n", "\n": "\n"}
_literal = token(r"`[^`]*`")
_variable = token(r"\$\w+")
_directive = token(r"[A-Za-z_][\w-]*")


class FormatReader(Scanner):
    """A subclass says what a variable means, and adds its own directives."""

    directives: tuple[str, ...] = ()

    def __init__(self, text: str) -> None:
        super().__init__(Source(text, "<format>"))
        self.bound: dict[object, int] = {}
        """Where each field is bound, by its key."""
        self.depth = 0
        self.is_referring = False
        self.is_qualified = False

    def variable(self, name: str, start: int, *, qualified: bool = False) -> Variable:
        raise NotImplementedError

    def directive(self, name: str, start: int) -> Element:
        raise NotImplementedError

    def check_optional(self, element: Element, start: int) -> None:
        """Refuse an element that an optional group could not leave out."""

    def bind(self, key: object, what: str, start: int) -> None:
        if self.is_referring:
            if key not in self.bound:
                raise self.error(f"{what} must be bound before ref() refers to it", start)
        elif self.bound.setdefault(key, start) != start:
            raise self.error(f"{what} is bound twice", start, "use ref() to pass it to a hook")

    def whole(self) -> Series:
        elements = []
        while not self.at_end:
            elements.append(self.element())
            if self.peek("^"):
                raise self.error("an anchor ^ belongs inside an optional group")
        return Series(elements)

    def element(self, *, qualified: bool = False) -> Element:
        start = self.pos
        self.depth += 1
        if self.depth > MAX_NESTING // 4:
            raise self.error("this format is nested too deeply")
        found: Element
        if literal := self.take(_literal):
            found = self._literal(literal[1:-1], start)
        elif self.peek("`"):
            raise self.error("this literal is never closed", hint="end it with a backtick")
        elif name := self.take(_variable):
            found = self.variable(name[1:], start, qualified=qualified)
        elif self.accept("("):
            found = self._group(start)
        else:
            found = self._directive(start, qualified)
        self.depth -= 1
        return found

    def parenthesized(self, *, qualified: bool = False) -> Element:
        self.expect("(")
        inner = self.element(qualified=qualified)
        self.expect(")")
        return inner

    def _literal(self, text: str, start: int) -> Element:
        if text in _WHITESPACE:
            return Whitespace(_WHITESPACE[text])
        if text not in _PUNCTUATION and not is_bare_name(text):
            hint = f"a literal is one keyword, or one of {' '.join(_PUNCTUATION)}"
            raise self.error(f"`{text}` is not a valid literal", start, hint)
        return Literal(text)

    def _directive(self, start: int, qualified: bool) -> Element:
        name = self.require(_directive, "a literal, a variable, a directive or an optional group")
        self.is_qualified = qualified
        if name == "qualified":
            return self.parenthesized(qualified=True)
        if name == "custom":
            self.expect("<")
            hook = self.keyword("the name of a hook")
            self.expect(">")
            return Custom(hook, self.delimited("()", self._hook_argument))
        if name == "ref":
            raise self.error("ref() belongs among the arguments of custom<>", start)
        if name not in self.directives:
            known = (*self.directives, "qualified", "custom")
            hint = did_you_mean(name, known, f"write a keyword as `{name}`, a variable as ${name}")
            raise self.error(f"there is no directive {name!r}", start, hint)
        return self._oilist() if name == "oilist" else self.directive(name, start)

    def _hook_argument(self) -> Variable | str:
        start = self.pos
        if self.peek('"'):
            return self.string()
        self.is_referring = self.accept_keyword("ref")
        argument = self.parenthesized() if self.is_referring else self.element()
        if not isinstance(argument, Variable):
            raise self.error("a hook takes variables, types, strings and ref()", start)
        argument.is_reference, self.is_referring = self.is_referring, False
        return argument

    def _group(self, start: int) -> OptionalGroup:
        anchors: list[Element] = []
        then, otherwise = self._branch(anchors), Series(())
        inverted = not anchors
        if self.accept(":"):
            self.expect("(")
            otherwise = self._branch(anchors)
        self.expect("?")
        if len(anchors) != 1:
            hint = "put ^ after the one variable that decides whether it is printed"
            raise self.error(f"an optional group needs one anchor, not {len(anchors)}", start, hint)
        anchor = anchors[0]
        variables = [each for each in anchor.walk() if isinstance(each, Variable)]
        if not any(variable.may_be_absent for variable in variables):
            raise self.error("the anchor of an optional group must be optional or variadic", start)
        if then.first is None or (then.starts is None and not isinstance(then.first, Custom)):
            raise self.error("an optional group must start with a literal or a variable", start)
        if isinstance(anchor, Variable) and anchor.codec.is_flag and anchor is not then.first:
            anchor.is_implied = True
        return OptionalGroup(then, otherwise, anchor, inverted)

    def _branch(self, anchors: list[Element]) -> Series:
        elements = []
        while not self.accept(")"):
            start = self.pos
            elements.append(self.element())
            self.check_optional(elements[-1], start)
            if self.accept("^"):
                anchors.append(elements[-1])
        return Series(elements)

    def _oilist(self) -> OrderIndependent:
        self.expect("(")
        clauses = [self._clause()]
        while self.accept("|"):
            start = self.pos
            clauses.append(self._clause())
            if any(clause.starts == clauses[-1].starts for clause in clauses[:-1]):
                raise self.error("two clauses of this oilist have the same keyword", start)
        self.expect(")")
        return OrderIndependent(clauses)

    def _clause(self) -> Series:
        start, elements = self.pos, [self.element()]
        if not isinstance(elements[0], Literal):
            raise self.error("a clause of an oilist must start with a literal", start)
        while not self.peek(("|", ")")):
            start = self.pos
            elements.append(self.element())
            self.check_optional(elements[-1], start)
        if len(elements) == 2 and isinstance(flag := elements[1], Variable):
            flag.is_implied = flag.codec.is_flag
        return Series(elements)
