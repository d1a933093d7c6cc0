"""TableGen text to tokens."""

import functools
import re
from typing import NamedTuple

from pten_repl.ir.source import Source, Span

KEYWORDS = frozenset(
    "assert bit bits class code dag def defm defset deftype defvar dump else false field foreach"  # noqa: SIM905
    " if in include int let list multiclass string then true".split()
)

# A name may start with digits (`2DTensorOf`), so a number must not run into letters.
_TOKEN = r"""(?x)
    (?: \s+ | //.* )*+
    (?: (?P<word> [A-Za-z_]\w* )
      | (?P<block> \[\{ (?s:.*?) (?: \}\] | \Z ) )
      | (?P<directive> \#(?:ifdef|ifndef|define)\b [ \t]* \w* | \#(?:else|endif)\b )
      | (?P<number> (?: 0x[0-9A-Fa-f]+ | 0b[01]+ | [-+]?\d+ ) (?!\w) )
      | (?P<mark> \.\.\. | [-+\[\]{}()<>:;,.=?\#] )
      | (?P<text> " (?: [^"\\\n] | \\. )*+ " )
      | (?P<label> \$[A-Za-z_]\w* )
      | (?P<bang> ![a-z]\w* )
      | (?P<name> \d\w* )
      | (?P<comment> /\* )
      | (?P<stray> . )
      | (?P<end> \Z ) )
"""


class Token(NamedTuple):
    """`kind` is the text itself for keywords and punctuation, else its group in `_TOKEN`."""

    kind: str
    text: str
    source: Source
    start: int

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.text))


@functools.cache
def _token_pattern() -> re.Pattern[str]:
    return re.compile(_TOKEN, re.ASCII)


def tokenize(source: Source, start: int = 0, stop: int | None = None) -> list[Token]:
    """The tokens of `source`. Faults become tokens too, since `#ifdef` may yet drop them."""
    text, match_at = source.text, _token_pattern().match
    stop = len(text) if stop is None else stop
    tokens: list[Token] = []
    while (match := match_at(text, start, stop)) and (kind := match.lastgroup or "end") != "end":
        word, start = match[kind], match.end()
        at = start - len(word)
        if kind == "word":
            kind = word if word in KEYWORDS else "name"
        elif kind == "mark":
            kind = word
        elif kind == "directive" and not _starts_line(tokens, at):
            kind, word, start = "#", "#", at + 1
        elif kind == "comment":
            if (start := _comment_end(text, start)) >= 0:
                continue
            start = stop
        tokens.append(Token(kind, word, source, at))
    return tokens


def _starts_line(before: list[Token], at: int) -> bool:
    return not before or before[-1].source.text.find("\n", before[-1].span.end, at) >= 0


def _comment_end(text: str, start: int) -> int:
    """Where the comment opened before `start` closes, or -1. Comments nest."""
    depth = 1
    for mark in re.compile(r"/\*|\*/").finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return -1
