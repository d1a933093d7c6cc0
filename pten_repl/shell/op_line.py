"""`%pten op` and `%pten undo`: reading the line, and keeping the user's variables in step."""

import keyword
import re
import weakref
from typing import Any

from pten_repl.execute.sitting import Built, Result
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ir.source import Span
from pten_repl.ir.types import TupleType
from pten_repl.ir.uniqued import Type, Uniqued
from pten_repl.shell.arguments import Session, check_variable
from pten_repl.shell.mlir_line import is_mlir, read_op
from pten_repl.shell.words import split_assignment, split_words, text_of
from pten_repl.tensors.interop import is_array

GRAMMAR = "[NAME, ... =] OP [OPERAND ...] [ATTRIBUTE=VALUE ...] [-> TYPE, ...]"

_HEAD = re.compile(r"""\s*(?:(?P<names>%?\w+(?:\s*,\s*%?\w+)*)\s*=)?\s*("?(?P<op>[\w.$]+)"?)""")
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
    for name in names:
        if not name.isdigit():  # MLIR's `%0` is no variable, but later lines can still use it.
            check_variable(name, source.span(*head.span("names")))
    at = source.span(*head.span("op"))
    try:
        definition = session.context.find_op(head["op"])
        operands, attributes, types = _arguments(session, definition, line, head)
        built = session.sitting.op(definition, operands, attributes, types, names=names, at=at)
    except PtenError as error:
        raise error.located(at) from error.__cause__
    named = zip(names, built.results, strict=False)
    assigned = {name: result for name, result in named if not name.isdigit()}
    _shadowed[built] = {name: session.variables.get(name, _UNSET) for name in assigned}
    session.variables.update(assigned)
    return built


def undo(session: Session, count: int) -> list[str]:
    """Take back `count` steps, and return the text of their ops."""
    history = session.sitting.history
    if history and not 1 <= count <= len(history):
        message = f"cannot undo {count}: the sitting has {counted(len(history), 'step')}"
        raise PtenError(message, hint="%pten undo --all takes back every step")
    # All before the first edit, as each edit makes the printer name every value anew.
    texts = [repr(built.op) for built in reversed(history[-count:])]
    for _ in range(max(1, count)):
        built = session.sitting.undo()
        # A name that was new keeps its handle, which now says that its op was erased.
        for name, old in _shadowed.pop(built, {}).items():
            if old is not _UNSET and any(session.variables.get(name) is r for r in built.results):
                session.variables[name] = old
    return texts


def _arguments(
    session: Session, definition: OpDef, line: Span, head: re.Match[str]
) -> tuple[list[Any], dict[str, Any], list[Type] | None]:
    rest = line._replace(start=head.end())
    words = split_words(rest, join_arrows=False)
    if words and is_mlir(text_of(rest._replace(end=words[-1].end))):
        return [], *read_op(line.source.span(head.start(2), words[-1].end), session.sitting)
    if text_of(rest).startswith("(") and text_of(words[0]).endswith(")"):  # `op(a, axis=1)`.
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
                attributes[pair[0]] = _attribute_value(session, definition, *pair)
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


def _attribute_value(session: Session, definition: OpDef, name: str, word: Span) -> Any:
    """A bare word that means nothing else is a string, as in `dtype=float32` or `mode=max`."""
    spelling = text_of(word)
    if not spelling.isidentifier() or keyword.iskeyword(spelling):
        return session.value(word)
    if spelling in session.scope:
        value, defined = session.value(word), definition.attribute_defs.get(name)
        is_data = isinstance(value, Built | Result) or is_array(value)
        is_string = defined and "string" in defined.constraint.summary
        return spelling if is_data and is_string else value  # `name=x` beside a tensor `x`.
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
