"""An op's traits, from their records."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pten_repl.ir import traits as core
from pten_repl.ir.attributes import TypeAttr, type_of
from pten_repl.ir.definitions import Arity, OpDef, Trait, TypeLink
from pten_repl.ir.diagnostics import PtenError, did_you_mean
from pten_repl.ir.operation import Operation
from pten_repl.ir.types import DYNAMIC, FloatType, ShapedType, element_type_of, shapes_agree
from pten_repl.ir.uniqued import Attribute
from pten_repl.ods import fields
from pten_repl.ods.catalog import flat_traits, trait_name
from pten_repl.ods.constraints import Constraints, bindings_for
from pten_repl.ods.cpp.evaluator import MISUSE, Expression
from pten_repl.ods.cpp.functions import Undecided
from pten_repl.ods.predicates import predicate_text
from pten_repl.ods.tablegen.values import MAX_EXPANSION, Record


def _shapes(values: Sequence[Any]) -> list[tuple[int, ...]]:
    types = (value.type for value in values)
    return [t.shape for t in types if isinstance(t, ShapedType) and t.shape is not None]


def _check_ranks(op: Operation) -> None:
    if len(set(map(len, _shapes([*op.operands, *op.results])))) > 1:
        raise op.error("requires the same rank for all operands and results")


def _check_float_results(op: Operation) -> None:
    if not all(isinstance(element_type_of(result.type), FloatType) for result in op.results):
        raise op.error("requires its results to hold floats")


def _check_broadcast(op: Operation) -> None:
    shapes = _shapes(op.operands)
    merged: list[int] = []
    for dims in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        if len(sizes := set(dims) - {1, DYNAMIC}) > 1:
            raise op.error("has operands whose shapes do not broadcast")
        merged.insert(0, sizes.pop() if sizes else min(dims))
    for shape in _shapes(op.results) if shapes else ():
        if not shapes_agree(shape[max(0, len(shape) - len(merged)) :], tuple(merged)):
            raise op.error(f"has operands that broadcast to {merged}, not to {list(shape)}")


def _element_types(type_: Any) -> Any:
    count = type_.element_count if isinstance(type_, ShapedType) else None
    return None if count is None or count > MAX_EXPANSION else [type_.element_type] * count


def _first_attribute_links(definition: OpDef) -> Iterator[TypeLink]:
    def derive(attribute: Attribute) -> Any:
        return attribute.value if isinstance(attribute, TypeAttr) else type_of(attribute)

    for attribute, result in itertools.product(definition.attributes[:1], definition.results):
        yield TypeLink(attribute.name, result.name, derive)


@functools.cache
def _native_traits() -> dict[str, Trait]:
    """By their C++ names."""
    own = (
        Trait("SameOperandsAndResultRank", summary="one rank throughout", check=_check_ranks),
        Trait("ResultsAreFloatLike", summary="its results hold floats", check=_check_float_results),
        Trait(
            "ResultsBroadcastableShape",
            summary="its operands broadcast to its results' shape",
            check=_check_broadcast,
        ),
        Trait(
            "FirstAttrDerivedResultType",
            summary="its first attribute gives its results' type",
            links=_first_attribute_links,
        ),
        *map(Trait, _MARKERS),
    )
    known = [*(each for each in vars(core).values() if isinstance(each, Trait)), *own]
    return {trait.name: trait for trait in known} | {
        "IsCommutative": core.Commutative,
        "IsTerminator": core.Terminator,
        "IsIsolatedFromAbove": core.IsolatedFromAbove,
        "HasRecursiveMemoryEffects": core.RecursiveMemoryEffects,
        "AlwaysSpeculatableImplTrait": core.AlwaysSpeculatable,
        "SymbolOpInterface": core.Symbol,
        "FunctionOpInterface": Trait("FunctionOpInterface", implies=(core.Symbol,)),
    }


# Native traits that tell passes something, and ask nothing of the op.
_MARKERS = (
    *("AffineScope", "AutomaticAllocationScope", "MemRefsNormalizable", "IsIdempotent"),
    *("IsInvolution", "Scalarizable", "Vectorizable", "Tensorizable"),
    *("SameVariadicOperandSize", "SameVariadicResultSize", "RecursivelySpeculatableImplTrait"),
    *("InferTypeOpAdaptor", "InferShapedTypeOpAdaptor", "HasParallelRegion"),
)


class TraitReader:
    """`schema` is the op so far. `unchecked` gathers what its traits verify only in C++."""

    def __init__(self, op: Record, schema: OpDef, constraints: Constraints) -> None:
        self._op = op
        self._schema = schema
        self._constraints = constraints
        self._arities = {value.name: value.arity for value in schema.operands + schema.results}
        self._names = [*self._arities, *schema.attribute_defs]
        self.unchecked: list[str] = []

    def read(self) -> tuple[Trait, ...]:
        found = list(dict.fromkeys(filter(None, map(self._trait, flat_traits(self._op)))))
        implied = {each for trait in found for each in trait.implies}
        return tuple(trait for trait in found if trait not in implied)

    def _trait(self, record: Record) -> Trait | None:
        if record.is_a("TraitList"):
            return core.Pure if record.name == "Pure" else None
        if record.is_a("AllTypesMatch"):
            return core.AllTypesMatch(*self._checked(fields.values(record, "values")))
        if record.is_a("PredTrait"):
            return self._predicate(record)
        if record.is_a("MemoryEffects"):
            effects = [fields.text(each, "effect") for each in fields.children(record, "effects")]
            names = tuple(effect.rpartition("::")[2] for effect in effects)
            return Trait("MemoryEffects", names) if names else core.NoMemoryEffect
        name = trait_name(record)
        if name in ("HasParent", "SingleBlockImplicitTerminator"):
            return self._naming_ops(name, fields.text(record, "trait"))
        if name == "ConditionallySpeculatable":
            return None
        known = _native_traits().get(name)
        is_foreign = not known and not record.is_a("Interface")
        if is_foreign or self._constraints.catalog.verifies_in_cpp(name):
            self.unchecked.append(f"whatever {name} verifies in C++")
        return known or Trait(name)

    def _naming_ops(self, name: str, cpp: str) -> Trait | None:
        classes = cpp.partition("<")[2].rpartition(">")[0].split(",")
        ops = [self._constraints.catalog.op_name(each, self._op) for each in classes]
        if None in ops:
            self.unchecked.append(f"{name}<{','.join(classes)}>, which names an unknown op")
            return None
        trait: Trait = getattr(core, name)(*ops)
        return trait

    def _checked(self, names: Sequence[Any]) -> list[str]:
        for name in names:
            if name not in self._names:
                hint = did_you_mean(str(name), self._names, f"it has {', '.join(self._names)}")
                message = f"a trait of '{self._schema.name}' names {name!r}, which the op lacks"
                raise PtenError(message, hint=hint)
        return list(map(str, names))

    def _predicate(self, record: Record) -> Trait:
        summary, text = (
            fields.text(record, "summary"),
            predicate_text(fields.child(record, "predicate")),
        )
        getters = {f"get{name}".replace("_", "").lower(): f"${name}" for name in self._names}
        direct = re.sub(
            r"(?:\$_op\.|(?<![\w.>:]))(get\w+)\(\)", lambda m: getters.get(m[1].lower(), m[0]), text
        )
        variables = [f"${name}" for name in self._names]
        predicate = self._constraints.compile(direct, "$_op", "$_self", "this", *variables)

        def check(op: Operation) -> None:
            if not predicate.holds(_bindings(op)):
                raise op.error(f"failed to verify that {summary}")

        name, links = list(record.classes)[-1], None
        if record.is_a("TypesMatchWith"):
            source, target = self._checked([record.fields["lhs"], record.fields["rhs"]])
            transform = self._constraints.compile(fields.text(record, "transformer"), "$_self")
            if not transform.unchecked and self._arities.get(source) is not Arity.VARIADIC:
                link = TypeLink(source, target, functools.partial(_derived, transform))
                links = lambda definition: [link]  # noqa: E731
        elif record.is_a("ShapedTypeMatchesElementCountAndTypes"):
            source, target = self._checked([record.fields["shaped"], record.fields["elements"]])
            links = lambda definition: [TypeLink(source, target, _element_types)]  # noqa: E731
        arguments = (_Described(summary, text),)
        is_whole = not predicate.unchecked and (
            links is not None or not record.is_a("TypesMatchWith")
        )
        return Trait(name, arguments, summary, check=check, links=links, unchecked=not is_whole)


class _Described(tuple[str, str]):
    """A trait's argument that shows as its summary, but differs when its predicate does."""

    def __new__(cls, summary: str, predicate: str) -> "_Described":
        return super().__new__(cls, (summary, predicate))

    def __str__(self) -> str:
        return f'"{self[0]}"'


def _bindings(op: Operation) -> dict[str, Any]:
    definition = op.definition
    bindings = bindings_for(op.context, op) | {"$_op": op, "this": op}
    groups = op.groups()
    for name, _, arity, _ in definition.operands + definition.results:
        group = tuple(groups[name])
        bindings[f"${name}"] = group if arity is Arity.VARIADIC else next(iter(group), None)
    for defined in definition.attributes:
        fallback = defined.default(op.context) if defined.default else None
        bindings[f"${defined.name}"] = op.attributes.mapping.get(defined.name, fallback)
    return bindings


def _derived(transform: Expression, source: Any) -> Any:
    type_ = type_of(source) if isinstance(source, Attribute) else source
    try:
        return transform.evaluate(bindings_for(source.context, type_))
    except (Undecided, *MISUSE):
        return None
