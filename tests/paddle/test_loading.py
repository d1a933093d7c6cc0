import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.context import IrContext
from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle.loading import load
from tests.paddle.recorded import (
    MLP,
    MODELS,
    RUNNABLE,
    SPLIT,
    assert_matches,
    copied,
    inputs_of,
    label,
)


@pytest.mark.parametrize("folder", RUNNABLE, ids=label)
def test_a_model_gives_paddles_outputs(folder, backend):
    program = load(folder)
    program.verify()
    assert program.name == folder.name
    assert_matches(program, folder, backend)


def test_outputs_have_paddles_lod():
    folder = MODELS / "v2/sequence_lod"
    lods = json.loads((folder / "expected_lod.json").read_text())
    outputs = run(load(folder), {"words": load(folder / "words.tensor")})
    assert [list(map(list, out.lod)) for out in outputs] == [lods[f"out{i}"] for i in range(5)]


@pytest.mark.parametrize("name", ["", "model", "model.json", "model.pdiparams"])
def test_a_folder_a_prefix_and_each_file_name_the_model(name):
    assert_matches(load(str(MLP / name)), MLP)


def test_other_files_in_the_folder_are_passed_over(tmp_path):
    folder = copied(MLP, tmp_path)
    (folder / "config.json").write_text('{"layers": 3}')
    (folder / "._model.json").write_bytes(b"\0\5\26\7")
    (folder / "notes.mlir").write_text("module {}")
    assert_matches(load(folder), MLP)


def test_a_prefix_may_hold_dots(tmp_path):
    for suffix in (".json", ".pdiparams"):
        shutil.copy(MLP / f"model{suffix}", tmp_path / f"net.v1.5{suffix}")
    assert load(tmp_path / "net.v1.5").name == "net.v1.5"
    assert_matches(load(tmp_path / "net.v1.5.pdiparams"), MLP)


def test_json_that_an_editor_has_saved_reads_the_same(tmp_path):
    path = copied(MLP, tmp_path) / "model.json"
    text = json.dumps(json.loads(path.read_text()), indent=2).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert load(path.parent).text() == load(MLP).text()


@pytest.mark.parametrize(("program", "weights"), [("__model__", "__params__"), ("model", "params")])
def test_the_combined_layouts_of_paddle_1(tmp_path, program, weights):
    shutil.copy(SPLIT / "__model__", tmp_path / program)
    records = [path.read_bytes() for path in sorted(SPLIT.glob("linear_*"))]
    (tmp_path / weights).write_bytes(b"".join(records))
    assert_matches(load(tmp_path), SPLIT)
    assert_matches(load(tmp_path / weights), SPLIT)


def test_an_ambiguous_folder_lists_the_choices(tmp_path):
    folder = copied(MLP, tmp_path)
    shutil.copy(SPLIT / "__model__", folder / "other.pdmodel")
    with pytest.raises(PtenError, match=r"2 models here: model\.json, other\.pdmodel"):
        load(folder)


def test_a_folder_of_models_lists_them():
    with pytest.raises(PtenError, match="control_flow, mlp_split_params"):
        load(MODELS / "v2")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(PtenError, match=r"did you mean 'model\.json'"):
        load(MLP / "modle.json")


@pytest.mark.parametrize("path", [None, 3, "", "a\0b", "x" * 5000, ".", "/"])
def test_what_is_no_path_to_a_model_is_refused(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PtenError):
        load(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b'{"layers": 3}', "not a Paddle program"),
        ("a.json", b'{"base_code": {"magic": "pi', "cut short"),
        ("a.json", b"[" * 100_000, "nests deeper"),
        ("a.pdmodel", b"", "empty"),
        ("a.pdmodel", b"<html>Sign in</html>", "not a whole ProgramDesc"),
        ("a.onnx", b"\x08\x07\x12\x00\x00", "no format that pten reads"),
        ("a.mlir", b"ML\xefR\x01", "bytecode"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_of_another_kind_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PtenError, match=cause) as caught:
        load(tmp_path / name)
    assert name in str(caught.value)


@pytest.mark.parametrize("name", ["model.json", "model.pdiparams"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    folder = copied(MLP, tmp_path)
    (folder / name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    with pytest.raises(PtenError, match=f"{name}: error: this is a Git LFS pointer"):
        load(folder)


def test_a_model_without_weights_opens_and_says_why_it_cannot_run(tmp_path):
    shutil.copy(MLP / "model.json", tmp_path)
    program = load(tmp_path)
    assert program.text() == load(MLP).text()
    with pytest.raises(PtenError, match="lacks 6 weights"):
        run(program, inputs_of(MLP))


def test_inputs_are_checked_and_converted(backend):
    program, x = load(MLP), inputs_of(MLP)["x"]
    (expected,) = run(program, [x], backend)
    for given in (x.astype(np.float64), x.tolist()):
        np.testing.assert_array_equal(run(program, {"x": given}, backend)[0], expected)
    with pytest.raises(PtenError, match="no value was given for 'x'"):
        run(program, {}, backend)
    with pytest.raises(PtenError, match=r"tensor<\?x20xf32>"):
        run(program, [x[:, :7]], backend)


def test_the_context_is_the_one_given(context):
    other = IrContext()
    for folder in (MLP, MODELS / "v2/control_flow"):
        program = load(folder, context=other)
        assert program.context is other
        assert_matches(program, folder)
    assert "pd_op" not in context.dialects


def test_weights_survive_pickling():
    weights = load(MLP).weights
    copy = pickle.loads(pickle.dumps(weights))
    np.testing.assert_array_equal(copy["linear_0.w_0"], weights["linear_0.w_0"])


def test_importing_brings_in_neither_protobuf_nor_the_ops():
    code = (
        "import sys, pten_repl.paddle.saving, pten_repl.paddle.loading as loading\n"
        "assert 'pten_repl.dialects.pd_op' not in sys.modules\n"
        "loading.load(sys.argv[1])\n"
        "assert 'google.protobuf' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, MLP], check=True)


def test_weights_may_be_a_static_checkpoint_but_not_a_layers_state(tmp_path):
    named = {name: tensor.numpy() for name, tensor in load(MLP).weights.items()}
    shutil.copy(MLP / "model.json", tmp_path)
    (tmp_path / "model.pdparams").write_bytes(pickle.dumps(named))
    assert_matches(load(tmp_path), MLP)
    del named["linear_1.b_0"]
    (tmp_path / "model.pdparams").write_bytes(pickle.dumps(named))
    with pytest.raises(PtenError, match=r"model\.pdparams.*lacks parameter 'linear_1\.b_0'"):
        load(tmp_path)
    (tmp_path / "model.pdparams").write_bytes(pickle.dumps({"0.weight": np.ones(2)}))
    assert not load(tmp_path).weights
