"""Run by Paddle's own interpreter: `python in_paddle.py FOLDER` runs each job in the folder.

A job is JOB.inputs.npz beside a saved model, or for Paddle 2 beside a description of one op. Its
outputs go to JOB.outputs.npz, or what went wrong to JOB.error.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import static


def one_op(job, feeds):
    described = json.loads(Path(f"{job}.op").read_text())
    program = static.Program()
    with static.program_guard(program):
        given = {
            name: static.data(name, feed.shape(), np.array(feed).dtype, lod_level=len(feed.lod()))
            for name, feed in feeds.items()
        }
        inputs = {slot: [given[n] for n in names] for slot, names in described["inputs"].items()}
        block = program.global_block()
        outputs = {slot: block.create_var(name=slot) for slot in described["outputs"]}
        block.append_op(
            type=described["type"], inputs=inputs, outputs=outputs, attrs=described["attrs"]
        )
    return program, list(outputs.values())[: described["fetched"]]


def run(job):
    arrays, place = np.load(f"{job}.inputs.npz"), paddle.CPUPlace()
    feeds = {}
    for name in (name for name in arrays if ".lod" not in name):
        feeds[name] = tensor = paddle.base.Tensor()
        tensor.set(arrays[name], place)
        tensor.set_lod([arrays[key].tolist() for key in arrays if key.startswith(f"{name}.lod")])
    executor = static.Executor(place)
    if Path(f"{job}.op").exists():
        program, fetches = one_op(job, feeds)
    else:
        program, _, fetches = static.load_inference_model(job, executor)
    outputs = {}
    for index, tensor in enumerate(executor.run(program, feeds, fetches, return_numpy=False)):
        outputs[f"{index}"] = np.array(tensor)
        outputs |= {f"{index}.lod{k}": np.array(level) for k, level in enumerate(tensor.lod())}
    np.savez(f"{job}.outputs.npz", **outputs)


def main(folder):
    paddle.enable_static()
    pending = sorted(str(path).removesuffix(".inputs.npz") for path in folder.glob("*.inputs.npz"))
    while pending:  # In a child, so that a job that crashes Paddle spoils only itself.
        if not os.fork():
            for job in pending:
                Path(f"{job}.error").write_text("Paddle crashed")
                try:
                    run(job)
                    Path(f"{job}.error").unlink()
                except Exception as error:
                    Path(f"{job}.error").write_text(str(error))
            os._exit(0)
        os.wait()
        ends = (".error", ".outputs.npz")
        pending = [job for job in pending if not any(Path(job + end).exists() for end in ends)]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
