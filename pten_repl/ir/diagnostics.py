"""The one error that users see: where, what, and what to try."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from pten_repl.ir.callers import line_that_led_to
from pten_repl.ir.source import Span

MAX_NESTING = 256

_EXCERPT_WIDTH = 100
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_RED, _GREEN, _BOLD, _RESET = "\x1b[1;31m", "\x1b[32m", "\x1b[1m", "\x1b[0m"


class PtenError(Exception):
    """Something that a user can fix. `at` is a span, or the name of a place without text."""

    def __init__(
        self,
        message: str,
        *,
        at: Span | str | None = None,
        hint: str | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.at = at
        self.hint = hint
        self.notes = list(notes)

    def located(self, at: Span | str | None) -> "PtenError":
        """This error, placed at `at` unless it already has a place."""
        self.at = self.at or at
        return self

    def lines(self, *, color: bool = False) -> list[str]:
        def paint(text: str, code: str) -> str:
            return code + printable(text) + _RESET if color else printable(text)

        place = paint(f"{self.at}: ", _BOLD) if self.at else ""
        lines = [place + paint("error: ", _RED) + printable(self.message)]
        if isinstance(self.at, Span):
            excerpt, indent, width = _excerpt(self.at)
            marker = " " * indent + paint("^" * width, _RED)
            lines += ["  " + excerpt, "  " + marker]
        lines += ["  note: " + printable(note) for note in self.notes]
        if self.hint:
            lines.append("  " + paint("hint: " + self.hint, _GREEN))
        return lines

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message,), self.__dict__

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, and still stops "Run All"."""
        # With no traceback, nothing else would say which of a cell's calls failed.
        call = line_that_led_to(self)
        in_string = call and isinstance(self.at, Span) and self.at.source.name == "<text>"
        origin = [f"  note: that text was given at {call}"] if in_string else []
        return self.located(call).lines(color=True) + origin


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def did_you_mean(word: str, choices: Iterable[str], otherwise: str | None = None) -> str | None:
    """A hint that names the choice nearest to `word`, or `otherwise` when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word[:200].casefold(), by_folded, n=1)
    return f"did you mean {by_folded[near[0]]!r}?" if near else otherwise


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def kind_of(thing: object) -> str:
    """The class of `thing`, with its article: "an int"."""
    name = type(thing).__name__
    takes_an = re.match("(?i)[aeio]|un|nd", name)
    return "None" if thing is None else f"{'an' if takes_an else 'a'} {name}"


def shortened(text: str, limit: int = 120) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _excerpt(span: Span) -> tuple[str, int, int]:
    """The span's line, cut to fit a screen, with the caret's indent and width in cells."""
    line, start = span.source.line_at(span.start), span.column - 1
    left = start - _EXCERPT_WIDTH // 2 if start > _EXCERPT_WIDTH * 3 // 4 else 0
    right = left + _EXCERPT_WIDTH
    end = min(start + span.end - span.start, right)
    before, marked, after = (
        printable(part.replace("\t", "    "))
        for part in (line[left:start], line[start:end], line[end:right])
    )
    before = "…" + before if left else before
    after += "…" if right < len(line) else ""
    return before + marked + after, _cells(before), max(1, _cells(marked))


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
