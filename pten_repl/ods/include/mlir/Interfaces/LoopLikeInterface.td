// Loops.

#ifndef PTEN_LOOP_LIKE_INTERFACE
#define PTEN_LOOP_LIKE_INTERFACE

include "mlir/IR/OpBase.td"

def LoopLikeOpInterface : _Verifying<"LoopLikeOpInterface">;
def HasParallelRegion : _Native;

#endif
