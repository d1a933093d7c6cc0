"""What all instances of one class of types or attributes share, in one context."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.parameters import kind_test
from pten_repl.ir.storage import AttributeStorage, StorageBase, StorageTable, TypeId, TypeStorage

if TYPE_CHECKING:
    from pten_repl.ir.context import IrContext
    from pten_repl.ir.dialect import Dialect
    from pten_repl.ir.uniqued import Uniqued


class Abstract:
    """A class of types or attributes, as a dialect registered it."""

    kind: ClassVar[str]
    storage_class: ClassVar[type[StorageBase]]

    def __init__(self, cls: type[Uniqued], dialect: Dialect) -> None:
        self.cls = cls
        self.type_id = cls.type_id
        self.dialect = dialect
        self.origin = dialect.origin
        self.table = StorageTable(self._construct)

    @classmethod
    def lookup(cls, type_id: TypeId, context: IrContext) -> Self:
        found = context.abstracts.get(type_id)
        if found is None:
            context.load_builtin_dialects()
            found = context.abstracts.get(type_id)
        if not isinstance(found, cls):
            raise PtenError(f"this context has no {cls.__name__} with {type_id!r}")
        return found

    @functools.cached_property
    def tests(self) -> list[tuple[str, Callable[[Any], bool]]]:
        """Each parameter's name, and the test of its kind."""
        return [(each.name, kind_test(each.kind)) for each in self.cls.parameters]

    @property
    def name(self) -> str:
        return self.cls.full_name()

    @property
    def parametric(self) -> bool:
        return bool(self.cls.parameters)

    @property
    def is_current(self) -> bool:
        """False once a later declaration has changed or dropped this definition."""
        return self.dialect.is_current

    def _construct(self, params: tuple[Any, ...], key: Hashable) -> Uniqued:
        return self.cls.over(self.storage_class(self, params, key))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}, {self.type_id!r}>"


class AbstractType(Abstract):
    kind = "type"
    storage_class = TypeStorage


class AbstractAttribute(Abstract):
    kind = "attribute"
    storage_class = AttributeStorage
