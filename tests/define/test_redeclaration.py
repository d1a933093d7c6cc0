import gc
import weakref

import numpy as np
import pytest

import pten_repl as pten
from pten_repl.ir.source import Source

TOY = """
include "mlir/IR/OpBase.td"
def Toy : Dialect { let name = "toy"; }
def Poly : TypeDef<Toy, "Poly"> {
  let mnemonic = "poly";
  let parameters = (ins "int":$PARAMETER);
  let assemblyFormat = "`<` $PARAMETER `>`";
}
def Twice : Op<Toy, "twice", [SameOperandsAndResultType]> {
  let arguments = (ins AnyType:$x);
  let results = (outs AnyType:$y);
}
def Square : Op<Toy, "square", [SameOperandsAndResultType]> {
  let arguments = (ins ARGUMENTS);
  let results = (outs AnyTensor:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}
"""
PROGRAM = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = toy.square %x : tensor<2xf32>
  return %y : tensor<2xf32>
}"""


def declare(cell, arguments="F32Tensor:$x", parameter="degree"):
    text = TOY.replace("ARGUMENTS", arguments).replace("PARAMETER", parameter)
    return pten.declare(Source(text, cell))


def squares(program):
    return pten.run(program, [np.float32([2, 3])])[0].numpy().tolist()


@pytest.fixture
def first():
    dialect = declare("In[1]")
    pten.kernel("toy.square")(lambda xp, x: x * x)
    return dialect


def test_an_unchanged_dialect_keeps_its_identity(first):
    assert declare("In[2]") is first


def test_only_what_changed_is_new(first):
    poly = pten.parse_type("!toy.poly<1>")
    second = declare("In[2]", "AnyTensor:$x")
    assert second.ops["twice"] is first.ops["twice"]
    assert second.ops["square"] is not first.ops["square"]
    assert pten.parse_type("!toy.poly<1>") is poly


def test_kernels_outlive_a_redeclaration_and_old_programs_still_run(first):
    old = pten.parse(PROGRAM)
    declare("In[2]", "AnyTensor:$x")
    assert squares(old) == squares(pten.parse(PROGRAM)) == [4, 9]
    assert "toy.square %x : tensor<2xf32>" in old.text()
    old.verify()


def test_a_kernel_that_no_longer_fits_says_so_and_serves_the_old_generation(first):
    old = pten.parse(PROGRAM)
    declare("In[2]", 'F32Tensor:$x, DefaultValuedAttr<I64Attr, "3">:$power')
    new = pten.parse(PROGRAM)
    with pytest.raises(pten.PtenError, match=r"no longer fits.*power"):
        squares(new)
    pten.kernel("toy.square")(lambda xp, x, *, power: x**power)
    assert (squares(old), squares(new)) == ([4, 9], [8, 27])


def test_mixing_generations_of_an_op_names_both_cells(first):
    old = pten.parse(PROGRAM)
    square = next(op for op in old.walk() if op.name == "toy.square")
    declare("In[7]", "AnyTensor:$x")
    with pytest.raises(pten.PtenError, match=r"two generations.*In\[1\].*In\[7\]"):
        pten.Builder(square.parent).create("toy.square", [square.result])


def test_mixing_generations_of_a_type_names_both_cells(first):
    program = pten.parse('%p = "x.make"() : () -> !toy.poly<1>')
    declare("In[7]", parameter="order")
    program.verify()
    with pytest.raises(pten.PtenError, match=r"two generations.*In\[1\].*In\[7\]"):
        program.builder().create("toy.twice", [program.body.first.result])


@pytest.mark.parametrize("arguments", ["F32Tensr:$x", "F32Tensor:$renamed", "F32Tensor:$x,,"])
def test_a_failing_declaration_changes_nothing(first, context, arguments):
    with pytest.raises(pten.PtenError, match=r"In\[2\]:\d+:\d+"):
        declare("In[2]", arguments, parameter="order")
    assert context.dialect("toy") is first
    assert first.is_current
    assert squares(pten.parse(PROGRAM)) == [4, 9]


def test_replaced_generations_are_freed():
    gone = weakref.ref(declare("In[1]"))
    pten.parse(PROGRAM).text()
    declare("In[2]", "AnyTensor:$x", "order")
    gc.collect()
    assert gone() is None


def python_toy(parameter):
    toy = pten.DialectSpec("toy")
    poly = toy.type(type("Poly", (pten.Type,), {"__annotations__": {parameter: int}}))

    @toy.op
    def make(*, n: int) -> pten.Value:
        return poly(n)

    return pten.declare(toy)


def test_older_ir_verifies_though_inference_now_makes_the_new_type():
    python_toy("degree")
    old = pten.parse('%p = "toy.make"() {n = 2} : () -> !toy.poly<2>')
    python_toy("order")
    old.verify()
    with pytest.raises(pten.PtenError, match=r"give '!toy\.poly<2>'"):
        pten.parse('%p = "toy.make"() {n = 2} : () -> !toy.poly<3>')


def test_an_op_that_is_defined_again_does_not_run_as_the_old_one():
    toy = pten.DialectSpec("toy")
    for factor in (2, 3):
        scale = toy.op(name="scale")(lambda x: x.meta)
        scale.kernel(lambda xp, x, factor=factor: x * factor)
        with pytest.raises(pten.PtenError, match="not been declared"):
            scale([1])
        pten.declare(toy)
        assert scale([1]).tolist() == [factor]


def test_a_body_that_was_taken_out_no_longer_infers():
    text = '%x = "x.y"() : () -> tensor<2xf32>\n%y = "toy.f"(%x) : (tensor<2xf32>) -> tensor<3xf32>'
    toy = pten.DialectSpec("toy")
    toy.op(name="f")(lambda x: x.meta)
    pten.declare(toy)
    with pytest.raises(pten.PtenError, match="declared as"):
        pten.parse(text)
    toy.op(name="f")(lambda x: None)
    pten.declare(toy)
    pten.parse(text)


def test_editing_the_check_of_a_trait_changes_the_op():
    def declared(limit):
        def check(op):
            assert len(op.operands) < limit

        toy = pten.DialectSpec("toy")
        toy.op(pten.Trait("Few", check=check), name="f")(lambda x: None)
        return pten.declare(toy).ops["f"]

    assert declared(2) is declared(2)
    assert declared(2) is not declared(3)


@pytest.mark.parametrize("attributes", [{"i": 2**31, "f": [1]}, {"i": 1, "f": [1e60]}])
def test_a_python_number_must_fit_its_ods_attribute(attributes):
    pten.declare("""def T : Dialect { let name = "t"; }
    def O : Op<T, "o"> { let arguments = (ins I32Attr:$i, F32ArrayAttr:$f); }""")
    builder = pten.Program().builder()
    assert builder.create("t.o", (), {"i": -1, "f": [np.inf]}).attrs == {"i": -1, "f": (np.inf,)}
    with pytest.raises(pten.PtenError, match="cannot hold the value"):
        builder.create("t.o", (), attributes)
