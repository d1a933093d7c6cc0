// Ops that can be checked as they run.

#ifndef PTEN_RUNTIME_VERIFIABLE_OP_INTERFACE
#define PTEN_RUNTIME_VERIFIABLE_OP_INTERFACE

include "mlir/IR/OpBase.td"

def RuntimeVerifiableOpInterface : OpInterface<"RuntimeVerifiableOpInterface">;

#endif
