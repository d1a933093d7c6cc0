"""Types and attributes: immutable handles on uniqued storages."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, TypeVar, dataclass_transform

from pten_repl.ir import services
from pten_repl.ir.context import IrContext, current_context
from pten_repl.ir.diagnostics import MAX_NESTING, PtenError, did_you_mean, shortened
from pten_repl.ir.enums import Enumeration
from pten_repl.ir.parameters import Parameter, Required, kind_name
from pten_repl.ir.storage import Handle, StorageBase, StorageManager, TypeId

U = TypeVar("U", bound="Uniqued")
_SEQUENCES = tuple, list


@dataclass_transform(eq_default=False)
class Uniqued(Handle, services.Displayable):
    """A subclass lists its parameters as annotations, and may check them in `verify`.

    `Cls.get(context, *params)` is the one instance with those parameters. `Cls(*params)` takes
    the context from `context=`, from a parameter, or from `current_context()`.
    """

    sigil: ClassVar[str]
    type_id: ClassVar[TypeId]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    dialect_name: ClassVar[str] = "builtin"
    mnemonic: ClassVar[str] = ""
    assembly_format: ClassVar[str | None] = None
    summary: ClassVar[str] = ""
    description: ClassVar[str] = ""
    cpp_name: ClassVar[str] = ""
    """The C++ class that ODS predicates know it by, such as `mlir::IntegerType`."""
    interfaces: ClassVar[frozenset[str]] = frozenset()
    """The C++ interfaces and traits that it has, without namespaces."""
    unchecked: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls.type_id = TypeId(cls.__name__)
        if "parameters" not in vars(cls):
            cls.parameters += tuple(
                Parameter(name, kind, vars(cls).get(name, Required))
                for name, kind in inspect.get_annotations(cls, eval_str=True).items()
                if getattr(kind, "__origin__", kind) is not ClassVar
            )

    def __new__(cls, *params: Any, context: IrContext | None = None, **named: Any) -> Self:
        if named or len(params) != len(cls.parameters):
            params = cls._bind(params, named)
        context = context or next((p.context for p in handles_in(params)), None)
        return cls.get(context or current_context(), *params)

    @classmethod
    def get(cls, context: IrContext, *params: Any) -> Self:
        raise NotImplementedError

    @classmethod
    def classof(cls, instance: Uniqued) -> bool:
        return instance.type_id is cls.type_id

    @classmethod
    def full_name(cls) -> str:
        if cls.dialect_name == "builtin":
            return cls.__name__
        return f"{cls.sigil}{cls.dialect_name}.{cls.mnemonic}"

    @classmethod
    def canonical(cls, *params: Any) -> tuple[Any, ...]:
        """Override this where different parameters mean the same instance."""
        return params

    def verify(self) -> None:
        """Override this to refuse parameters. It runs once, before the instance is shared."""

    if TYPE_CHECKING:  # Each instance has its own, and it is no parameter.

        @property
        def storage(self) -> StorageBase: ...

    @property
    def context(self) -> IrContext:
        return self.storage.abstract.dialect.context

    @property
    def params(self) -> tuple[Any, ...]:
        return self.storage.params

    def parts(self) -> Iterator[Uniqued]:
        """The types and attributes among its parameters."""
        return iter(handles_in(self.params))

    @classmethod
    def over(cls, storage: StorageBase) -> Self:
        """A new handle on `storage`. Only the storage's own table may ask for one."""
        self = object.__new__(cls)
        fields, context = self.__dict__, storage.abstract.dialect.context
        fields["storage"] = storage
        for (name, test), value in zip(storage.abstract.tests, storage.params, strict=True):
            if not test(value):
                kind = next(each.kind for each in cls.parameters if each.name == name)
                raise PtenError(
                    f"parameter {name!r} of {cls.full_name()} must be {kind_name(kind)}, "
                    f"but got {shortened(repr(value))}"
                )
            fields[name] = value
        for part in handles_in(storage.params):
            if part.storage.abstract.dialect.context is not context:
                context.check_owns(part)
            if part.storage.depth >= storage.depth:
                storage.depth = part.storage.depth + 1
        if storage.depth > MAX_NESTING:
            raise PtenError(f"types and attributes may nest at most {MAX_NESTING} deep")
        try:
            self.verify()
        except (ValueError, AssertionError) as error:
            raise PtenError(f"invalid {cls.full_name()}: {error}") from None
        return self

    @classmethod
    def _bind(cls, params: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        names = [parameter.name for parameter in cls.parameters]
        usage = f"its parameters are ({', '.join(names)})"
        rest = cls.parameters[len(params) :]
        for name in named.keys() - names[len(params) :]:
            hint = did_you_mean(name, names[len(params) :], usage)
            raise PtenError(f"{cls.full_name()} has no parameter {name!r} to fill", hint=hint)
        bound = params + tuple(named.get(parameter.name, parameter.default) for parameter in rest)
        if len(bound) > len(names) or any(value is Required for value in bound):
            given = len(params) + len(named)
            raise PtenError(f"{cls.full_name()} cannot be made of {given} parameters", hint=usage)
        return bound

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{self.full_name()} is immutable: all who use it share one object")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __repr__(self) -> str:
        return services.to_text(self)

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    __copy__ = __deepcopy__

    def __reduce__(self) -> tuple[Any, ...]:
        return _unique_again, (self.sigil, self.dialect_name, self.mnemonic, self.params)


class Type(Uniqued):
    sigil = "!"

    @classmethod
    def get(cls, context: IrContext, *params: Any) -> Self:
        return TypeManager.get(cls, context, *params)


class Attribute(Uniqued):
    sigil = "#"

    @classmethod
    def get(cls, context: IrContext, *params: Any) -> Self:
        return AttributeManager.get(cls, context, *params)

    def to_python(self) -> Any:
        """What kernels and rules see: a number, a string or a tuple where there is one."""
        if len(self.parameters) == 1 and isinstance(kind := self.parameters[0].kind, Enumeration):
            return kind.spelling_of(self.params[0])
        return self


class _Manager:
    @staticmethod
    def storage_manager(context: IrContext) -> StorageManager:
        raise NotImplementedError

    @classmethod
    def get(cls, definition: type[U], context: IrContext, *params: Any) -> U:
        """The one instance of `definition` with these parameters in `context`."""
        if len(params) != len(definition.parameters):
            params = definition._bind(params, {})
        params = definition.canonical(*params)
        storages = cls.storage_manager(context)
        found: Any = storages.get_parametric_storage(definition.type_id, params)
        if found is None:
            context.find_dialect(definition.dialect_name)  # Built-in ones load on first use.
            found = storages.get_parametric_storage(definition.type_id, params)
        if found is None:
            raise PtenError(
                f"this definition of {definition.full_name()} is not declared in the context",
                hint="declare its dialect with pten.declare(...)",
            )
        instance: U = found
        return instance

    @classmethod
    def register(cls, definition: type[Uniqued], context: IrContext, dialect: str) -> None:
        """Add `definition` to a dialect, as `Declaration` does for many at once."""
        definition.dialect_name = dialect
        definition.mnemonic = definition.mnemonic or definition.__name__
        context.extend(dialect, definition)


class TypeManager(_Manager):
    """Registers classes of types and gets their instances, through a context's storage."""

    @staticmethod
    def storage_manager(context: IrContext) -> StorageManager:
        return context.type_storage_manager


class AttributeManager(_Manager):
    """Registers classes of attributes and gets their instances, through a context's storage."""

    @staticmethod
    def storage_manager(context: IrContext) -> StorageManager:
        return context.attribute_storage_manager


def handles_in(params: tuple[Any, ...] | list[Any]) -> list[Uniqued]:
    found = []
    for param in params:
        if isinstance(param, Uniqued):
            found.append(param)
        elif isinstance(param, _SEQUENCES):
            found += handles_in(param)
    return found


def _unique_again(sigil: str, dialect_name: str, mnemonic: str, params: tuple[Any, ...]) -> Uniqued:
    context = current_context()
    dialect = context.dialect(dialect_name)
    find = dialect.find_type if sigil == Type.sigil else dialect.find_attribute
    return find(mnemonic).get(context, *params)
