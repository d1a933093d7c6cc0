// The kinds of trait.

#ifndef PTEN_TRAITS
#define PTEN_TRAITS

include "mlir/IR/Constraints.td"

class Trait;
class TraitList<list<Trait> members> : Trait { list<Trait> traits = members; }
class PredTrait<string text, Pred test> : Trait { string summary = text; Pred predicate = test; }
class NativeTrait<string name, string entity, code declaration = "", code definition = ""> : Trait {
  string trait = name;
  string cppNamespace = "::mlir::" # entity # "Trait";
  code extraConcreteClassDeclaration = declaration;
  code extraConcreteClassDefinition = definition;
}
class ParamNativeTrait<string name, string parameters, string entity>
    : NativeTrait<name # "<" # parameters # ">::Impl", entity>;

#endif
