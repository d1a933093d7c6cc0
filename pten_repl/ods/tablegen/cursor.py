"""A position in a run of tokens, with the errors that a parser raises there."""

import re
from collections.abc import Iterator

from pten_repl.ir.diagnostics import PtenError, shortened
from pten_repl.ir.source import Span
from pten_repl.ods.tablegen.conversion import wrapped
from pten_repl.ods.tablegen.lexer import KEYWORDS, Token

_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}
_KINDS = {"name": "a name", "label": "a name such as $x", "number": "a number"}


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._index = 0
        self.token = tokens[0]

    def advance(self) -> Token:
        token = self.token
        if token.kind != "end":
            self._index += 1
            self.token = self._tokens[self._index]
        return token

    def peek(self) -> Token:
        return self._tokens[min(self._index + 1, len(self._tokens) - 1)]

    def accept(self, kind: str) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str) -> Token:
        if self.token.kind == kind:
            return self.advance()
        error = self.unexpected(_KINDS.get(kind, repr(kind)))
        if kind == "name" and self.token.kind in KEYWORDS:
            error.hint = f"{self.token.text!r} is a keyword"
        elif kind == ";" and self.token.kind not in ("stray", "comment"):
            last = self._tokens[self._index - 1].span
            error.at = last.source.span(last.end)
        raise error

    def separated(self, closer: str) -> Iterator[None]:
        """Yield before each item of a comma-separated run, then take `closer`."""
        while not self.accept(closer):
            yield
            if not self.accept(",") and self.token.kind != closer:
                raise self.unexpected(f"',' or {closer!r}")

    def unexpected(self, wanted: str) -> PtenError:
        token, hint = self.token, None
        if token.kind == "comment":
            return PtenError("this comment is never closed", at=token.span, hint="end it with */")
        if token.text == '"':
            hint = "close it on the same line, or write a long text as [{ ... }]"
            return PtenError("this string is never closed", at=token.span, hint=hint)
        if token.text in ("'", "“", "”"):
            hint = 'strings take plain double quotes: "text"'
        found = "the end of the text" if token.kind == "end" else repr(shortened(token.text, 40))
        return PtenError(f"expected {wanted}, but found {found}", at=token.span, hint=hint)

    def since(self, first: Token) -> Span:
        """From `first` to the last token taken."""
        last = self._tokens[self._index - 1]
        if last.source is not first.source or last.start < first.start:
            last = first
        return Span(first.source, first.start, last.start + len(last.text))

    def integer(self) -> int:
        token = self.expect("number")
        base = {"0x": 16, "0b": 2}.get(token.text[:2], 10)
        if len(token.text) > 100 or not -(2**63) <= (number := int(token.text, base)) < 2**64:
            raise PtenError("this number does not fit in 64 bits", at=token.span)
        return wrapped(number)

    def text(self) -> str:
        """A string, joined with those that follow it."""
        parts = []
        while self.token.kind == "text":
            parts.append(_unescaped(self.advance()))
        return "".join(parts)


def _unescaped(token: Token) -> str:
    def replace(match: re.Match[str]) -> str:
        if match[1] in _ESCAPES:
            return _ESCAPES[match[1]]
        start = token.start + 1 + match.start()
        at = token.source.span(start, start + 2)
        raise PtenError(f"unknown escape {match[0]}", at=at, hint="write a backslash as \\\\")

    body = token.text[1:-1]
    return re.sub(r"\\(.)", replace, body) if "\\" in body else body
