"""Real models at batch 1, beside Paddle's predictor with the same threads.

    PTEN_PADDLE3_PYTHON=.../python python benchmarks/models.py FOLDER...

Each folder holds model.json, its weights and inputs.npz, as tests/paddle/exporters/make_models.py
writes them. `run` is compared with the predictor with oneDNN off; the time from starting a process
to its first result, with the predictor's defaults. Every time is the best of several turns. Both
sides use every core, or OMP_NUM_THREADS of them.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

THREADS = os.environ.get("OMP_NUM_THREADS") or str(os.cpu_count())
TURNS = 3

INPUTS = """
import sys, time
import numpy as np
folder, calls, onednn, threads = sys.argv[1], *map(int, sys.argv[2:])
inputs = {name: array[:1] for name, array in np.load(f"{folder}/inputs.npz").items()}
"""
OURS = """
import pten_repl as pten
program = pten.load(folder)
def call():
    return pten.run(program, inputs)[0].numpy()
"""
PADDLE = """
from paddle import inference
config = inference.Config(f"{folder}/model.json", f"{folder}/model.pdiparams")
config.disable_glog_info()
config.set_cpu_math_library_num_threads(threads)
if not onednn:
    config.disable_onednn()
predictor = inference.create_predictor(config)
def call():
    for name, array in inputs.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
"""
TIMING = """
first, times = call(), []
finished = time.time()
for _ in range(calls):
    start = time.perf_counter()
    call()
    times.append(time.perf_counter() - start)
print(finished, min(times, default=0), np.abs(first).mean())
"""


def measure(python, script, folder, calls, onednn=False):
    """Seconds to the first result, seconds for the best later call, and the result's mean size."""
    # These two, where they are set, hold OpenBLAS to an older processor's instructions.
    env = {
        k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    env |= {"OMP_NUM_THREADS": THREADS, "OPENBLAS_NUM_THREADS": THREADS}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [
        python,
        "-c",
        INPUTS + script + TIMING,
        folder,
        str(calls),
        str(int(onednn)),
        THREADS,
    ]
    started = time.time()
    done = subprocess.run(command, env=env, check=True, capture_output=True, text=True)
    finished, best, size = map(float, done.stdout.split()[-3:])
    return finished - started, best, size


def main(folders):
    paddle = os.environ["PTEN_PADDLE3_PYTHON"]
    print(f"{'':22}{'run, ms':^28}{'first result, s':^28}")
    print(f"{'model':22}" + f"{'pten':>9}{'Paddle':>9}{'ratio':>10}" * 2)
    for folder in folders:
        turns = []
        for _ in range(TURNS):
            our_start, ours, our_size = measure(sys.executable, OURS, folder, 10)
            _, theirs, their_size = measure(paddle, PADDLE, folder, 10)
            their_start, _, _ = measure(paddle, PADDLE, folder, 0, onednn=True)
            if abs(our_size - their_size) > 1e-4 * their_size:
                sys.exit(f"{folder}: the results differ")
            turns.append((ours, theirs, our_start, their_start))
        ours, theirs, our_start, their_start = map(min, zip(*turns, strict=True))
        print(
            f"{Path(folder).name:22}{ours * 1e3:9.1f}{theirs * 1e3:9.1f}{theirs / ours:9.2f}x"
            f"{our_start:9.2f}{their_start:9.2f}{their_start / our_start:9.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
