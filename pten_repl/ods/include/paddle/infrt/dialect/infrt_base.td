// The types of Paddle's inference runtime. The built-in infrt dialect defines them.

#ifndef PTEN_INFRT_BASE
#define PTEN_INFRT_BASE

include "mlir/IR/OpBase.td"

def INFRT_Dialect : Dialect {
  let name = "infrt";
  let cppNamespace = "::infrt";
}

def TensorType : Type<CPred<"isa<::infrt::dt::TensorType>($_self)">, "!infrt.tensor type">;
def StringType : Type<CPred<"isa<::infrt::dt::StringType>($_self)">, "!infrt.string type">,
                 BuildableType<"::infrt::dt::StringType::get($_ctxt)">;
def TensorMapType
    : Type<CPred<"isa<::infrt::dt::TensorMapType>($_self)">, "!infrt.tensor_map type">,
                    BuildableType<"::infrt::dt::TensorMapType::get($_ctxt)">;
def BufferType : OpaqueType<"b", "buffer", "buffer">;

#endif
