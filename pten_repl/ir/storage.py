"""Uniquing: one storage for each distinct list of parameters."""

from __future__ import annotations

import itertools
import struct
import threading
import weakref
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from pten_repl.ir.diagnostics import PtenError, kind_of

if TYPE_CHECKING:
    from pten_repl.ir.abstract import Abstract, AbstractAttribute, AbstractType
    from pten_repl.ir.uniqued import Uniqued

_OWN_KEY = frozenset({int, str, bytes, type(None)})


class TypeId:
    """The identity of one class of types or attributes, the same in every context."""

    __slots__ = ("__weakref__", "name", "number")
    _numbers: ClassVar[itertools.count[int]] = itertools.count(1)

    def __init__(self, name: str) -> None:
        self.name = name
        self.number = next(self._numbers)

    @staticmethod
    def get(definition: type[Uniqued]) -> TypeId:
        return definition.type_id

    def __repr__(self) -> str:
        return f"TypeId({self.number}, {self.name})"


class Handle:
    """What a storage key may hold besides plain data: an instance that is already unique."""

    __slots__ = ()


def plain(value: Any) -> Any:
    """`value` as immutable built-in data: lists become tuples, and NumPy's scalars Python's."""
    if type(value) in _OWN_KEY or isinstance(value, Handle | bool):
        return value
    if isinstance(value, tuple | list):
        return tuple([plain(item) for item in value])
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    kind: Any
    for kind in (int, float, complex, str, bytes):
        if isinstance(value, kind):
            return kind(value)
    raise PtenError(
        f"{kind_of(value)} cannot be a parameter of a type or an attribute",
        hint="use numbers, strings, bytes, None, types, attributes, or tuples of these",
    )


def exact(value: Any) -> Hashable:
    """A key that is equal only for the same data."""
    kind = type(value)
    if kind in _OWN_KEY or isinstance(value, Handle):
        key: Hashable = value
        return key
    if kind is tuple:
        return tuple([item if type(item) in _OWN_KEY else exact(item) for item in value])
    if kind is bool:  # The class keeps True apart from 1.
        return bool, value
    if kind is float:  # By bits: == merges 0.0 with -0.0, and never finds a NaN.
        return float, struct.pack("<d", value)
    if kind is complex:
        return complex, struct.pack("<dd", value.real, value.imag)
    return exact(plain(value))


def _as_own_key(items: tuple[Any, ...] | list[Any]) -> tuple[Any, ...] | None:
    """`items` as nested tuples if they are their own exact key, as most parameters are."""
    key = []
    for item in items:
        kind = type(item)
        if kind is tuple or kind is list:
            if (item := _as_own_key(item)) is None:
                return None
        elif kind not in _OWN_KEY and not isinstance(item, Handle):
            return None
        key.append(item)
    return tuple(key)


class StorageBase:
    """The data of one instance: its definition, its parameters, and the key that finds it."""

    __slots__ = ("abstract", "depth", "key", "params", "requests")

    def __init__(self, abstract: Abstract, params: tuple[Any, ...], key: Hashable) -> None:
        self.abstract = abstract
        self.params = params
        self.key = key
        self.depth = 1
        self.requests = 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.abstract.name} {self.params!r}>"


class TypeStorage(StorageBase):
    __slots__ = ()
    abstract: AbstractType

    @property
    def abstract_type(self) -> AbstractType:
        return self.abstract


class AttributeStorage(StorageBase):
    __slots__ = ()
    abstract: AbstractAttribute

    @property
    def abstract_attribute(self) -> AbstractAttribute:
        return self.abstract


class StorageTable:
    """The live instances of one definition. It holds them weakly, unless there is only one."""

    def __init__(self, construct: Callable[[tuple[Any, ...], Hashable], Uniqued]) -> None:
        self.construct = construct
        self.instances: weakref.WeakValueDictionary[Hashable, Uniqued]
        self.instances = weakref.WeakValueDictionary()
        self.singleton: Uniqued | None = None
        self.requests = 0


class StorageManager:
    """Finds the one instance for a `TypeId` and parameters, making it on the first request."""

    def __init__(self) -> None:
        # A table belongs to its definition, so a replaced one goes when its last instance does.
        self._tables: weakref.WeakValueDictionary[TypeId, StorageTable]
        self._tables = weakref.WeakValueDictionary()
        self._lock = threading.RLock()

    def register_parametric_storage(self, type_id: TypeId, table: StorageTable) -> None:
        self._tables[type_id] = table

    def register_parameterless_storage(self, type_id: TypeId, table: StorageTable) -> None:
        table.singleton = table.instances[()] = table.construct((), ())
        self._tables[type_id] = table

    def get_parametric_storage(self, type_id: TypeId, params: tuple[Any, ...]) -> Uniqued | None:
        """The instance for `params`, or None if `type_id` is not registered."""
        table = self._tables.get(type_id)
        if table is None:
            return None
        own_key = _as_own_key(params)
        key = exact(params) if own_key is None else own_key
        found = table.instances.get(key)
        if found is None:
            made = table.construct(plain(params) if own_key is None else own_key, key)
            with self._lock:  # A weak dictionary's setdefault is not atomic.
                found = table.instances.setdefault(key, made)
        table.requests += 1
        found.storage.requests += 1
        return found

    def get_parameterless_storage(self, type_id: TypeId) -> Uniqued | None:
        return self.get_parametric_storage(type_id, ())

    def instances(self, type_id: TypeId) -> list[Uniqued]:
        """The instances that are alive, oldest first."""
        with self._lock:
            return list(self._tables[type_id].instances.values())
