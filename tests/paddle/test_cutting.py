import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle.cutting import cut
from pten_repl.paddle.loading import load
from pten_repl.paddle.saving import save
from pten_repl.paddle.summary import summary
from pten_repl.text.parsing import parse
from tests.paddle.recorded import MLP, MODELS, SPLIT, arrays, assert_all_close, inputs_of

FLOW = MODELS / "v3/control_flow"
CALLS = """
func.func @twice(%a: f32) -> f32 {
  %b = arith.addf %a, %a : f32
  return %b : f32
}
func.func @main(%x: f32, %y: f32) -> f32 {
  %p = arith.mulf %x, %x : f32
  %q = func.call @twice(%p) : (f32) -> f32
  %r = arith.subf %q, %y : f32
  return %r : f32
}
"""


def input_names(program):
    return [port.name for port in summary(program).inputs]


@pytest.mark.parametrize(
    ("folder", "middle"),
    [
        (MLP, "ReLU"),
        (SPLIT, "linear_1.tmp_0"),
        (FLOW, 9),
        (MODELS / "v2/sequence_lod", "fc_0.tmp_1"),
    ],
)
def test_two_halves_make_the_whole(tmp_path, folder, middle):
    program = load(folder)
    before = program.text()
    for name, half in {"a": cut(program, None, middle), "b": cut(program, middle)}.items():
        half.verify()
        save(half, tmp_path / f"{name}.mlir")
    outputs = run(load(tmp_path / "b"), run(load(tmp_path / "a"), inputs_of(folder)))
    assert_all_close(outputs, arrays(folder / "expected.npz").values())
    assert program.text() == before


def test_a_cut_keeps_only_its_own_weights(tmp_path):
    program = load(MLP)
    save(cut(program, ["ReLU"], ["Linear_1"]), tmp_path)
    part, x = load(tmp_path), np.ones((1, 32), np.float32)
    assert sorted(part.weights) == ["linear_1.b_0", "linear_1.w_0"]
    w, b = (program.weights[f"linear_1.{name}_0"].array for name in "wb")
    assert_all_close(run(part, {"9": x}), [x @ w + b])


def test_a_parameter_can_become_an_input():
    part = cut(load(MLP), "linear_0.w_0", 7)
    assert (input_names(part), list(part.weights)) == (["linear_0.w_0", "x"], [])


def test_one_result_of_several_can_be_an_input():
    part = cut(load(MODELS / "v3/oddities"), 4, 7)
    x = np.arange(7, dtype=np.float32)[None]
    assert run(part, {"4": [[9, 0]], "x": x})[0].tolist() == [[True, False]]


def test_one_pass_through_a_loops_body():
    program, x = load(FLOW), np.ones((1, 8), np.float32)
    part = cut(program, None, 28)
    w, b = (program.weights[f"linear_0.{name}_0"].array for name in "wb")
    assert_all_close(run(part, [x]), [np.tanh(x @ w + b)])


@pytest.mark.parametrize(
    ("inputs", "outputs", "cause"),
    [(28, None, "lies in a region"), (None, [28, 31], "no run computes"), (None, [], "at least")],
)
def test_a_cut_that_means_nothing_is_refused(inputs, outputs, cause):
    with pytest.raises(PtenError, match=cause):
        cut(load(FLOW), inputs, outputs)


def test_a_function_of_any_dialect_is_cut_with_what_it_calls():
    part = cut(parse(CALLS), "p", ["r", "p"])
    part.verify()
    assert input_names(part) == ["p", "y"]
    assert [out.item() for out in run(part, [4.0, 1.0])] == [7, 4]


def test_an_op_that_fills_a_buffer_is_kept():
    program = parse("""
    %t = "pten_dt.create_uninit_tensor.f32"() {shape = [2]} : () -> tensor<2xf32>
    "pten_dt.fill_tensor_with_constant.f32"(%t) {value = 3.0 : f32} : (tensor<2xf32>) -> ()
    "pten_dt.print_tensor"(%t) : (tensor<2xf32>) -> ()
    """)
    outputs = run(cut(program, None, "t"))
    assert (outputs[0].tolist(), list(outputs.printed)) == ([3, 3], [])
