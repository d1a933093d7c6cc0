"""MLIR's functions and methods, by their C++ names. A builder or a context is an `IrContext`."""

import itertools
import math
import re
from collections.abc import Callable
from typing import Any

from pten_repl.ir.attributes import ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr
from pten_repl.ir.context import IrContext
from pten_repl.ir.elements import DenseArrayAttr, ElementsAttr
from pten_repl.ir.memrefs import MemRefType, StridedLayoutAttr
from pten_repl.ir.types import (
    DYNAMIC,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    NoneType,
    OpaqueType,
    ShapedType,
    TensorType,
    TupleType,
    VectorType,
    element_type_of,
)
from pten_repl.ir.uniqued import Type
from pten_repl.ods.cpp.classes import FLOAT_CLASSES, FLOAT_NAMES, spelling


class Undecided(Exception):
    """The answer lies in C++ that we cannot evaluate, or in a type that we hold only as text."""


def items(thing: Any) -> tuple[Any, ...]:
    """The elements of whatever C++ can loop over."""
    if isinstance(thing, ArrayAttr):
        return thing.elements
    if isinstance(thing, DenseArrayAttr):
        return thing.to_python()
    if isinstance(thing, ElementsAttr):
        return tuple(thing.to_python().ravel().tolist())
    if isinstance(thing, TupleType):
        return thing.types
    return tuple(thing.value if isinstance(thing, StringAttr) else thing)


def _type(thing: Any) -> Any:
    if isinstance(thing, list | tuple):
        return tuple(value.type for value in thing)
    return thing.type or NoneType.get(thing.context)


def _element_type(thing: Any) -> Type:
    return element_type_of(thing if isinstance(thing, Type) else _type(thing))


def _shaped(thing: Any) -> Any:
    return thing.type if isinstance(thing, ElementsAttr) else thing  # type: ignore[attr-defined]


def _is_integer(*signs: str) -> Callable[..., bool]:
    return lambda t, width=None: (
        isinstance(t, IntegerType) and t.signedness in signs and width in (None, t.width)
    )


def _is_float(name: str) -> Callable[[Any], bool]:
    return lambda t: isinstance(t, FloatType) and t.name == name


def _get_float(name: str) -> Callable[[IrContext], Type]:
    return lambda context: FloatType.get(context, name)


def _integer_type(context: IrContext, width: int, signed: bool | str | None = None) -> Type:
    sign = {None: "signless", True: "signed", False: "unsigned"}.get(signed, signed)  # type: ignore[arg-type]
    return IntegerType.get(context, width, sign)


def _vector_type(shape: Any, element: Type, scalable: Any = ()) -> Type:
    axes = [axis for axis, flag in enumerate(scalable) if flag]
    return VectorType.get(element.context, shape, element, axes)


def _clone_with(shaped: ShapedType, shape: Any, element: Type) -> Type:
    return shaped.get(shaped.context, shape or shaped.shape, element, *shaped.params[2:])


def _like(type_: Type, element: Type) -> Type:
    return type_.with_element_type(element) if isinstance(type_, ShapedType) else element


def _drop_dim(vector: VectorType, axis: int) -> Type:
    kept = [
        (size, at in vector.scalable) for at, size in enumerate(vector.shape or ()) if at != axis
    ]
    return _vector_type([size for size, _ in kept], vector.element_type, [flag for _, flag in kept])


def _widened(vector: Any, factor: int) -> Type:
    element, width = vector.element_type, vector.element_type.width * factor
    if isinstance(element, FloatType):
        return _like(vector, FloatType.get(vector.context, f"f{width}"))
    return _like(vector, IntegerType.get(vector.context, width, element.signedness))


def _bools_like(type_: Type) -> Type:
    if spelling(type_).startswith("!llvm.vec<"):
        raise Undecided
    return _like(type_, IntegerType.get(type_.context, 1))


def _flattened(tuple_: TupleType) -> list[Type]:
    nested = (_flattened(t) if isinstance(t, TupleType) else [t] for t in tuple_.types)
    return list(itertools.chain.from_iterable(nested))


def _is_strided(memref: MemRefType) -> bool:
    if memref.layout is None or isinstance(memref.layout, StridedLayoutAttr):
        return True
    if re.search("mod|div", str(memref.layout)):
        return False
    return len(getattr(memref.layout, "results", ())) == 1


def _size(thing: Any) -> int:
    return len(thing.entries if isinstance(thing, DictionaryAttr) else items(thing))


def _value(attribute: Any) -> Any:
    if isinstance(attribute, IntegerAttr) and attribute.type.width > 1:
        return _ApInt(attribute)
    if isinstance(attribute, ArrayAttr):
        return attribute.elements
    return attribute.value if hasattr(attribute, "value") else attribute.to_python()


class _ApInt(int):
    """An integer that remembers its width."""

    width: int

    def __new__(cls, attribute: IntegerAttr) -> "_ApInt":
        self = super().__new__(cls, attribute.value)
        self.width = attribute.type.width
        return self


def _unsigned(number: int) -> int:
    return int(number % (1 << getattr(number, "width", 64)))


def _signed(number: int) -> int:
    half: int = 1 << getattr(number, "width", 64) - 1
    return (number + half) % (2 * half) - half


def _sequence(*parts: Any) -> tuple[Any, ...]:
    """`ArrayRef<T>({...})`, or `SmallVector<T>(count, element)`."""
    if len(parts) == 2:
        return (parts[1],) * min(parts[0], 1 << 20)
    return items(parts[0]) if parts else ()


_integer = _is_integer("signless", "signed", "unsigned")
_signless = _is_integer("signless")

METHODS: dict[str, Callable[..., Any]] = {
    # Builders
    "getContext": lambda thing: thing if isinstance(thing, IrContext) else thing.context,
    "getIndexType": IndexType.get,
    "getNoneType": NoneType.get,
    "getIntegerType": _integer_type,
    **{f"getI{n}Type": lambda context, n=n: _integer_type(context, n) for n in (1, 8, 16, 32, 64)},
    **{f"get{name}Type": _get_float(text) for name, text in FLOAT_NAMES.items()},
    "getStringAttr": StringAttr.get,
    "getBoolAttr": lambda context, value: IntegerAttr.get(
        context, value, _integer_type(context, 1)
    ),
    "getIntegerAttr": lambda context, type_, value: IntegerAttr.get(context, value, type_),
    # Types
    "isInteger": _integer,
    "isSignlessInteger": _signless,
    "isSignedInteger": _is_integer("signed"),
    "isUnsignedInteger": _is_integer("unsigned"),
    "isIndex": lambda t: isinstance(t, IndexType),
    "isIntOrIndex": lambda t: isinstance(t, IntegerType | IndexType),
    "isIntOrFloat": lambda t: isinstance(t, IntegerType | FloatType),
    "isIntOrIndexOrFloat": lambda t: isinstance(t, IntegerType | IndexType | FloatType),
    "isSignlessIntOrIndex": lambda t: _signless(t) or isinstance(t, IndexType),
    "isSignlessIntOrFloat": lambda t: _signless(t) or isinstance(t, FloatType),
    "isSignlessIntOrIndexOrFloat": lambda t: _signless(t) or isinstance(t, IndexType | FloatType),
    **{f"is{name}": _is_float(text) for name, text in FLOAT_NAMES.items()},
    "isSignless": lambda t: t.signedness == "signless",
    "isSigned": lambda t: t.signedness == "signed",
    "isUnsigned": lambda t: t.signedness == "unsigned",
    "getWidth": lambda t: t.width,
    "getIntOrFloatBitWidth": lambda t: t.width,
    "getElementType": lambda t: _shaped(t).element_type,
    "getElementTypeBitWidth": lambda t: t.element_type.width,
    "hasRank": lambda t: t.shape is not None,
    "getRank": lambda t: len(t.shape),
    "getShape": lambda t: tuple(t.shape),
    "getDimSize": lambda t, axis: t.shape[axis],
    "isDynamicDim": lambda t, axis: t.shape[axis] == DYNAMIC,
    "getNumDynamicDims": lambda t: t.shape.count(DYNAMIC),
    "hasStaticShape": lambda t: t.element_count is not None,
    "getNumElements": lambda t: math.prod(_shaped(t).shape),
    "getEncoding": lambda t: t.encoding,
    "getMemorySpace": lambda t: t.memory_space,
    "getMemorySpaceAsInt": lambda t: t.memory_space.value if t.memory_space else 0,
    "isStrided": _is_strided,
    "isScalable": lambda t: bool(t.scalable),
    "allDimsScalable": lambda t: len(t.scalable) == len(t.shape),
    "getScalableDims": lambda t: tuple(axis in t.scalable for axis in range(len(t.shape))),
    "setElementType": _like,
    "setDim": lambda t, axis, size: _clone_with(
        t, (*t.shape[:axis], size, *t.shape[axis + 1 :]), t.element_type
    ),
    "dropDim": _drop_dim,
    "scaleElementBitwidth": _widened,
    "clone": _like,
    "cloneWith": _clone_with,
    "getTypes": lambda thing: thing.types if isinstance(thing, TupleType) else _type(thing),
    "getInputs": lambda t: t.inputs,
    "getNumInputs": lambda t: len(t.inputs),
    # Ops, values and regions
    "getType": _type,
    "getOperand": lambda op, index: op.operands[index],
    "getOperands": lambda op: tuple(op.operands),
    "getNumOperands": lambda op: len(op.operands),
    "getOperandTypes": lambda op: _type(op.operands),
    "getResult": lambda op, index: op.results[index],
    "getResults": lambda op: tuple(op.results),
    "getNumResults": lambda op: len(op.results),
    "getResultTypes": lambda op: _type(op.results),
    "getOperation": lambda op: op,
    "hasOneBlock": lambda blocks: len(blocks) == 1,
    "getBlocks": items,
    "getNumArguments": lambda blocks: len(
        (blocks[0] if type(blocks) is list else blocks).arguments
    ),
    # Attributes and numbers
    "getValue": _value,
    **dict.fromkeys(("getInt", "getSInt", "getUInt", "getValueAsDouble"), lambda a: a.value),
    "getZExtValue": _unsigned,
    "getSExtValue": _signed,
    "convertToDouble": float,
    "convertToFloat": float,
    "isNegative": lambda n: (_signed(n) if isinstance(n, int) else math.copysign(1, n)) < 0,
    "isNonNegative": lambda n: _signed(n) >= 0,
    "isStrictlyPositive": lambda n: _signed(n) > 0,
    "isZero": lambda n: n == 0,
    "isPowerOf2": lambda n: _unsigned(n).bit_count() == 1,
    "isSplat": lambda dense: dense.is_splat,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "str": lambda text: text if isinstance(text, str) else text.value,
    # Sequences
    "asArrayRef": items,
    "getValues": items,
    "size": _size,
    "empty": lambda thing: _size(thing) == 0,
    "front": lambda thing: items(thing)[0],
    "back": lambda thing: items(thing)[-1],
    "drop_front": lambda thing, count=1: items(thing)[count:],
    "drop_back": lambda thing, count=1: items(thing)[: _size(thing) - count],
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "bool": bool,
    "ArrayRef": _sequence,
    "SmallVector": _sequence,
    "TypeRange": _sequence,
    "APFloat": float,
    "StringRef": lambda text="": str(text),
    "min": min,
    "max": max,
    "abs": abs,
    "equal_to": lambda: lambda a, b: a == b,
    "equal": lambda a, b: items(a) == items(b),
    "all_of": lambda each, test: all(map(test, items(each))),
    "any_of": lambda each, test: any(map(test, items(each))),
    "none_of": lambda each, test: not any(map(test, items(each))),
    "map_range": lambda each, function: tuple(map(function, items(each))),
    "all_equal": lambda each: len(set(items(each))) <= 1,
    "is_contained": lambda each, one: one in items(each),
    "is_sorted": lambda each: list(items(each)) == sorted(items(each)),
    # An iterator is what is left of its sequence.
    "begin": items,
    "end": lambda each: (),
    "adjacent_find": lambda rest, end: next(
        (rest[i:] for i in range(len(rest) - 1) if rest[i] == rest[i + 1]), end
    ),
    "hasNItems": lambda each, count: _size(each) == count,
    "hasNItemsOrMore": lambda each, count: _size(each) >= count,
    "hasNItemsOrLess": lambda each, count: _size(each) <= count,
    "hasSingleElement": lambda each: _size(each) == 1,
    "isPowerOf2_32": lambda n: n > 0 and n.bit_count() == 1,
    "isPowerOf2_64": lambda n: n > 0 and n.bit_count() == 1,
    "ShapedType::isDynamic": lambda size: size == DYNAMIC,
    "getElementTypeOrSelf": _element_type,
    "getFlattenedTypes": _flattened,
    "isStrided": _is_strided,
    "isOpaqueTypeWithName": lambda t, dialect, name: (
        isinstance(t, OpaqueType) and t.dialect == dialect and t.body in (f".{name}", f"<{name}>")
    ),
    "getI1SameShape": _bools_like,
    "getUnaryOpResultType": _bools_like,
    "memref::getTensorTypeFromMemRefType": lambda t: TensorType.get(
        t.context, t.shape, t.element_type
    ),
    "IntegerType::get": _integer_type,
    "IndexType::get": IndexType.get,
    "NoneType::get": NoneType.get,
    **{f"{name}::get": _get_float(text) for name, text in FLOAT_CLASSES.items()},
    **{f"FloatType::get{name}": _get_float(text) for name, text in FLOAT_NAMES.items()},
    **{f"Float{n}Type::get": _get_float(f"f{n}") for n in (16, 32, 64)},
    "ComplexType::get": lambda element: ComplexType.get(element.context, element),
    "VectorType": lambda vector: vector,
    "VectorType::Builder": lambda vector: vector,
    "VectorType::get": _vector_type,
    "RankedTensorType::get": lambda shape, t, *rest: TensorType.get(t.context, shape, t, *rest),
    "UnrankedTensorType::get": lambda t: TensorType.get(t.context, None, t),
    "MemRefType::get": lambda shape, t: MemRefType.get(t.context, shape, t),
    "OpaqueType::get": lambda name, body: OpaqueType.get(name.context, name.value, f".{body}"),
    "TypeAttr::get": lambda t: TypeAttr.get(t.context, t),
    "StringAttr::get": StringAttr.get,
}

CONSTANTS: dict[str, Any] = {
    "true": True,
    "false": False,
    "nullptr": None,
    "nullopt": None,
    "ShapedType::kDynamic": DYNAMIC,
    **{f"IntegerType::{sign.title()}": sign for sign in ("signless", "signed", "unsigned")},
    **{
        f"IntegerType::SignednessSemantics::{sign.title()}": sign
        for sign in ("signless", "signed", "unsigned")
    },
}
