// Ops that index their operands by affine maps.

#ifndef PTEN_INDEXING_MAP_OP_INTERFACE
#define PTEN_INDEXING_MAP_OP_INTERFACE

include "mlir/IR/OpBase.td"

def IndexingMapOpInterface : _Verifying<"IndexingMapOpInterface">;

#endif
