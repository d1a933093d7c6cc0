// The builtin types, as constraints and as parameters.

#ifndef PTEN_BUILTIN_TYPES
#define PTEN_BUILTIN_TYPES

include "mlir/IR/BuiltinTypeInterfaces.td"

def ValueSemantics : NativeTypeTrait<"ValueSemantics">;

class _BuiltinType<string cppClass, string text> : _OfClass<cppClass, text>;
def Builtin_Complex : _BuiltinType<"ComplexType", "complex type">;
def Builtin_Function : _BuiltinType<"FunctionType", "function type">;
def Builtin_Index : _BuiltinType<"IndexType", "index">, BuildableType<Index.builderCall>;
def Builtin_Integer : _BuiltinType<"IntegerType", "integer">;
def Builtin_MemRef : _BuiltinType<"MemRefType", "memref">;
def Builtin_RankedTensor : _BuiltinType<"RankedTensorType", "ranked tensor">;
def Builtin_Tuple : _BuiltinType<"TupleType", "tuple">;
def Builtin_UnrankedTensor : _BuiltinType<"UnrankedTensorType", "unranked tensor">;
def Builtin_Vector : _BuiltinType<"VectorType", "vector">;
def Builtin_UnrankedMemRef : _BuiltinType<"UnrankedMemRefType", "unranked memref">;
def Builtin_None : _BuiltinType<"NoneType", "none type">, BuildableType<NoneType.builderCall>;
def Builtin_BFloat16 : TypeAlias<BF16>;
def Builtin_Float16 : TypeAlias<F16>;
def Builtin_Float32 : TypeAlias<F32>;
def Builtin_Float64 : TypeAlias<F64>;

#endif
