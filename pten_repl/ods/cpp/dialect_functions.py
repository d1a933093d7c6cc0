"""Functions and methods of MLIR's dialects. Their types are held as text, and read as text."""

import re
from collections.abc import Callable
from typing import Any

from pten_repl.ir.types import FloatType, IndexType, IntegerType, TensorType, TupleType, VectorType
from pten_repl.ir.uniqued import Type
from pten_repl.ods.cpp.classes import spelling
from pten_repl.ods.cpp.functions import Undecided
from pten_repl.text.parsing import parse_type


def _signless(t: Type) -> bool:
    return isinstance(t, IntegerType) and t.signedness == "signless"


def _is_llvm_float(t: Type) -> bool:
    if isinstance(t, FloatType):
        return t.name in ("bf16", "f16", "f32", "f64", "f80", "f128")
    return spelling(t).startswith("!llvm.ppc_fp128<")


def _is_llvm_vector(t: Type) -> bool:
    if isinstance(t, VectorType):
        element = t.element_type
        return len(t.shape or ()) == 1 and (_signless(element) or _is_llvm_float(element))
    return spelling(t).startswith("!llvm.vec<")


def _is_llvm_type(t: Type) -> bool:
    is_vector = isinstance(t, VectorType) and len(t.shape or ()) == 1
    return is_vector or _signless(t) or _is_llvm_float(t) or spelling(t).startswith("!llvm.")


def _vector_element(t: Type) -> Type:
    if not isinstance(t, VectorType):
        raise Undecided
    return t.element_type


def _is_c_float(t: Type) -> bool:
    return isinstance(t, FloatType) and t.name in ("f32", "f64")


def _is_c_integer(t: Type) -> bool:
    if isinstance(t, IntegerType):
        return t.width in (1, 8, 16, 32, 64)
    names = ("opaque", "size_t", "ssize_t", "ptrdiff_t")
    return isinstance(t, IndexType) or spelling(t).startswith(tuple(f"!emitc.{n}<" for n in names))


def _is_c_type(t: Type) -> bool:
    if isinstance(t, TensorType):
        return t.element_count is not None and _is_c_type(t.element_type)
    if isinstance(t, TupleType):
        return all(map(_is_c_type, t.types))
    return _is_c_integer(t) or _is_c_float(t) or spelling(t).startswith("!emitc.")


def _sparse_encoding(t: Type) -> Any:
    encoding = t.encoding if isinstance(t, TensorType) else None
    return encoding if spelling(encoding).startswith("#sparse_tensor.encoding<") else None


def _found(pattern: str, t: Type) -> str:
    if found := re.match(pattern, spelling(t)):
        return found[1]
    raise Undecided


def _matrix_element(t: Type) -> Type:
    return parse_type(_found(r"[^<]*<\s*\d+\s*x\s*\d+\s*x\s*(\w+)", t), t.context)


def _range_of(element: Type) -> Type:
    return parse_type(f"!pdl.range<{str(element).removeprefix('!pdl.')}>", element.context)


def _range_element(t: Type) -> Type:
    return parse_type("!pdl." + _found(r"!pdl\.range<\s*(\w+)", t), t.context)


DIALECT_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "LLVM::isCompatibleOuterType": _is_llvm_type,
    "LLVM::isCompatibleType": _is_llvm_type,
    "LLVM::isCompatibleFloatingPointType": _is_llvm_float,
    "LLVM::isCompatibleVectorType": _is_llvm_vector,
    "LLVM::getVectorElementType": _vector_element,
    "LLVM::LLVMPointerType::getAddressSpace": lambda t: (
        getattr(t, "addressSpace", 0) or int(_found(r"!llvm\.ptr<\s*(\d{0,9})", t) or 0)
    ),
    "emitc::isSupportedEmitCType": _is_c_type,
    "emitc::isSupportedFloatType": _is_c_float,
    "emitc::isIntegerIndexOrOpaqueType": _is_c_integer,
    "gpu::MMAMatrixType::getElementType": _matrix_element,
    "pdl::RangeType::get": _range_of,
    "pdl::RangeType::getElementType": _range_element,
    "quant::QuantizedType::getStorageTypeIntegralWidth": lambda t: int(
        _found(r"!quant\.\w+<\s*[iu](\d{1,9})", t)
    ),
    "quant::QuantizedType::isSigned": lambda t: _found(r"!quant\.\w+<\s*([iu])\d", t) == "i",
    "sparse_tensor::getSparseTensorEncoding": _sparse_encoding,
    "spirv::CooperativeMatrixType::getElementType": _matrix_element,
}


def dialect_function(name: str) -> Callable[..., Any] | None:
    """A dialect's own predicates often leave out its namespace."""
    spelt = (key for key in DIALECT_FUNCTIONS if key.count("::") == 1 and key.endswith(f"::{name}"))
    return DIALECT_FUNCTIONS.get(next(spelt, name))
