// A dialect in the manner of MLIR's Toy tutorial.
#ifndef DEMO_OPS
#define DEMO_OPS

include "mlir/IR/OpBase.td"
include "mlir/IR/PatternBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::mlir::toy";
  let hasConstantMaterializer = 1;
  let useDefaultTypePrinterParser = 1;
}

def Shapes : OpInterface<"ShapeInference"> {
  let description = "Ops that can work out their shapes.";
  let methods = [InterfaceMethod<"Set the result's shape.", "void", "inferShapes">];
}

class Toy_Op<string mnemonic, list<Trait> traits = []> : Op<Toy_Dialect, mnemonic, traits>;

def Toy_StructType : DialectType<Toy_Dialect, CPred<"::llvm::isa<StructType>($_self)">, "a struct">;
def Toy_Type : AnyTypeOf<[F64Tensor, Toy_StructType]>;

def ConstantOp : Toy_Op<"constant", [ConstantLike, Pure, DeclareOpInterfaceMethods<Shapes>]> {
  let summary = "A literal";
  let description = [{
    Gives its attribute as a value.

        %0 = toy.constant dense<1.0> : tensor<f64>
  }];
  let arguments = (ins F64ElementsAttr:$value);
  let results = (outs F64Tensor);
  let builders = [OpBuilder<(ins "double":$number), [{ build($_builder, $_state, number); }]>];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasFolder = 1;
}

def CastOp : Toy_Op<"cast", [DeclareOpInterfaceMethods<CastOpInterface>, Pure,
                             SameOperandsAndResultShape]> {
  let arguments = (ins F64Tensor:$input);
  let results = (outs F64Tensor:$output);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($output)";
}

def FuncOp : Toy_Op<"func", [FunctionOpInterface, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs);
  let regions = (region AnyRegion:$body);
  let builders = [OpBuilder<(ins "StringRef":$name, CArg<"int", "0">:$flags)>];
  let extraClassDeclaration = [{ Region *getCallableRegion() { return &getBody(); } }];
  let hasCustomAssemblyFormat = 1;
  let skipDefaultBuilders = 1;
}

def CallOp : Toy_Op<"generic_call", [DeclareOpInterfaceMethods<CallOpInterface>]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<Toy_Type>:$inputs);
  let results = (outs Toy_Type);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
}

def PrintOp : Toy_Op<"print"> {
  let arguments = (ins AnyTypeOf<[F64Tensor, F64MemRef]>:$input);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def ReshapeOp : Toy_Op<"reshape", [Pure]> {
  let arguments = (ins F64Tensor:$input);
  let results = (outs StaticShapeTensorOf<[F64]>);
  let assemblyFormat = "`(` $input `:` type($input) `)` attr-dict `to` type(results)";
  let hasCanonicalizer = 1;
}

def ReturnOp : Toy_Op<"return", [Pure, HasParent<"FuncOp">, Terminator]> {
  let arguments = (ins Variadic<Toy_Type>:$input);
  let assemblyFormat = "($input^ `:` type($input))? attr-dict";
}

def FoldReshapes : Pat<(ReshapeOp (ReshapeOp $x)), (ReshapeOp $x)>;

#endif
