// Resources and effects are defined with the interfaces that use them.

#ifndef PTEN_SIDE_EFFECT_INTERFACE_BASE
#define PTEN_SIDE_EFFECT_INTERFACE_BASE

include "mlir/Interfaces/SideEffectInterfaces.td"

#endif
