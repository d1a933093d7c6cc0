"""What a file's records define, found by the C++ names that predicates and traits use."""

import collections
import functools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from pten_repl.ir.attributes import IntegerAttr
from pten_repl.ir.classes import make_class
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.parameters import Parameter
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.ods import fields
from pten_repl.ods.cpp.classes import BUILTIN_TESTS, HANDWRITTEN, OPAQUE, Test, spelling
from pten_repl.ods.cpp.functions import Undecided
from pten_repl.ods.cpp.syntax import plain_name
from pten_repl.ods.enums import cases_of, read_enumeration
from pten_repl.ods.predicates import predicate_text
from pten_repl.ods.tablegen.records import Records
from pten_repl.ods.tablegen.values import Record
from pten_repl.text.formats.class_format import VERBATIM

T = TypeVar("T")

_LONE_ISA = r"[\s(]*(?:\$_self\.|[\w:]*::)?isa<([\w:]+Type)>[\s()$a-z_]*"

BODY = Parameter("body", str, "")
"""The one parameter of a class whose syntax is C++: its text."""


def _qualified(namespace: str, name: str) -> str:
    return f"{namespace}::{name}".lstrip(":")


def cpp_name(record: Record) -> str:
    """The C++ class of a `TypeDef` or an `AttrDef`."""
    dialect = fields.child(record, "dialect") or record
    return _qualified(fields.text(dialect, "cppNamespace"), fields.text(record, "cppClassName"))


def mnemonic_of(record: Record) -> str:
    full_name = fields.text(record, "typeName") or fields.text(record, "attrName")
    fallback = full_name.partition(".")[2] or fields.text(record, "cppClassName")
    return fields.text(record, "mnemonic") or fallback


def flat_traits(record: Record) -> list[Record]:
    """The record's traits, with lists opened, and with the interfaces that they build on."""
    found = dict.fromkeys(pending := fields.children(record, "traits"))
    for trait in pending:
        for inner in fields.children(trait, "traits") + fields.children(trait, "baseInterfaces"):
            if inner not in found:
                found[inner] = None
                pending.append(inner)
    return list(found)


def trait_name(trait: Record) -> str:
    name = fields.text(trait, "cppInterfaceName") or fields.text(trait, "trait")
    return name.partition("<")[0].rpartition("::")[2]


def interfaces_of(record: Record) -> frozenset[str]:
    return frozenset(filter(None, map(trait_name, flat_traits(record))))


def _by_suffix(named: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    """C++ may leave out leading namespaces, so `a::b::C` is also `b::C` and `C`."""
    index: dict[str, list[T]] = {}
    for name, thing in named:
        parts = plain_name(name).split("::")
        for start in range(len(parts)):
            index.setdefault("::".join(parts[start:]), []).append(thing)
    return index


def _last(index: Mapping[str, list[T]], name: str) -> T | None:
    """Includes come first, so the last definition of a name is the nearest."""
    return index.get(plain_name(name), [None])[-1]


class Catalog:
    """`declared` names the dialects that these records will replace; the rest are the context's."""

    def __init__(
        self,
        records: Records,
        context: IrContext,
        declared: set[str],
        read_class: "Callable[[Record, Catalog], type[Uniqued]]",
    ) -> None:
        self.context = context
        self._records = records
        self._declared = declared
        self._read_class = read_class
        self._classes: dict[Record, type[Uniqued] | None] = {}
        own = (
            r for r in records.derived_from("AttrOrTypeDef") if self.dialect_name(r) != "builtin"
        )
        definitions = list(own)
        self._definitions = _by_suffix((cpp_name(record), record) for record in definitions)
        self._keywords = collections.Counter(map(_start_of, definitions))
        self._enums = self._index("EnumAttrInfo", "className") | self._index(
            "EnumInfo", "className"
        )
        self._enum_attributes = self._index("EnumAttrInfo", "specializedAttrClassName")
        self._interfaces = self._index("Interface", "cppInterfaceName")

    def _index(self, class_name: str, field: str) -> dict[str, list[Record]]:
        return _by_suffix(
            (_qualified(fields.text(record, "cppNamespace"), fields.text(record, field)), record)
            for record in self._records.derived_from(class_name)
        )

    @staticmethod
    def dialect_name(record: Record) -> str:
        """The name of a `Dialect` record, or of the dialect of an op, a type or an attribute."""
        dialect = fields.child(record, "opDialect") or fields.child(record, "dialect") or record
        return fields.text(dialect, "name")

    def shares_keyword(self, record: Record) -> bool:
        """Whether it is one of several classes that a dialect's own C++ parser tells apart."""
        dialect = fields.child(record, "dialect") or record
        is_ours = dialect.fields.get("useDefaultTypePrinterParser") != 0
        return self._keywords[_start_of(record)] > 1 and not is_ours

    def class_of(self, record: Record) -> type[Uniqued] | None:
        """None while the class is being made, as when one of its parameters is of that class."""
        if record not in self._classes:
            self._classes[record] = None
            name = self.dialect_name(record)
            if name in self._declared:
                try:
                    self._classes[record] = self._read_class(record, self)
                except PtenError as error:
                    raise error.located(record.span) from None
            elif known := self.context.find_dialect(name):
                table = known.types if record.is_a("TypeDef") else known.attributes
                self._classes[record] = table.get(mnemonic_of(record))
        return self._classes[record]

    @functools.cached_property
    def handwritten(self) -> list[type[Uniqued]]:
        """Classes of the dialects being declared that exist only in C++. They hold their text.

        Where we do not know a type's keyword, it is taken from its class: `StructType` is `struct`.
        """
        starts = {name: start for name, start in HANDWRITTEN.items() if start.endswith("<")}
        for record in self._records.derived_from("DialectType"):
            if record.is_a("TypeDef"):
                continue
            text = predicate_text(fields.child(record, "predicate"))
            if found := re.fullmatch(_LONE_ISA, text):
                dialect = self.dialect_name(record)
                keyword = _snake_case(found[1].rpartition("::")[2].removesuffix("Type"))
                if not any(start.startswith(f"!{dialect}.") for start in HANDWRITTEN.values()):
                    starts[found[1]] = f"!{dialect}.{keyword}<"
        return [
            _text_class(name, start)
            for start, name in {start: name for name, start in starts.items()}.items()
            if start[1:].partition(".")[0] in self._declared
            and start not in self._keywords
            and plain_name(name) not in {*BUILTIN_TESTS, *self._definitions}
        ]

    @functools.cached_property
    def _known_classes(self) -> dict[str, list[type[Uniqued]]]:
        """Those of the dialects in the context, which no record need describe."""
        others = (d for d in self.context.dialects.values() if d.name not in self._declared)
        classes = (abstract.cls for dialect in others for abstract in dialect.abstracts)
        named = (cls for cls in [*classes, *self.handwritten] if cls.cpp_name)
        return _by_suffix((cls.cpp_name, cls) for cls in named)

    def find_class(self, name: str) -> type[Uniqued] | None:
        if plain_name(name) in BUILTIN_TESTS:
            return None
        if record := _last(self._definitions, name):
            return self.class_of(record)
        return _last(self._known_classes, name)

    def record_named(self, name: str) -> Record | None:
        return self._records.find_def(name)

    def enum_named(self, name: str) -> Record | None:
        return _last(self._enums, name)

    def enum_case(self, name: str) -> int | None:
        owner, _, symbol = name.rpartition("::")
        enum = self.enum_named(owner)
        return dict(cases_of(enum, "symbol")).get(symbol) if enum else None

    def is_attribute_interface(self, name: str) -> bool:
        interface = _last(self._interfaces, name)
        return interface is not None and interface.is_a("AttrInterface")

    def verifies_in_cpp(self, interface: str) -> bool:
        # `DeclareOpInterfaceMethods` makes a namesake that lacks the verifier, so ask them all.
        namesakes = self._interfaces.get(interface, [])
        return interface == "SymbolUserOpInterface" or any(
            fields.text(r, "verify") for r in namesakes
        )

    def class_test(self, name: str) -> Test | None:
        plain = plain_name(name)
        if builtin := BUILTIN_TESTS.get(plain):
            return lambda thing: builtin(thing) or plain in getattr(thing, "interfaces", ())
        # By name, so that a class still passes once its dialect is declared again.
        start = None
        if record := _last(self._definitions, plain):
            start = _start_of(record)
        elif cls := _last(self._known_classes, plain):
            start = f"{cls.full_name()}<"
        if start:
            return lambda thing: spelling(thing).startswith(start)
        if enum := _last(self._enum_attributes, plain):
            return _enum_test(enum)
        if interface := _last(self._interfaces, plain):
            return functools.partial(_implements, trait_name(interface))
        return None

    @functools.cached_property
    def _ops(self) -> dict[str, list[Record]]:
        return _by_suffix(
            (_qualified(fields.text(op, "cppNamespace"), op.name.partition("_")[2] or op.name), op)
            for op in self._records.derived_from("Op")
        )

    def op_name(self, cpp_class: str, near: Record) -> str | None:
        """The name in IR of the op with that C++ class, as seen from the op `near`."""
        plain, own = plain_name(cpp_class), self.dialect_name(near)
        if candidates := self._ops.get(plain):
            op = max(candidates, key=lambda each: self.dialect_name(each) == own)
            return f"{self.dialect_name(op)}.{fields.text(op, 'opName')}"
        namespace, _, name = plain.removesuffix("Op").rpartition("::")
        dialect = self.context.find_dialect(namespace or "builtin")
        mnemonic = _snake_case(name)
        return dialect.ops[mnemonic].name if dialect and mnemonic in dialect.ops else None


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def _start_of(record: Record) -> str:
    sigil = "!" if record.is_a("TypeDef") else "#"
    return f"{sigil}{Catalog.dialect_name(record)}.{mnemonic_of(record)}<"


def _text_class(cpp_class: str, start: str) -> type[Uniqued]:
    dialect, _, mnemonic = start[1:-1].partition(".")
    base: type[Uniqued] = Type if start[0] == "!" else Attribute
    return make_class(
        base,
        cpp_class.rpartition("::")[2],
        parameters=(BODY,),
        dialect_name=dialect,
        mnemonic=mnemonic,
        assembly_format=VERBATIM,
        cpp_name=plain_name(cpp_class),
        unchecked=("its parameters, which are kept as text since its class is C++",),
    )


def _enum_test(record: Record) -> Test:
    enum, value_type = read_enumeration(record), fields.child(record, "valueType")
    width = value_type.fields.get("bitwidth") if value_type else 32

    def test(thing: Any) -> bool:
        if not isinstance(thing, IntegerAttr) or str(thing.type) != f"i{width}":
            return False
        value = thing.value % (1 << thing.type.width) if enum.separator else thing.value
        return enum.spelling_of(value) is not None

    return test


def _implements(interface: str, thing: Any) -> bool:
    if isinstance(thing, OPAQUE):
        raise Undecided
    return interface in thing.interfaces
