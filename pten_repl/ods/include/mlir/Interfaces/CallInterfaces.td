// Calls, and what they call.

#ifndef PTEN_CALL_INTERFACES
#define PTEN_CALL_INTERFACES

include "mlir/IR/OpBase.td"

def CallOpInterface : OpInterface<"CallOpInterface">;
def CallableOpInterface : OpInterface<"CallableOpInterface">;
def ArgAndResultAttrsOpInterface : OpInterface<"ArgAndResultAttrsOpInterface">;

#endif
