"""Types and attributes, as text."""

import itertools
from collections.abc import Iterable, Sequence

from pten_repl.ir.affine import AffineMapAttr, IntegerSetAttr
from pten_repl.ir.attributes import (
    ArrayAttr,
    DictionaryAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
    type_of,
)
from pten_repl.ir.context import IrContext
from pten_repl.ir.elements import (
    DenseArrayAttr,
    DenseElementsAttr,
    DenseResourceElementsAttr,
    DenseStringElementsAttr,
    SparseElementsAttr,
    item_size,
)
from pten_repl.ir.locations import CallSiteLoc, FileLineColLoc, FusedLoc, Location, NameLoc
from pten_repl.ir.memrefs import MemRefType, StridedLayoutAttr
from pten_repl.ir.types import (
    DYNAMIC,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    NoneType,
    OpaqueType,
    ShapedType,
    TensorType,
    TupleType,
    VectorType,
)
from pten_repl.ir.uniqued import Attribute, Type, Uniqued
from pten_repl.text import affine, opaque
from pten_repl.text.constant_printer import dense_text, element_texts
from pten_repl.text.formats.class_format import class_format
from pten_repl.text.literals import float_text, integer_text, name_text, quoted
from pten_repl.text.resources import Blob

_INTEGER_PREFIXES = {"signless": "i", "signed": "si", "unsigned": "ui"}
_LONG_TEXT = 10_000
_MAX_REPEATED_TEXT = 100_000
_SHALLOW = 4


class AttributePrinter:
    """With `whole_file`, text may refer to `aliases` and `blobs`, which must then be written too.

    With `elide`, constants of more elements than that are left out, so the text cannot be read.
    """

    def __init__(
        self, context: IrContext, *, whole_file: bool = False, elide: int | None = None
    ) -> None:
        self.context = context
        self.whole_file = whole_file
        self.elide = elide
        self.aliases: dict[str, str] = {}
        """The text of each alias, every one after those that it uses."""
        self.blobs: dict[str, Blob] = {}
        self._texts: dict[Uniqued, str] = {}
        self._alias_names: dict[tuple[str, Uniqued], str] = {}
        self._suffixes: dict[str, itertools.count[int]] = {}
        self._distinct: dict[int, DistinctAttr] = {}

    def text(self, thing: Uniqued) -> str:
        """Any type or attribute."""
        text = self._texts.get(thing)
        if text is None:
            text = self._texts[thing] = self._spell(thing)
        elif len(text) > _LONG_TEXT:
            # Repeating it would make shared parts grow exponentially.
            if self.whole_file:
                text = self._texts[thing] = self._alias(thing.sigil + "shared", thing, text)
            elif len(text) > _MAX_REPEATED_TEXT and thing.storage.depth > _SHALLOW:
                text = text[:60] + "…"
        return text

    def joined(self, things: Iterable[Uniqued]) -> str:
        return ", ".join(map(self.text, things))

    def function_type(self, inputs: Iterable[Type], results: Sequence[Type]) -> str:
        return f"({self.joined(inputs)}) -> {self.result_types(results)}"

    def result_types(self, types: Sequence[Type]) -> str:
        if len(types) == 1 and not isinstance(types[0], FunctionType):
            return self.text(types[0])
        return f"({self.joined(types)})"

    def dictionary(self, entries: Iterable[tuple[str, Attribute]]) -> str:
        texts = [
            name_text(name) + ("" if type(value) is UnitAttr else f" = {self.text(value)}")
            for name, value in entries
        ]
        return f"{{{', '.join(texts)}}}"

    def untyped(self, attribute: Attribute) -> str:
        """Without the colon and the type that may follow it."""
        match attribute:
            case IntegerAttr(value=value):
                is_bool = isinstance(attribute.to_python(), bool)
                return ("true" if value else "false") if is_bool else integer_text(value)
            case FloatAttr():
                return float_text(attribute.type.name, attribute.bits)
            case StringAttr():
                return quoted(attribute.value)
            case DenseElementsAttr() | DenseStringElementsAttr():
                return f"dense<{self._dense(attribute)}>"
            case DenseResourceElementsAttr():
                return f"dense_resource<{name_text(self._blob_name(attribute))}>"
            case SparseElementsAttr(values=values):
                return f"sparse<{self._sparse(attribute) if values.type.element_count else ''}>"
            case OpaqueAttr():
                return self._opaque(attribute)
        if attribute.dialect_name == "builtin":
            return self.text(attribute)
        return class_format(type(attribute)).qualified(self, attribute)

    def stripped(self, thing: Uniqued, cls: type[Uniqued]) -> str:
        """Without its class's name, if its class is `cls` and something then remains."""
        return (type(thing) is cls and class_format(cls).stripped(self, thing)) or self.text(thing)

    def _spell(self, thing: Uniqued) -> str:
        if thing.dialect_name != "builtin":
            syntax = class_format(type(thing))
            return syntax.qualified(self, thing) + syntax.type_suffix(self, thing)
        if isinstance(thing, Type):
            return self._builtin_type(thing)
        assert isinstance(thing, Attribute)
        if (type_ := type_of(thing)) or isinstance(thing, StringAttr | OpaqueAttr):
            text = self.untyped(thing)
            return (
                f"{text} : {self.text(type_)}" if type_ and text not in ("true", "false") else text
            )
        return self._builtin_attribute(thing)

    def _builtin_type(self, type_: Type) -> str:
        match type_:
            case IntegerType():
                return f"{_INTEGER_PREFIXES[type_.signedness]}{type_.width}"
            case FloatType():
                return type_.name
            case IndexType():
                return "index"
            case TensorType(encoding=encoding):
                return self._shaped("tensor", type_, self.text(encoding) if encoding else None)
            case VectorType():
                return self._shaped("vector", type_)
            case MemRefType(layout=layout, memory_space=space):
                parts = [self._brief(each) for each in (layout, space) if each]
                return self._shaped("memref", type_, *parts)
            case FunctionType():
                return self.function_type(type_.inputs, type_.results)
            case ComplexType():
                return f"complex<{self.text(type_.element_type)}>"
            case TupleType():
                return f"tuple<{self.joined(type_.types)}>"
            case OpaqueType():
                return self._opaque(type_)
        assert isinstance(type_, NoneType), type(type_)
        return "none"

    def _shaped(self, keyword: str, type_: ShapedType, *extras: str | None) -> str:
        dims = ["*"] if type_.shape is None else [dim_text(dim) for dim in type_.shape]
        for axis in type_.scalable if isinstance(type_, VectorType) else ():
            dims[axis] = f"[{dims[axis]}]"
        body = "x".join([*dims, self.text(type_.element_type)])
        return f"{keyword}<{', '.join(filter(None, [body, *extras]))}>"

    def _builtin_attribute(self, attribute: Attribute) -> str:
        match attribute:
            case DictionaryAttr():
                return self.dictionary(attribute.entries)
            case ArrayAttr(elements=elements):
                listed = self._elided(len(elements)) or ", ".join(map(self._brief, elements))
                return f"[{listed}]"
            case TypeAttr():
                return self.text(attribute.value)
            case SymbolRefAttr():
                return "::".join(f"@{name_text(n)}" for n in (attribute.name, *attribute.nested))
            case DenseArrayAttr(element_type=element):
                listed = self.array_elements(attribute)
                return f"array<{self.text(element)}{listed and ': ' + listed}>"
            case Location():
                return f"loc({self._location(attribute)})"
            case AffineMapAttr():
                return affine.map_text(attribute)
            case IntegerSetAttr():
                return affine.set_text(attribute)
            case StridedLayoutAttr():
                offset, *strides = (
                    "?" if n is None else str(n) for n in (attribute.offset, *attribute.strides)
                )
                ending = "" if offset == "0" else f", offset: {offset}"
                return f"strided<[{', '.join(strides)}]{ending}>"
            case DistinctAttr(referenced=referenced):
                inner = "" if isinstance(referenced, UnitAttr) else self.text(referenced)
                return f"distinct[{self._distinct_number(attribute)}]<{inner}>"
        assert isinstance(attribute, UnitAttr), type(attribute)
        return "unit"

    def _brief(self, attribute: Attribute) -> str:
        """Without its type, where that is the one that a bare number has."""
        text = self.text(attribute)
        if isinstance(attribute, IntegerAttr):
            return text.removesuffix(" : i64")
        is_decimal = isinstance(attribute, FloatAttr) and "." in text
        return text.removesuffix(" : f64") if is_decimal else text

    def _elided(self, count: int) -> str | None:
        return f"…{count:,} elements…" if self.elide is not None and count > self.elide else None

    def array_elements(self, array: DenseArrayAttr) -> str:
        count = len(array.data) // item_size(array.element_type)
        return self._elided(count) or ", ".join(element_texts(array.data, array.element_type))

    def _dense(
        self, dense: DenseElementsAttr | DenseStringElementsAttr, may_hex: bool = True
    ) -> str:
        is_splat = (
            dense.is_splat if isinstance(dense, DenseElementsAttr) else len(dense.values) == 1
        )
        elided = None if is_splat else self._elided(dense.type.element_count or 0)
        return elided or dense_text(dense, may_hex=may_hex and self.elide is None)

    def _sparse(self, sparse: SparseElementsAttr) -> str:
        indices, count = sparse.indices, sparse.values.type.element_count or 0
        listed = self._dense(indices, may_hex=False)
        if indices.is_splat and count > 1:  # A splat would read as one index.
            listed = str(indices.to_python().tolist())
        return f"{listed or [[]] * count}, {self._dense(sparse.values)}"

    def _blob_name(self, resource: DenseResourceElementsAttr) -> str:
        name = resource.name
        if resource.data is not None:
            blob = Blob(resource.data, resource.alignment)
            while self.blobs.setdefault(name, blob) != blob:
                name += "_"
        return name

    def _distinct_number(self, attribute: DistinctAttr) -> int:
        """Its own number where that is free, since opaque text may refer to it by that."""
        number = attribute.number
        while self._distinct.setdefault(number, attribute) is not attribute:
            number = max(number + 1, len(self._distinct))
        return number

    def _opaque(self, thing: OpaqueType | OpaqueAttr) -> str:
        body = thing.body
        if thing.aliases:
            names = {
                name: self._alias(name, value, self.text(value))
                if self.whole_file
                else self.text(value)
                for name, value in thing.aliases
            }
            body = opaque.with_aliases(body, lambda name: names.get(name, name))
        return f"{thing.sigil}{thing.dialect}{body}"

    def _alias(self, stem: str, thing: Uniqued, text: str) -> str:
        if (name := self._alias_names.get((stem, thing))) is None:
            name = stem
            while name in self.aliases:
                name = f"{stem}{next(self._suffixes.setdefault(stem, itertools.count(1)))}"
            self._alias_names[stem, thing], self.aliases[name] = name, text
        return name

    def location(self, location: Location) -> str:
        """What stands inside `loc(...)`: in a whole file, an alias."""
        if (name := self._alias_names.get(("#loc", location))) is not None:
            return name
        text = self.text(location)
        if self.whole_file:
            return self._alias("#loc", location, text)
        return text[len("loc(") : -1]

    def _location(self, location: Location) -> str:
        match location:
            case FileLineColLoc(line=line, column=column, end=end):
                text = f"{quoted(location.file)}:{line}" + ("" if column is None else f":{column}")
                return f"{text} to {'' if end[0] == line else end[0]}:{end[1]}" if end else text
            case NameLoc(child=child):
                return quoted(location.name) + (f"({self.location(child)})" if child else "")
            case CallSiteLoc(callee=callee, caller=caller):
                return f"callsite({self.location(callee)} at {self.location(caller)})"
            case FusedLoc(metadata=metadata):
                parts = ", ".join(map(self.location, location.locations))
                return f"fused{f'<{self.text(metadata)}>' if metadata else ''}[{parts}]"
        return "unknown"


def dim_text(dim: int) -> str:
    return "?" if dim == DYNAMIC else str(dim)
