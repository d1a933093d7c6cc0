"""The parameters of a class of types or attributes."""

import operator
import types
import typing
from collections.abc import Callable
from typing import Any, NamedTuple

from pten_repl.ir.enums import Enumeration

Keyword = typing.NewType("Keyword", str)
"""The kind of a string that text spells bare, with no quotes."""


class Required:
    """The default of a parameter that has none."""


class Parameter(NamedTuple):
    """`kind` is an annotation (`int`, `Type`, `tuple[str, ...]`, `X | None`, `Literal[...]`,
    `object`) or an `Enumeration`, whose value is held as an int."""

    name: str
    kind: Any = object
    default: Any = Required
    cpp_type: str = ""
    summary: str = ""


def kind_test(kind: Any) -> Callable[[Any], bool]:
    """Tells whether a value is of `kind`. Reading the annotation costs far more than a test."""
    if kind is Any:
        return lambda value: True
    if kind is Keyword:
        return lambda value: isinstance(value, str) and value.isascii() and value.isidentifier()
    if isinstance(kind, Enumeration):
        return lambda value: isinstance(value, int) and kind.spelling_of(value) is not None
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    is_union = origin in (types.UnionType, typing.Union)
    if origin is None or (is_union and all(isinstance(each, type) for each in arguments)):
        classes = tuple(arguments or [kind])
        classes += (int,) if float in classes else ()
        return lambda value: isinstance(value, classes)
    if origin is typing.Literal:
        return lambda value: value in arguments
    tests = [kind_test(each) for each in arguments if each is not ...]
    if is_union:
        return lambda value: any(test(value) for test in tests)
    if origin is not tuple or arguments[-1] is ...:
        return lambda value: isinstance(value, tuple) and all(map(tests[0], value))
    return lambda value: (
        isinstance(value, tuple)
        and len(value) == len(tests)
        and all(map(operator.call, tests, value))
    )


def kind_name(kind: Any) -> str:
    if isinstance(kind, Enumeration):
        return kind.name
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return " | ".join(map(kind_name, arguments))
    if origin is typing.Literal:
        return " | ".join(map(repr, arguments))
    if origin is not None:
        return f"{origin.__name__}[{', '.join(map(kind_name, arguments))}]"
    return {...: "...", type(None): "None"}.get(kind) or str(kind.__name__)
