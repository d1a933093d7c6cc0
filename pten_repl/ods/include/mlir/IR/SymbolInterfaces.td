// Ops that have, hold or use names.

#ifndef PTEN_SYMBOL_INTERFACES
#define PTEN_SYMBOL_INTERFACES

include "mlir/IR/OpBase.td"

def Symbol : OpInterface<"SymbolOpInterface">;
def SymbolTable : _Native;
def SymbolUserOpInterface : _Verifying<"SymbolUserOpInterface">;

#endif
