// Ops on vectors.

#ifndef PTEN_VECTOR_INTERFACES
#define PTEN_VECTOR_INTERFACES

include "mlir/IR/OpBase.td"

def VectorTransferOpInterface : OpInterface<"VectorTransferOpInterface">;
def VectorUnrollOpInterface : OpInterface<"VectorUnrollOpInterface">;

#endif
