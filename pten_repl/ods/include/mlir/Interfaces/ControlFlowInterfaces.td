// Branches between blocks and between regions.

#ifndef PTEN_CONTROL_FLOW_INTERFACES
#define PTEN_CONTROL_FLOW_INTERFACES

include "mlir/IR/OpBase.td"

def BranchOpInterface : _Verifying<"BranchOpInterface">;
def RegionBranchOpInterface : _Verifying<"RegionBranchOpInterface">;
def RegionBranchTerminatorOpInterface : _Verifying<"RegionBranchTerminatorOpInterface">;
def ReturnLike : _Native;
def SelectLikeOpInterface : OpInterface<"SelectLikeOpInterface">;
def WeightedBranchOpInterface : _Verifying<"WeightedBranchOpInterface">;
def WeightedRegionBranchOpInterface : _Verifying<"WeightedRegionBranchOpInterface">;

#endif
