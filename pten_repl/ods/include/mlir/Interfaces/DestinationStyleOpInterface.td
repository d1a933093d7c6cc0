// Ops that are given where their results go.

#ifndef PTEN_DESTINATION_STYLE_OP_INTERFACE
#define PTEN_DESTINATION_STYLE_OP_INTERFACE

include "mlir/IR/OpBase.td"

def DestinationStyleOpInterface : _Verifying<"DestinationStyleOpInterface">;

#endif
