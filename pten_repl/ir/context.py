"""The context: the dialects that are known, and the storage of every type and attribute."""

from __future__ import annotations

import contextvars
import threading
import weakref
from typing import TYPE_CHECKING, Any, Self

from pten_repl.ir import services
from pten_repl.ir.abstract import Abstract, AbstractAttribute, AbstractType
from pten_repl.ir.definitions import OpDef
from pten_repl.ir.diagnostics import PtenError, did_you_mean, shortened
from pten_repl.ir.dialect import Declaration, Dialect
from pten_repl.ir.rules import RuleBook
from pten_repl.ir.storage import StorageManager, TypeId

if TYPE_CHECKING:
    from pten_repl.ir.program import Program
    from pten_repl.ir.uniqued import Uniqued


class IrContext:
    """Contexts share nothing. `with context:` makes one the current context."""

    def __init__(self) -> None:
        self.type_storage_manager = StorageManager()
        self.attribute_storage_manager = StorageManager()
        self.abstracts: weakref.WeakValueDictionary[TypeId, Abstract]
        self.abstracts = weakref.WeakValueDictionary()
        self.rules = RuleBook()
        self.edits = 0
        """Goes up whenever an op moves or changes operands, for whoever keeps a view of IR."""
        self.programs: weakref.WeakSet[Program] = weakref.WeakSet()
        self.dialects: dict[str, Dialect] = {}
        """The dialects in use so far. A built-in one joins when it is first needed."""
        self.has_redeclared = False
        self._opaque_ops: weakref.WeakValueDictionary[str, OpDef] = weakref.WeakValueDictionary()
        self._loading: set[str] = set()
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def find_dialect(self, name: str) -> Dialect | None:
        if name not in self.dialects:
            with self._lock:
                if name not in self.dialects and name not in self._loading:
                    self._loading.add(name)
                    try:
                        services.install_builtin(self, name)
                    finally:
                        self._loading.remove(name)
        return self.dialects.get(name)

    def dialect(self, name: str) -> Dialect:
        if found := self.find_dialect(name):
            return found
        hint = did_you_mean(name, self.dialect_names(), "declare it in a %%pten dialect cell")
        raise PtenError(f"there is no dialect {name!r}", hint=hint)

    def dialect_names(self) -> list[str]:
        return sorted({*self.dialects, *services.builtin_names()})

    def load_builtin_dialects(self) -> None:
        for name in services.builtin_names():
            self.find_dialect(name)

    def find_op(self, name: str) -> OpDef:
        """The definition of a known op."""
        dialect_name, _, mnemonic = name.partition(".")
        return self.dialect(dialect_name).find_op(mnemonic)

    def op_or_opaque(self, name: str) -> OpDef:
        """Like `find_op`, but an op of an unknown or open dialect gets an opaque definition."""
        dialect_name, _, mnemonic = name.partition(".")
        dialect = self.find_dialect(dialect_name)
        if dialect and (mnemonic in dialect.ops or not dialect.is_open):
            return dialect.find_op(mnemonic)
        with self._lock:
            if (found := self._opaque_ops.get(name)) is None:
                unknown = Declaration(dialect_name, origin="undeclared", is_open=True)
                found = OpDef(name, opaque=True).bound_to(dialect or Dialect(self, unknown, 0))
                self._opaque_ops[name] = found
            return found

    def check_owns(self, instance: Uniqued) -> None:
        if instance.context is not self:
            raise PtenError(
                f"{shortened(str(instance))} belongs to another context",
                hint="contexts share nothing: make it again in this one, or parse its text here",
            )

    def declare(self, *declarations: Declaration) -> Dialect:
        """Swap in dialects, all or none, and return the last. What is unchanged stays itself."""
        with self._lock:
            prepared = [self._prepare(declaration) for declaration in declarations]
            for declaration, (old, new) in zip(declarations, prepared, strict=True):
                for rule in declaration.rules:
                    self.rules.attach(rule)
                if old is None or _content(old) != _content(new):
                    self._swap(old, new)
            return self.dialects[declarations[-1].name]

    def extend(self, name: str, cls: type[Uniqued]) -> None:
        """Add one class of types or attributes to a dialect, which need not exist yet."""
        with self._lock:
            dialect = self.find_dialect(name) or self.declare(Declaration(name, origin="Python"))
            if cls.type_id not in self.abstracts:
                self._add_class(dialect, cls)
                self._register(dialect.abstracts[-1])

    def _prepare(self, declaration: Declaration) -> tuple[Dialect | None, Dialect]:
        old = self.find_dialect(declaration.name)
        new = Dialect(self, declaration, old.generation + 1 if old else 1)
        for schema in declaration.ops:
            if schema.mnemonic in new.ops:
                at = declaration.spans.get(schema.name, new.origin)
                raise PtenError(f"op {schema.name!r} is defined twice", at=at)
            kept = old.ops.get(schema.mnemonic) if old else None
            unchanged = kept if kept and kept.same_schema(schema) else None
            new.ops[schema.mnemonic] = unchanged or schema.bound_to(new)
        classes = declaration.classes
        if old and old.name == "builtin":  # All IR is made of these, so they stay.
            classes = [abstract.cls for abstract in old.abstracts]
            new.ops = old.ops | new.ops
        for cls in classes:
            self._add_class(new, cls)
        return old, new

    def _add_class(self, dialect: Dialect, cls: type[Uniqued]) -> None:
        table: dict[str, Any] = dialect.types if cls.sigil == "!" else dialect.attributes
        if cls.mnemonic in table:
            raise PtenError(f"{cls.full_name()} is defined twice", at=dialect.origin)
        table[cls.mnemonic] = cls
        abstract_class = AbstractType if cls.sigil == "!" else AbstractAttribute
        dialect.abstracts.append(self.abstracts.get(cls.type_id) or abstract_class(cls, dialect))

    def _swap(self, old: Dialect | None, new: Dialect) -> None:
        for abstract in new.abstracts:
            if abstract.type_id not in self.abstracts:
                self._register(abstract)
            abstract.dialect = new
        for definition in new.ops.values():
            definition.dialect = new
        if old:
            old.is_current, self.has_redeclared = False, True
        self.dialects[new.name] = new

    def _register(self, abstract: Abstract) -> None:
        is_type = isinstance(abstract, AbstractType)
        manager = self.type_storage_manager if is_type else self.attribute_storage_manager
        if abstract.parametric:
            manager.register_parametric_storage(abstract.type_id, abstract.table)
        else:
            manager.register_parameterless_storage(abstract.type_id, abstract.table)
        self.abstracts[abstract.type_id] = abstract

    def __repr__(self) -> str:
        return f"<IrContext with {', '.join(self.dialects) or 'no dialect in use yet'}>"


def _content(dialect: Dialect) -> tuple[object, ...]:
    definitions = dialect.ops, dialect.types, dialect.attributes
    return *definitions, dialect.summary, dialect.description, dialect.is_open


_default = IrContext()
_entered: contextvars.ContextVar[tuple[IrContext, ...]]
_entered = contextvars.ContextVar("pten_contexts", default=())


def current_context() -> IrContext:
    """The innermost context entered with `with`, or else the process's default one."""
    entered = _entered.get()
    return entered[-1] if entered else _default
