import copy
import os
import shutil
import struct

import numpy as np
import pytest

from pten_repl.execute.running import run
from pten_repl.ir.diagnostics import PtenError
from pten_repl.paddle import stored
from pten_repl.paddle.loading import load
from pten_repl.paddle.saving import save
from tests.paddle.recorded import LENET, MLP, SPLIT, assert_matches, copied, inputs_of


@pytest.fixture
def on_demand(monkeypatch):
    """Treat every model as a large one."""
    monkeypatch.setattr(stored, "_READ_AT_ONCE", 0)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-1], r"cut short.*'linear_2\.w_0'"),
        (lambda data: data[:148 + 4], r"ends after 1 tensor.*'linear_0\.w_0'"),
        (lambda data: b"", "ends after 0 tensors"),
        (lambda data: data + b"\0" * 3, "3 bytes left over"),
        (lambda data: (LENET / "model.pdiparams").read_bytes(), r"'linear_0\.b_0'.*does not match"),
        (lambda data: data[:4] + struct.pack("<Q", 2**60) + data[12:], "the LoD of"),
        (lambda data: data[:16] + struct.pack("<i", 2**31 - 1) + data[20:], "description"),
        (lambda data: data[:16] + struct.pack("<i", -5) + data[20:], "description"),
        (lambda data: data[:21] + b"\x63" + data[22:], "99 is not the number of a dtype"),
    ],
)  # fmt: skip
def test_damaged_weights_are_refused_by_file_and_cause(tmp_path, damage, cause):
    path = copied(MLP, tmp_path) / "model.pdiparams"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(PtenError, match=rf"model\.pdiparams: error: .*{cause}"):
        load(path.parent)


def test_a_missing_or_swapped_parameter_file_is_named(tmp_path):
    folder = copied(SPLIT, tmp_path)
    (folder / "linear_1.w_0").unlink()
    with pytest.raises(PtenError, match=r"linear_1\.w_0: error: .* is missing"):
        load(folder)
    shutil.copy(folder / "linear_0.w_0", folder / "linear_1.w_0")
    with pytest.raises(PtenError, match=r"linear_1\.w_0: error: .* does not match"):
        load(folder)


@pytest.mark.parametrize(
    "name", [b"../outside_0", b"/abs/outside", b"a/../../out_", b"..\\outside_0"]
)
def test_a_parameter_name_cannot_leave_the_folder(tmp_path, name):
    path = copied(SPLIT, tmp_path) / "__model__"
    shutil.copy(SPLIT / "linear_0.w_0", tmp_path / "outside_0")
    path.write_bytes(path.read_bytes().replace(b"linear_0.w_0", name))
    with pytest.raises(PtenError, match=r"__model__: error: .* leaves the model's folder"):
        load(path)


@pytest.mark.parametrize("folder", [MLP, SPLIT])
def test_a_large_models_weights_are_read_when_used(on_demand, monkeypatch, folder):
    reads, read = [], stored.StoredTensor.read
    monkeypatch.setattr(stored.StoredTensor, "read", lambda self: reads.append(self) or read(self))
    program = load(folder)
    assert "linear_0.w_0" in program.weights
    clone = program.clone()
    clone.weights = copy.copy(program.weights)
    assert (len(program.weights), reads) == (6, [])
    assert_matches(program, folder)
    assert_matches(clone, folder)
    assert len(reads) == 6


def test_a_small_model_does_not_depend_on_its_files(tmp_path):
    folder = copied(MLP, tmp_path)
    program = load(folder)
    (folder / "model.pdiparams").write_bytes(b"")
    assert_matches(program, MLP)


@pytest.mark.parametrize("change", [lambda data: b"", lambda data: data[::-1]])
def test_weights_overwritten_in_place_are_an_error(tmp_path, on_demand, change):
    path = copied(MLP, tmp_path) / "model.pdiparams"
    os.utime(path, (0, 0))
    program = load(path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(PtenError, match="has changed since it was loaded"):
        run(program, inputs_of(MLP))


def test_weights_outlive_the_replacement_of_their_file(tmp_path, on_demand):
    folder = copied(MLP, tmp_path)
    program = load(folder)
    save(load(LENET), folder)
    assert_matches(program, MLP)


def test_parameter_files_are_found_from_another_directory(tmp_path, on_demand, monkeypatch):
    monkeypatch.chdir(SPLIT)
    program = load("__model__")
    monkeypatch.chdir(tmp_path)
    assert_matches(program, SPLIT)


def test_a_weight_can_be_replaced_in_a_copy():
    original = load(MLP)
    program = original.clone()
    program.weights = copy.copy(original.weights)
    for name in ("linear_2.w_0", "linear_2.b_0"):
        program.weights[name] = np.zeros_like(program.weights[name])
    np.testing.assert_allclose(run(program, inputs_of(MLP))[0], 0.2)
    assert_matches(original, MLP)
