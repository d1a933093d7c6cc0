// Rewrite rules. They are read, so that a file that holds some loads, but never applied.

#ifndef PTEN_PATTERN_BASE
#define PTEN_PATTERN_BASE

include "mlir/IR/OpBase.td"

def addBenefit;
def either;
def location;
def replaceWithValue;
def returnType;
def variadic;

class Pattern<dag source, list<dag> results, list<dag> tests = [], list<dag> extras = [],
              dag benefit = (addBenefit 0)> {
  dag sourcePattern = source;
  dag benefitDelta = benefit;
  list<dag> resultPatterns = results;
  list<dag> constraints = tests;
  list<dag> supplementalPatterns = extras;
}
class Pat<dag source, dag result, list<dag> tests = [], list<dag> extras = [],
          dag benefit = (addBenefit 0)> : Pattern<source, [result], tests, extras, benefit>;
class NativeCodeCall<string call, int count = 1> {
  string expression = call;
  int numReturns = count;
}
class NativeCodeCallVoid<string call> : NativeCodeCall<call, 0>;
def HasNoUseOf : Constraint<CPred<"$_self.use_empty()">, "has no use">;
class ConstantLikeMatcher<AttrConstraint value> : NativeCodeCall<"m_Constant">;
class ConstantEnumCase<Attr attribute, string case> : ConstantAttr<attribute, case>;
class ConstF32Attr<string value> : ConstantAttr<F32Attr, value>;
def ConstBoolAttrFalse : ConstantAttr<BoolAttr, "false">;
def ConstBoolAttrTrue : ConstantAttr<BoolAttr, "true">;
def ConstUnitAttr : ConstantAttr<UnitAttr, "unit">;

#endif
