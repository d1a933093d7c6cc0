// What MLIR 20 and 21 added. The loader knows the names that they only changed.

#ifndef PTEN_LATER_CONSTRAINTS
#define PTEN_LATER_CONSTRAINTS

include "mlir/IR/OpBase.td"

def F4E2M1FN : _Float<"Float4E2M1FN", "f4E2M1FN type">;
def F6E2M3FN : _Float<"Float6E2M3FN", "f6E2M3FN type">;
def F6E3M2FN : _Float<"Float6E3M2FN", "f6E3M2FN type">;
def F8E3M4 : _Float<"Float8E3M4", "f8E3M4 type">;
def F8E8M0FNU : _Float<"Float8E8M0FNU", "f8E8M0FNU type">;

class FixedVectorOfRankAndType<list<int> ranks, list<Type> elements>
    : _Both<FixedVectorOf<elements>, VectorOfRank<ranks>>;
class FixedVectorOfNonZeroRankOf<list<Type> elements>
    : _Both<FixedVectorOf<elements>, VectorOf<elements>>;
def AnyFixedVectorOfNonZeroRank : FixedVectorOfNonZeroRankOf<[AnyType]>;
class TensorOrMemRef<list<Type> elements> : AnyTypeOf<[TensorOf<elements>, MemRefOf<elements>]>;

def IntegerSetAttr : _Stored<"IntegerSetAttr", "IntegerSet attribute">;

class ShapedTypeMatchesElementCountAndTypes<string whole, string parts>
    : PredOpTrait<"$" # parts # " are the elements of $" # whole, CPred<
        "$" # whole # ".getType().getNumElements() == $" # parts # ".size() && all_of($" # parts
        # ", [](auto each) { return each.getType() == getElementTypeOrSelf($" # whole # "); })">> {
  string shaped = whole;
  string elements = parts;
}

#endif
