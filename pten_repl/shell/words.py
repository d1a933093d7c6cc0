"""Splitting a magic's line into words, minding brackets, quotes and operators."""

import re
from collections.abc import Sequence

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Source, Span

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_PIECE = re.compile(
    r"""(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<comment>(?<!\S)\#(?![A-Za-z_]\w*[.<]).*)
      | (?P<space>\s+)
      | ->
      | (?P<opener>[(\[{] | (?<=\w)<(?=.*>))
      | (?P<closer>[)\]}>])
      | (?P<unclosed>(?<!\w)["'])
      | \w+ | .""",
    re.VERBOSE | re.DOTALL,
)
_OPERATOR = re.compile(r"[-+*/@%&|^<>:=]|\*\*|//|[<>=!]=")


def text_of(span: Span) -> str:
    return span.source.text[span.start : span.end]


def split_words(line: Span, *, join_arrows: bool = True) -> list[Span]:
    """Spaces part words, except inside brackets or quotes and around a lone operator."""
    source, words = line.source, []
    opened: list[Span] = []
    start = end = line.start
    for piece in _PIECE.finditer(source.text, line.start, line.end):
        kind, here = piece.lastgroup, source.span(*piece.span())
        if kind == "comment":
            break
        if kind == "unclosed":
            raise PtenError("this quote is never closed", at=here, hint=f"end it with {piece[0]}")
        if kind == "space" and not opened:
            words.append(source.span(start, end))
            start = piece.end()
        elif kind == "opener":
            opened.append(here)
        elif kind == "closer":
            _close(opened, here)
        end = piece.end()
    if unclosed := [each for each in opened if text_of(each) != "<"]:
        hint = f"end it with {_CLOSERS[text_of(unclosed[-1])]}"
        raise PtenError("this bracket is never closed", at=unclosed[-1], hint=hint)
    words.append(source.span(start, end))
    return _joined([word for word in words if word.end > word.start], join_arrows)


def _close(opened: list[Span], closer: Span) -> None:
    while text_of(closer) != ">" and opened and text_of(opened[-1]) == "<":
        opened.pop()  # That was a comparison.
    if opened and _CLOSERS[text_of(opened[-1])] == text_of(closer):
        opened.pop()
    elif text_of(closer) != ">":
        raise PtenError("this bracket closes nothing", at=closer, hint="remove it, or open it")


def _joined(words: list[Span], join_arrows: bool) -> list[Span]:
    """`x + 1`, `name = x` and `1.0 : f32` are one word each."""
    joined: list[Span] = []
    joins_next = False
    for word in words:
        spelt = text_of(word)
        is_operator = bool(_OPERATOR.fullmatch(spelt)) or (join_arrows and spelt == "->")
        if joined and (joins_next or is_operator or spelt.startswith("=")):
            joined[-1] = joined[-1]._replace(end=word.end)
        else:
            joined.append(word)
        joins_next = is_operator or spelt.endswith("=")
    return joined


def split_assignment(word: Span) -> tuple[str, Span] | None:
    """The name and the value of `name=value`. A name that is not a plain one goes in quotes."""
    found = re.match(r"""(?:"([^"]*)"|'([^']*)'|%?([\w.]+))\s*=(?!=)\s*""", text_of(word))
    if found is None:
        return None
    return found[found.lastindex or 0], word._replace(start=word.start + found.end())


def command_line_words(arguments: Sequence[str]) -> list[Span]:
    """A shell has split these already; joined up again, errors can point into them."""
    prefix = "pten "
    source = Source(prefix + " ".join(arguments), "<command line>")
    words, start = [], len(prefix)
    for argument in arguments:
        words.append(source.span(start, start + len(argument)))
        start += len(argument) + 1
    return words
