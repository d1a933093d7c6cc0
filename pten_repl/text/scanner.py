"""Tokens, read straight from the text as the grammar asks for them."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeVar

from pten_repl.ir.diagnostics import PtenError, did_you_mean, shortened
from pten_repl.ir.source import Source, Span
from pten_repl.text.literals import BARE_NAME, STRING, integer_value, unescaped

T = TypeVar("T")
Matcher = Callable[[str, int], re.Match[str] | None]

SPACE = r"\s*+(?:(?://[^\n]*+\s*+)+|)"
NUMBER = r"-?(?:0x[0-9A-Fa-f]++|\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?)"


@functools.cache
def token(pattern: str) -> Matcher:
    """Matches `pattern` as group 1, and then the spaces and comments that follow."""
    return re.compile(f"({pattern}){SPACE}", re.ASCII).match


_space: Callable[[str, int], Any] = re.compile(SPACE, re.ASCII).match
_keyword = token(BARE_NAME)
_string = token(STRING)
number_token = token(NUMBER)
_ANY_TOKEN = rf"{STRING}|[%#!@^]?[\w$.]+|->|\S|"


class Scanner:
    """`pos` always stands at the start of a token, or at the end of the text."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.pos: int = _space(self.text, 0).end()

    def move_to(self, offset: int) -> None:
        """Go on with the first token at or after `offset`."""
        self.pos = _space(self.text, offset).end()

    @property
    def at_end(self) -> bool:
        return self.pos >= len(self.text)

    def peek(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.pos)

    def accept(self, punctuation: str) -> bool:
        if not self.text.startswith(punctuation, self.pos):
            return False
        self.pos = _space(self.text, self.pos + len(punctuation)).end()
        return True

    def expect(self, punctuation: str) -> None:
        if not self.text.startswith(punctuation, self.pos):
            raise self.expected(repr(punctuation))
        self.pos = _space(self.text, self.pos + len(punctuation)).end()

    def take(self, matcher: Matcher) -> str | None:
        """The next token, if it is of that kind."""
        if match := matcher(self.text, self.pos):
            self.pos = match.end()
            return match[1]
        return None

    def require(self, matcher: Matcher, what: str) -> str:
        if match := matcher(self.text, self.pos):
            self.pos = match.end()
            return match[1]
        raise self.expected(what)

    def peek_keyword(self) -> str:
        """The keyword that comes next, or the empty string."""
        match = _keyword(self.text, self.pos)
        return match[1] if match else ""

    def keyword(self, what: str = "a keyword") -> str:
        return self.require(_keyword, what)

    def accept_keyword(self, word: str) -> bool:
        return self.peek(word) and self.peek_keyword() == word and self.accept(word)

    def expect_keyword(self, word: str) -> None:
        if not self.accept_keyword(word):
            raise self.expected(repr(word), did_you_mean(self.peek_keyword(), [word]))

    def string(self) -> str:
        start, literal = self.pos, self.take(_string)
        if literal is None:
            if self.peek('"'):
                raise self.error("this string is not closed on its line", hint='end it with "')
            raise self.expected("a string")
        return self.located(start, unescaped, literal[1:-1]) if "\\" in literal else literal[1:-1]

    def name(self, what: str = "a name") -> str:
        """A keyword or a string."""
        return self.string() if self.peek('"') else self.require(_keyword, what)

    def symbol_name(self) -> str:
        if not self.accept("@"):
            raise self.expected("a symbol, such as @main")
        return self.name("the name of a symbol")

    def number(self, what: str = "a number") -> str:
        """The literal as it is written, since its meaning depends on a type that may follow."""
        if literal := self.take(number_token):
            return literal
        if self.accept("-") and not self.peek("-"):
            return "-" + self.require(number_token, what)
        raise self.expected(what)

    def integer(self) -> int:
        return self.located(self.pos, integer_value, self.number("an integer"))

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One or more items, with commas between them."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(self, brackets: str, item: Callable[[], T]) -> list[T]:
        """Any number of items between a pair of brackets, such as `"[]"`."""
        self.expect(brackets[0])
        if self.accept(brackets[1]):
            return []
        items = self.separated(item)
        if not self.accept(brackets[1]):
            raise self.expected(f"',' or {brackets[1]!r}")
        return items

    def remembered(self, extent: Matcher, known: dict[str, T], read: Callable[[], T]) -> T:
        """What `read` gives, without calling it for a text that it has read before.

        `extent` only guesses where the text ends. Nothing is kept unless `read` agrees.
        """
        guess = extent(self.text, self.pos)
        if guess is None:
            return read()
        found = known.get(guess[1])
        if found is None:
            found = read()
            if self.pos == guess.end():
                known[guess[1]] = found
        else:
            self.pos = guess.end()
        return found

    def span(self, start: int) -> Span:
        """The token at `start`; at the end of the text, the place after the last token."""
        if start >= len(self.text):
            return self.source.span(len(self.text.rstrip()))
        match = token(_ANY_TOKEN)(self.text, start)
        return self.source.span(start, match.end(1) if match else None)

    def error(self, message: str, at: int | None = None, hint: str | None = None) -> PtenError:
        return PtenError(message, at=self.span(self.pos if at is None else at), hint=hint)

    def expected(self, what: str, hint: str | None = None) -> PtenError:
        span = self.span(self.pos)
        found = repr(shortened(self.text[span.start : span.end], 40))
        ending = "the text ends" if self.at_end else f"found {found}"
        return PtenError(f"expected {what}, but {ending}", at=span, hint=hint)

    def located(self, start: int, function: Callable[..., T], *arguments: Any) -> T:
        """Call `function`, and place any error of its at the token at `start`."""
        try:
            return function(*arguments)
        except PtenError as error:
            raise error.located(self.span(start)) from None
