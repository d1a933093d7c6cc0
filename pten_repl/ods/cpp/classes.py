"""Which of our types and attributes are instances of which C++ classes."""

import re
from collections.abc import Callable
from typing import Any

from pten_repl.ir import affine, attributes, elements, locations, memrefs, types
from pten_repl.ir.floats import FLOAT_WIDTHS
from pten_repl.ir.uniqued import Attribute, Type
from pten_repl.text.formats.class_format import VERBATIM

Test = Callable[[Any], bool]

OPAQUE = types.OpaqueType, attributes.OpaqueAttr


def _of(cls: type, also: Test = lambda _: True) -> Test:
    return lambda thing: isinstance(thing, cls) and also(thing)


def _array_of(element: str) -> Test:
    return _of(elements.DenseArrayAttr, lambda array: str(array.element_type) == element)


def _dense_of(*kinds: type) -> Test:
    return _of(elements.DenseElementsAttr, lambda dense: isinstance(dense.type.element_type, kinds))


def _float(name: str) -> Test:
    return _of(types.FloatType, lambda type_: type_.name == name)


FLOAT_NAMES = {
    **{f"F{width}": f"f{width}" for width in (16, 32, 64, 80, 128)},
    "BF16": "bf16",
    "TF32": "tf32",
    **{f"Float{name[1:]}": name for name in FLOAT_WIDTHS if "E" in name},
}
FLOAT_CLASSES = {
    re.sub(r"^(B?)F(?=\d)", r"\1Float", name).replace("TF32", "FloatTF32") + "Type": spelling
    for name, spelling in FLOAT_NAMES.items()
}
DENSE_ARRAYS = {
    f"Dense{'Bool' if element == 'i1' else element.upper()}ArrayAttr": element
    for element in ("i1", "i8", "i16", "i32", "i64", "f32", "f64")
}

# The C++ classes that are exactly one class of ours.
SAME_CLASS: dict[str, type[Type] | type[Attribute]] = {
    **{
        cls.__name__: cls
        for module in (types, attributes, elements, affine, memrefs, locations)
        for cls in vars(module).values()
        if isinstance(cls, type) and issubclass(cls, Type | Attribute)
    },
    "LocationAttr": locations.Location,
    "Location": locations.Location,
    "BaseMemRefType": memrefs.MemRefType,
    "DenseIntOrFPElementsAttr": elements.DenseElementsAttr,
}

# Those that are part of one: the class, and the test of its instances.
PART_OF_CLASS: dict[str, tuple[type[Type] | type[Attribute], Test]] = {
    "RankedTensorType": (types.TensorType, lambda t: t.shape is not None),
    "UnrankedTensorType": (types.TensorType, lambda t: t.shape is None),
    "MemRefType": (memrefs.MemRefType, lambda t: t.shape is not None),
    "UnrankedMemRefType": (memrefs.MemRefType, lambda t: t.shape is None),
    "BoolAttr": (attributes.IntegerAttr, lambda a: isinstance(a.to_python(), bool)),
    "FlatSymbolRefAttr": (attributes.SymbolRefAttr, lambda a: not a.nested),
    "DenseIntElementsAttr": (
        elements.DenseElementsAttr,
        _dense_of(types.IntegerType, types.IndexType),
    ),
    "DenseFPElementsAttr": (elements.DenseElementsAttr, _dense_of(types.FloatType)),
    "SplatElementsAttr": (elements.DenseElementsAttr, lambda dense: dense.is_splat),
    **{name: (elements.DenseArrayAttr, _array_of(of)) for name, of in DENSE_ARRAYS.items()},
    **{name: (types.FloatType, _float(spelling)) for name, spelling in FLOAT_CLASSES.items()},
    "FixedVectorType": (types.VectorType, lambda t: not t.scalable),
    "ScalableVectorType": (types.VectorType, lambda t: bool(t.scalable)),
}

BUILTIN_TESTS: dict[str, Test] = {
    **{name: _of(cls) for name, cls in SAME_CLASS.items()},
    **{name: _of(cls, test) for name, (cls, test) in PART_OF_CLASS.items()},
    "DenseElementsAttr": lambda a: isinstance(
        a, elements.DenseElementsAttr | elements.DenseStringElementsAttr
    ),
    "TypedAttr": lambda a: (
        isinstance(a, attributes.StringAttr) or attributes.type_of(a) is not None
    ),
    "ValueSemantics": lambda t: isinstance(t, types.TensorType | types.VectorType),
    "MemRefLayoutAttrInterface": lambda a: isinstance(
        a, affine.AffineMapAttr | memrefs.StridedLayoutAttr
    ),
}

# Classes of MLIR's dialects that predicates name with no record in sight, by how their text starts.
HANDWRITTEN = {
    "quant::QuantizedType": "!quant.",
    "quant::UniformQuantizedType": "!quant.uniform<",
    "gpu::AsyncTokenType": "!gpu.async.token<",
    "gpu::MMAMatrixType": "!gpu.mma_matrix<",
    "gpu::SparseDnTensorHandleType": "!gpu.sparse.dntensor_handle<",
    "gpu::SparseSpMatHandleType": "!gpu.sparse.spmat_handle<",
    "gpu::SparseSpGEMMOpHandleType": "!gpu.sparse.spgemmop_handle<",
    "LLVM::LLVMStructType": "!llvm.struct<",
    "LLVM::LLVMPointerType": "!llvm.ptr<",
    "LLVM::LLVMArrayType": "!llvm.array<",
    "LLVM::LLVMFunctionType": "!llvm.func<",
    "LLVM::LLVMTargetExtType": "!llvm.target<",
    "LLVM::LLVMPPCFP128Type": "!llvm.ppc_fp128<",
    "LLVM::LLVMX86MMXType": "!llvm.x86_mmx<",
    "LLVM::LLVMVoidType": "!llvm.void<",
    "LLVM::LLVMTokenType": "!llvm.token<",
    "LLVM::LLVMLabelType": "!llvm.label<",
    "LLVM::LLVMMetadataType": "!llvm.metadata<",
    "pdl::PDLType": "!pdl.",
    "spirv::PointerType": "!spirv.ptr<",
    "spirv::ArrayType": "!spirv.array<",
    "spirv::RuntimeArrayType": "!spirv.rtarray<",
    "spirv::StructType": "!spirv.struct<",
    "spirv::ImageType": "!spirv.image<",
    "spirv::SampledImageType": "!spirv.sampled_image<",
    "spirv::MatrixType": "!spirv.matrix<",
    "spirv::CooperativeMatrixType": "!spirv.coopmatrix<",
    "spirv::JointMatrixINTELType": "!spirv.jointmatrix<",
    "spirv::VerCapExtAttr": "#spirv.vce<",
    "spirv::TargetEnvAttr": "#spirv.target_env<",
    "spirv::InterfaceVarABIAttr": "#spirv.interface_var_abi<",
}


def spelling(thing: Any) -> str:
    """`!dialect.name<`, and after it any parameters that are held as text."""
    if isinstance(thing, OPAQUE):
        return f"{thing.sigil}{thing.dialect}{thing.body}<"
    if getattr(thing, "assembly_format", None) == VERBATIM:
        return f"{thing.full_name()}{thing.body}<"
    return f"{thing.full_name()}<" if isinstance(thing, Type | Attribute) else ""


def builtin_class(name: str) -> type[Type] | type[Attribute] | None:
    """The one class of ours that holds every instance of a C++ class."""
    return PART_OF_CLASS[name][0] if name in PART_OF_CLASS else SAME_CLASS.get(name)
