// Types, attributes, enums, defaults, groups and traits.
include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def G : Dialect { let name = "g"; let cppNamespace = "::demo"; }

def Mode : I32EnumAttr<"Mode", "a mode", [I32EnumAttrCase<"Fast", 0, "fast">,
                                          I32EnumAttrCase<"Exact", 2, "exact">]> {
  let cppNamespace = "::demo";
}
def Read : I32BitEnumAttrCaseBit<"Read", 0, "r">;
def Write : I32BitEnumAttrCaseBit<"Write", 1, "w">;
def Access : I32BitEnumAttr<"Access", "rights", [I32BitEnumAttrCaseNone<"None", "none">, Read, Write]> {
  let cppNamespace = "::demo";
  let genSpecializedAttr = 0;
}
def AccessAttr : EnumAttr<G, Access, "access"> { let assemblyFormat = "`<` $value `>`"; }

def Token : TypeDef<G, "Token"> { let mnemonic = "token"; let summary = "a token"; }
def Box : TypeDef<G, "Box"> {
  let mnemonic = "box";
  let summary = "a box";
  let parameters = (ins "::mlir::Type":$contentType, DefaultValuedParameter<"unsigned", "1">:$count);
  let assemblyFormat = "`<` $contentType (`,` $count^)? `>`";
}
def Blob : TypeDef<G, "Blob"> {
  let mnemonic = "blob";
  let parameters = (ins "Secret":$secret);
  let hasCustomAssemblyFormat = 1;
}
def Tile : AttrDef<G, "Tile"> {
  let mnemonic = "tile";
  let parameters = (ins ArrayRefParameter<"int64_t">:$sizes, StringRefParameter<"a name">:$name,
                        OptionalParameter<"::mlir::IntegerAttr">:$rank);
  let assemblyFormat = "`<` `[` $sizes `]` $name (`,` $rank^)? `>`";
}

def OpenOp : Op<G, "open", [TypesMatchWith<"it gives the box's content", "box", "content",
                                           "::llvm::cast<BoxType>($_self).getContentType()">]> {
  let arguments = (ins Box:$box, DefaultValuedAttr<Mode, "Mode::Exact">:$mode,
                       DefaultValuedAttr<AccessAttr, "Access::Read | Access::Write">:$access);
  let results = (outs AnyType:$content, Token:$done);
  let assemblyFormat = "$mode $box (`with` $access^)? attr-dict `:` type($box)";
}
def MixOp : Op<G, "mix", [AttrSizedOperandSegments, AllTypesMatch<["base", "sum"]>, Pure]> {
  let arguments = (ins AnyFloat:$base, Variadic<Index>:$indices, Optional<I1>:$mask,
                       ConfinedAttr<DefaultValuedOptionalAttr<I32Attr, "4">, [IntMinValue<1>]>:$lanes,
                       OptionalAttr<Tile>:$tile, UnitAttr:$flag);
  let results = (outs AnyFloat:$sum);
  let assemblyFormat = "$base `[` $indices `]` (`if` $mask^)? attr-dict `:` type($base)";
}
def PairOp : Op<G, "pair", [AllRanksMatch<["a", "b"]>,
                            PredOpTrait<"b holds f32", TCopVTEtIs<1, F32>>]> {
  let arguments = (ins AnyRankedTensor:$a, AnyRankedTensor:$b);
}
def ScopeOp : Op<G, "scope", [SingleBlockImplicitTerminator<"EndOp">]> {
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$body attr-dict";
}
def EndOp : Op<G, "end", [Terminator, HasParent<"ScopeOp">]> { let assemblyFormat = "attr-dict"; }
def OddOp : Op<G, "odd"> {
  let arguments = (ins Type<And<[AnyTensor.predicate, CPred<"isLucky($_self)">]>, "a lucky tensor">:$x);
}
