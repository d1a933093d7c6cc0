"""Opening models: time and memory in a fresh process, beside Paddle's own loader.

    PTEN_PADDLE3_PYTHON=.../python python benchmarks/loading.py [FOLDER...]

Each folder holds model.json and its weights. A model with 2 GB of weights is made and measured
first. Imports count, on both sides; times are the best of several turns, with files in the cache.
"""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import pten_repl as pten

TURNS = 3
WIDTH, LAYERS = 4096, 32

OURS = "import pten_repl as pten; model = pten.load(sys.argv[1])"
PADDLE = """
import paddle
paddle.enable_static()
executor = paddle.static.Executor(paddle.CPUPlace())
model = paddle.static.load_inference_model(sys.argv[1] + "/model", executor)
"""
# Not getrusage, whose peak starts from that of the parent.
MEASURED = """
import re, sys, time
start = time.perf_counter()
{}
seconds = time.perf_counter() - start
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_large_model(folder):
    rows, square = f"tensor<?x{WIDTH}xf32>", f"tensor<{WIDTH}x{WIDTH}xf32>"
    lines = [f"func.func @main(%x0: {rows}) -> {rows} {{"]
    for i in range(LAYERS):
        lines += [
            f'%w{i} = "builtin.parameter"() {{parameter_name = "w{i}"}} : () -> {square}',
            f'%x{i + 1} = "pd_op.matmul"(%x{i}, %w{i}) : ({rows}, {square}) -> {rows}',
        ]
    program = pten.parse("\n".join([*lines, f"return %x{LAYERS} : {rows} }}"]))
    weight = np.eye(WIDTH, dtype=np.float32)
    program.weights = {f"w{i}": weight for i in range(LAYERS)}
    pten.save(program, folder / "model")


def measure(python, script, folder):
    """Seconds, and the process's peak memory in MB."""
    command = [python, "-c", MEASURED.format(script), folder]
    runs = [subprocess.run(command, check=True, capture_output=True) for _ in range(TURNS)]
    seconds, kilobytes = min(tuple(map(float, done.stdout.split()[-2:])) for done in runs)
    return seconds, kilobytes / 1024


def main(folders):
    for package in ("pten_repl", "kernels"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    paddle = os.environ["PTEN_PADDLE3_PYTHON"]
    print(f"{'':32}{'seconds':^27}{'peak MB':^18}")
    print(
        f"{'model':22}{'file MB':>10}{'pten':>9}{'Paddle':>9}{'ratio':>9}{'pten':>9}{'Paddle':>9}"
    )
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch, "large")
        write_large_model(large)
        for folder in [large, *map(Path, folders)]:
            size = (folder / "model.pdiparams").stat().st_size / 2**20
            ours, our_peak = measure(sys.executable, OURS, folder)
            theirs, their_peak = measure(paddle, PADDLE, folder)
            print(
                f"{folder.name:22}{size:10,.0f}{ours:9.2f}{theirs:9.2f}{theirs / ours:8.1f}x"
                f"{our_peak:9,.0f}{their_peak:9,.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
