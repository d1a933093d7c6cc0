// Ops that name their results in C++.

#ifndef PTEN_OP_ASM_INTERFACE
#define PTEN_OP_ASM_INTERFACE

include "mlir/IR/OpBase.td"

def OpAsmOpInterface : OpInterface<"OpAsmOpInterface">;
def OpAsmAttrInterface : AttrInterface<"OpAsmAttrInterface">;
def OpAsmTypeInterface : TypeInterface<"OpAsmTypeInterface">;

class ResourceHandleParameter<string type, string text = ""> : AttrOrTypeParameter<type, text>;

#endif
