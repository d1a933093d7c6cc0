"""From words to a verb's result, for the magic and the command line alike."""

from pathlib import Path
from typing import Any

from pten_repl.ir import progress
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Source, Span
from pten_repl.shell import verbs
from pten_repl.shell.arguments import Session
from pten_repl.shell.commands import COMMANDS, Line, bind, find_command, option_value, split_option
from pten_repl.shell.words import text_of

# Importing the verbs is what fills the command table.
_VERBS = verbs


def take_option(flag: str, words: list[Span]) -> list[Span]:
    """Remove each use of an option that all verbs share from `words`, and return its values."""
    values, kept = [], []
    remaining = iter(words)
    for word in remaining:
        spelt, attached = split_option(word) if text_of(word).startswith("-") else (None, None)
        if spelt != flag:
            kept.append(word)
        else:
            values.append(option_value(word, attached, remaining))
    words[:] = kept
    return values


def output_path(session: Session, words: list[Span]) -> Path | None:
    given = take_option("--output", words)
    return session.path(given[-1]) if given else None


def dispatch(
    session: Session, verb: Span, rest: list[Span] | Span, body: Source | None = None
) -> Any:
    """`rest` is the words after the verb, or the rest of the line for a verb that takes that."""
    name = text_of(verb)
    try:
        with progress.reporting(lambda: name):
            if isinstance(rest, Span):
                return find_command(name, session).function(session, Line(rest))
            if name in ("--help", "-h"):
                return COMMANDS["help"].function(session)
            if any(text_of(word) in ("--help", "-h") for word in rest):
                return COMMANDS["help"].function(session, verb)
            found = find_command(name, session)
            return found.function(**bind(found, rest, session, body))
    except PtenError as error:
        culprit = rest[0] if isinstance(rest, list) and rest and name in COMMANDS else verb
        raise error.located(culprit) from error.__cause__
    except KeyboardInterrupt:
        raise KeyboardInterrupt from None  # Where it struck in our code is of no use to anyone.
    except MemoryError:
        raise PtenError("there is not enough memory for this", at=verb) from None
