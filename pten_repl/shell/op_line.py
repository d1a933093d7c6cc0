"""`%pten op` and `%pten undo`: reading the line, and keeping the user's variables in step."""

import keyword
import re
import weakref
from typing import Any

from pten_repl.execute.sitting import Built
from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ir.source import Span
from pten_repl.ir.types import TupleType
from pten_repl.ir.uniqued import Type, Uniqued
from pten_repl.shell.arguments import Session
from pten_repl.shell.words import split_assignment, split_words, text_of

GRAMMAR = "[NAME, ... =] OP [OPERAND ...] [ATTRIBUTE=VALUE ...] [-> TYPE, ...]"

_HEAD = re.compile(r"""\s*(?:(?P<names>%?\w+(?:\s*,\s*%?\w+)*)\s*=)?\s*"?(?P<op>[\w.$]+)"?""")
_UNSET = object()
_shadowed: weakref.WeakKeyDictionary[Built, dict[str, Any]] = weakref.WeakKeyDictionary()


def build(session: Session, line: Span) -> Built:
    source = line.source
    head = _HEAD.match(source.text, line.start, line.end)
    if head is None or "." not in head["op"]:
        at = source.span(*head.span("op")) if head else source.span(line.end)
        hint = f"usage: %pten op {GRAMMAR}"
        raise PtenError("expected an op's full name, such as pd_op.add", at=at, hint=hint)
    names = re.findall(r"\w+", head["names"] or "")
    if bad := [name for name in names if not name.isidentifier() or keyword.iskeyword(name)]:
        at = source.span(*head.span("names"))
        raise PtenError(f"{bad[0]!r} cannot name a Python variable", at=at, hint="use a word")
    at = source.span(*head.span("op"))
    try:
        definition = session.context.find_op(head["op"])
        operands, attributes, types = _arguments(session, line._replace(start=head.end()))
        built = session.sitting.op(definition, operands, attributes, types, names=names, at=at)
    except PtenError as error:
        raise error.located(at) from error.__cause__
    _shadowed[built] = {name: session.variables.get(name, _UNSET) for name in names}
    session.variables.update(zip(names, built.results, strict=False))
    return built


def undo(session: Session, count: int) -> list[str]:
    """Take back `count` steps, and return the text of their ops."""
    history = session.sitting.history
    if history and not 1 <= count <= len(history):
        raise PtenError(f"cannot undo {count}: the sitting has {counted(len(history), 'step')}")
    texts = []
    for _ in range(max(1, count)):
        texts.append(str(history[-1].op) if history else "")
        built = session.sitting.undo()
        # A name that was new keeps its handle, which now says that its op was erased.
        for (name, old), result in zip(
            _shadowed.pop(built, {}).items(), built.results, strict=False
        ):
            if old is not _UNSET and session.variables.get(name) is result:
                session.variables[name] = old
    return texts


def _arguments(session: Session, rest: Span) -> tuple[list[Any], dict[str, Any], list[Type] | None]:
    is_call = text_of(rest).startswith("(")
    words = split_words(rest)
    if is_call:  # As in Python: `op(a, axis=1)`.
        words[:1] = split_words(words[0]._replace(start=words[0].start + 1, end=words[0].end - 1))
    words = [word._replace(end=word.end - text_of(word).endswith(",")) for word in words]
    arrow = next((i for i, word in enumerate(words) if text_of(word).startswith("->")), None)
    operands, attributes = [], {}
    for word in words[:arrow]:
        try:
            if (pair := split_assignment(word)) is None:
                operands.append(session.value(word))
            elif pair[0] in attributes:
                raise PtenError(f"{pair[0]!r} is given twice")
            else:
                attributes[pair[0]] = _attribute_value(session, pair[1])
        except PtenError as error:
            raise error.located(word) from None
    if arrow is None:
        return operands, attributes, None
    words[arrow] = words[arrow]._replace(start=words[arrow].start + 2)
    return (
        operands,
        attributes,
        [t for word in words[arrow:] if text_of(word) for t in _types(session, word)],
    )


def _attribute_value(session: Session, word: Span) -> Any:
    """A bare word that means nothing else is a string, as in `dtype=float32` or `mode=max`."""
    spelling = text_of(word)
    if not spelling.isidentifier() or keyword.iskeyword(spelling) or session.has_variable(spelling):
        return session.value(word)
    spelt = session.spelt(spelling)
    return spelt if isinstance(spelt, Uniqued) else spelling


def _types(session: Session, word: Span) -> list[Type]:
    spelling = text_of(word)
    try:
        found = (
            session.spelt(f"tuple<{spelling[1:-1]}>") if spelling[0] == "(" else session.value(word)
        )
    except PtenError as error:
        raise error.located(word) from None
    if not isinstance(found, Type):
        raise PtenError("this is not a type", at=word, hint="for example tensor<2x3xf32>")
    return list(found.types) if spelling[0] == "(" and isinstance(found, TupleType) else [found]
