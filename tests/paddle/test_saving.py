import shutil

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle import saving
from pten_repl.paddle.addressing import layer_of
from pten_repl.paddle.cutting import cut
from pten_repl.paddle.loading import load
from pten_repl.paddle.saving import save
from pten_repl.text.parsing import parse
from tests.paddle.recorded import (
    LENET,
    MLP,
    MODELS,
    RUNNABLE,
    SPLIT,
    assert_all_close,
    assert_matches,
    copied,
    inputs_of,
    label,
)

SEQUENCES = MODELS / "v2/sequence_lod"
IN_PLACE = """
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %a = "pd_op.exp"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %b = "pd_op.tanh_"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  return %b, %a : tensor<2xf32>, tensor<2xf32>
}
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("folder", [each for each in RUNNABLE if each != SEQUENCES], ids=label)
def test_json_reads_back(tmp_path, folder):
    save(load(folder), tmp_path / "deep" / "net")
    assert_matches(load(tmp_path / "deep"), folder)
    if (folder / "model.pdiparams").exists():
        assert contents(tmp_path / "deep")["net.pdiparams"] == contents(folder)["model.pdiparams"]


@pytest.mark.parametrize("folder", RUNNABLE, ids=label)
def test_text_reads_back_with_its_weights_and_layers(tmp_path, folder):
    program = load(folder)
    save(program, tmp_path / "net.mlir")
    copy = load(tmp_path / "net.mlir")
    assert copy.text() == program.text()
    assert list(map(layer_of, copy.walk())) == list(map(layer_of, program.walk()))
    assert_matches(copy, folder)


def test_a_function_is_saved_and_an_in_place_op_spares_what_is_still_needed(tmp_path):
    program = parse(IN_PLACE)
    save(program, tmp_path)
    x = {"x": np.array([0.5, -1], np.float32)}
    np.testing.assert_array_equal(run(load(tmp_path), x), run(program, x))


def test_each_output_is_a_value_of_its_own_as_paddles_predictor_needs(tmp_path):
    program = cut(load(MLP), None, ["x", 9, 9])
    save(program, tmp_path)
    copy = load(tmp_path)
    makers = [op.operands[0].op.name for op in copy.walk() if op.name == "pd_op.fetch"]
    assert makers == ["pd_op.assign", "pd_op.relu", "pd_op.assign"]
    assert_all_close(run(copy, inputs_of(MLP)), run(program, inputs_of(MLP)), 0)


def test_ops_that_paddle_lacks_are_named(tmp_path):
    with pytest.raises(PtenError, match=r"no op .*pd_op\.sequence_reverse"):
        save(load(SEQUENCES), tmp_path)
    with pytest.raises(PtenError, match=r"no op arith\.constant"):
        save(parse("%0 = arith.constant 1 : i32"), tmp_path)
    assert not contents(tmp_path)


@pytest.mark.parametrize("name", ["model.pdmodel", "model.npz"])
def test_a_format_that_is_not_written_is_refused(tmp_path, name):
    with pytest.raises(PtenError, match=r"use \.json"):
        save(load(MLP), tmp_path / name)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_save_that_fails_leaves_the_old_files(tmp_path, monkeypatch, failure):
    def fail(tensor):
        raise failure

    folder = copied(MLP, tmp_path)
    monkeypatch.setattr(saving, "encode_record", fail)
    with pytest.raises((KeyboardInterrupt, PtenError)):
        save(load(LENET), folder)
    assert contents(folder) == contents(MLP)


def test_weights_that_are_missing_or_do_not_fit_are_refused(tmp_path):
    program = load(MLP)
    program.weights["linear_0.b_0"] = np.zeros(32)
    with pytest.raises(PtenError, match=r"float64\[32\]"):
        save(program, tmp_path)
    del program.weights["linear_0.b_0"]
    with pytest.raises(PtenError, match=r"lacks 1 weight: linear_0\.b_0"):
        save(program, tmp_path)


def test_a_program_without_weights_does_not_adopt_anothers(tmp_path):
    program = load(MLP)
    program.weights = {}
    assert save(program, tmp_path / "bare") == [tmp_path / "bare.json"]
    with pytest.raises(PtenError, match="lacks 6 weights"):
        save(program, copied(LENET, tmp_path))


def test_the_weights_of_a_pdmodel_of_the_same_prefix_are_spared(tmp_path):
    shutil.copy(SPLIT / "__model__", tmp_path / "model.pdmodel")
    shutil.copy(MLP / "model.pdiparams", tmp_path)
    save(load(tmp_path), tmp_path / "model.json")
    with pytest.raises(PtenError, match=r"belong to model\.pdmodel"):
        save(load(LENET), tmp_path / "model.json")
    assert_matches(load(tmp_path / "model.pdmodel"), SPLIT)
