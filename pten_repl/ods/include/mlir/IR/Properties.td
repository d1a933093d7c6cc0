// Properties: C++ values on an op. Here each is held as an attribute.

#ifndef PTEN_PROPERTIES
#define PTEN_PROPERTIES

include "mlir/IR/Constraints.td"

class Property<string cppType = "", string text = ""> {
  Pred predicate = TruePred;
  string storageType = cppType;
  string summary = text;
  string description;
  string defaultValue;
  string interfaceType = cppType;
  string convertFromStorage;
  string assignToStorage;
  code convertToAttribute;
  code convertFromAttribute;
  code hashProperty;
  code parser;
  code optionalParser;
  code printer;
  code writeToMlirBytecode;
  code readFromMlirBytecode;
}
class IntProperty<string cppType = "", string text = ""> : Property<cppType, text>;
class EnumProperty<string cppType, string text = ""> : Property<cppType, text>;
class ArrayProperty<string cppType, int count, string text = "">
    : Property<cppType # "[" # count # "]", text>;
def I32Prop : IntProperty<"int32_t">;
def I64Prop : IntProperty<"int64_t">;
def BoolProp : Property<"bool", "boolean">;
def StringProp : Property<"std::string", "string">;
def UnitProp : Property<"bool", "unit property">;
class DefaultValuedProp<Property inner, string value = "", string stored = "">
    : Property<inner.storageType, inner.summary> { let defaultValue = value; }
class ConfinedProp<Property inner, Pred test, string text = "">
    : Property<inner.storageType, text> { let predicate = test; }
class OptionalProp<Property inner, bit delegates = true>
    : Property<"std::optional<" # inner.storageType # ">">;
class ArrayProp<Property inner, string text = "">
    : Property<"::llvm::SmallVector<" # inner.storageType # ">", text>;
class IntArrayProp<Property inner, string text = ""> : ArrayProp<inner, text>;

#endif
