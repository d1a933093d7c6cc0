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

#endif
