"""Reusing an op's template for ops that differ from it only in the values of some attributes."""

from collections.abc import Container, Hashable, Sequence
from typing import NamedTuple, Self

from pten_repl.ir.attributes import DictionaryAttr, FloatAttr, IntegerAttr, UnitAttr
from pten_repl.ir.elements import DenseElementsAttr
from pten_repl.ir.uniqued import Attribute

_NUMBERS = (IntegerAttr, FloatAttr, DenseElementsAttr)


def outline(
    attributes: DictionaryAttr, decisive: Container[str], numbers: Container[str]
) -> tuple[Hashable, list[Attribute]]:
    """All of `attributes` that bears on the text around them, and those whose values do not.

    The value of a `decisive` one bears on it, unless that is a number and is among `numbers`.
    """
    fixed: list[object] = []
    free = []
    for entry in attributes.entries:
        name, value = entry
        if name not in decisive and type(value) is not UnitAttr:
            fixed.append(name)
            free.append(value)
        elif name in numbers and isinstance(value, _NUMBERS) and value.type.params[:1] != (1,):
            fixed.append((name, type(value), value.type))  # An i1 is a keyword, not a number.
            free.append(value)
        else:
            fixed.append(entry)
    return tuple(fixed), free


class Stencil(NamedTuple):
    """A template with gaps: its start, then each gap's number and the text after that gap."""

    head: str
    gaps: list[tuple[int, str]]

    @classmethod
    def cut(cls, template: str, texts: Sequence[str]) -> Self | None:
        """`template` holds each of `texts`. None if it is not clear where."""
        spans = []
        for number, text in enumerate(map(escaped, texts)):
            start = template.find(text)
            if start < 0 or start != template.rfind(text):
                return None
            spans.append((start, start + len(text), number))
        gaps = []
        for start, end, number in sorted(spans, reverse=True):
            gaps.append((number, template[end:]))
            template = template[:start]
        return cls(template, gaps[::-1])

    def filled(self, texts: Sequence[str]) -> str:
        template = self.head
        for number, tail in self.gaps:
            template += escaped(texts[number]) + tail
        return template


def escaped(text: str) -> str:
    return text.replace("%", "%%")
