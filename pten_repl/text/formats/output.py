"""The text that a format writes, spaced as MLIR spaces it."""

import re
from typing import Any

from pten_repl.text.scanner import token

_TAKES_BODY = re.compile(r"[#!][\w$.-]+$")


class Output:
    """It also notices text that would read back as something else.

    Where an optional part is left out, `forbid` names how that part starts. If the next token
    starts the same way, the text `is_ambiguous`.
    """

    def __init__(self, printer: Any, *, wants_space: bool = True) -> None:
        self.printer = printer
        self.text = ""
        self.is_ambiguous = False
        self._forbidden: list[str] = []
        self._wants_space = wants_space
        self._after_punctuation = not wants_space
        self._list_tail: str | None = None

    def forbid(self, start: str | None) -> None:
        if start:
            self._forbidden.append(start)

    def end_list(self, item_start: str | None) -> None:
        """A comma may follow a list, but not a comma and then something like its items."""
        self._list_tail = item_start

    @property
    def is_open_ended(self) -> bool:
        return bool(self._forbidden)

    def would_misread(self, follower: str) -> bool:
        return any(token(start)(follower, 0) for start in self._forbidden)

    def value(self, text: str) -> None:
        if text:
            spaced = self._wants_space or not self._after_punctuation
            self._append(text, spaced and text[0] != "\n")
            self._wants_space, self._after_punctuation = True, False

    def literal(self, text: str) -> None:
        tight = ">)}]," if self._after_punctuation else "<>(){}[],"
        tail = self._list_tail if text == "," else None
        spaced = self._wants_space and (len(text) > 1 or text not in tight)
        self._append(text, spaced or (text == "<" and bool(_TAKES_BODY.search(self.text[-200:]))))
        self.forbid(tail)
        self._wants_space = text not in ("<", "(", "{", "[")
        self._after_punctuation = not _is_word(text[0])

    def whitespace(self, text: str) -> None:
        self.text += text
        self._wants_space, self._after_punctuation = False, text != " "

    def _append(self, text: str, spaced: bool) -> None:
        if self._forbidden:
            self.is_ambiguous |= self.would_misread(text)
            self._forbidden = []
        self._list_tail = None
        last = self.text[-1:] or "_"  # A name stands before the first token.
        self.text += " " + text if spaced or _would_fuse(last, text[0]) else text


def _would_fuse(last: str, first: str) -> bool:
    """A NUL stands where a template has the name of a value."""
    return (_is_word(last) or last in ("\0", "-")) and (_is_word(first) or first == "-")


def _is_word(char: str) -> bool:
    return char.isalnum() or char in ("_", "$", ".")
