// A dialect's own types and attributes.

#ifndef PTEN_ATTR_TYPE_BASE
#define PTEN_ATTR_TYPE_BASE

include "mlir/IR/CommonAttrConstraints.td"
include "mlir/IR/Traits.td"

class AttrOrTypeBuilder<dag parameters, code text = "", string result = ""> {
  dag dagParams = parameters;
  code body = text;
  string returnType = result;
}
class AttrBuilder<dag p, code text = "", string result = ""> : AttrOrTypeBuilder<p, text, result>;
class TypeBuilder<dag p, code text = "", string result = ""> : AttrOrTypeBuilder<p, text, result>;
class AttrBuilderWithInferredContext<dag p, code text = "", string result = "">
    : AttrBuilder<p, text, result>;
class TypeBuilderWithInferredContext<dag p, code text = "", string result = "">
    : TypeBuilder<p, text, result>;
class NativeAttrTrait<string name> : NativeTrait<name, "Attribute">;
class NativeTypeTrait<string name> : NativeTrait<name, "Type">;
class ParamNativeAttrTrait<string name, string given> : ParamNativeTrait<name, given, "Attribute">;
class ParamNativeTypeTrait<string name, string given> : ParamNativeTrait<name, given, "Type">;
class PredAttrTrait<string text, Pred test> : PredTrait<text, test>;
class PredTypeTrait<string text, Pred test> : PredTrait<text, test>;
def MutableType : NativeTypeTrait<"IsMutable">;

class AttrOrTypeDef<list<Trait> ownTraits, string cppBase> {
  string mnemonic;
  string assemblyFormat;
  dag parameters = (ins);
  list<Trait> traits = ownTraits;
  bit hasCustomAssemblyFormat;
  bit genVerifyDecl;

  // These steer C++ generation, and mean nothing here.
  string cppBaseClassName = cppBase;
  string storageClass;
  string storageNamespace;
  string extraClassDeclaration;
  string extraClassDefinition;
  list<AttrOrTypeBuilder> builders;
  bit genAccessors;
  bit genMnemonicAlias;
  bit genStorageClass;
  bit hasStorageCustomConstructor;
  bit skipDefaultBuilders;
}
class TypeDef<Dialect owner, string name, list<Trait> ownTraits = [],
              string cppBase = "::mlir::Type">
    : DialectType<owner, ?, "", name # "Type">, AttrOrTypeDef<ownTraits, cppBase> {
  string typeName;
  let cppType = owner.cppNamespace # "::" # cppClassName;
  let predicate = _Isa<cppType>;
  let builderCall = !if(!empty(parameters), cppType # "::get($_ctxt)", "");
}
class AttrDef<Dialect owner, string name, list<Trait> ownTraits = [],
              string cppBase = "::mlir::Attribute">
    : DialectAttr<owner, ?>, AttrOrTypeDef<ownTraits, cppBase> {
  string cppClassName = name # "Attr";
  string cppType = owner.cppNamespace # "::" # cppClassName;
  string attrName;
  let predicate = _Isa<cppType>;
  let storageType = cppType;
}
class LocationAttrDef<Dialect owner, string name, list<Trait> ownTraits = []>
    : AttrDef<owner, name, ownTraits>;

// Parameters

class AttrOrTypeParameter<string type, string text, string accessor = ""> {
  string cppType = type;
  string summary = text;
  string defaultValue = "";
  string parser;
  string printer;

  // These steer C++ generation, and mean nothing here.
  string cppAccessorType = accessor;
  string cppStorageType = type;
  string allocator;
  string comparator;
  string convertFromStorage;
  string syntax;
}
class AttrParameter<string type, string text, string accessor = "">
    : AttrOrTypeParameter<type, text, accessor>;
class TypeParameter<string type, string text, string accessor = "">
    : AttrOrTypeParameter<type, text, accessor>;
class DefaultValuedParameter<string type, string value, string text = "">
    : AttrOrTypeParameter<type, text> { let defaultValue = value; }
class OptionalParameter<string type, string text = ""> : DefaultValuedParameter<type, "{}", text>;
class StringRefParameter<string text = "", string value = "">
    : DefaultValuedParameter<"::llvm::StringRef", value, text>;
class APIntParameter<string text> : AttrOrTypeParameter<"::llvm::APInt", text>;
class APFloatParameter<string text> : AttrOrTypeParameter<"::llvm::APFloat", text>;
class ArrayRefParameter<string element, string text = "">
    : AttrOrTypeParameter<"::llvm::ArrayRef<" # element # ">", text>;
class OptionalArrayRefParameter<string element, string text = "">
    : OptionalParameter<"::llvm::ArrayRef<" # element # ">", text>;
class SelfAllocationParameter<string type, string text> : AttrOrTypeParameter<type, text>;
class ArrayRefOfSelfAllocationParameter<string element, string text>
    : ArrayRefParameter<element, text>;
class AttributeSelfTypeParameter<string text, string type = "::mlir::Type", string value = "">
    : DefaultValuedParameter<type, value, text>;

class ArrayOfAttr<Dialect owner, string name, string keyword, string element,
                  list<Trait> ownTraits = []> : AttrDef<owner, name, ownTraits> {
  let mnemonic = keyword;
  let parameters = (ins OptionalArrayRefParameter<element>:$value);
  let assemblyFormat = "`[` (`]`) : ($value^ `]`)?";
}

#endif
