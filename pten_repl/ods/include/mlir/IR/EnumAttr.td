// Enumerations, held as integers or as a dialect's own attributes.

#ifndef PTEN_ENUM_ATTR
#define PTEN_ENUM_ATTR

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/Properties.td"

class EnumAttrCaseInfo<string cppName, int number, string keyword> {
  string symbol = cppName;
  int value = number;
  string str = keyword;
}
class EnumAttrInfo<string name, string text, I type, list<EnumAttrCaseInfo> cases> : Attr<?, text> {
  string className = name;
  list<EnumAttrCaseInfo> enumerants = cases;
  string cppType = cppNamespace # "::" # className;
  let storageType = "IntegerAttr";
  let valueType = type;

  // These steer C++ generation, and mean nothing here.
  string specializedAttrClassName = name # "Attr";
  string underlyingType;
  string underlyingToSymbolFnName;
  string stringToSymbolFnName;
  string symbolToStringFnName;
  string parameterParser;
  string parameterPrinter;
  bit genSpecializedAttr = true;
}
class EnumParameter<EnumAttrInfo info> : AttrParameter<info.cppType, "a case of " # info.className>;
class EnumAttr<Dialect owner, EnumAttrInfo info, string keyword = "", list<Trait> ownTraits = []>
    : AttrDef<owner, info.className, ownTraits> {
  EnumAttrInfo enum = info;
  let summary = info.summary;
  let mnemonic = keyword;
  let parameters = (ins EnumParameter<info>:$value);
  let assemblyFormat = "$value";
}

// One case of several

class IntEnumAttr<I type, string name, string text, list<EnumAttrCaseInfo> cases>
    : EnumAttrInfo<name, text, type, cases> {
  defvar numbers = !foreach(case, cases, case.value);
  let predicate = And<[_Number<"IntegerAttr", type>.predicate, _Among<"$_self.getInt()", numbers>]>;
  let summary =
      !if(!empty(text), "allowed " # type.summary # " cases: " # !interleave(numbers, ", "),
                    text);
}
class IntEnumAttrCaseBase<I type, string cppName, string keyword, int number>
    : EnumAttrCaseInfo<cppName, number, keyword>;
class I32EnumAttrCase<string cppName, int number, string keyword = cppName>
    : EnumAttrCaseInfo<cppName, number, keyword>;
class I32EnumAttr<string name, string text, list<EnumAttrCaseInfo> cases>
    : IntEnumAttr<I32, name, text, cases>;
class I64EnumAttrCase<string cppName, int number, string keyword = cppName>
    : EnumAttrCaseInfo<cppName, number, keyword>;
class I64EnumAttr<string name, string text, list<EnumAttrCaseInfo> cases>
    : IntEnumAttr<I64, name, text, cases>;

// Any set of flags

class BitEnumAttrCaseBase<I type, string cppName, int number, string keyword = cppName>
    : EnumAttrCaseInfo<cppName, number, keyword> {
  assert !or(!eq(type.bitwidth, 64), !eq(!srl(number, type.bitwidth), 0)),
      "case " # cppName # " does not fit in " # type.bitwidth # " bits";
}
class _Union<list<BitEnumAttrCaseBase> cases> {
  int value = !foldl(0, cases, all, case, !or(all, case.value));
}
class BitEnumAttrCaseBit<I type, string cppName, int position, string keyword = cppName>
    : BitEnumAttrCaseBase<type, cppName, !shl(1, position), keyword>;
class BitEnumCaseGroup<string cppName, list<BitEnumAttrCaseBase> cases, string keyword = cppName>
    : BitEnumAttrCaseBase<I64, cppName, _Union<cases>.value, keyword>;
class BitEnumAttr<I type, string name, string text, list<BitEnumAttrCaseBase> cases>
    : EnumAttrInfo<name, text, type, cases> {
  string separator = "|";
  bit printBitEnumPrimaryGroups = false;
  bit printBitEnumQuoted;
  let predicate = And<[_Number<"IntegerAttr", type>.predicate,
                       CPred<"!($_self.getValue().getZExtValue() & ~"
                           # _Union<cases>.value # ")">]>;
}

class I8BitEnumAttrCase<string cppName, int number, string keyword = cppName>
    : BitEnumAttrCaseBase<I8, cppName, number, keyword>;
class I8BitEnumAttrCaseNone<string cppName, string keyword = cppName>
    : I8BitEnumAttrCase<cppName, 0, keyword>;
class I8BitEnumAttrCaseBit<string cppName, int position, string keyword = cppName>
    : I8BitEnumAttrCase<cppName, !shl(1, position), keyword>;
class I8BitEnumAttrCaseGroup<string cppName, list<BitEnumAttrCaseBase> cases,
                             string keyword = cppName>
    : I8BitEnumAttrCase<cppName, _Union<cases>.value, keyword>;
class I8BitEnumAttr<string name, string text, list<BitEnumAttrCaseBase> cases>
    : BitEnumAttr<I8, name, text, cases>;

class I16BitEnumAttrCase<string cppName, int number, string keyword = cppName>
    : BitEnumAttrCaseBase<I16, cppName, number, keyword>;
class I16BitEnumAttrCaseNone<string cppName, string keyword = cppName>
    : I16BitEnumAttrCase<cppName, 0, keyword>;
class I16BitEnumAttrCaseBit<string cppName, int position, string keyword = cppName>
    : I16BitEnumAttrCase<cppName, !shl(1, position), keyword>;
class I16BitEnumAttrCaseGroup<string cppName, list<BitEnumAttrCaseBase> cases,
                              string keyword = cppName>
    : I16BitEnumAttrCase<cppName, _Union<cases>.value, keyword>;
class I16BitEnumAttr<string name, string text, list<BitEnumAttrCaseBase> cases>
    : BitEnumAttr<I16, name, text, cases>;

class I32BitEnumAttrCase<string cppName, int number, string keyword = cppName>
    : BitEnumAttrCaseBase<I32, cppName, number, keyword>;
class I32BitEnumAttrCaseNone<string cppName, string keyword = cppName>
    : I32BitEnumAttrCase<cppName, 0, keyword>;
class I32BitEnumAttrCaseBit<string cppName, int position, string keyword = cppName>
    : I32BitEnumAttrCase<cppName, !shl(1, position), keyword>;
class I32BitEnumAttrCaseGroup<string cppName, list<BitEnumAttrCaseBase> cases,
                              string keyword = cppName>
    : I32BitEnumAttrCase<cppName, _Union<cases>.value, keyword>;
class I32BitEnumAttr<string name, string text, list<BitEnumAttrCaseBase> cases>
    : BitEnumAttr<I32, name, text, cases>;

class I64BitEnumAttrCase<string cppName, int number, string keyword = cppName>
    : BitEnumAttrCaseBase<I64, cppName, number, keyword>;
class I64BitEnumAttrCaseNone<string cppName, string keyword = cppName>
    : I64BitEnumAttrCase<cppName, 0, keyword>;
class I64BitEnumAttrCaseBit<string cppName, int position, string keyword = cppName>
    : I64BitEnumAttrCase<cppName, !shl(1, position), keyword>;
class I64BitEnumAttrCaseGroup<string cppName, list<BitEnumAttrCaseBase> cases,
                              string keyword = cppName>
    : I64BitEnumAttrCase<cppName, _Union<cases>.value, keyword>;
class I64BitEnumAttr<string name, string text, list<BitEnumAttrCaseBase> cases>
    : BitEnumAttr<I64, name, text, cases>;

// As properties

class EnumProp<EnumAttrInfo info> : Property<info.cppType, info.summary> { EnumAttrInfo enum = info; }
class EnumPropWithAttrForm<EnumAttrInfo info, Attr form> : EnumProp<info> {
  Attr attrForm = form;
  bit storeInCustomAttribute;
}
class NamedEnumProp<EnumAttrInfo info, string keyword> : EnumProp<info>;
class NamedEnumPropWithAttrForm<EnumAttrInfo info, string keyword, Attr form>
    : EnumPropWithAttrForm<info, form>;

#endif
