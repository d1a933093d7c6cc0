// Constraints on the types of operands and results.

#ifndef PTEN_COMMON_TYPE_CONSTRAINTS
#define PTEN_COMMON_TYPE_CONSTRAINTS

include "mlir/IR/Constraints.td"
include "mlir/IR/DialectBase.td"

class Type<Pred test, string text = "", string cppClass = "::mlir::Type">
    : TypeConstraint<test, text, cppClass> {
  string description = "";
  string builderCall = "";
}
class BuildableType<code call> { code builderCall = call; }
class SameBuildabilityAs<Type type, code call> {
  code builderCall = !if(!empty(type.builderCall), "", call);
}
class TypeAlias<Type type, string text = type.summary>
    : Type<type.predicate, text, type.cppClassName>, BuildableType<type.builderCall>;
class DialectType<Dialect owner, Pred test, string text = "", string cppClass = "::mlir::Type">
    : Type<test, text, cppClass> { Dialect dialect = owner; }

class Optional<Type type> : TypeConstraint<type.predicate, type.summary> { Type baseType = type; }
class Variadic<Type type> : TypeConstraint<type.predicate, "variadic of " # type.summary> {
  Type baseType = type;
  int minSize = 0;
}
class VariadicOfVariadic<Type type, string sizes>
    : Variadic<type> { string segmentAttrName = sizes; }

// Combinations

class _Joined<list<Constraint> parts, string word, string instead = ""> {
  list<Pred> tests = !foreach(part, parts, part.predicate);
  string text =
      !if(!empty(instead), !interleave(!foreach(part, parts, part.summary), word), instead);
}
class AnyTypeOf<list<Type> types, string text = "", string cppClass = "::mlir::Type">
    : Type<Or<_Joined<types, " or ", text>.tests>, _Joined<types, " or ", text>.text, cppClass> {
  list<Type> allowedTypes = types;
}
class AllOfType<list<Type> types, string text = "", string cppClass = "::mlir::Type">
    : Type<And<_Joined<types, " and ", text>.tests>, _Joined<types, " and ", text>.text, cppClass> {
  list<Type> allowedTypes = types;
}
class ConfinedType<Type type, list<Pred> tests, string text = "",
                   string cppClass = type.cppClassName>
    : Type<And<[type.predicate] # tests>, text, cppClass>;

// Scalars

class _OfClass<string cppClass, string text> : Type<_Isa<cppClass>, text, cppClass>;
class _Asked<string question, string text> : Type<CPred<"$_self." # question>, text>;

def AnyType : Type<CPred<"true">, "any type">;
def NoneType : _OfClass<"NoneType", "none type">, BuildableType<"$_builder.getNoneType()">;
def Index : _OfClass<"IndexType", "index">, BuildableType<"$_builder.getIndexType()">;
def AnyInteger : _OfClass<"IntegerType", "integer">;
def AnyFloat : _OfClass<"FloatType", "floating-point">;
def AnyComplex : _OfClass<"ComplexType", "complex-type">;
def AnyTuple : _OfClass<"TupleType", "tuple">;
def FunctionType : _OfClass<"FunctionType", "function type">;
def AnySignlessInteger : _Asked<"isSignlessInteger()", "signless integer">;
def AnySignedInteger : _Asked<"isSignedInteger()", "signed integer">;
def AnyUnsignedInteger : _Asked<"isUnsignedInteger()", "unsigned integer">;
def AnySignlessIntegerOrIndex : _Asked<"isSignlessIntOrIndex()", "signless integer or index">;

class _Integer<int width, string sign>
    : _Asked<"is" # sign # "Integer(" # width # ")", width # "-bit " # !tolower(sign) # " integer">,
      BuildableType<"IntegerType::get($_ctxt, " # width # ", IntegerType::" # sign # ")"> {
  int bitwidth = width;
}
class I<int width> : _Integer<width, "Signless">;
class SI<int width> : _Integer<width, "Signed">;
class UI<int width> : _Integer<width, "Unsigned">;
class AnyI<int width> : _Asked<"isInteger(" # width # ")", width # "-bit integer"> {
  int bitwidth = width;
}
class _Float<string name, string text>
    : _Asked<"is" # name # "()", text>, BuildableType<"$_builder.get" # name # "Type()">;
class F<int width> : _Float<"F" # width, width # "-bit float"> { int bitwidth = width; }

def I1 : I<1>;
def I8 : I<8>;
def I16 : I<16>;
def I32 : I<32>;
def I64 : I<64>;
def I128 : I<128>;
def SI1 : SI<1>;
def SI8 : SI<8>;
def SI16 : SI<16>;
def SI32 : SI<32>;
def SI64 : SI<64>;
def UI1 : UI<1>;
def UI8 : UI<8>;
def UI16 : UI<16>;
def UI32 : UI<32>;
def UI64 : UI<64>;
def AnyI1 : AnyI<1>;
def AnyI8 : AnyI<8>;
def AnyI16 : AnyI<16>;
def AnyI32 : AnyI<32>;
def AnyI64 : AnyI<64>;
def F16 : F<16>;
def F32 : F<32>;
def F64 : F<64>;
def F80 : F<80>;
def F128 : F<128>;
def BF16 : _Float<"BF16", "bfloat16 type">;
def TF32 : _Float<"TF32", "tf32 type">;
def F8E4M3 : _Float<"Float8E4M3", "f8E4M3 type">;
def F8E4M3FN : _Float<"Float8E4M3FN", "f8E4M3FN type">;
def F8E4M3FNUZ : _Float<"Float8E4M3FNUZ", "f8E4M3FNUZ type">;
def F8E4M3B11FNUZ : _Float<"Float8E4M3B11FNUZ", "f8E4M3B11FNUZ type">;
def F8E5M2 : _Float<"Float8E5M2", "f8E5M2 type">;
def F8E5M2FNUZ : _Float<"Float8E5M2FNUZ", "f8E5M2FNUZ type">;

class AnyIntOfWidths<list<int> widths>
    : AnyTypeOf<!foreach(n, widths, AnyI<n>), !interleave(widths, "/") # "-bit integer">;
class SignlessIntOfWidths<list<int> widths>
    : AnyTypeOf<!foreach(n, widths, I<n>), !interleave(widths, "/") # "-bit signless integer">;
class SignedIntOfWidths<list<int> widths>
    : AnyTypeOf<!foreach(n, widths, SI<n>), !interleave(widths, "/") # "-bit signed integer">;
class UnsignedIntOfWidths<list<int> widths>
    : AnyTypeOf<!foreach(n, widths, UI<n>), !interleave(widths, "/") # "-bit unsigned integer">;
class FloatOfWidths<list<int> widths>
    : AnyTypeOf<!foreach(n, widths, F<n>), !interleave(widths, "/") # "-bit float">;

class Complex<Type type>
    : ConfinedType<AnyComplex, [_On<"$_self.getElementType()", type.predicate>],
                   "complex type with " # type.summary # " elements">,
      SameBuildabilityAs<type, "ComplexType::get(" # type.builderCall # ")"> {
  Type elementType = type;
}
class OpaqueType<string dialect, string name, string text>
    : Type<CPred<"isOpaqueTypeWithName($_self, \"" # dialect # "\", \"" # name # "\")">, text>,
      BuildableType<"OpaqueType::get(StringAttr::get($_ctxt, \""
          # dialect # "\"), \"" # name # "\")">;

// Shapes

def IsShapedTypePred : _Isa<"ShapedType">;
def IsTensorTypePred : _Isa<"TensorType">;
def IsRankedTensorTypePred : _Isa<"RankedTensorType">;
def IsUnrankedTensorTypePred : _Isa<"UnrankedTensorType">;
def IsMemRefTypePred : _Isa<"MemRefType">;
def IsUnrankedMemRefTypePred : _Isa<"UnrankedMemRefType">;
def IsBaseMemRefTypePred : _Isa<"BaseMemRefType">;
def IsTupleTypePred : _Isa<"TupleType">;
def IsVectorOfAnyRankTypePred : _Isa<"VectorType">;
def IsVectorTypePred : CPred<"isa<VectorType>($_self) && $_self.getRank() > 0">;
def IsFixedVectorTypePred : CPred<"isa<VectorType>($_self) && !$_self.isScalable()">;
def IsVectorTypeWithAnyDimScalablePred : CPred<"isa<VectorType>($_self) && $_self.isScalable()">;
def HasRankPred : CPred<"$_self.hasRank()">;
def HasStaticShapePred : CPred<"$_self.hasStaticShape()">;
def HasStridesPred : CPred<"isStrided($_self)">;
def HasValueSemanticsPred : CPred<"$_self.hasTrait<ValueSemantics>()">;
class _Among<string number, list<int> allowed>
    : CPred<"is_contained({" # !interleave(allowed, ", ") # "}, " # number # ")">;
class HasAnyRankOfPred<list<int> ranks> : And<[HasRankPred, _Among<"$_self.getRank()", ranks>]>;
class HasRankGreaterOrEqualPred<int rank>
    : And<[HasRankPred, CPred<"$_self.getRank() >= " # rank>]>;
class _Ranks<list<int> ranks> : StrFunc<!interleave(ranks, "D/") # "D ">;

class ContainerType<Type element, Pred kind, code getElement, string text,
                    string cppClass = "::mlir::Type">
    : Type<And<[kind, _On<getElement, element.predicate>]>,
           text # " of " # element.summary # " values", cppClass>;
class ShapedContainerType<list<Type> elements, Pred kind, string text,
                          string cppClass = "::mlir::Type">
    : ContainerType<AnyTypeOf<elements>, kind, "$_self.getElementType()", text, cppClass>;
def AnyShaped : ShapedContainerType<[AnyType], IsShapedTypePred, "shaped">;

// Tensors

class TensorOf<list<Type> elements, list<Pred> tests = [], string text = "tensor">
    : ShapedContainerType<elements, And<[IsTensorTypePred] # tests>, text>;
class RankedTensorOf<list<Type> elements, list<Pred> tests = [], string text = "ranked tensor">
    : ShapedContainerType<elements, And<[IsRankedTensorTypePred] # tests>, text>;
class UnrankedTensorOf<list<Type> elements, list<Pred> tests = [], string text = "unranked tensor">
    : ShapedContainerType<elements, And<[IsUnrankedTensorTypePred] # tests>, text>;
class StaticShapeTensorOf<list<Type> elements>
    : RankedTensorOf<elements, [HasStaticShapePred], "statically shaped tensor">;
class Non0RankedTensorOf<list<Type> elements>
    : TensorOf<elements, [HasRankGreaterOrEqualPred<1>], "non-0-ranked.tensor">;
class TensorRankOf<list<Type> elements, list<int> ranks>
    : RankedTensorOf<elements, [HasAnyRankOfPred<ranks>], _Ranks<ranks>.result # "tensor">;
class 0DTensorOf<list<Type> elements> : TensorRankOf<elements, [0]>;
class 1DTensorOf<list<Type> elements> : TensorRankOf<elements, [1]>;
class 2DTensorOf<list<Type> elements> : TensorRankOf<elements, [2]>;
class 3DTensorOf<list<Type> elements> : TensorRankOf<elements, [3]>;
class 4DTensorOf<list<Type> elements> : TensorRankOf<elements, [4]>;
def AnyTensor : TensorOf<[AnyType]>;
def AnyRankedTensor : RankedTensorOf<[AnyType]>;
def AnyUnrankedTensor : UnrankedTensorOf<[AnyType]>;
def AnyStaticShapeTensor : StaticShapeTensorOf<[AnyType]>;
def AnyNon0RankedTensor : Non0RankedTensorOf<[AnyType]>;
def AnyNon0RankedOrUnrankedTensor
    : AnyTypeOf<[AnyUnrankedTensor, AnyNon0RankedTensor], "non-0-ranked or unranked tensor">;
def I1Tensor : TensorOf<[I1]>;
def I8Tensor : TensorOf<[I8]>;
def I16Tensor : TensorOf<[I16]>;
def I32Tensor : TensorOf<[I32]>;
def I64Tensor : TensorOf<[I64]>;
def IndexTensor : TensorOf<[Index]>;
def BF16Tensor : TensorOf<[BF16]>;
def F16Tensor : TensorOf<[F16]>;
def F32Tensor : TensorOf<[F32]>;
def F64Tensor : TensorOf<[F64]>;

// Memrefs

class MemRefOf<list<Type> elements, list<Pred> tests = [], string text = "memref">
    : ShapedContainerType<elements, And<[IsMemRefTypePred] # tests>, text>;
class UnrankedMemRefOf<list<Type> elements, list<Pred> tests = [], string text = "unranked.memref">
    : ShapedContainerType<elements, And<[IsUnrankedMemRefTypePred] # tests>, text>;
class RankedOrUnrankedMemRefOf<list<Type> elements, list<Pred> tests = [],
                               string text = "ranked or unranked memref">
    : ShapedContainerType<elements, And<[IsBaseMemRefTypePred] # tests>, text>;
class StaticShapeMemRefOf<list<Type> elements>
    : MemRefOf<elements, [HasStaticShapePred], "statically shaped memref">;
class StridedMemRefOf<list<Type> elements> : MemRefOf<elements, [HasStridesPred], "strided memref">;
class Non0RankedMemRefOf<list<Type> elements>
    : MemRefOf<elements, [HasRankGreaterOrEqualPred<1>], "non-0-ranked.memref">;
class MemRefRankOf<list<Type> elements, list<int> ranks>
    : MemRefOf<elements, [HasAnyRankOfPred<ranks>], _Ranks<ranks>.result # "memref">;
class StridedMemRefRankOf<list<Type> elements, list<int> ranks> : MemRefRankOf<elements, ranks>;
def AnyMemRef : MemRefOf<[AnyType]>;
def AnyUnrankedMemRef : UnrankedMemRefOf<[AnyType]>;
def AnyRankedOrUnrankedMemRef : RankedOrUnrankedMemRefOf<[AnyType]>;
def AnyStaticShapeMemRef : StaticShapeMemRefOf<[AnyType]>;
def AnyStridedMemRef : StridedMemRefOf<[AnyType]>;
def AnyNon0RankedMemRef : Non0RankedMemRefOf<[AnyType]>;
def AnyNon0RankedOrUnrankedMemRef : AnyTypeOf<[AnyUnrankedMemRef, AnyNon0RankedMemRef]>;
class AnyStridedMemRefOfRank<int rank>
    : ConfinedType<AnyStridedMemRef, [HasAnyRankOfPred<[rank]>],
                   AnyStridedMemRef.summary # " of rank " # rank>;
def I1MemRef : MemRefOf<[I1]>;
def I8MemRef : MemRefOf<[I8]>;
def I16MemRef : MemRefOf<[I16]>;
def I32MemRef : MemRefOf<[I32]>;
def I64MemRef : MemRefOf<[I64]>;
def BF16MemRef : MemRefOf<[BF16]>;
def F16MemRef : MemRefOf<[F16]>;
def F32MemRef : MemRefOf<[F32]>;
def F64MemRef : MemRefOf<[F64]>;

// Vectors

class _VectorWith<Pred kind, string getter, string noun, list<int> allowed>
    : Type<And<[kind, _Among<"$_self." # getter # "()", allowed>]>,
           " of " # noun # " " # !interleave(allowed, "/")>;
class _Both<Type first, Type second> : AllOfType<[first, second], first.summary # second.summary>;
class VectorOfAnyRankOf<list<Type> elements>
    : ShapedContainerType<elements, IsVectorOfAnyRankTypePred, "vector">;
def AnyVectorOfAnyRank : VectorOfAnyRankOf<[AnyType]>;

class VectorOf<list<Type> elements>
    : ShapedContainerType<elements, IsVectorTypePred, "vector">;
class VectorOfRank<list<int> ranks>
    : _VectorWith<IsVectorTypePred, "getRank", "ranks", ranks>;
class VectorOfLength<list<int> lengths>
    : _VectorWith<IsVectorTypePred, "getNumElements", "length", lengths>;
class VectorOfLengthAndType<list<int> lengths, list<Type> elements>
    : _Both<VectorOf<elements>, VectorOfLength<lengths>>;
def AnyVector : VectorOf<[AnyType]>;

class FixedVectorOf<list<Type> elements>
    : ShapedContainerType<elements, IsFixedVectorTypePred, "fixed-length vector">;
class FixedVectorOfRank<list<int> ranks>
    : _VectorWith<IsFixedVectorTypePred, "getRank", "ranks", ranks>;
class FixedVectorOfLength<list<int> lengths>
    : _VectorWith<IsFixedVectorTypePred, "getNumElements", "length", lengths>;
class FixedVectorOfLengthAndType<list<int> lengths, list<Type> elements>
    : _Both<FixedVectorOf<elements>, FixedVectorOfLength<lengths>>;
def AnyFixedVector : FixedVectorOf<[AnyType]>;

class ScalableVectorOf<list<Type> elements>
    : ShapedContainerType<elements, IsVectorTypeWithAnyDimScalablePred, "scalable vector">;
class ScalableVectorOfRank<list<int> ranks>
    : _VectorWith<IsVectorTypeWithAnyDimScalablePred, "getRank", "ranks", ranks>;
class ScalableVectorOfLength<list<int> lengths>
    : _VectorWith<IsVectorTypeWithAnyDimScalablePred, "getNumElements", "length", lengths>;
class ScalableVectorOfLengthAndType<list<int> lengths, list<Type> elements>
    : _Both<ScalableVectorOf<elements>, ScalableVectorOfLength<lengths>>;
def AnyScalableVector : ScalableVectorOf<[AnyType]>;
class VectorOfRankAndType<list<int> ranks, list<Type> elements>
    : _Both<VectorOf<elements>, VectorOfRank<ranks>>;

// Tuples, and a scalar or a container of it

class MixedContainerType<Type element, Pred kind, code getElements, string text>
    : Type<And<[kind, _Each<getElements, element.predicate>]>,
           text # " with any combination of " # element.summary # " values">;
class TupleOf<list<Type> elements>
    : MixedContainerType<AnyTypeOf<elements>, IsTupleTypePred, "$_self.getTypes()", "tuple">;
class NestedTupleOf<list<Type> elements>
    : MixedContainerType<AnyTypeOf<elements>, IsTupleTypePred, "getFlattenedTypes($_self)",
                         "nested tuple">;

class ValueSemanticsContainerOf<list<Type> elements>
    : ShapedContainerType<elements, HasValueSemanticsPred, "container with value semantics">;
class TypeOrContainer<Type type, string text>
    : AnyTypeOf<[type, ValueSemanticsContainerOf<[type]>], text>;
class TypeOrValueSemanticsContainer<Type type, string text> : TypeOrContainer<type, text>;
class TypeOrContainerOfAnyRank<Type type, string text> : TypeOrContainer<type, text>;
def BoolLike : TypeOrContainer<I1, "bool-like">;
def BoolLikeOfAnyRank : TypeAlias<BoolLike>;
def FloatLike : TypeOrContainer<AnyFloat, "floating-point-like">;
def SignlessIntegerLike : TypeOrContainer<AnySignlessIntegerOrIndex, "signless-integer-like">;
def SignlessIntegerLikeOfAnyRank : TypeAlias<SignlessIntegerLike>;
def SignlessIntegerOrFloatLike : AnyTypeOf<[SignlessIntegerLike, FloatLike]>;

// Finer tests of shapes

class IsVectorOfShape<list<int> dims>
    : CPred<"$_self.getShape() == {" # !interleave(dims, ", ") # "}">;
class IsVectorOfRankPred<list<int> ranks> : And<[VectorOfRank<ranks>.predicate]>;
class IsVectorOfLengthPred<list<int> lengths> : And<[VectorOfLength<lengths>.predicate]>;
def IsVectorTypeWithAllDimsScalablePred
    : And<[IsVectorTypePred, CPred<"$_self.allDimsScalable()">]>;
def IsVectorTypeWithOnlyTrailingDimScalablePred
    : And<[IsVectorTypePred, CPred<"$_self.getScalableDims().back()">,
           CPred<"!is_contained($_self.getScalableDims().drop_back(), true)">]>;
class IsNthDimSizeIsOneOfPred<int axis, list<int> sizes>
    : _Among<"$_self.getShape()[" # axis # "]", sizes>;
class ShapedTypeWithNthDimOfSize<int axis, list<int> sizes>
    : Type<IsNthDimSizeIsOneOfPred<axis, sizes>,
           " with dim " # axis # " having a size of {" # !interleave(sizes, ", ") # "}">;
class VectorWithTrailingDimScalableOf<list<Type> elements>
    : ShapedContainerType<elements, IsVectorTypeWithOnlyTrailingDimScalablePred,
                          "trailing scalable vector">;
class VectorWithTrailingDimScalableOfSizeAndType<list<int> sizes, list<Type> elements>
    : _Both<VectorWithTrailingDimScalableOf<elements>, ShapedTypeWithNthDimOfSize<-1, sizes>>;
class ScalableVectorOfRankAndLengthAndType<list<int> ranks, list<int> lengths, list<Type> elements>
    : _Both<ScalableVectorOfRank<ranks>, ScalableVectorOfLengthAndType<lengths, elements>>;

#endif
