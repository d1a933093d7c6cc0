"""The parameters of a class of types or attributes."""

import types
import typing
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


def is_of_kind(value: Any, kind: Any) -> bool:
    if type(value) is kind or kind is Any:
        return True
    if kind is Keyword:
        return isinstance(value, str) and value.isascii() and value.isidentifier()
    if isinstance(kind, Enumeration):
        return isinstance(value, int) and kind.spelling_of(value) is not None
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is None:
        return isinstance(value, int | float) if kind is float else isinstance(value, kind)
    if origin in (types.UnionType, typing.Union):
        return any(is_of_kind(value, option) for option in arguments)
    if origin is typing.Literal:
        return value in arguments
    if not isinstance(value, tuple):
        return False
    if origin is not tuple or arguments[-1] is ...:
        return all(is_of_kind(item, arguments[0]) for item in value)
    return len(value) == len(arguments) and all(map(is_of_kind, value, arguments))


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
