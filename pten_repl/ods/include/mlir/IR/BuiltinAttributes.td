// The builtin attributes, as constraints and as parameters.

#ifndef PTEN_BUILTIN_ATTRIBUTES
#define PTEN_BUILTIN_ATTRIBUTES

include "mlir/IR/BuiltinAttributeInterfaces.td"

class _BuiltinAttr<string cppClass, string text> : _Stored<cppClass, text> {
  string cppType = cppClass;
}
def Builtin_AffineMapAttr : _BuiltinAttr<"AffineMapAttr", "affine map attribute">;
def Builtin_ArrayAttr : _BuiltinAttr<"ArrayAttr", "array attribute">;
def Builtin_DenseIntOrFPElementsAttr : _BuiltinAttr<"DenseIntOrFPElementsAttr", "dense attribute">;
def Builtin_DictionaryAttr : _BuiltinAttr<"DictionaryAttr", "dictionary attribute">;
def Builtin_FloatAttr : _BuiltinAttr<"FloatAttr", "float attribute">;
def Builtin_IntegerAttr : _BuiltinAttr<"IntegerAttr", "integer attribute">;
def Builtin_StringAttr : _BuiltinAttr<"StringAttr", "string attribute">;
def Builtin_SymbolRefAttr : _BuiltinAttr<"SymbolRefAttr", "symbol reference attribute">;
def Builtin_TypeAttr : _BuiltinAttr<"TypeAttr", "type attribute">;
def Builtin_DenseArray : _BuiltinAttr<"DenseArrayAttr", "dense array attribute">;
def Builtin_IntegerSetAttr : _BuiltinAttr<"IntegerSetAttr", "integer set attribute">;
def Builtin_UnitAttr : _BuiltinAttr<"UnitAttr", "unit attribute">;
def StridedLayoutAttr : _BuiltinAttr<"StridedLayoutAttr", "strided layout attribute">;

#endif
