"""The definition of an op. ODS and Python declarations both make one of these."""

from __future__ import annotations

import dataclasses
import enum
import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pten_repl.ir.constraints import (
    ANY_ATTRIBUTE,
    ANY_TYPE,
    AttributeConstraint,
    Constraint,
    TypeConstraint,
)
from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.ir.rules import Rule
from pten_repl.ir.services import Displayable

if TYPE_CHECKING:
    from pten_repl.ir.attributes import DictionaryAttr
    from pten_repl.ir.context import IrContext
    from pten_repl.ir.dialect import Dialect
    from pten_repl.ir.operation import Operation
    from pten_repl.ir.symbols import SymbolTables
    from pten_repl.ir.uniqued import Attribute, Type

R = TypeVar("R", bound=Rule)
T = TypeVar("T")

SEGMENT_SIZES = {"operand": "operandSegmentSizes", "result": "resultSegmentSizes"}


class Arity(enum.Enum):
    ONE = "one"
    OPTIONAL = "optional"
    VARIADIC = "variadic"


class ValueDef(NamedTuple):
    """An operand or a result. `segments` names the attribute that splits a list of lists."""

    name: str
    constraint: TypeConstraint = ANY_TYPE
    arity: Arity = Arity.ONE
    segments: str | None = None


class RegionDef(NamedTuple):
    name: str
    constraint: Constraint | None = None
    variadic: bool = False


class SuccessorDef(NamedTuple):
    name: str
    variadic: bool = False


@dataclass(frozen=True)
class AttributeDef:
    """An attribute with a default is optional too. `default_text` shows the default."""

    name: str
    constraint: AttributeConstraint = ANY_ATTRIBUTE
    optional: bool = False
    default: Callable[[IrContext], Attribute] | None = field(default=None, compare=False)
    default_text: str | None = None
    filled: bool = False
    """Whether an op that lacks the attribute is given the default to hold."""


class TypeLink(NamedTuple):
    """The type of operand or result `target` follows from that of `source`.

    `source` may name an attribute. Without `derive` the types are equal; with it, `derive` takes
    the source's type (or the attribute itself) and gives one type or a list.
    """

    source: str
    target: str
    derive: Callable[[Any], Type | Sequence[Type]] | None = None


@dataclass(frozen=True)
class Trait:
    """A property of an op. Two are equal when their names, arguments and keys are."""

    name: str
    arguments: tuple[Hashable, ...] = ()
    summary: str = field(default="", compare=False)
    implies: tuple[Trait, ...] = ()
    check: Callable[[Operation], None] | None = field(default=None, compare=False)
    """May read only the op's types and attributes: its verdict is reused for ops like it."""
    check_structure: Callable[[Operation, SymbolTables], None] | None = field(
        default=None, compare=False
    )
    """May read the op's regions and surroundings. Runs after the ops inside are verified."""
    links: Callable[[OpDef], Iterable[TypeLink]] | None = field(default=None, compare=False)
    unchecked: bool = False
    key: Hashable = None
    """Tells apart traits of one name whose checks differ."""

    def __repr__(self) -> str:
        return self.name + (f"<{', '.join(map(str, self.arguments))}>" if self.arguments else "")


@dataclass(eq=False, repr=False)
class OpDef(Displayable):
    """A schema. A context binds a copy of it to a dialect, and ops point at that copy."""

    name: str
    operands: tuple[ValueDef, ...] = ()
    results: tuple[ValueDef, ...] = ()
    attributes: tuple[AttributeDef, ...] = ()
    regions: tuple[RegionDef, ...] = ()
    successors: tuple[SuccessorDef, ...] = ()
    traits: tuple[Trait, ...] = ()
    assembly_format: str | None = None
    summary: str = ""
    description: str = ""
    cpp: tuple[tuple[str, str], ...] = ()
    """Pieces of C++ by the field that held them: shown, never run."""
    unchecked: tuple[str, ...] = ()
    """Checks that exist only in C++, besides those that constraints and traits list."""
    opaque: bool = False
    """True for an op that no dialect defines: nothing is known of it but its name."""

    if TYPE_CHECKING:  # Set by `bound_to`, and no part of the schema.
        dialect: Dialect = field(init=False)
        context: IrContext = field(init=False)
        origin: str = field(init=False)
        generation: int = field(init=False)

    def __post_init__(self) -> None:
        self.cache: dict[Hashable, Any] = {}
        """Whatever a later folder derives from this definition, such as its compiled format."""
        self._slices: dict[tuple[str, int], list[slice]] = {}
        self._rules: dict[type[Rule], tuple[int, list[Any]]] = {}

    def bound_to(self, dialect: Dialect) -> OpDef:
        bound = dataclasses.replace(self)
        bound.dialect, bound.context = dialect, dialect.context
        bound.origin, bound.generation = dialect.origin, dialect.generation
        return bound

    def same_schema(self, other: OpDef) -> bool:
        names = [each.name for each in dataclasses.fields(self)]
        return all(getattr(self, name) == getattr(other, name) for name in names)

    @property
    def mnemonic(self) -> str:
        return self.name.partition(".")[2]

    @property
    def is_current(self) -> bool:
        """False once a later declaration has changed or dropped this definition."""
        return self.opaque or self.dialect.is_current

    @functools.cached_property
    def attribute_defs(self) -> dict[str, AttributeDef]:
        return {attribute.name: attribute for attribute in self.attributes}

    @functools.cached_property
    def inherent_names(self) -> frozenset[str]:
        """The attributes that belong to the op, which MLIR prints as its properties."""
        sized = (kind for kind in SEGMENT_SIZES if self.has_segment_sizes(kind))
        return frozenset([*self.attribute_defs, *(SEGMENT_SIZES[kind] for kind in sized)])

    @functools.cached_property
    def all_traits(self) -> tuple[Trait, ...]:
        """Its traits, and those that they imply."""
        found = list(self.traits)
        for trait in found:
            found.extend(implied for implied in trait.implies if implied not in found)
        return tuple(found)

    @functools.cached_property
    def trait_names(self) -> frozenset[str]:
        return frozenset(trait.name for trait in self.all_traits)

    def has_trait(self, trait: Trait | str) -> bool:
        return (trait if isinstance(trait, str) else trait.name) in self.trait_names

    def has_segment_sizes(self, kind: str) -> bool:
        return f"AttrSized{kind.title()}Segments" in self.trait_names

    @functools.cached_property
    def type_links(self) -> tuple[TypeLink, ...]:
        return tuple(link for trait in self.all_traits if trait.links for link in trait.links(self))

    def rules(self, kind: type[R]) -> list[R]:
        """The attached rules of that kind that fit this definition, newest first."""
        book = self.context.rules
        version, fitting = self._rules.get(kind, (-1, []))
        if version != book.version:
            named = [] if self.opaque else book.named(self.name, kind)
            fitting = [rule for rule in named if rule.misfit(self) is None]
            self._rules[kind] = book.version, fitting
        return fitting

    def rule(self, kind: type[R]) -> R | None:
        fitting = self.rules(kind)
        return fitting[0] if fitting else None

    def python_attributes(self, attributes: DictionaryAttr) -> dict[str, Any]:
        """The defined attributes as Python values; an absent one is its default, or None."""
        values = {}
        for defined in self.attributes:
            attribute = attributes.mapping.get(defined.name)
            if attribute is None and defined.default:
                attribute = defined.default(self.context)
            to_python = defined.constraint.to_python
            values[defined.name] = None if attribute is None else to_python(attribute)
        return values

    def split(self, kind: str, items: Sequence[T], attributes: DictionaryAttr) -> list[Sequence[T]]:
        """`items`, an op's operands or results (`kind`), in one group for each definition."""
        slices = self._slices.get((kind, len(items)))
        if slices is None:
            ends = itertools.accumulate(self._group_sizes(kind, len(items), attributes), initial=0)
            slices = list(itertools.starmap(slice, itertools.pairwise(ends)))
            if not self.has_segment_sizes(kind):
                self._slices[kind, len(items)] = slices
        return [items[each] for each in slices]

    def _group_sizes(self, kind: str, count: int, attributes: DictionaryAttr) -> Sequence[int]:
        defined = self.operands if kind == "operand" else self.results
        fixed = sum(value.arity is Arity.ONE for value in defined)
        if self.has_segment_sizes(kind):
            name = SEGMENT_SIZES[kind]
            sizes = attributes[name].to_python() if name in attributes else None
            if not (
                isinstance(sizes, tuple)
                and len(sizes) == len(defined)
                and all(type(size) is int and size >= 0 for size in sizes)
                and sum(sizes) == count
            ):
                raise PtenError(
                    f"'{self.name}' op needs {name} to hold {counted(len(defined), 'size')} "
                    f"that add up to its {counted(count, kind)}"
                )
        else:
            share = (count - fixed) // max(1, len(defined) - fixed)
            sizes = tuple(1 if value.arity is Arity.ONE else max(0, share) for value in defined)
        allowed = {Arity.ONE: (1,), Arity.OPTIONAL: (0, 1), Arity.VARIADIC: range(count + 1)}
        fits = all(size in allowed[value.arity] for size, value in zip(sizes, defined, strict=True))
        if not fits or sum(sizes) != count:
            marks = {Arity.ONE: "", Arity.OPTIONAL: "?", Arity.VARIADIC: "..."}
            names = ", ".join(value.name + marks[value.arity] for value in defined)
            wanted = counted(fixed, kind) if fixed == len(defined) else f"the {kind}s"
            raise PtenError(
                f"'{self.name}' op expects {wanted}{f' ({names})' if names else ''}, "
                f"but has {count}",
                hint=f"see %pten doc {self.name}",
            )
        return sizes

    def __repr__(self) -> str:
        return f"<OpDef {self.name}>"
