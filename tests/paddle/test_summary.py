import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.source import Source
from pten_repl.paddle.loading import load, read_pir_text
from pten_repl.paddle.summary import Port, summary
from pten_repl.text.parsing import parse
from tests.paddle.recorded import LENET, MLP, SPLIT


@pytest.mark.parametrize("folder", [MLP, SPLIT])
def test_an_mlp(folder):
    found = summary(load(folder))
    assert found.inputs == (Port("x", "tensor<?x20xf32>", "float32", (-1, 20), 0),)
    assert [port.shape for port in found.outputs] == [(-1, 5)]
    products = 20 * 32 + 32 * 16 + 16 * 5
    assert (found.parameter_tensors, found.parameter_count) == (6, products + 32 + 16 + 5)
    assert found.parameter_bytes == 4 * found.parameter_count
    (matmul,) = (kind for kind in found.ops if kind.name == "pd_op.matmul")
    assert (matmul.count, matmul.flops) == (3, 2 * products)
    assert found.can_run


def test_flops_follow_the_shapes_given():
    program = load(LENET)
    one, five = summary(program), summary(program, {"image": [5, 1, 28, 28]})
    (conv,) = (kind for kind in one.ops if kind.name == "pd_op.conv2d")
    assert conv.flops == 2 * (6 * 28 * 28 * 9 + 16 * 10 * 10 * 6 * 25)
    assert (five.flops, five.uncounted_ops) == (5 * one.flops, 0)
    with pytest.raises(PtenError, match="did you mean 'image'"):
        summary(program, {"imag": [1]})
    with pytest.raises(PtenError, match=r"not \[5, 3\]"):
        summary(program, {"image": [5, 3]})


def test_flops_that_depend_on_unknown_dims_are_not_guessed():
    square = "tensor<?x?xf32>"
    program = parse(f"""func.func @main(%x: {square}) -> {square} {{
      %y = "pd_op.matmul"(%x, %x) {{transpose_y = true}} : ({square}, {square}) -> {square}
      return %y : {square}
    }}""")
    assert (summary(program).flops, summary(program).uncounted_ops) == (0, 1)
    assert summary(program, {"x": [3, 4]}).flops == 2 * 3 * 3 * 4


def test_what_cannot_run_in_a_program_of_any_dialect():
    found = summary(parse('%a = "toy.make"() : () -> !toy.thing\n%b = "toy.make"() : () -> i8'))
    (obstacle,) = found.cannot_run
    assert (obstacle.name, obstacle.count, obstacle.where) == ("toy.make", 2, "<text>:1:6")
    assert [(port.name, port.dtype) for port in found.outputs] == [("a", None), ("b", "int8")]
    assert not found.can_run


def test_missing_weights_are_listed():
    program = load(MLP)
    del program.weights["linear_1.b_0"]
    assert summary(program).missing_weights == ("linear_1.b_0",)


def test_a_library_of_functions_has_no_inputs():
    found = summary(parse("func.func @a(%x: i8) { return }\nfunc.func @b() { return }"))
    assert (found.inputs, found.op_count, found.can_run) == ((), 4, True)


LOOP = """
(%1) = "pd_op.less_than" (%i, %n) {} : (tensor<i64>, tensor<i64>) -> tensor<b>
(%2) = "pd_op.relu" (%x) {} : (tensor<-1x-1xf32>) -> tensor<-1x-1xf32>
(%3) = "pd_op.while" (cond=%1, inputs=%2) {
^%arg_0
  (%4) = "pd_op.matmul" (%arg_0, %arg_0) {} : (SQUARE, SQUARE) -> SQUARE
  () = "cf.yield" (%1, %4) {} : (tensor<b>, SQUARE) ->
}
(%5) = "pd_op.matmul" (%3, %y) {} : (SQUARE, tensor<-1x2xf32>) -> tensor<-1x2xf32>
""".replace("SQUARE", "tensor<-1x-1xf32>")


def test_shapes_reach_through_a_loop_and_one_batch_serves_all_inputs():
    found = summary(read_pir_text(Source(LOOP, "log")), {"x": np.zeros((3, 3))})
    assert found.flops_shapes["y"] == (3, 2)
    assert (found.flops, found.uncounted_ops) == (2 * 3 * 3 * 3 + 2 * 3 * 3 * 2, 0)


def test_shapes_go_by_name():
    with pytest.raises(PtenError, match="shapes must be a dict"):
        summary(load(MLP), [[2, 20]])


def test_the_view_says_when_flops_are_partial_and_how_to_count_them():
    program = read_pir_text(Source(LOOP, "log"))
    shown = " ".join(summary(program)._repr_mimebundle_()["text/plain"].split())
    assert "cost not known" in shown
    assert "to count 2 ops, fill in the sizes: summary MODEL x=[1,?]" in shown
    assert "90 FLOPs" in summary(program, {"x": [3, 3]})._repr_mimebundle_()["text/plain"]
