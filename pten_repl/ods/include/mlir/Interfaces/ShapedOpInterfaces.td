// Ops that read a dim.

#ifndef PTEN_SHAPED_OP_INTERFACES
#define PTEN_SHAPED_OP_INTERFACES

include "mlir/IR/OpBase.td"

def ShapedDimOpInterface : _Verifying<"ShapedDimOpInterface">;

#endif
