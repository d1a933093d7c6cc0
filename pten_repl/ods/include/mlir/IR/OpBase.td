// Ops, with their regions, successors and traits.

#ifndef PTEN_OP_BASE
#define PTEN_OP_BASE

include "mlir/IR/Interfaces.td"
include "mlir/IR/Properties.td"

def region;
def successor;

class OpBuilder<dag parameters, code text = ""> { dag dagParams = parameters; code body = text; }
class OpDocGroup { string summary; string description; }

class Op<Dialect dialect, string mnemonic, list<Trait> props = []> {
  Dialect opDialect = dialect;
  string opName = mnemonic;
  list<Trait> traits = props;
  string summary = "";
  string description = "";
  dag arguments = (ins);
  dag results = (outs);
  dag regions = (region);
  dag successors = (successor);
  string assemblyFormat;

  // C++ that the reference page shows, or lists as unchecked.
  string cppNamespace = dialect.cppNamespace;
  list<OpBuilder> builders;
  code extraClassDeclaration;
  code extraClassDefinition;
  code verifier;
  code parser;
  code printer;
  bit hasCustomAssemblyFormat;
  bit hasVerifier;
  bit hasRegionVerifier;

  // These steer C++ generation, and mean nothing here.
  bit hasFolder;
  bit hasCanonicalizer;
  bit hasCanonicalizeMethod;
  bit skipDefaultBuilders;
  bit useCustomPropertiesEncoding;
  OpDocGroup opDocGroup;
}
class Arguments<dag given> { dag arguments = given; }
class Results<dag given> { dag results = given; }

class OpVariableDecorator;
class OpVariable<Constraint limit, string text = "", list<OpVariableDecorator> marks = []> {
  Constraint constraint = limit;
  string summary = text;
  list<OpVariableDecorator> decorators = marks;
}
class Arg<Constraint limit, string text = "", list<OpVariableDecorator> marks = []>
    : OpVariable<limit, text, marks>;
class Res<Constraint limit, string text = "", list<OpVariableDecorator> marks = []>
    : OpVariable<limit, text, marks>;

// Regions and successors

class Region<Pred test, string text = ""> : RegionConstraint<test, text>;
def AnyRegion : Region<CPred<"true">, "any region">;
class _Blocks<string relation, string words, int count>
    : Region<CPred<"$_self.size() " # relation # count>, "region with "
        # words # count # " blocks">;
class SizedRegion<int count> : _Blocks<"==", "", count>;
class MinSizedRegion<int count> : _Blocks<">=", "at least ", count>;
class MaxSizedRegion<int count> : _Blocks<"<=", "at most ", count>;
class VariadicRegion<Region each> : Region<each.predicate, each.summary>;

class Successor<Pred test, string text = ""> : SuccessorConstraint<test, text>;
def AnySuccessor : Successor<?, "any successor">;
class VariadicSuccessor<Successor each> : Successor<each.predicate, each.summary>;

// Traits that the verifier knows by name

class NativeOpTrait<string name, list<Trait> needs = [], code declaration = "",
                    code definition = "">
    : NativeTrait<name, "Op", declaration, definition> { list<Trait> dependentTraits = needs; }
class ParamNativeOpTrait<string name, string parameters, list<Trait> needs = []>
    : ParamNativeTrait<name, parameters, "Op"> { list<Trait> dependentTraits = needs; }
class _Native : NativeOpTrait<NAME>;

def AffineScope : _Native;
def AttrSizedOperandSegments : _Native;
def AttrSizedResultSegments : _Native;
def AutomaticAllocationScope : _Native;
def Commutative : _Native;
def ConstantLike : _Native;
def Elementwise : _Native;
def FirstAttrDerivedResultType : _Native;
def IsolatedFromAbove : _Native;
def MemRefsNormalizable : _Native;
def NoRegionArguments : _Native;
def NoTerminator : _Native;
def ResultsAreFloatLike : _Native;
def ResultsBroadcastableShape : _Native;
def SameOperandsAndResultElementType : _Native;
def SameOperandsAndResultShape : _Native;
def SameOperandsElementType : _Native;
def SameOperandsShape : _Native;
def SameTypeOperands : _Native;
def SameVariadicOperandSize : _Native;
def SameVariadicResultSize : _Native;
def Scalarizable : _Native;
def SingleBlock : _Native;
def Tensorizable : _Native;
def Terminator : _Native;
def Vectorizable : _Native;
def Idempotent : NativeOpTrait<"IsIdempotent">;
def Involution : NativeOpTrait<"IsInvolution">;
def ElementwiseMappable : TraitList<[Elementwise, Scalarizable, Vectorizable, Tensorizable]>;
class HasParent<string op> : ParamNativeOpTrait<"HasParent", op>;
class ParentOneOf<list<string> ops> : HasParent<!interleave(ops, ", ")>;
class SingleBlockImplicitTerminator<string op>
    : TraitList<[SingleBlock, ParamNativeOpTrait<"SingleBlockImplicitTerminator", op>]>;

// Traits that are predicates

class PredOpTrait<string text, Pred test, list<Trait> needs = []> : PredTrait<text, test> {
  list<Trait> dependentTraits = needs;
}
class Rank<string name> : StrFunc<"$" # name # ".getType().getRank()">;
class Shape<string name> : StrFunc<"$" # name # ".getType().getShape()">;
class ElementCount<string name> : StrFunc<"$" # name # ".getType().getNumElements()">;
class ElementType<string name> : StrFunc<"getElementTypeOrSelf($" # name # ")">;

class AllMatchPred<list<string> terms> : CPred<"all_equal({" # !interleave(terms, ", ") # "})">;
class AllMatch<list<string> terms, string text> : PredOpTrait<text, AllMatchPred<terms>>;
class AllMatchSameOperatorTrait<list<string> names, string term, string aspect>
    : AllMatch<!foreach(name, names, !subst("$_self", "$" # name, term)),
               "all of {" # !interleave(names, ", ") # "} have same " # aspect> {
  list<string> values = names;
}
class AllTypesMatch<list<string> names>
    : AllMatchSameOperatorTrait<names, "$_self.getType()", "type">;
class AllRanksMatch<list<string> names>
    : AllMatchSameOperatorTrait<names, Rank<"_self">.result, "rank">;
class AllShapesMatch<list<string> names>
    : AllMatchSameOperatorTrait<names, Shape<"_self">.result, "shape">;
class AllElementCountsMatch<list<string> names>
    : AllMatchSameOperatorTrait<names, ElementCount<"_self">.result, "element count">;
class AllElementTypesMatch<list<string> names>
    : AllMatchSameOperatorTrait<names, ElementType<"_self">.result, "element type">;

class TypesMatchWith<string text, string source, string target, string transform,
                     string comparator = "std::equal_to<>()">
    : PredOpTrait<text, CPred<comparator # "(" # !subst("$_self", "$"
        # source # ".getType()", transform)
                              # ", $" # target # ".getType())">> {
  string lhs = source;
  string rhs = target;
  string transformer = transform;
}
class OptionalTypesMatchWith<string text, string source, string target, string transform,
                             string comparator = "std::equal_to<>()">
    : TypesMatchWith<text, source, target, transform,
                     "!$" # source # " || !$" # target # " || " # comparator>;
class RangedTypesMatchWith<string text, string source, string target, string transform>
    : TypesMatchWith<text, source, target, transform, "llvm::equal">;

class TypeIsPred<string name, Type type> : _On<"$" # name # ".getType()", type.predicate>;
class TypeIs<string name, Type type>
    : PredOpTrait<"'" # name # "' is " # type.summary, TypeIsPred<name, type>>;
class ElementTypeIsPred<string name, Type type>
    : _On<"$" # name # ".getType().getElementType()", type.predicate>;
class ElementTypeIs<string name, Type type>
    : PredOpTrait<"'" # name # "' is " # type.summary, ElementTypeIsPred<name, type>>;

class _Operand<int index> : StrFunc<"$_op.getOperand(" # index # ").getType()">;
class _Result<int index> : StrFunc<"$_op.getResult(" # index # ").getType()">;
class _SameElements<StrFunc a, StrFunc b>
    : CPred<a.result # ".getElementType() == " # b.result # ".getElementType()">;
class TCopVTEtIs<int index, Type type>
    : _On<_Operand<index>.result # ".getElementType()", type.predicate>;
class TCopVTEtIsSameAs<int i, int j> : _SameElements<_Operand<i>, _Operand<j>>;
class TCresVTEtIsSameAsOp<int i, int j> : _SameElements<_Result<i>, _Operand<j>>;
class TCresVTEtIsSameAsOpBase<int i, int j>
    : CPred<"getElementTypeOrSelf(" # _Result<i>.result # ") == getElementTypeOrSelf("
            # _Operand<j>.result # ")">;
class TCresIsSameAsOpBase<int i, int j> : CPred<_Result<i>.result # " == " # _Operand<j>.result>;

class TCOpResIsShapedTypePred<int i, int j>
    : And<[_On<_Result<i>.result, IsShapedTypePred>, _On<_Operand<j>.result, IsShapedTypePred>]>;
class TCopVTEtAreSameAt<list<int> indices>
    : AllMatchPred<!foreach(i, indices, "getElementTypeOrSelf(" # _Operand<i>.result # ")")>;

class AllMatchSameOperatorPred<list<string> names, string term>
    : AllMatchPred<!foreach(name, names, !subst("$_self", "$" # name, term))>;
class AnyPred<list<string> terms> : Or<!foreach(term, terms, CPred<term>)>;
class AnyMatchOperatorPred<list<string> names, string term>
    : AnyPred<!foreach(name, names, !subst("$_self", "$" # name, term))>;
class AnyMatchOperatorTrait<list<string> names, string term, string aspect>
    : PredOpTrait<"any of {" # !interleave(names, ", ") # "} has " # aspect,
                  AnyMatchOperatorPred<names, term>>;

class PromisedTypeInterface<TypeInterface interface>
    : TypeConstraint<interface.predicate, interface.summary>;
class PromisedAttrInterface<AttrInterface interface>
    : AttrConstraint<interface.predicate, interface.summary>;

class StructuralOpTrait;
class DeprecatedOpBuilder<string why, dag parameters, code text = "">
    : OpBuilder<parameters, text>, CppDeprecated<why>;

#endif
