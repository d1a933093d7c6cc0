"""What Paddle gives for the ops' samples.

`python -m tests.dialects.pd_op.oracle` records it, for the tests that run without Paddle.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from pten_repl.paddle.saving import save
from pten_repl.tensors.dense_tensor import tensor
from tests.dialects.pd_op.cases import SAMPLED, cases_of, each_tensor
from tests.oracles import paddle_python

RECORDED = Path(__file__).with_name("recorded.npz")

# Paddle 3 has dropped most ops on LoD tensors, so Paddle 2 runs them: input and output slots.
LEGACY = {
    "lod_reset": ("X Y", "Out"),
    "row_conv": ("X Filter", "Out"),
    "sequence_concat": ("X", "Out"),
    "sequence_conv": ("X PaddingData Filter", "Out"),
    "sequence_enumerate": ("X", "Out"),
    "sequence_expand": ("X Y", "Out"),
    "sequence_expand_as": ("X Y", "Out"),
    "sequence_pad": ("X PadValue", "Out Length"),
    "sequence_pool": ("X", "Out MaxIndex"),
    "sequence_reshape": ("X", "Out"),
    "sequence_reverse": ("X", "Y"),
    "sequence_scatter": ("X Ids Updates", "Out"),
    "sequence_slice": ("X Offset Length", "Out"),
    "sequence_softmax": ("X", "Out"),
    "sequence_unpad": ("X Length", "Out"),
}
LEGACY_ATTRIBUTES = {
    "context_length": "contextLength",
    "context_start": "contextStart",
    "padding_trainable": "paddingTrainable",
}


def ask_paddle(cases, folder):
    """For each case, Paddle's results by their place, or the text of its error."""
    places = {}
    for case in cases:
        job = folder / ("2" if case.name in LEGACY else "3") / str(case)
        job.parent.mkdir(exist_ok=True)
        places[job] = list(case.eager())
        write = _describe_op if case.name in LEGACY else _save_program
        arrays = {}
        for name, given in write(case, places[job], job).items():
            arrays[name] = given.numpy()
            arrays |= {f"{name}.lod{k}": np.array(level) for k, level in enumerate(given.lod)}
        np.savez(f"{job}.inputs.npz", **arrays)
    script = Path(__file__).with_name("in_paddle.py")
    quiet = os.environ | {"FLAGS_use_onednn": "0", "OMP_NUM_THREADS": "1"}
    for jobs in folder.iterdir():
        command = [paddle_python(jobs.name), script, jobs]
        subprocess.run(command, check=True, capture_output=True, env=quiet)
    return {job.name: _answer(job, wanted) for job, wanted in places.items()}


def _save_program(case, places, job):
    program, inputs = case.program(places)
    save(program, f"{job}.json")
    return inputs


def _describe_op(case, places, job):
    inputs, slots = {}, {}
    input_slots, output_slots = LEGACY[case.name]
    for slot, operand in zip(input_slots.split(), case.arguments(), strict=False):
        members = []
        each_tensor(operand, members.append)
        slots[slot] = [f"{slot}_{k}" for k in range(len(members))]
        inputs |= dict(zip(slots[slot], members, strict=True))
    attrs = {LEGACY_ATTRIBUTES.get(name, name): value for name, value in case.sample.attrs.items()}
    described = {"type": case.name, "inputs": slots, "attrs": attrs, "fetched": len(places)}
    Path(f"{job}.op").write_text(json.dumps(described | {"outputs": output_slots.split()}))
    return inputs


def _answer(job, places):
    if (error := Path(f"{job}.error")).exists():
        return error.read_text()
    arrays = np.load(f"{job}.outputs.npz")
    lods = [
        [arrays[key] for key in arrays if key.startswith(f"{k}.lod")] for k in range(len(places))
    ]
    return {
        place: tensor(arrays[str(k)], lods[k] if job.parent.name == "2" else None)
        for k, place in enumerate(places)
    }


def recorded():
    """The recorded answers. They share one array of bytes, which keeps the file small."""
    with np.load(RECORDED) as archive:
        index, data = json.loads(archive["index"].tobytes()), archive["data"].tobytes()
    answers, start = {}, 0
    for case, place, dtype, shape, lod in index:
        array = np.ndarray(shape, dtype, data, start).copy()
        answers.setdefault(case, {})[place] = tensor(array, lod)
        start += array.nbytes
    return answers


def record():
    with tempfile.TemporaryDirectory() as folder:
        answers = ask_paddle([case for name in SAMPLED for case in cases_of(name)], Path(folder))
    index, data = [], b""
    for case, results in answers.items():
        if isinstance(results, str):
            raise SystemExit(f"{case}: {results}")
        for place, result in results.items():
            index.append([case, place, result.dtype.name, result.shape, result.lod])
            data += result.numpy().tobytes()
    parts = {"index": json.dumps(index).encode(), "data": data}
    np.savez_compressed(RECORDED, **{k: np.frombuffer(v, np.uint8) for k, v in parts.items()})


if __name__ == "__main__":
    record()
