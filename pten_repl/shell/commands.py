"""The command table. A verb's signature says how to read its words, in a magic and in a shell."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NewType, TypeVar

from pten_repl.define.annotations import without_none
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.program import Program
from pten_repl.ir.source import Source, Span
from pten_repl.shell.arguments import Session
from pten_repl.shell.words import split_assignment, text_of

F = TypeVar("F", bound=Callable[..., Any])

Body = NewType("Body", Source)
"""The rest of a `%%pten` cell."""
Line = NewType("Line", Span)
"""All that follows the verb, for one that has a grammar of its own."""
Assignments = NewType("Assignments", dict[str, Any])
"""The words of the form `name=value`."""
Things = NewType("Things", list[Any])
"""All the remaining words that are given by position."""
Literal = NewType("Literal", object)
"""A number, a tuple or an array."""

_SHORT = {"-o": "--output", "-I": "--include"}
_OPTION = re.compile(r"--[A-Za-z].*|-[A-Za-z]|-I.+", re.DOTALL)
_NOT_WORDS = (Session, Body, Assignments, Line)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any
    is_option: bool
    is_required: bool

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def usage(self) -> str:
        if self.kind is Assignments:
            return "[NAME=VALUE ...]"
        if self.kind is Things:
            return f"[{self.name.upper()} ...]"
        if not self.is_option:
            return self.name.upper() if self.is_required else f"[{self.name.upper()}]"
        flag = next((short for short, long in _SHORT.items() if long == self.flag), self.flag)
        value = {bool: "", int: " N", Path: " FILE", Sequence[Path]: " DIR"}.get(self.kind)
        return f"[{flag}{f' {self.name.upper()}' if value is None else value}]"


@dataclass(frozen=True)
class Command:
    """`example` is for a notebook; a verb with no `shell_example` is not offered in a shell."""

    name: str
    function: Callable[..., Any]
    example: str | None
    shell_example: str | None
    grammar: str | None

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def details(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[2].strip()

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(
                each.name,
                without_none(each.annotation)[0],
                each.kind is each.KEYWORD_ONLY,
                each.default is each.empty,
            )
            for each in inspect.signature(self.function).parameters.values()
        ]

    @property
    def options(self) -> dict[str, Parameter]:
        return {p.flag: p for p in self.parameters if p.is_option and p.kind not in _NOT_WORDS}

    @property
    def usage(self) -> str:
        shown = [p for p in self.parameters if p.kind not in (Session, Body, Line)]
        line = self.grammar or " ".join(parameter.usage for parameter in shown)
        return f"{self.name} {line}".strip()

    def takes(self, kind: Any) -> bool:
        return any(parameter.kind is kind for parameter in self.parameters)


COMMANDS: dict[str, Command] = {}


def command(
    name: str, example: str | None, shell: str | None = None, grammar: str | None = None
) -> Callable[[F], F]:
    def register(function: F) -> F:
        COMMANDS[name] = Command(name, function, example, shell, grammar)
        return function

    return register


def available(in_shell: bool) -> dict[str, Command]:
    return {
        name: each
        for name, each in COMMANDS.items()
        if (each.shell_example if in_shell else each.example)
    }


def find_command(name: str, session: Session) -> Command:
    verbs = available(session.in_shell)
    if name in verbs:
        return verbs[name]
    if name in COMMANDS:
        where = (
            f"in IPython, as %pten {name}" if session.in_shell else f"in a shell, as pten {name}"
        )
        raise PtenError(f"{name!r} works only {where}")
    hint = did_you_mean(name, verbs, f"{session.prefix} help lists them")
    raise PtenError(f"there is no verb {name!r}", hint=hint)


def bind(verb: Command, words: list[Span], session: Session, body: Source | None) -> dict[str, Any]:
    """The arguments for a verb's function. `words` are those after the verb."""
    usage = f"usage: {session.prefix} {verb.usage}"
    if body and not verb.takes(Body):
        raise PtenError(f"{verb.name!r} takes no cell body", hint=f"write %pten {verb.name}")
    arguments: dict[str, Any] = {}
    assignments: dict[str, Any] = {}
    open_places = [p for p in verb.parameters if not p.is_option and p.kind not in _NOT_WORDS]
    remaining = iter(words)
    for word in remaining:
        try:
            if _OPTION.fullmatch(text_of(word)):
                _bind_option(verb, word, remaining, session, arguments)
            elif (pair := split_assignment(word)) and verb.takes(Assignments):
                assignments[pair[0]] = session.value(pair[1])
            elif pair and (named := _named(verb, pair[0])):
                arguments[named.name] = _read(named.kind, pair[1], session)
                open_places = [place for place in open_places if place is not named]
            elif open_places and (many := open_places[0]).kind is Things:
                arguments.setdefault(many.name, []).append(session.thing(word))
            elif open_places:
                place = open_places.pop(0)
                arguments[place.name] = _read(place.kind, word, session)
            else:
                raise PtenError(f"{verb.name!r} has no use for this", hint=usage)
        except PtenError as error:
            error.hint = error.hint or (usage if error.at is None else None)
            raise error.located(word) from error.__cause__
    supplied: dict[Any, Any] = {Session: session, Body: body, Assignments: assignments}
    for parameter in verb.parameters:
        if parameter.kind in supplied:
            arguments[parameter.name] = supplied[parameter.kind]
        elif parameter.name in arguments:
            continue
        elif parameter.kind is Program:
            arguments[parameter.name] = session.read_program(None)
        elif parameter.is_required:
            raise PtenError(f"{verb.name!r} needs a {parameter.name}", hint=usage)
    return arguments


def split_option(word: Span) -> tuple[str, Span | None]:
    """The long flag of `--flag`, `--flag=value`, `-o` or `-Idir`, and any value in the word."""
    spelt = text_of(word)
    flag = spelt.partition("=")[0] if spelt.startswith("--") else spelt[:2]
    skip = len(flag) + spelt.startswith("--")
    value = word._replace(start=word.start + skip) if len(spelt) > len(flag) else None
    return _SHORT.get(flag, flag), value


def option_value(flag: Span, attached: Span | None, remaining: Iterator[Span]) -> Span:
    if (value := attached or next(remaining, None)) is None:
        raise PtenError(f"{text_of(flag)} needs a value after it", at=flag)
    return value


def _bind_option(
    verb: Command, word: Span, remaining: Iterator[Span], session: Session, into: dict[str, Any]
) -> None:
    flag, attached = split_option(word)
    if (option := verb.options.get(flag)) is None:
        hint = did_you_mean(flag, verb.options, f"usage: {session.prefix} {verb.usage}")
        raise PtenError(f"{verb.name!r} has no option {flag}", hint=hint)
    if option.kind is bool:
        if attached:
            raise PtenError(f"{flag} takes no value")
        into[option.name] = True
        return
    value = _read(option.kind, option_value(word, attached, remaining), session)
    into[option.name] = (
        [*into.get(option.name, ()), value] if option.kind == Sequence[Path] else value
    )


def _named(verb: Command, name: str) -> Parameter | None:
    plain = (p for p in verb.parameters if p.kind not in (*_NOT_WORDS, Sequence[Path]))
    return next((parameter for parameter in plain if parameter.name == name), None)


def _read(kind: Any, word: Span, session: Session) -> Any:
    if kind is Span:
        return word
    if kind is str:
        return session.word(word)
    if kind in (Path, Sequence[Path]):
        return session.path(word)
    if kind in (Literal, bool, int):
        value = session.value(word)
        if kind is not Literal and not isinstance(value, kind):
            raise PtenError(f"this must be {'a whole number' if kind is int else 'True or False'}")
        return value
    return session.read_program(word) if kind is Program else session.thing(word)
