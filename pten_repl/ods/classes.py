"""Classes of types and attributes, from `TypeDef` and `AttrDef` records."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pten_repl.ir.classes import make_class
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.enums import Enumeration
from pten_repl.ir.parameters import Parameter, Required
from pten_repl.ir.types import NoneType
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.ods import fields
from pten_repl.ods.catalog import BODY, Catalog, cpp_name, flat_traits, interfaces_of, mnemonic_of
from pten_repl.ods.cpp.classes import BUILTIN_TESTS, builtin_class
from pten_repl.ods.cpp.evaluator import MISUSE, Expression, compile_expression
from pten_repl.ods.cpp.syntax import plain_name
from pten_repl.ods.enums import read_enumeration
from pten_repl.ods.predicates import predicate_text
from pten_repl.ods.tablegen.values import Record
from pten_repl.text.formats.class_format import SELF_TYPE, VERBATIM

_SCALARS = {
    r"bool": bool,
    r"u?int(\d+_t)?|unsigned(int|long)?|(long)+|short|size_t|APInt": int,
    r"float|double|APFloat": float,
    r"StringRef|string": str,
}
_SIZED = re.compile(r"\b(?:u?int(?P<width>\d+)_t|unsigned(?: int)?|(?<!long )int)(?=>|$)")
# A parameter is read as an attribute of the instance, so it cannot take a name that is in use.
_RESERVED = {*dir(Attribute), "storage"} - {"summary", "description"}


@dataclass(frozen=True)
class _Default:
    """A default that needs a context. Its text is its identity, so a rerun finds the same class."""

    text: str
    make: Callable[[IrContext], Any] = field(compare=False)

    def __call__(self, context: IrContext) -> Any:
        return self.make(context)

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class _Limit:
    """A parameter that is given as a constraint, such as `AnyFloat:$element`."""

    name: str
    summary: str
    text: str
    predicate: Expression = field(compare=False)


def read_class(record: Record, catalog: Catalog) -> type[Uniqued]:
    entries = fields.entries(record, "parameters", "ins")
    _check_names(entries)
    format_ = fields.text(record, "assemblyFormat") or None
    for index, entry in enumerate(entries):
        if entry.name in _RESERVED:
            entries[index] = entry._replace(name=entry.name + "_")
            format_ = format_ and re.sub(rf"\${entry.name}\b", f"${entry.name}_", format_)
    parameters = tuple(_parameter(entry, catalog) for entry in entries)
    unchecked = ["its verifier, which is C++"] * fields.flag(record, "genVerifyDecl")
    tests = [trait for trait in flat_traits(record) if trait.is_a("PredTrait")]
    unchecked += [f"that {fields.text(test, 'summary')}" for test in tests]
    foreign = [each.cpp_type for each in parameters if each.kind is object]
    is_custom = fields.flag(record, "hasCustomAssemblyFormat") and not format_
    if foreign or is_custom or catalog.shares_keyword(record):
        reason = f"only C++ can read a {foreign[0]}" if foreign else "its syntax is C++"
        unchecked.append(f"its parameters, which are kept as text since {reason}")
        typed = [each for each in parameters if each.cpp_type == SELF_TYPE]
        parameters, format_ = (BODY, *typed), VERBATIM
    limits = () if format_ == VERBATIM else tuple(_limits(entries, catalog))
    unchecked += [piece for limit in limits for piece in limit.predicate.unchecked]
    base: type[Uniqued] = Type if record.is_a("TypeDef") else Attribute
    return make_class(
        base,
        fields.text(record, "cppClassName"),
        parameters=parameters,
        dialect_name=catalog.dialect_name(record),
        mnemonic=mnemonic_of(record),
        assembly_format=format_,
        summary=fields.prose(record, "summary"),
        description=fields.prose(record, "description"),
        cpp_name=cpp_name(record),
        interfaces=interfaces_of(record),
        unchecked=tuple(unchecked),
        verify=_verify,
        _limits=limits,
    )


def _limits(entries: list[fields.Entry], catalog: Catalog) -> Iterator[_Limit]:
    for value, name, _ in entries:
        if isinstance(value, Record) and value.is_a("TypeConstraint"):
            text = predicate_text(fields.child(value, "predicate"))
            predicate = compile_expression(text, catalog, ["$_self"])
            yield _Limit(name, fields.text(value, "summary") or value.name, text, predicate)


def _verify(self: Any) -> None:
    _check_widths(self)
    for limit in self._limits:
        if not limit.predicate.holds({"$_self": (given := getattr(self, limit.name))}):
            wanted = f"${limit.name} of {self.full_name()} must be {limit.summary}"
            raise PtenError(f"{wanted}, but got '{given}'")


def _check_widths(self: Uniqued) -> None:
    """An integer must fit its C++ type."""
    for parameter, value in zip(self.parameters, self.params, strict=True):
        if (found := _SIZED.search(parameter.cpp_type)) is None:
            continue
        count = 1 << int(found["width"] or 32)
        low = 0 if found[0].startswith("u") else -count // 2
        for number in value if isinstance(value, tuple) else [value]:
            if isinstance(number, int) and not low <= number < low + count:
                raise PtenError(f"${parameter.name} of {self.full_name()} does not fit {found[0]}")


def _check_names(entries: list[fields.Entry]) -> None:
    seen = set()
    for _, name, span in entries:
        if not name or name in seen:
            message = f"two parameters are named ${name}" if name else "a parameter has no name"
            raise PtenError(message, at=span, hint='write each as "unsigned":$width')
        seen.add(name)


def _parameter(entry: fields.Entry, catalog: Catalog) -> Parameter:
    value, name, span = entry
    if isinstance(value, str):
        return Parameter(name, _kind(value, catalog), cpp_type=str(value))
    if not isinstance(value, Record) or not fields.text(value, "cppType"):
        hint = 'a parameter is a C++ type, as in "unsigned":$width or "Type":$element'
        raise PtenError(f"${name} is not a parameter", at=span, hint=hint)
    cpp_type, summary = fields.text(value, "cppType"), fields.prose(value, "summary")
    if value.is_a("AttributeSelfTypeParameter"):
        return Parameter("type", Type, _Default("none", NoneType.get), SELF_TYPE, summary)
    is_enum = any(map(value.is_a, ("EnumParameter", "EnumAttrInfo", "EnumInfo")))
    has_parser = fields.text(value, "parser") and not is_enum
    kind = object if has_parser else _kind(cpp_type, catalog)
    if value.is_a("AttrOrTypeParameter") and (default := fields.text(value, "defaultValue")):
        return Parameter(name, *_with_default(kind, default, catalog), cpp_type, summary)
    return Parameter(name, kind, Required, cpp_type, summary)


def _kind(cpp_type: str, catalog: Catalog) -> Any:
    """How a value of that C++ type is held, or `object` if only C++ can tell."""
    name = plain_name(re.sub(r"\bconst\b|&", "", cpp_type))
    if found := re.fullmatch(r"(ArrayRef|SmallVector|vector|optional)<(.*?)(?:,\d+)?>", name):
        inner = _kind(found[2], catalog)
        if inner is object or (found[1] == "optional" and isinstance(inner, Enumeration)):
            return inner
        return inner | None if found[1] == "optional" else tuple[inner, ...]  # type: ignore[valid-type]
    for pattern, scalar in _SCALARS.items():
        if re.fullmatch(pattern, name):
            return scalar
    if enum := catalog.enum_named(name):
        return read_enumeration(enum)
    if cls := builtin_class(name) or catalog.find_class(name):
        return cls
    if name in BUILTIN_TESTS or catalog.class_test(name) or name.endswith(("Attr", "Type")):
        return Attribute if "Attr" in name or catalog.is_attribute_interface(name) else Type
    return object


def _with_default(kind: Any, text: str, catalog: Catalog) -> tuple[Any, Any]:
    """The kind, widened to hold its default if need be, and that default."""
    if text in ("nullptr", "{}", "std::nullopt") or re.fullmatch(r"[\w:<>, ]+\(\)", text):
        if kind in (bool, int, float, str):
            return kind, kind()
        if getattr(kind, "__origin__", None) is tuple:
            return kind, ()
        if isinstance(kind, Enumeration):
            return (kind, 0) if kind.spelling_of(0) is not None else (object, None)
        return kind if kind is object else kind | None, None
    expression = compile_expression(text, catalog, ["$_ctxt", "$_builder"])
    make = functools.partial(_in_context, expression.evaluate)
    if expression.unchecked:
        return object, None
    if isinstance(kind, type) and issubclass(kind, Uniqued):
        return kind, _Default(text, make)
    try:
        value = make(catalog.context)
        return kind, kind(value) if kind in (bool, int, float) else value
    except MISUSE:
        raise PtenError(f"the default {text} does not fit its parameter") from None


def _in_context(evaluate: Callable[[dict[str, Any]], Any], context: IrContext) -> Any:
    return evaluate({"$_ctxt": context, "$_builder": context})
