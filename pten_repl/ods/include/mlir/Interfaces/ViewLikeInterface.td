// Views of buffers.

#ifndef PTEN_VIEW_LIKE_INTERFACE
#define PTEN_VIEW_LIKE_INTERFACE

include "mlir/IR/OpBase.td"

def ViewLikeOpInterface : OpInterface<"ViewLikeOpInterface">;
def OffsetSizeAndStrideOpInterface : _Verifying<"OffsetSizeAndStrideOpInterface">;

#endif
