"""Includes that are always in scope, and read one statement at a time as names are needed.

A cell uses a few dozen of the hundreds of bundled classes and records, and pays only for those.
Each statement of a library file starts in the first column and defines one name.
"""

import functools
import itertools
import re
from collections.abc import Mapping
from pathlib import Path

from pten_repl.ir.files import read_source
from pten_repl.ir.source import Span
from pten_repl.ods.tablegen.lexer import Token, tokenize


class Library:
    """The files under `root / folder`. `renamed` maps names of the past to today's."""

    def __init__(self, root: Path, folder: str, renamed: Mapping[str, str]) -> None:
        self.root = root
        self.renamed = renamed
        self._folder = root / folder
        self._tokens: dict[Span, list[Token]] = {}

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self._folder)

    @functools.cached_property
    def statements(self) -> dict[tuple[str, str], Span]:
        """Each statement, by its keyword (`class` or `def`) and the name that it defines."""
        found: dict[tuple[str, str], Span] = {}
        for path in self._folder.rglob("*.td"):
            source = read_source(path)
            heads = list(re.finditer(r"\n(?:(class|def) (\w+)|#endif)", source.text))
            for head, following in itertools.pairwise(heads):
                found[head[1], head[2]] = Span(source, head.start(), following.start())
        return found

    def tokens(self, keyword: str, name: str) -> list[Token] | None:
        span = self.statements.get((keyword, name))
        if span is None:
            return None
        if span not in self._tokens:
            self._tokens[span] = [*tokenize(*span), Token("end", "", span.source, span.end)]
        return self._tokens[span]
