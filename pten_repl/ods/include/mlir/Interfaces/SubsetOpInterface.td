// Ops that read or write part of a tensor.

#ifndef PTEN_SUBSET_OP_INTERFACE
#define PTEN_SUBSET_OP_INTERFACE

include "mlir/IR/OpBase.td"

def SubsetExtractionOpInterface : _Verifying<"SubsetExtractionOpInterface">;
def SubsetInsertionOpInterface : OpInterface<"SubsetInsertionOpInterface">;
def SubsetOpInterface : _Verifying<"SubsetOpInterface">;

#endif
