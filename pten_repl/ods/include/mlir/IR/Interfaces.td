// Interfaces. Their methods are C++, so here an interface is a name that a thing bears.

#ifndef PTEN_INTERFACES
#define PTEN_INTERFACES

include "mlir/IR/AttrTypeBase.td"

class InterfaceMethod<string text, string result, string methodName, dag parameters = (ins),
                      code methodBody = "", code defaultImplementation = ""> {
  string description = text;
  string returnType = result;
  string name = methodName;
  dag arguments = parameters;
  code body = methodBody;
  code defaultBody = defaultImplementation;
}
class StaticInterfaceMethod<string text, string result, string methodName, dag parameters = (ins),
                            code methodBody = "", code defaultImplementation = "">
    : InterfaceMethod<text, result, methodName, parameters, methodBody, defaultImplementation>;

class Interface<string name, list<Interface> bases = []> : Trait {
  string cppInterfaceName = name;
  string cppNamespace = "";
  string description = "";
  list<Interface> baseInterfaces = bases;
  list<InterfaceMethod> methods = [];
  code extraClassDeclaration;
  code extraSharedClassDeclaration;
  code extraTraitClassDeclaration;
  code extraClassOf;
}
class OpInterface<string name, list<Interface> bases = []> : Interface<name, bases> {
  code verify = "";
  bit verifyWithRegions;
  list<Trait> dependentTraits = [];
}
class TypeInterface<string name, list<Interface> bases = []>
    : Interface<name, bases>, Type<_Isa<name>, name # " instance">;
class AttrInterface<string name, list<Interface> bases = []>
    : Interface<name, bases>, Attr<_Isa<name>, name # " instance">;

// One of MLIR's interfaces that verifies the ops that bear it.
class _Verifying<string name> : OpInterface<name> { let verify = "C++"; }

class DeclareOpInterfaceMethods<OpInterface interface, list<string> names = []>
    : TraitList<[interface]> { list<string> alwaysOverriddenMethods = names; }
class DeclareTypeInterfaceMethods<TypeInterface interface, list<string> names = []>
    : TraitList<[interface]> { list<string> alwaysOverriddenMethods = names; }
class DeclareAttrInterfaceMethods<AttrInterface interface, list<string> names = []>
    : TraitList<[interface]> { list<string> alwaysOverriddenMethods = names; }

#endif
