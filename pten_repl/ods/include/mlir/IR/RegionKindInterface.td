// Regions in which order does not matter.

#ifndef PTEN_REGION_KIND_INTERFACE
#define PTEN_REGION_KIND_INTERFACE

include "mlir/IR/OpBase.td"

def RegionKindInterface : OpInterface<"RegionKindInterface">;
def HasOnlyGraphRegion : _Native;
def GraphRegionNoTerminator : TraitList<[NoTerminator, SingleBlock, HasOnlyGraphRegion]>;

#endif
