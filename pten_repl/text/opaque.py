"""The text of a dialect's type or attribute, where only its brackets are understood."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from pten_repl.text.literals import SKIPPED_STRING, STRING
from pten_repl.text.scanner import Scanner

if TYPE_CHECKING:
    from pten_repl.text.attribute_parser import AttributeParser

_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_BRACKET = re.compile(rf'{STRING}|->|[<>()\[\]{{}}"\0]')
_ALIAS = re.compile(rf"{SKIPPED_STRING}|([#!][A-Za-z_][\w$-]*+)(?![.<])", re.ASCII)
_GAP = re.compile(rf"{SKIPPED_STRING}|\s*+,\s*+|\s++")
_CLOSER = re.compile(r"[)\]}]|>(?!=)")
_PRETTY = re.compile(r"[A-Za-z][\w.]*(?:<.*>)?", re.ASCII | re.DOTALL)


def take_bracketed(scanner: Scanner) -> str:
    """The text from the bracket that comes next to the one that closes it."""
    return _take_through(scanner, _closer(scanner, []) + 1)


def _closer(scanner: Scanner, pending: list[str]) -> int:
    """Where the last of the open brackets is closed."""
    for match in _BRACKET.finditer(scanner.text, scanner.pos):
        mark = match[0]
        if mark in _CLOSERS:
            pending.append(_CLOSERS[mark])
        elif len(mark) == 1:
            if mark != pending.pop():
                raise scanner.error(f"this {mark!r} is not balanced", match.start())
            if not pending:
                return match.start()
    raise scanner.error(f"the {pending[0]!r} that should close this is missing")


def _take_through(scanner: Scanner, end: int) -> str:
    text = scanner.text[scanner.pos : end]
    scanner.move_to(end)
    return text


def after_dialect(content: str) -> str:
    """`.name<...>` where `content` has that form, or else `<content>`."""
    return "." + content if _PRETTY.fullmatch(content) and _is_one(content) else f"<{content}>"


def _is_one(content: str) -> bool:
    """Whether its first `<` is closed by its last `>`."""
    depth = 0
    for match in _BRACKET.finditer(content):
        depth += (match[0] == "<") - (match[0] == ">")
        if not depth:
            return match.end() == len(content)
    return True


def alias_names(body: str) -> list[str]:
    """Each `#name` and `!name` in `body` that could be an alias."""
    return list(dict.fromkeys(filter(None, _ALIAS.findall(body))))


def with_aliases(body: str, replacement: Callable[[str], str]) -> str:
    return _ALIAS.sub(lambda match: replacement(match[1]) if match[1] else match[0], body)


def take_inline(parser: "AttributeParser") -> str:
    """The `<...>` that comes next, or else all up to the `>` of `#dialect<mnemonic ...>`.

    Each alias in it is spelt out and its spacing is made regular, so that equal things are equal.
    """

    def spelt(name: str) -> str:
        value = parser.aliases.find(name)
        return name if value is None else str(value)

    if parser.peek("<"):
        return _respaced(with_aliases(take_bracketed(parser), spelt))
    body = _take_through(parser, _closer(parser, [">"])).rstrip()
    return " " + _respaced(with_aliases(body, spelt))


def _respaced(body: str) -> str:
    def spacing(match: re.Match[str]) -> str:
        gap, before = match[0], body[match.start() - 1 : match.start()]
        if gap.startswith('"'):
            return gap
        if "," in gap:
            return ", "
        is_at_edge = before in _CLOSERS or _CLOSER.match(body, match.end())
        return "" if is_at_edge else " "

    return _GAP.sub(spacing, body)
