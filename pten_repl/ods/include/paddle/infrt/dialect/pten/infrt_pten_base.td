// The base of Paddle's pten dialects.

#ifndef PTEN_INFRT_PTEN_BASE
#define PTEN_INFRT_PTEN_BASE

include "mlir/IR/OpBase.td"

def PTEN_Dialect : Dialect {
  let name = "pten";
  let summary = "Allocators and device contexts";
  let cppNamespace = "::infrt::pten";
}

#endif
