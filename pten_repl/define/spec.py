"""A dialect written in Python. `declare` swaps it into a context."""

import builtins
import dis
import functools
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, overload

from pten_repl.define.annotations import schema_of
from pten_repl.define.op import Op
from pten_repl.ir.callers import caller, line_span
from pten_repl.ir.classes import stable_class
from pten_repl.ir.context import IrContext
from pten_repl.ir.definitions import OpDef, Trait
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.dialect import Declaration
from pten_repl.ir.rules import Rule
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.tensors.inference import ShapeRule

C = TypeVar("C", bound=builtins.type)


class DialectSpec:
    """Collects definitions through its decorators. Its ops are its attributes: `toy.square`."""

    def __init__(
        self, name: str, summary: str = "", description: str = "", *, is_open: bool = False
    ) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII)):
            hint = "use letters, digits and underscores"
            raise PtenError(f"{name!r} cannot name a dialect", at=caller(), hint=hint)
        self.name = name
        self.summary = summary
        self.description = description
        self.is_open = is_open
        self.ops: dict[str, Op] = {}
        self.classes: dict[tuple[str, str], builtins.type[Uniqued]] = {}
        self.rules: list[Rule] = []
        """Rules that belong to no one op."""

    def add_op(self, schema: OpDef, function: Callable[..., Any] | None = None) -> Op:
        """Add an op from its schema, whose name includes the dialect's."""
        self.ops[schema.mnemonic] = op = Op(schema, function)
        return op

    @overload
    def op(self, function: Callable[..., Any], /) -> Op: ...

    @overload
    def op(
        self,
        *traits: Trait,
        name: str | None = None,
        results: Sequence[str] = (),
        regions: Sequence[str] = (),
        format: str | None = None,
    ) -> Callable[[Callable[..., Any]], Op]: ...

    def op(
        self,
        *traits: Any,
        name: str | None = None,
        results: Sequence[str] = (),
        regions: Sequence[str] = (),
        format: str | None = None,
    ) -> Any:
        """The signature is the schema, the body is shape inference, the docstring is the page."""
        if len(traits) == 1 and inspect.isfunction(traits[0]):
            return self.op()(traits[0])
        if strays := [trait for trait in traits if not isinstance(trait, Trait)]:
            hint = "traits are in pten.traits; give the op's name as name=..."
            raise PtenError(f"{strays[0]!r} is not a trait", at=caller(), hint=hint)

        def decorate(function: Callable[..., Any]) -> Op:
            full_name = f"{self.name}.{name or function.__name__}"
            try:
                schema = schema_of(full_name, function, traits, results, regions, format)
            except PtenError as error:
                raise error.located(caller()) from None
            op = self.add_op(schema, function)
            if not _is_empty(function):
                op.attach(_Body(op.name, function))
            return op

        return decorate

    @overload
    def type(self, cls: C, /, *, name: str | None = None, format: str | None = None) -> C: ...

    @overload
    def type(
        self, /, *, name: str | None = None, format: str | None = None
    ) -> Callable[[C], C]: ...

    def type(self, cls: Any = None, /, **options: Any) -> Any:
        """Add a subclass of `Type`. Its annotations are its parameters."""
        return self._add_class(Type, cls, **options)

    @overload
    def attribute(self, cls: C, /, *, name: str | None = None, format: str | None = None) -> C: ...

    @overload
    def attribute(
        self, /, *, name: str | None = None, format: str | None = None
    ) -> Callable[[C], C]: ...

    def attribute(self, cls: Any = None, /, **options: Any) -> Any:
        """Add a subclass of `Attribute`. Its annotations are its parameters."""
        return self._add_class(Attribute, cls, **options)

    def _add_class(
        self,
        base: builtins.type[Uniqued],
        cls: Any,
        name: str | None = None,
        format: str | None = None,
    ) -> Any:
        if cls is None:
            return functools.partial(self._add_class, base, name=name, format=format)
        if not (inspect.isclass(cls) and issubclass(cls, base)):
            hint = f"write class {getattr(cls, '__name__', 'Name')}(pten.{base.__name__}):"
            raise PtenError(f"this must be a subclass of {base.__name__}", at=caller(), hint=hint)
        own = vars(cls)
        summary, _, description = inspect.cleandoc(own.get("__doc__") or "").partition("\n\n")
        cls.dialect_name = self.name
        cls.mnemonic = name or own.get("mnemonic") or _snake_case(cls.__name__)
        cls.assembly_format = format or own.get("assembly_format")
        cls.summary, cls.description = " ".join(summary.split()), description
        # A builtin class is imported everywhere by its name, so there is nothing to swap.
        stable = cls if self.name == "builtin" else stable_class(cls)
        self.classes[base.sigil, cls.mnemonic] = stable
        return stable

    def declaration(self, origin: str | None = None) -> Declaration:
        """All that has been added so far. With no `origin`, the dialect is built in."""
        ops = list(self.ops.values())
        declaration = Declaration(
            self.name,
            [op.schema for op in ops],
            list(self.classes.values()),
            self.rules + [rule for op in ops for rule in op.rules],
            self.summary,
            self.description,
            is_open=self.is_open,
        )
        if origin:
            declaration.origin = origin
            for op in ops:
                if code := getattr(op.function, "__code__", None):
                    declaration.spans[op.name] = line_span(code.co_filename, code.co_firstlineno)
        return declaration

    def mark_declared(self) -> None:
        for op in self.ops.values():
            op.declared = True

    def withdraw_emptied_bodies(self, context: IrContext) -> None:
        """Rules outlive a declaration, but not a body that has been taken out of its op."""
        for op in self.ops.values():
            if op.function and _is_empty(op.function):
                context.rules.detach(op.name, _Body)

    def __getattr__(self, mnemonic: str) -> Op:
        ops: dict[str, Op] = self.__dict__.get("ops", {})
        if mnemonic not in ops:
            hint = did_you_mean(mnemonic, ops) if not mnemonic.startswith("_") else None
            raise _NoSuchOpError(f"this dialect has no op {mnemonic!r}", hint=hint)
        return ops[mnemonic]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self.ops)]

    def __repr__(self) -> str:
        return f"<DialectSpec {self.name}, {len(self.ops)} ops>"


class _Body(ShapeRule):
    """The shape inference that stands in an op's own function."""


class _NoSuchOpError(PtenError, AttributeError):
    """`hasattr` needs an AttributeError."""


def _is_empty(function: Callable[..., Any]) -> bool:
    """Whether its body is only a docstring, `pass` or `...`."""
    if len(function.__code__.co_code) > 12:
        return False
    steps = dis.get_instructions(function)
    return all(step.argval is None or step.opname == "RESUME" for step in steps)


def _snake_case(class_name: str) -> str:
    stem = re.sub(r"(?<=.)(Type|Attr|Attribute)$", "", class_name)
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", stem).lower()
