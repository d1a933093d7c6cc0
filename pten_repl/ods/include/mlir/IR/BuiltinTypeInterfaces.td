// Interfaces of types.

#ifndef PTEN_BUILTIN_TYPE_INTERFACES
#define PTEN_BUILTIN_TYPE_INTERFACES

include "mlir/IR/OpBase.td"

def ShapedTypeInterface : TypeInterface<"ShapedType">;
def MemRefElementTypeInterface : TypeInterface<"MemRefElementTypeInterface">;
def FloatTypeInterface : TypeInterface<"FloatType">;
def PtrLikeTypeInterface : TypeInterface<"PtrLikeTypeInterface">;
def VectorElementTypeInterface : TypeInterface<"VectorElementTypeInterface">;

#endif
