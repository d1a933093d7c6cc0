// What an op does to memory, and whether it may run when not needed.

#ifndef PTEN_SIDE_EFFECT_INTERFACES
#define PTEN_SIDE_EFFECT_INTERFACES

include "mlir/IR/OpBase.td"

class Resource<string resourceName> { string name = resourceName; }
def DefaultResource : Resource<"default">;
def AutomaticAllocationScopeResource : Resource<"automatic allocation scope">;
class EffectRange;
def FullEffect : EffectRange;
def PartialEffect : EffectRange;

class MemoryEffect<string kind, Resource on, int order, EffectRange extent> : OpVariableDecorator {
  string effect = kind;
  Resource resource = on;
  int stage = order;
  EffectRange range = extent;
}
class MemAlloc<Resource on, int order = 0, EffectRange extent = PartialEffect>
    : MemoryEffect<"Allocate", on, order, extent>;
class MemAllocAt<int order, EffectRange extent = PartialEffect>
    : MemAlloc<DefaultResource, order, extent>;
def MemAlloc : MemAlloc<DefaultResource>;
class MemFree<Resource on, int order = 0, EffectRange extent = PartialEffect>
    : MemoryEffect<"Free", on, order, extent>;
class MemFreeAt<int order, EffectRange extent = PartialEffect>
    : MemFree<DefaultResource, order, extent>;
def MemFree : MemFree<DefaultResource>;
class MemRead<Resource on, int order = 0, EffectRange extent = PartialEffect>
    : MemoryEffect<"Read", on, order, extent>;
class MemReadAt<int order, EffectRange extent = PartialEffect>
    : MemRead<DefaultResource, order, extent>;
def MemRead : MemRead<DefaultResource>;
class MemWrite<Resource on, int order = 0, EffectRange extent = PartialEffect>
    : MemoryEffect<"Write", on, order, extent>;
class MemWriteAt<int order, EffectRange extent = PartialEffect>
    : MemWrite<DefaultResource, order, extent>;
def MemWrite : MemWrite<DefaultResource>;

def MemoryEffectsOpInterface : OpInterface<"MemoryEffectOpInterface">;
class MemoryEffects<list<MemoryEffect> all = []> : Trait { list<MemoryEffect> effects = all; }
def NoMemoryEffect : MemoryEffects<[]>;
def RecursiveMemoryEffects : _Native;

def ConditionallySpeculatable : OpInterface<"ConditionallySpeculatable">;
def AlwaysSpeculatable : _Native;
def RecursivelySpeculatable : NativeOpTrait<"RecursivelySpeculatableImplTrait">;
def Pure : TraitList<[AlwaysSpeculatable, NoMemoryEffect]>;
def AlwaysSpeculatableImplTrait : _Native;
def RecursivelySpeculatableImplTrait : _Native;

#endif
