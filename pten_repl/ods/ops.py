"""The definition of an op, from its record."""

import dataclasses
import re

from pten_repl.ir.definitions import (
    Arity,
    AttributeDef,
    OpDef,
    RegionDef,
    SuccessorDef,
    Trait,
    ValueDef,
)
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ods import fields
from pten_repl.ods.constraints import Constraints
from pten_repl.ods.cpp.syntax import plain_name
from pten_repl.ods.tablegen.values import Record
from pten_repl.ods.traits import TraitReader

_CPP_CHECKS = {
    "hasVerifier": "its verifier, which is C++",
    "hasRegionVerifier": "the verifier of its regions, which is C++",
}
_PROPERTY_TWINS = {
    "bool": "BoolAttr",
    "int32_t": "I32Attr",
    "int64_t": "I64Attr",
    "string": "StrAttr",
    "SmallVector<int32_t>": "DenseI32ArrayAttr",
    "SmallVector<int64_t>": "DenseI64ArrayAttr",
}


def read_op(record: Record, constraints: Constraints) -> OpDef:
    return _OpReader(record, constraints).read()


class _OpReader:
    def __init__(self, record: Record, constraints: Constraints) -> None:
        self._record = record
        self._constraints = constraints
        self._name = f"{constraints.catalog.dialect_name(record)}.{fields.text(record, 'opName')}"
        self._names: set[str] = set()
        self._unreadable: set[str] = set()
        self._traits: list[Trait] = []
        self._unchecked = [what for key, what in _CPP_CHECKS.items() if fields.flag(record, key)]
        if fields.text(record, "verifier"):
            self._unchecked.append(_CPP_CHECKS["hasVerifier"])

    def read(self) -> OpDef:
        record = self._record
        if not re.fullmatch(r'[^\s"]+', fields.text(record, "opName")):
            raise PtenError(f"{self._name!r} cannot be the name of an op", hint="give it one word")
        operands, attributes = [], []
        for name, part in self._parts("arguments", "ins", "TypeConstraint", "Attr", "Property"):
            if part.is_a("TypeConstraint"):
                operands.append(self._value(name, part))
            else:
                attributes.append(self._attribute(name, part))
        schema = OpDef(
            self._name,
            tuple(operands),
            tuple(self._value(*part) for part in self._parts("results", "outs", "TypeConstraint")),
            tuple(attributes),
            tuple(
                RegionDef(name, self._constraints.of_region(part), part.is_a("VariadicRegion"))
                for name, part in self._parts("regions", "region", "Region")
            ),
            tuple(
                SuccessorDef(name, part.is_a("VariadicSuccessor"))
                for name, part in self._parts("successors", "successor", "Successor")
            ),
            assembly_format=self._format(),
            summary=" ".join(fields.text(record, "summary").split()),
            description=fields.prose(record, "description"),
            cpp=fields.cpp_pieces(record),
        )
        traits = TraitReader(record, schema, self._constraints)
        definition = dataclasses.replace(
            schema,
            traits=(*traits.read(), *self._traits),
            unchecked=tuple(dict.fromkeys([*self._unchecked, *traits.unchecked])),
        )
        self._check_groups(definition)
        return definition

    def _parts(self, field: str, operator: str, *classes: str) -> list[tuple[str, Record]]:
        parts = []
        for index, (value, name, span) in enumerate(fields.entries(self._record, field, operator)):
            if isinstance(value, Record) and value.is_a("OpVariable"):
                value = fields.child(value, "constraint")
            if not isinstance(value, Record) or not any(map(value.is_a, classes)):
                wanted = " or ".join(classes[:2])
                message = f"{f'${name}' if name else 'each'} of the {field} needs a {wanted}"
                raise PtenError(message, at=span, hint=f"write ({operator} {_EXAMPLES[field]})")
            if not name and value.is_a("Attr") and not value.is_a("TypeConstraint"):
                raise PtenError("an attribute needs a name", at=span, hint="write I64Attr:$count")
            if name in self._names:
                raise PtenError(f"'{self._name}' has two parts named ${name}", at=span)
            name = name or f"{field[:-1]}{index}"
            self._names.add(name)
            parts.append((name, value))
        return parts

    def _value(self, name: str, record: Record) -> ValueDef:
        arity = Arity.ONE
        if record.is_a("Variadic") or record.is_a("Optional"):
            arity = Arity.VARIADIC if record.is_a("Variadic") else Arity.OPTIONAL
        if self._constraints.needs_cpp_to_build(record):
            summary = f"only C++ can build the type of ${name}"
            self._traits.append(Trait("BuildableType", (name,), summary, unchecked=True))
        segments = fields.text(record, "segmentAttrName") or None
        return ValueDef(name, self._constraints.of_type(record), arity, segments)

    def _attribute(self, name: str, record: Record) -> AttributeDef:
        if record.is_a("Property"):
            return self._property(name, record)
        defined = self._constraints.attribute(name, record)
        if defined.default_text and not defined.default:
            self._unchecked.append(f"the default of ${name}, which is C++: {defined.default_text}")
        return defined

    def _property(self, name: str, record: Record) -> AttributeDef:
        storage = fields.text(record, "storageType")
        is_flag = fields.text(record, "summary") == "unit property"
        twin = "UnitAttr" if is_flag else _PROPERTY_TWINS.get(plain_name(storage), "")
        if (attribute := self._constraints.catalog.record_named(twin)) is None:
            self._unchecked.append(f"the property ${name}, a C++ {storage}")
            self._unreadable.add(name)
            return AttributeDef(name, optional=True)
        if (test := fields.child(record, "predicate")) and test.name != "TruePred":
            self._unchecked.append(f"the limits on the property ${name}")
        defined = self._constraints.attribute(name, attribute, fields.text(record, "defaultValue"))
        return dataclasses.replace(defined, optional=True)

    def _format(self) -> str | None:
        """None also where it spells a property that only C++ can read."""
        text = self._record.fields.get("assemblyFormat")
        if not isinstance(text, str) or self._unreadable & set(re.findall(r"\$(\w+)", text)):
            return None
        return text

    def _check_groups(self, definition: OpDef) -> None:
        for kind, values in (("Operand", definition.operands), ("Result", definition.results)):
            sized, same = f"AttrSized{kind}Segments", f"SameVariadic{kind}Size"
            open_ended = [f"${value.name}" for value in values if value.arity is not Arity.ONE]
            if (
                open_ended[1:]
                and not definition.has_trait(sized)
                and not definition.has_trait(same)
            ):
                message = f"nothing tells apart {' and '.join(open_ended)} of '{self._name}'"
                raise PtenError(message, hint=f"add the trait {sized}, or {same}")
        for parts in (definition.regions, definition.successors):
            if any(part.variadic for part in parts[:-1]):
                raise PtenError(
                    f"only the last region or successor of '{self._name}' may be variadic"
                )


_EXAMPLES = {
    "arguments": "AnyTensor:$x, I64Attr:$count",
    "results": "AnyTensor:$y",
    "regions": "AnyRegion:$body",
    "successors": "AnySuccessor:$next",
}
