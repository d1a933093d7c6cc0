"""Exported models with Paddle's outputs for them, and how to compare with those."""

import shutil
from pathlib import Path

import numpy as np

from pten_repl.execute.running import run

MODELS = Path(__file__).parent / "models"
MLP = Path(__file__).parents[2] / "notebooks/models/mlp"
LENET = MLP.with_name("lenet")
SPLIT = MODELS / "v2/mlp_split_params"
TENSORS = MODELS / "v3/tensor_files"
RUNNABLE = [MLP, LENET, *sorted(path.parent for path in MODELS.glob("*/*/inputs.npz"))]


def label(folder):
    return f"{folder.parent.name}-{folder.name}"


def arrays(path):
    with np.load(path) as archive:
        return dict(archive)


def inputs_of(folder):
    return arrays(folder / "inputs.npz")


def copied(folder, tmp_path):
    return Path(shutil.copytree(folder, tmp_path / folder.name))


def assert_close(got, want, tolerance=1e-4):
    """Within `tolerance` of the largest finite value, and exact where it is not a finite float."""
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    rounded = np.isfinite(want) & (want.dtype.kind in "fc")
    np.testing.assert_array_equal(got[~rounded], want[~rounded])
    if rounded.any():
        error = np.abs(got[rounded] - want[rounded]).max()
        assert error <= tolerance * np.abs(want[rounded]).max()


def assert_all_close(got, want, tolerance=1e-4):
    for ours, theirs in zip(got, want, strict=True):
        assert_close(np.asarray(ours), np.asarray(theirs), tolerance)


def assert_matches(program, folder, backend="numpy"):
    outputs = run(program, inputs_of(folder), backend)
    assert_all_close(outputs, arrays(folder / "expected.npz").values())
    return outputs
