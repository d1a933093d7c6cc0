// Terminators of parallel loops.

#ifndef PTEN_PARALLEL_COMBINING_OP_INTERFACE
#define PTEN_PARALLEL_COMBINING_OP_INTERFACE

include "mlir/IR/OpBase.td"

def ParallelCombiningOpInterface : _Verifying<"ParallelCombiningOpInterface">;

#endif
