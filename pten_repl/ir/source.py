"""Text that a user wrote, and positions in it."""

import bisect
import functools
import re
from typing import NamedTuple


class Source:
    """A file or a cell. `first_line` is the line number at which `text` starts there."""

    def __init__(self, text: str, name: str = "<text>", first_line: int = 1) -> None:
        text = text.removeprefix("\ufeff")
        # Looking for one character is ten times as fast as looking for two.
        self.text = text.replace("\r\n", "\n") if "\r" in text else text
        self.name = name
        self.first_line = first_line

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of `offset`, both counted from 1."""
        index = bisect.bisect_right(self._line_starts, offset) - 1
        return self.first_line + index, offset - self._line_starts[index] + 1

    def line_at(self, offset: int) -> str:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        return self.text[start:] if end < 0 else self.text[start:end]

    def span(self, start: int, end: int | None = None) -> "Span":
        return Span(self, start, start + 1 if end is None else end)


class Span(NamedTuple):
    """The characters `start` to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"
