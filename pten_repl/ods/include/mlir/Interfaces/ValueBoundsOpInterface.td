// Ops that bound their index values.

#ifndef PTEN_VALUE_BOUNDS_OP_INTERFACE
#define PTEN_VALUE_BOUNDS_OP_INTERFACE

include "mlir/IR/OpBase.td"

def ValueBoundsOpInterface : OpInterface<"ValueBoundsOpInterface">;

#endif
