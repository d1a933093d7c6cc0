// Ops that bound their integer results.

#ifndef PTEN_INFER_INT_RANGE_INTERFACE
#define PTEN_INFER_INT_RANGE_INTERFACE

include "mlir/IR/OpBase.td"

def InferIntRangeInterface : OpInterface<"InferIntRangeInterface">;

#endif
