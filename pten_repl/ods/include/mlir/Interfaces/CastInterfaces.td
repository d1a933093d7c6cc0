// Casts.

#ifndef PTEN_CAST_INTERFACES
#define PTEN_CAST_INTERFACES

include "mlir/IR/OpBase.td"

def CastOpInterface : _Verifying<"CastOpInterface">;

#endif
