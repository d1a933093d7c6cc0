// Interfaces of attributes.

#ifndef PTEN_BUILTIN_ATTRIBUTE_INTERFACES
#define PTEN_BUILTIN_ATTRIBUTE_INTERFACES

include "mlir/IR/OpBase.td"

def TypedAttrInterface : AttrInterface<"TypedAttr">;
def ElementsAttrInterface : AttrInterface<"ElementsAttr", [TypedAttrInterface]>;
def MemRefLayoutAttrInterface : AttrInterface<"MemRefLayoutAttrInterface">;

#endif
