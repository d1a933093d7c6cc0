"""Whatever is done to a file, it either loads or is refused with a `PtenError`."""

import contextlib
import json
import os
import random

import numpy as np
import pytest

from pten_repl.ir.diagnostics import PtenError
from pten_repl.ir.program import Program
from pten_repl.paddle.legacy.program_desc import message_class
from pten_repl.paddle.loading import load
from pten_repl.paddle.saving import save
from pten_repl.paddle.summary import summary
from pten_repl.tensors.dense_tensor import tensor
from tests.paddle.recorded import MLP, MODELS, SPLIT, TENSORS, copied

ROUNDS = int(os.environ.get("PTEN_FUZZ_ROUNDS", "25"))
STRANGE = [None, True, -1, 0, 2**70, 1.5, "", "1.relu", "NULL", [], [[]], {}, {"#": "0.t_f32"}]


def mangled(data, rng):
    at = rng.randrange(min(len(data), rng.choice([64, 400, len(data)])))
    noise = rng.choice([rng.randbytes(1), rng.randbytes(4), b"\xff" * 8, b"\0", b"9", b"]", b"-"])
    tail = data[at + rng.choice([0, len(noise), len(noise), 9]) :]
    return data[:at] + rng.choice([b"", noise + tail, noise + tail, noise + tail, tail])


def mangled_json(data, rng):
    document = json.loads(data)
    places, pending = [], [document]
    while pending:
        node = pending.pop()
        keys = node if isinstance(node, dict) else range(len(node))
        places += [(node, key) for key in keys]
        pending += [node[key] for key in keys if isinstance(node[key], dict | list)]
    (node, key), (other, other_key) = rng.choices(places, k=2)
    node[key] = json.loads(json.dumps(rng.choice([rng.choice(STRANGE), other[other_key]])))
    if rng.random() < 0.2:
        del node[key]
    return json.dumps(document).encode()


def mangled_desc(data, rng):
    proto = message_class().FromString(data)
    ops = [op for block in proto.blocks for op in block.ops]
    op, other = rng.choices(ops, k=2)
    variable = rng.choice(proto.blocks[0].vars)
    attr, slot = rng.choice(op.attrs), rng.choice([*op.inputs, *op.outputs])
    rng.choice(
        [
            lambda: setattr(op, "type", other.type),
            lambda: setattr(attr, "type", rng.randrange(20)),
            lambda: [setattr(attr, field, rng.randrange(-2, 9)) for field in ("int", "block")],
            lambda: op.attrs.remove(attr),
            lambda: slot.ClearField("variables"),
            lambda: slot.variables.insert(0, variable.name),
            lambda: variable.type.dense.tensor.dims.append(rng.choice([-3, 0, 2**62])),
            lambda: setattr(variable.type, "kind", rng.randrange(20)),
        ]
    )()
    return proto.SerializeToString()


def survive(path, mangle):
    data, rng, refused = path.read_bytes(), random.Random(path.name), 0
    for _ in range(ROUNDS):
        path.write_bytes(mangle(data, rng))
        try:
            loaded = load(path)
        except PtenError as error:
            assert str(path.parent) in str(error)
            refused += 1
        else:
            if isinstance(loaded, Program):
                assert loaded.text(locations=True)
                summary(loaded)
                with contextlib.suppress(PtenError):
                    save(loaded, path.parent / "saved" / "model")
    assert refused


@pytest.mark.parametrize(
    ("path", "mangle"),
    [
        (MLP / "model.pdiparams", mangled),
        (MLP / "model.json", mangled),
        (MODELS / "v3/control_flow/model.json", mangled_json),
        (MODELS / "v3/oddities/model.json", mangled_json),
        (MODELS / "v3/control_flow/model.pir.txt", mangled),
        (MODELS / "v3/oddities/model.pir.txt", mangled),
        (SPLIT / "__model__", mangled),
        (MODELS / "v2/control_flow/model.pdmodel", mangled_desc),
        (MODELS / "v2/sequence_lod/model.pdmodel", mangled_desc),
        (MODELS / "v2/oddities/model.pdmodel", mangled_desc),
        (MODELS / "v2/sequence_lod/two_levels.tensor", mangled),
        (TENSORS / "state.pdparams", mangled),
    ],
    ids=lambda each: getattr(each, "__name__", None) or f"{each.parent.name}-{each.name}",
)
def test_paddles_files(tmp_path, path, mangle):
    survive(copied(path.parent, tmp_path) / path.name, mangle)


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".safetensors"])
def test_archives(tmp_path, suffix):
    rows = tensor(np.arange(6.0).reshape(3, 2), lod=None if suffix == ".npy" else [[0, 1, 3]])
    survive(*save(rows, tmp_path / f"t{suffix}"), mangled)
