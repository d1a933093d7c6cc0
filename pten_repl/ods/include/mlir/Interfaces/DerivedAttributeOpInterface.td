// Ops with attributes that C++ computes.

#ifndef PTEN_DERIVED_ATTRIBUTE_OP_INTERFACE
#define PTEN_DERIVED_ATTRIBUTE_OP_INTERFACE

include "mlir/IR/OpBase.td"

def DerivedAttributeOpInterface : OpInterface<"DerivedAttributeOpInterface">;

#endif
