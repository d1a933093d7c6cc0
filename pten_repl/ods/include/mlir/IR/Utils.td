// Dag operators, and markers that only C++ generators read.

#ifndef PTEN_UTILS
#define PTEN_UTILS

def ins;
def outs;

class Deprecated<string why> { string odsDeprecated = why; }
class CppDeprecated<string why> { string odsCppDeprecated = why; }
class StrFunc<string text> { string result = text; }
class CArg<string cppType, string value = ""> {
  string type = cppType;
  string defaultValue = value;
}

#endif
