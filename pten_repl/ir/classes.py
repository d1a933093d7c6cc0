"""Classes of types and attributes that keep their identity when a cell is run again."""

import threading
import types
import weakref
from collections.abc import Hashable
from typing import Any, TypeVar

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.storage import exact
from pten_repl.ir.uniqued import Uniqued

U = TypeVar("U", bound=Uniqued)

_INCIDENTAL = {"type_id", "__dict__", "__weakref__", "__module__", "__firstlineno__"}
_by_content: weakref.WeakValueDictionary[Hashable, type[Any]] = weakref.WeakValueDictionary()
_lock = threading.Lock()


def stable_class(cls: type[U]) -> type[U]:
    """The first class that had exactly the content of `cls`, which may be `cls` itself."""
    for parameter in cls.parameters:
        if parameter.name in ("context", "storage", "params"):
            raise PtenError(f"a parameter of {cls.full_name()} cannot be named {parameter.name!r}")
    content = {name: value for name, value in vars(cls).items() if name not in _INCIDENTAL}
    with _lock:
        return _by_content.setdefault((cls.__name__, cls.__bases__, fingerprint(content)), cls)


def make_class(base: type[U], name: str, **content: Any) -> type[U]:
    """A subclass of `Type` or `Attribute` made from data, such as an ODS record."""
    return stable_class(type(name, (base,), content))


def fingerprint(thing: Any, enclosing: tuple[Any, ...] = ()) -> Hashable:
    """Equal for equal data, and for functions with the same code and captured values."""
    if any(thing is outer for outer in enclosing):
        return "itself"
    parts: Any
    match thing:
        case bool() | float():
            return exact(thing)
        case dict():
            parts = list(thing.items())
        case tuple() | list():
            parts = thing
        case classmethod() | staticmethod():
            parts = [thing.__func__]
        case property():
            parts = [thing.fget]
        case types.CodeType():
            parts = [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames]
        case types.FunctionType():
            cells = zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True)
            captured = [_content(cell) for name, cell in cells if name != "__class__"]
            parts = [thing.__code__, thing.__defaults__, id(thing.__globals__), captured]
        case _:
            return thing if isinstance(thing, Hashable) else id(thing)
    return tuple(fingerprint(part, (*enclosing, thing)) for part in parts)


def _content(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # A local class that names itself is not bound yet.
        return None
