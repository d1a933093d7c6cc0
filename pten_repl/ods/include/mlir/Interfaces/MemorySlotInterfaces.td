// Memory that passes may turn into values.

#ifndef PTEN_MEMORY_SLOT_INTERFACES
#define PTEN_MEMORY_SLOT_INTERFACES

include "mlir/IR/OpBase.td"

def DestructurableAccessorOpInterface : OpInterface<"DestructurableAccessorOpInterface">;
def DestructurableAllocationOpInterface : OpInterface<"DestructurableAllocationOpInterface">;
def DestructurableTypeInterface : TypeInterface<"DestructurableTypeInterface">;
def PromotableAllocationOpInterface : OpInterface<"PromotableAllocationOpInterface">;
def PromotableMemOpInterface : OpInterface<"PromotableMemOpInterface">;
def PromotableOpInterface : OpInterface<"PromotableOpInterface">;
def SafeMemorySlotAccessOpInterface : OpInterface<"SafeMemorySlotAccessOpInterface">;

#endif
