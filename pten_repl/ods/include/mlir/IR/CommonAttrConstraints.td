// Constraints on attributes.

#ifndef PTEN_COMMON_ATTR_CONSTRAINTS
#define PTEN_COMMON_ATTR_CONSTRAINTS

include "mlir/IR/CommonTypeConstraints.td"

class Attr<Pred test, string text = ""> : AttrConstraint<test, text> {
  code storageType = "::mlir::Attribute";
  Type valueType;
  string defaultValue;
  bit isOptional = false;
  Attr baseAttr;
  string description = "";

  // These steer C++ generation, and mean nothing here.
  string cppNamespace = "";
  string returnType = "";
  string convertFromStorage = "";
  string constBuilderCall = "";
}
class DialectAttr<Dialect owner, Pred test, string text = ""> : Attr<test, text> {
  Dialect dialect = owner;
  let cppNamespace = owner.cppNamespace;
}
class DerivedAttr<code cppType, code getter, code convert = ""> : Attr<CPred<"true">> {
  code body = getter;
  let returnType = cppType;
  let convertFromStorage = convert;
}
class DerivedTypeAttr<code getter> : DerivedAttr<"::mlir::Type", getter>;

// Wrappers

class _Around<Attr attr> : Attr<attr.predicate, attr.summary> {
  let baseAttr = attr;
  let storageType = attr.storageType;
  let valueType = attr.valueType;
}
class OptionalAttr<Attr attr> : _Around<attr> { let isOptional = true; }
class DefaultValuedAttr<Attr attr, string value> : _Around<attr> { let defaultValue = value; }
class DefaultValuedOptionalAttr<Attr attr, string value> : OptionalAttr<attr> {
  let defaultValue = value;
}
class DefaultValuedStrAttr<Attr attr, string value> : DefaultValuedAttr<attr, "\"" # value # "\"">;
class DefaultValuedOptionalStrAttr<Attr attr, string value>
    : DefaultValuedOptionalAttr<attr, "\"" # value # "\"">;
class ConfinedAttr<Attr attr, list<AttrConstraint> limits> : _Around<attr> {
  let predicate = And<_Joined<[attr] # limits, " ">.tests>;
  let summary = _Joined<[attr] # limits, " ">.text;
  let defaultValue = attr.defaultValue;
  let isOptional = attr.isOptional;
}
class AnyAttrOf<list<Attr> attrs, string text = "", string cppClass = "", string convert = "">
    : Attr<Or<_Joined<attrs, " or ", text>.tests>, _Joined<attrs, " or ", text>.text> {
  let returnType = cppClass;
  let convertFromStorage = convert;
}
class AllAttrOf<list<AttrConstraint> limits>
    : AttrConstraint<And<_Joined<limits, " and ">.tests>, _Joined<limits, " and ">.text>;
class ConstantAttr<Attr attribute, string constant>
    : AttrConstraint<And<[attribute.predicate, CPred<"$_self.getValue() == " # constant>]>,
                     "constant attribute " # constant> {
  Attr attr = attribute;
  string value = constant;
}
class ConstantStrAttr<Attr attribute, string constant>
    : ConstantAttr<attribute, "\"" # constant # "\"">;

// Single values

class _Stored<string cppClass, string text, list<Pred> tests = []>
    : Attr<And<!listconcat([_Isa<cppClass>], tests)>, text> { let storageType = cppClass; }
class TypedAttrBase<Type type, string cppClass, Pred test, string text> : Attr<test, text> {
  let storageType = cppClass;
  let valueType = type;
}
class _Number<string cppClass, Type type, string text = type.summary # " attribute">
    : _Stored<cppClass, text, [_On<"$_self.getType()", type.predicate>]> { let valueType = type; }
class SignlessIntegerAttrBase<I type, string text> : _Number<"IntegerAttr", type, text>;
class SignedIntegerAttrBase<SI type, string text> : _Number<"IntegerAttr", type, text>;
class UnsignedIntegerAttrBase<UI type, string text> : _Number<"IntegerAttr", type, text>;
class FloatAttrBase<F type, string text> : _Number<"FloatAttr", type, text>;

def AnyAttr : Attr<CPred<"true">, "any attribute">;
def UnitAttr : _Stored<"UnitAttr", "unit attribute"> { let isOptional = true; }
def BoolAttr : _Stored<"BoolAttr", "bool attribute"> { let valueType = I1; }
def APIntAttr : _Stored<"IntegerAttr", "arbitrary integer attribute">;
def IndexAttr : _Number<"IntegerAttr", Index>;
def I1Attr : _Number<"IntegerAttr", I1>;
def I8Attr : _Number<"IntegerAttr", I8>;
def I16Attr : _Number<"IntegerAttr", I16>;
def I32Attr : _Number<"IntegerAttr", I32>;
def I64Attr : _Number<"IntegerAttr", I64>;
def SI1Attr : _Number<"IntegerAttr", SI1>;
def SI8Attr : _Number<"IntegerAttr", SI8>;
def SI16Attr : _Number<"IntegerAttr", SI16>;
def SI32Attr : _Number<"IntegerAttr", SI32>;
def SI64Attr : _Number<"IntegerAttr", SI64>;
def UI1Attr : _Number<"IntegerAttr", UI1>;
def UI8Attr : _Number<"IntegerAttr", UI8>;
def UI16Attr : _Number<"IntegerAttr", UI16>;
def UI32Attr : _Number<"IntegerAttr", UI32>;
def UI64Attr : _Number<"IntegerAttr", UI64>;
def AnyI1Attr : _Number<"IntegerAttr", AnyI1>;
def AnyI8Attr : _Number<"IntegerAttr", AnyI8>;
def AnyI16Attr : _Number<"IntegerAttr", AnyI16>;
def AnyI32Attr : _Number<"IntegerAttr", AnyI32>;
def AnyI64Attr : _Number<"IntegerAttr", AnyI64>;
def F32Attr : _Number<"FloatAttr", F32>;
def F64Attr : _Number<"FloatAttr", F64>;

class StringBasedAttr<Pred test, string text> : TypedAttrBase<NoneType, "StringAttr", test, text>;
def StrAttr : StringBasedAttr<_Isa<"StringAttr">, "string attribute">;
def SymbolNameAttr : StringBasedAttr<_Isa<"StringAttr">, "string attribute">;
def SymbolRefAttr : _Stored<"SymbolRefAttr", "symbol reference attribute">;
def FlatSymbolRefAttr : _Stored<"FlatSymbolRefAttr", "flat symbol reference attribute">;
def LocationAttr : _Stored<"LocationAttr", "location attribute">;
def AffineMapAttr : _Stored<"AffineMapAttr", "AffineMap attribute">;
def DictionaryAttr : _Stored<"DictionaryAttr", "dictionary of named attribute values">;

class TypeAttrBase<string cppClass, string text, Pred test = CPred<"true">>
    : _Stored<"TypeAttr", text, [_On<"$_self.getValue()", And<[_Isa<cppClass>, test]>>]>;
class TypeAttrOf<Type type>
    : TypeAttrBase<"::mlir::Type", "type attribute of " # type.summary, type.predicate>;
def TypeAttr : _Stored<"TypeAttr", "any type attribute">;

// Arrays

class ArrayAttrBase<Pred test, string text> : Attr<test, text> { let storageType = "ArrayAttr"; }
class TypedArrayAttrBase<Attr element, string text>
    : _Stored<"ArrayAttr", text, [_Each<"$_self", element.predicate>]> {
  Attr elementAttr = element;
}
def ArrayAttr : _Stored<"ArrayAttr", "array attribute">;
def BoolArrayAttr : TypedArrayAttrBase<BoolAttr, "1-bit boolean array attribute">;
def I32ArrayAttr : TypedArrayAttrBase<I32Attr, "32-bit integer array attribute">;
def I64ArrayAttr : TypedArrayAttrBase<I64Attr, "64-bit integer array attribute">;
def F32ArrayAttr : TypedArrayAttrBase<F32Attr, "32-bit float array attribute">;
def F64ArrayAttr : TypedArrayAttrBase<F64Attr, "64-bit float array attribute">;
def StrArrayAttr : TypedArrayAttrBase<StrAttr, "string array attribute">;
def TypeArrayAttr : TypedArrayAttrBase<TypeAttr, "type array attribute">;
def LocationArrayAttr : TypedArrayAttrBase<LocationAttr, "location array attribute">;
def AffineMapArrayAttr : TypedArrayAttrBase<AffineMapAttr, "AffineMap array attribute">;
def SymbolRefArrayAttr : TypedArrayAttrBase<SymbolRefAttr, "symbol ref array attribute">;
def FlatSymbolRefArrayAttr
    : TypedArrayAttrBase<FlatSymbolRefAttr, "flat symbol ref array attribute">;
def I64SmallVectorArrayAttr : TypedArrayAttrBase<I64Attr, "64-bit integer array attribute">;
def IndexListArrayAttr
    : TypedArrayAttrBase<I64ArrayAttr, "Array of 64-bit integer array attributes">;
def DictArrayAttr : TypedArrayAttrBase<DictionaryAttr, "Array of dictionary attributes">;

class DenseArrayAttrBase<string cppClass, string cppElement, string element>
    : _Stored<cppClass, element # " dense array attribute"> {
  let returnType = "::llvm::ArrayRef<" # cppElement # ">";
}
def DenseBoolArrayAttr : DenseArrayAttrBase<"DenseBoolArrayAttr", "bool", "i1">;
def DenseI8ArrayAttr : DenseArrayAttrBase<"DenseI8ArrayAttr", "int8_t", "i8">;
def DenseI16ArrayAttr : DenseArrayAttrBase<"DenseI16ArrayAttr", "int16_t", "i16">;
def DenseI32ArrayAttr : DenseArrayAttrBase<"DenseI32ArrayAttr", "int32_t", "i32">;
def DenseI64ArrayAttr : DenseArrayAttrBase<"DenseI64ArrayAttr", "int64_t", "i64">;
def DenseF32ArrayAttr : DenseArrayAttrBase<"DenseF32ArrayAttr", "float", "f32">;
def DenseF64ArrayAttr : DenseArrayAttrBase<"DenseF64ArrayAttr", "double", "f64">;

// Constant tensors

class ElementsAttrBase<Pred test, string text>
    : Attr<test, text> { let storageType = "ElementsAttr"; }
class _Dense<Type element, string text, list<Pred> tests = []>
    : _Stored<"DenseIntOrFPElementsAttr", text,
              !listconcat([_On<"$_self.getElementType()", element.predicate>], tests)>;
class _DenseOfShape<Type element, string text, list<int> dims>
    : _Dense<element, text # " elements attribute of shape [" # !interleave(dims, ", ") # "]",
             [CPred<"$_self.getType().getShape() == {" # !interleave(dims, ", ") # "}">]>;
class IntElementsAttrOf<int width> : _Dense<AnyI<width>, width # "-bit integer elements attribute">;
class SignlessIntElementsAttr<int width>
    : _Dense<I<width>, width # "-bit signless integer elements attribute">;
class FloatElementsAttr<int width> : _Dense<F<width>, width # "-bit float elements attribute">;
class RankedSignlessIntElementsAttr<int width, list<int> dims>
    : _DenseOfShape<I<width>, width # "-bit signless int", dims>;
class RankedFloatElementsAttr<int width, list<int> dims>
    : _DenseOfShape<F<width>, width # "-bit float", dims>;
class RankedI32ElementsAttr<list<int> dims> : RankedSignlessIntElementsAttr<32, dims>;
class RankedF32ElementsAttr<list<int> dims> : RankedFloatElementsAttr<32, dims>;
class RankedI64ElementsAttr<list<int> dims> : RankedSignlessIntElementsAttr<64, dims>;
class RankedF64ElementsAttr<list<int> dims> : RankedFloatElementsAttr<64, dims>;
def ElementsAttr : _Stored<"ElementsAttr", "constant vector/tensor attribute">;
def StringElementsAttr : _Stored<"DenseStringElementsAttr", "string elements attribute">;
def AnyIntElementsAttr : _Stored<"DenseIntElementsAttr", "integer elements attribute">;
def IndexElementsAttr : _Dense<Index, "index elements attribute">;
def AnyI32ElementsAttr : IntElementsAttrOf<32>;
def I32ElementsAttr : SignlessIntElementsAttr<32>;
def AnyI64ElementsAttr : IntElementsAttrOf<64>;
def I64ElementsAttr : SignlessIntElementsAttr<64>;
def F64ElementsAttr : FloatElementsAttr<64>;

// Limits, for ConfinedAttr

class _Limit<string test, string text> : AttrConstraint<CPred<test>, text>;
def IsNullAttr : _Limit<"!$_self", "empty attribute (for optional attributes)">;
class IntMinValue<int n> : _Limit<"$_self.getInt() >= " # n, "whose minimum value is " # n>;
class IntMaxValue<int n> : _Limit<"$_self.getInt() <= " # n, "whose maximum value is " # n>;
class IntNEQValue<int n> : _Limit<"$_self.getInt() != " # n, "whose value is not " # n>;
def IntPositive : _Limit<"$_self.getValue().isStrictlyPositive()", "whose value is positive">;
def IntNonNegative : _Limit<"!$_self.getValue().isNegative()", "whose value is non-negative">;

class ArrayCount<int n> : _Limit<"$_self.size() == " # n, "with exactly " # n # " elements">;
class ArrayMinCount<int n> : _Limit<"$_self.size() >= " # n, "with at least " # n # " elements">;
class ArrayMaxCount<int n> : _Limit<"$_self.size() <= " # n, "with at most " # n # " elements">;
class DenseArrayCount<int n> : ArrayCount<n>;
class _OfArray<Attr array, Pred test, string text>
    : AttrConstraint<And<[array.predicate, test]>, text>;
class DenseArrayStrictlyPositive<Attr array>
    : _OfArray<array, _Each<"$_self", CPred<"$_self > 0">>, "whose value is positive">;
class DenseArrayNonNegative<Attr array>
    : _OfArray<array, _Each<"$_self", CPred<"$_self >= 0">>, "whose value is non-negative">;
class DenseArraySorted<Attr array>
    : _OfArray<array, CPred<"is_sorted($_self)">, "should be in non-decreasing order">;
class DenseArrayStrictlySorted<Attr array>
    : _OfArray<array,
               CPred<"is_sorted($_self) && adjacent_find(begin($_self), end($_self)) == end($_self)">,
               "should be in increasing order">;

class _Nth<int index, AttrConstraint limit, string text>
    : AttrConstraint<_On<"$_self[" # index # "]", limit.predicate>,
                     "whose " # index # "-th element must be " # text>;
class IntArrayNthElemMinValue<int index, int n> : _Nth<index, IntMinValue<n>, "at least " # n>;
class IntArrayNthElemMaxValue<int index, int n> : _Nth<index, IntMaxValue<n>, "at most " # n>;
class IntArrayNthElemEq<int index, int n>
    : _Nth<index, AllAttrOf<[IntMinValue<n>, IntMaxValue<n>]>, !cast<string>(n)>;
class IntArrayNthElemInRange<int index, int low, int high>
    : _Nth<index, AllAttrOf<[IntMinValue<low>, IntMaxValue<high>]>,
           "at least " # low # " and at most " # high>;

// Bases for a dialect's own constraints

class AnyIntegerAttrBase<AnyI type, string text> : _Number<"IntegerAttr", type, text>;
class TypedSignlessIntegerAttrBase<I type, string cppType, string text>
    : SignlessIntegerAttrBase<type, text> { let returnType = cppType; }
class TypedSignedIntegerAttrBase<SI type, string cppType, string text>
    : SignedIntegerAttrBase<type, text> { let returnType = cppType; }
class TypedUnsignedIntegerAttrBase<UI type, string cppType, string text>
    : UnsignedIntegerAttrBase<type, text> { let returnType = cppType; }
class TypedStrAttr<Type type> : _Stored<"StringAttr", "string attribute"> { let valueType = type; }
class DictionaryAttrBase<Pred test, string text> : Attr<test, text> {
  let storageType = "DictionaryAttr";
}
class IntElementsAttrBase<Pred test, string text> : _Stored<"DenseIntElementsAttr", text, [test]>;

#endif
