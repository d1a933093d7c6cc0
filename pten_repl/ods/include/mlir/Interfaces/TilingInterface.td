// Ops that can be tiled.

#ifndef PTEN_TILING_INTERFACE
#define PTEN_TILING_INTERFACE

include "mlir/IR/OpBase.td"

def PartialReductionOpInterface : OpInterface<"PartialReductionOpInterface">;
def TilingInterface : OpInterface<"TilingInterface">;

#endif
