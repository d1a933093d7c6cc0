// Properties: C++ values on an op. Here each is an attribute that nothing checks.

#ifndef PTEN_PROPERTIES
#define PTEN_PROPERTIES

class Property<string cppType = "", string text = ""> {
  string storageType = cppType;
  string summary = text;
  string description;
  string defaultValue;
  string interfaceType;
  string convertFromStorage;
  string assignToStorage;
  code convertToAttribute;
  code convertFromAttribute;
  code hashProperty;
  code writeToMlirBytecode;
  code readFromMlirBytecode;
}
class IntProperty<string cppType = "", string text = ""> : Property<cppType, text>;
class EnumProperty<string cppType, string text = ""> : Property<cppType, text>;
class ArrayProperty<string cppType, int count, string text = "">
    : Property<cppType # "[" # count # "]", text>;

#endif
