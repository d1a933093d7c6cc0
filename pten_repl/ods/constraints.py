"""Constraints on types, attributes and regions, from their records."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

from pten_repl.ir.constraints import AttributeConstraint, Constraint, TypeConstraint
from pten_repl.ir.context import IrContext
from pten_repl.ir.conversion import to_attribute
from pten_repl.ir.definitions import AttributeDef
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.ods import fields
from pten_repl.ods.attribute_values import wrapper
from pten_repl.ods.catalog import Catalog
from pten_repl.ods.cpp.classes import builtin_class
from pten_repl.ods.cpp.evaluator import MISUSE, Expression, compile_expression
from pten_repl.ods.cpp.functions import Undecided
from pten_repl.ods.cpp.syntax import plain_name
from pten_repl.ods.enums import read_enumeration
from pten_repl.ods.predicates import predicate_text
from pten_repl.ods.tablegen.values import Record

BUILDERS = ("$_builder", "$_ctxt")


def bindings_for(context: IrContext, subject: Any = None) -> dict[str, Any]:
    return {"$_self": subject, "$_builder": context, "$_ctxt": context}


class Constraints:
    """Reads each record once, however many ops use it."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.of_type = functools.cache(self._of_type)
        self.of_attribute = functools.cache(self._of_attribute)

    def compile(self, text: str, *variables: str) -> Expression:
        return compile_expression(text, self.catalog, (*BUILDERS, *variables))

    def _common(self, record: Record) -> tuple[str, Callable[[Any], bool], str, tuple[str, ...]]:
        text = predicate_text(fields.child(record, "predicate"))
        predicate = self.compile(text, "$_self")
        summary = " ".join(fields.text(record, "summary").split()) or _name_of(record)
        accepts = lambda thing: predicate.holds(bindings_for(thing.context, thing))  # noqa: E731
        return summary, accepts, text, predicate.unchecked

    def _builder(self, record: Record | None) -> Callable[[IrContext], Type] | None:
        if record is None or not (text := fields.text(record, "builderCall")):
            return None
        call = self.compile(text)
        return None if call.unchecked else functools.partial(_built, call, text)

    def _of_type(self, record: Record) -> TypeConstraint:
        base = fields.child(record, "baseType") or record
        own = self.catalog.class_of(base) if base.is_a("TypeDef") else None
        cls = own or self.catalog.find_class(
            fields.text(base, "cppClassName") or fields.text(base, "cppType")
        )
        return TypeConstraint(
            *self._common(record),
            build=self._builder(base),
            cls=cls if cls and issubclass(cls, Type) else None,
        )

    def needs_cpp_to_build(self, record: Record) -> bool:
        base = fields.child(record, "baseType") or record
        return bool(fields.text(base, "builderCall")) and not self.of_type(record).build

    def _of_attribute(self, record: Record) -> AttributeConstraint:
        *_, base = layers = list(_layers(record))
        storage = plain_name(fields.text(record, "storageType"))
        enum = read_enumeration(base) if base.is_a("EnumAttrInfo") else None
        own = self.catalog.class_of(base) if base.is_a("AttrDef") else None
        cls = own or builtin_class("IntegerAttr" if enum else storage)
        cls = cls or self.catalog.find_class(storage)
        plain = AttributeConstraint(
            *self._common(record),
            cls=cls if cls and issubclass(cls, Attribute) and cls is not Attribute else None,
            value_type=self._builder(fields.child(record, "valueType")),
            enum=enum,
            is_symbol_name=any(layer.name == "SymbolNameAttr" for layer in layers),
        )
        element = fields.child(base, "elementAttr")
        wrap = wrapper(plain, storage, self.of_attribute(element) if element else None)
        return dataclasses.replace(plain, wrap=wrap)

    def attribute(self, name: str, record: Record, default_text: str = "") -> AttributeDef:
        constraint = self.of_attribute(record)
        text = default_text or fields.text(record, "defaultValue")
        optional = fields.flag(record, "isOptional")
        if not text or plain_name(fields.text(record, "storageType")) == "UnitAttr":
            return AttributeDef(name, constraint, optional)
        cls, call = constraint.cls, fields.text(record, "constBuilderCall")
        value = self.compile(call.replace("$0", text) if call and not cls else text)
        is_null = text == "{}" and cls and cls.dialect_name != "builtin" and cls.parameters[1:]
        if value.unchecked or is_null:
            return AttributeDef(name, constraint, True, default_text=text)

        def default(context: IrContext) -> Attribute:
            given = _built(value, text, context)
            if given == () and constraint.cls:  # `{}` is the zero of any C++ type.
                zeros = {"IntegerAttr": 0, "FloatAttr": 0, "StringAttr": "", "DictionaryAttr": {}}
                given = zeros.get(constraint.cls.__name__, given)
            return to_attribute(context, given, constraint)

        # A class of the dialect itself has no instances until the dialect is declared.
        if cls and cls.dialect_name == "builtin":
            try:
                default(self.catalog.context)
            except PtenError:
                return AttributeDef(name, constraint, True, default_text=text)
        return AttributeDef(name, constraint, True, default, text, filled=not optional)

    def of_region(self, record: Record) -> Constraint:
        text = predicate_text(fields.child(record, "predicate"))
        predicate = compile_expression(text, self.catalog, ["$_self"])
        accepts = lambda region: predicate.holds({"$_self": list(region.blocks)})  # noqa: E731
        return Constraint(fields.text(record, "summary"), accepts, text, predicate.unchecked)


def _layers(attribute: Record | None) -> Iterator[Record]:
    """An attribute, then what it wraps: `OptionalAttr<ConfinedAttr<I32Attr, ...>>` has three."""
    seen = set()
    while attribute and attribute not in seen:
        seen.add(attribute)
        yield attribute
        attribute = fields.child(attribute, "baseAttr")


def _name_of(record: Record) -> str:
    if record.anonymous:
        wrapped = fields.child(record, "baseType") or fields.child(record, "baseAttr")
        return _name_of(wrapped) if wrapped else list(record.classes)[-1]
    return record.name


def _built(call: Expression, text: str, context: IrContext) -> Any:
    try:
        return call.evaluate(bindings_for(context))
    except PtenError:
        raise
    except (Undecided, *MISUSE):
        raise PtenError(f"cannot evaluate {text}") from None
