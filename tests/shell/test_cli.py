import io
import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pexpect
import pytest

import pten_repl as pten
from pten_repl.shell.cli import main
from pten_repl.shell.commands import available
from pten_repl.shell.dispatch import COMMANDS
from pten_repl.shell.lab import TOUR, copy_notebooks

PROGRAM = COMMANDS["ir"].example.partition("\n")[2]


@pytest.fixture
def shell(folder, capsys):
    (folder / "prog.mlir").write_text(PROGRAM)
    (folder / "toy.td").write_text(COMMANDS["dialect"].example.partition("\n")[2])
    (folder / "in.npz").write_bytes((folder / "models/lenet/inputs.npz").read_bytes())
    np.save(folder / "tensor.npy", np.ones((2, 3)))

    def run(line, status=0):
        with pten.IrContext():
            code = main(shlex.split(line))
        captured = capsys.readouterr()
        assert code == status, captured.err
        return captured.err if status else captured.out

    return run


@pytest.mark.parametrize("name", sorted(available(in_shell=True).keys() - {"lab"}))
def test_the_example_of_every_verb_runs_and_gives_json(shell, name):
    line = COMMANDS[name].shell_example.removeprefix("pten ")
    assert shell(line) or " -o " in line or name == "save"
    assert json.loads(shell(f"{line} --json")) or name == "save"


def test_run_writes_its_outputs_in_order(shell):
    shell("run models/lenet --inputs in.npz -o out.npz")
    expected = np.load("models/lenet/expected.npz")["out0"]
    assert np.abs(np.load("out.npz")["out0"] - expected).max() < 1e-4 * np.abs(expected).max()


def test_stats_of_an_archive_are_given_for_each_tensor(shell):
    image = np.load("in.npz")["image"]
    assert json.loads(shell("stats in.npz --json"))["image"]["max"] == image.max()
    assert "image" in shell("stats in.npz")


def test_standard_input_as_windows_saves_it(shell, monkeypatch):
    saved = PROGRAM.replace("\n", "\r\n").encode("utf-8-sig")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert json.loads(shell("run - x=[2,3] --json"))[0]["values"] == [4, 9]


def test_a_dialect_and_its_kernels_come_from_files(shell, folder):
    (folder / "p.mlir").write_text(PROGRAM.replace("arith.mulf %x, %x", "toy.square %x"))
    (folder / "k.py").write_text(
        "import pten_repl\npten_repl.kernel('toy.square')(lambda xp, x: x * x)"
    )
    assert '"toy.square"(%x)' in shell("opt p.mlir --dialect toy.td --generic")
    ran = shell("run p.mlir x=[2,3] --dialect toy.td --exec k.py --json")
    assert json.loads(ran)[0]["values"] == [4, 9]
    assert "p.mlir:2:8" in shell("opt p.mlir", status=1)


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("dot", b"digraph")]
)
def test_a_graph_needs_no_system_graphviz(shell, folder, monkeypatch, suffix, start):
    monkeypatch.setenv("PATH", "")
    shell(f"graph prog.mlir -o g.{suffix}")
    assert (folder / f"g.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run prgo.mlir", "did you mean 'prog.mlir'"),
        ("run", "which program"),
        ("undo", "only in IPython"),
        ("graph prog.mlir -o g.jpg", ".svg, .png"),
        ("graph prog.mlir -o missing/g.svg", "cannot write"),
        ("graph prog.mlir -o", "needs a value"),
        ("graph prog.mlir --limit many", "many"),
    ],
)
def test_errors_exit_with_one(shell, line, message):
    assert message in shell(line, status=1)


def test_lab_keeps_a_learners_edits(tmp_path):
    (tmp_path / TOUR).write_text("mine")
    copy_notebooks(tmp_path)
    assert (tmp_path / TOUR).read_text() == "mine"
    assert (tmp_path / "models/lenet/model.json").exists()


def test_the_core_needs_no_notebook_library(folder):
    script = """
import sys
sys.modules.update(dict.fromkeys(["IPython", "rich", "graphviz", "pygraphviz", "ipywidgets"]))
import pten_repl as pten
print(pten.run(pten.load("models/mlp"), pten.load("models/mlp/inputs.npz"))[0].shape)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "(4, 5)\n"


def test_pten_alone_opens_a_terminal_that_completes_and_draws(folder):
    env = os.environ | {"IPYTHONDIR": str(folder), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    child = pexpect.spawn(sys.executable, ["-m", "pten_repl"], env=env, encoding="utf-8")
    try:
        child.expect("pten-repl is loaded")
        child.expect("In ")
        child.send("%pten grap\t")
        child.expect("h")
        child.send(" models/mlp\r")
        child.expect("●.*pd_op.softmax")
    finally:
        child.close(force=True)


def test_a_literal_may_hold_nan_and_outputs_may_be_saved_as_json(shell, folder):
    shell("run prog.mlir x=[nan,3] -o out.json")
    assert json.loads((folder / "out.json").read_text())[0]["values"] == ["nan", 9]


def test_a_file_may_be_printed_unverified(shell, folder):
    (folder / "bad.mlir").write_text('%a = "arith.addf"() : () -> f32')
    assert "expects 2 operands" in shell("ir bad.mlir", 1)
    assert "arith.addf" in shell("ir bad.mlir --no-verify")


def test_a_failing_script_is_pointed_at(shell, folder):
    (folder / "bad.py").write_text("x = 1\nx / 0\n")
    assert "bad.py:2:1: error: ZeroDivisionError" in shell("ir prog.mlir --exec bad.py", 1)


def test_saving_keeps_links_modes_and_pipes(shell, folder):
    real, link, pipe = folder / "real.mlir", folder / "link.mlir", folder / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    shell("opt prog.mlir -o link.mlir")
    shell("opt prog.mlir -o pipe")
    piped = os.read(reader, 4096).decode()
    os.close(reader)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, pipe.is_fifo()) == (True, 0o600, True)
    assert piped == real.read_text() == shell("opt prog.mlir")


@pytest.mark.parametrize("shape", ["2,1,28,28", "[2,1,28,28]"])
def test_summary_counts_for_the_shape_that_is_given(shell, shape):
    one = json.loads(shell("summary models/lenet --json"))["flops"]
    assert json.loads(shell(f"summary models/lenet image={shape} --json"))["flops"] == 2 * one
