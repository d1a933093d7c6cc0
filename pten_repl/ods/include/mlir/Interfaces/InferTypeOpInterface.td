// Ops whose result types follow from their operands.

#ifndef PTEN_INFER_TYPE_OP_INTERFACE
#define PTEN_INFER_TYPE_OP_INTERFACE

include "mlir/IR/OpBase.td"

def SameOperandsAndResultType : _Native;
def SameOperandsAndResultRank : _Native;

def InferTypeOpInterface : _Verifying<"InferTypeOpInterface">;
def InferShapedTypeOpInterface : OpInterface<"InferShapedTypeOpInterface">;
def ReifyRankedShapedTypeOpInterface : OpInterface<"ReifyRankedShapedTypeOpInterface">;
def InferTypeOpAdaptor : TraitList<[InferTypeOpInterface]>;
def InferTypeOpAdaptorWithIsCompatible : TraitList<[InferTypeOpInterface]>;
def InferShapedTypeOpAdaptor : TraitList<[InferShapedTypeOpInterface]>;
def InferShapedTypeOpAdaptorWithReify : TraitList<[InferShapedTypeOpInterface]>;
def InferTensorType : TraitList<[InferTypeOpInterface, InferShapedTypeOpInterface]>;
def InferTensorTypeWithReify : TraitList<[InferTypeOpInterface, InferShapedTypeOpInterface]>;
def InferTensorTypeAdaptor : TraitList<[InferTypeOpInterface, InferShapedTypeOpInterface]>;
def InferTensorTypeAdaptorWithReify : TraitList<[InferTypeOpInterface, InferShapedTypeOpInterface]>;

#endif
