// Dialects.

#ifndef PTEN_DIALECT_BASE
#define PTEN_DIALECT_BASE

include "mlir/IR/Utils.td"

class Dialect {
  string name;
  string summary;
  string description;
  bit isExtensible = false;

  // These steer C++ generation, and mean nothing here.
  string cppNamespace = name;
  list<string> dependentDialects = [];
  dag discardableAttrs = (ins);
  code extraClassDeclaration = "";
  bit hasCanonicalizer;
  bit hasConstantMaterializer;
  bit hasNonDefaultDestructor;
  bit hasOperationAttrVerify;
  bit hasRegionArgAttrVerify;
  bit hasRegionResultAttrVerify;
  bit hasOperationInterfaceFallback;
  bit usePropertiesForAttributes;
  bit useDefaultAttributePrinterParser;
  bit useDefaultTypePrinterParser;
}

#endif
