"""The aliases of a file: `#name = attribute` and `!name = type`, before or after their use."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING

from pten_repl.ir.diagnostics import did_you_mean
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.literals import SKIPPED_STRING, SUFFIX_NAME
from pten_repl.text.scanner import SPACE, token

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser

sigil_name = token(rf"[#!]{SUFFIX_NAME}")


class Aliases:
    def __init__(self, parser: AttributeParser) -> None:
        self.parser = parser
        self.values: dict[str, Type | Attribute] = {}
        """By name, with its sigil."""
        self._ends: dict[int, int] = {}
        """Where each definition that was read ahead of its turn ends, by where it starts."""
        self._reading: set[str] = set()

    def parse_definition(self) -> None:
        parser, start = self.parser, self.parser.pos
        if start in self._ends:
            parser.pos = self._ends[start]
            return
        name = parser.require(sigil_name, "the name of an alias")
        if "." in name:
            hint = "names with a dot belong to dialects"
            raise parser.error("the name of an alias cannot have a dot", start, hint)
        if name in self.values:
            raise parser.error(f"the alias {name} is defined twice", start)
        parser.expect("=")
        self._reading.add(name)
        if name.startswith("#"):
            self.values[name] = parser.attribute()
        else:
            parser.accept_keyword("type")  # As MLIR wrote it until 2022.
            self.values[name] = parser.type()
        self._reading.remove(name)

    def find(self, name: str) -> Type | Attribute | None:
        if name not in self.values and name not in self._reading and name in self._definitions:
            parser, resume = self.parser, self.parser.pos
            parser.pos = start = self._definitions[name]
            self.parse_definition()
            self._ends[start], parser.pos = parser.pos, resume
        return self.values.get(name)

    def require(self, name: str, start: int) -> Type | Attribute:
        if found := self.find(name):
            return found
        if name in self._reading:
            raise self.parser.error(f"the alias {name} is defined by itself", start)
        hint = did_you_mean(
            name, self._definitions, f"define it on a line of its own: {name} = ..."
        )
        raise self.parser.error(f"there is no alias {name}", start, hint)

    @functools.cached_property
    def _definitions(self) -> dict[str, int]:
        """Where each alias is defined. Only a use before its definition needs this search."""
        pattern = re.compile(rf"{SKIPPED_STRING}|//.*|([#!][\w$-]++)(?={SPACE}=)", re.ASCII)
        matches = [match for match in pattern.finditer(self.parser.text) if match[1]]
        return {match[1]: match.start() for match in reversed(matches)}
