// Sizes and alignments of types.

#ifndef PTEN_DATA_LAYOUT_INTERFACES
#define PTEN_DATA_LAYOUT_INTERFACES

include "mlir/IR/OpBase.td"

def DataLayoutEntryInterface : AttrInterface<"DataLayoutEntryInterface">;
def DataLayoutOpInterface : _Verifying<"DataLayoutOpInterface">;
def DataLayoutSpecInterface : AttrInterface<"DataLayoutSpecInterface">;
def DataLayoutTypeInterface : TypeInterface<"DataLayoutTypeInterface">;
def TargetDeviceSpecInterface : AttrInterface<"TargetDeviceSpecInterface">;
def TargetSystemSpecInterface : AttrInterface<"TargetSystemSpecInterface">;
def DLTIQueryInterface : AttrInterface<"DLTIQueryInterface">;

#endif
