"""How long `%load_ext` and each magic take, with their output rendered as for a notebook.

Each round is a new process that has imported IPython and NumPy. "first" is a cell's time in
that process, where it may import or build something; "again" is its time when it is run again.
"""

import compileall
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 7
NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
DIALECT = """%%pten dialect
include "mlir/IR/OpBase.td"
def Toy : Dialect { let name = "toy"; }
def Square : Op<Toy, "square", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins F32Tensor:$x);
  let results = (outs F32Tensor:$y);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}"""
IR = """%%pten ir prog
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = arith.mulf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}"""
CELLS = [
    "%load_ext pten_repl",
    "%pten help",
    DIALECT,
    IR,
    "%pten op a = pten_dt.create_inited_tensor.f32 shape=[2, 2] values=[1, 2, 3, 4]",
    "%pten op b = arith.addf a a",
    "%pten undo",
    "%pten show a",
    "%pten meta a",
    "%pten doc toy.square",
    "%pten storage",
    "%pten run prog x=[1, 2]",
    "%pten backend",
    "%pten load models/lenet",
    "%pten run models/lenet models/lenet/inputs.npz",
    "%pten doc pd_op",
    "%pten graph prog",
    "%pten graph models/lenet",
    "%pten storage tensor<2xf32>",
]


def one_round():
    import numpy  # noqa: F401
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_cell("cwd = %pwd")  # IPython's own first cell is slow too.

    def timed(cell):
        with capture_output(display=False):
            start = time.perf_counter()
            shell.run_cell(cell, store_history=True).raise_error()
            return time.perf_counter() - start

    print(json.dumps([(timed(cell), timed(cell)) for cell in CELLS]))


def main():
    command = [sys.executable, str(Path(__file__).resolve()), "--round"]
    for package in ("pten_repl", "kernels"):  # As installing a wheel does.
        compileall.compile_dir(NOTEBOOKS.parent / package, quiet=1)
    rounds = [json.loads(subprocess.check_output(command, cwd=NOTEBOOKS)) for _ in range(ROUNDS)]
    print(f"{'median of ' + str(ROUNDS) + ', in ms':<52}{'first':>7}{'again':>7}")
    for cell, times in zip(CELLS, zip(*rounds, strict=True), strict=True):
        first, again = (1000 * statistics.median(column) for column in zip(*times, strict=True))
        print(f"{cell.splitlines()[0][:50]:<52}{first:7.0f}{again:7.0f}")


if __name__ == "__main__":
    one_round() if "--round" in sys.argv else main()
