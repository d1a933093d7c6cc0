// Copies.

#ifndef PTEN_COPY_OP_INTERFACE
#define PTEN_COPY_OP_INTERFACE

include "mlir/IR/OpBase.td"

def CopyOpInterface : OpInterface<"CopyOpInterface">;

#endif
