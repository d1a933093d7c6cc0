// Functions.

#ifndef PTEN_FUNCTION_INTERFACES
#define PTEN_FUNCTION_INTERFACES

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"

def FunctionOpInterface : _Verifying<"FunctionOpInterface">;

#endif
