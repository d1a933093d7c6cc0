// Encodings of tensors.

#ifndef PTEN_TENSOR_ENCODING
#define PTEN_TENSOR_ENCODING

include "mlir/IR/OpBase.td"

def VerifiableTensorEncoding : AttrInterface<"VerifiableTensorEncoding">;

#endif
