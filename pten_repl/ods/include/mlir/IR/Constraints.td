// Predicates, and the constraints that pair one with a summary.

#ifndef PTEN_CONSTRAINTS
#define PTEN_CONSTRAINTS

include "mlir/IR/Utils.td"

class Pred;
class CPred<code test> : Pred { code predExpr = "(" # test # ")"; }
def TruePred : CPred<"true">;

class PredCombinerKind;
def PredCombinerAnd : PredCombinerKind;
def PredCombinerOr : PredCombinerKind;
def PredCombinerNot : PredCombinerKind;
def PredCombinerSubstLeaves : PredCombinerKind;
def PredCombinerConcat : PredCombinerKind;

class CombinedPred<PredCombinerKind how, list<Pred> parts> : Pred {
  PredCombinerKind kind = how;
  list<Pred> children = parts;
}
class And<list<Pred> parts> : CombinedPred<PredCombinerAnd, parts>;
class Or<list<Pred> parts> : CombinedPred<PredCombinerOr, parts>;
class Neg<Pred part> : CombinedPred<PredCombinerNot, [part]>;
class SubstLeaves<string old, string new, Pred part>
    : CombinedPred<PredCombinerSubstLeaves, [part]> {
  string pattern = old;
  string replacement = new;
}
class Concat<string before, Pred part, string after> : CombinedPred<PredCombinerConcat, [part]> {
  string prefix = before;
  string suffix = after;
}

// Shorthands of these includes. Their names start with _ so as not to take a dialect's.
class _Isa<string cppClass> : CPred<"isa<" # cppClass # ">($_self)">;
class _On<string subject, Pred test> : SubstLeaves<"$_self", subject, test>;
class _Each<string range, Pred test>
    : Concat<"all_of(" # range # ", [](auto each) { return ", _On<"each", test>, "; })">;

class Constraint<Pred test, string text = ""> { Pred predicate = test; string summary = text; }
class TypeConstraint<Pred test, string text = "", string cppClass = "::mlir::Type">
    : Constraint<test, text> {
  string cppClassName = cppClass;
  string cppType = cppClassName;
}
class AttrConstraint<Pred test, string text = ""> : Constraint<test, text>;
class RegionConstraint<Pred test, string text = ""> : Constraint<test, text>;
class SuccessorConstraint<Pred test, string text = ""> : Constraint<test, text>;

#endif
